//! Whether a file is a demo's queue. A file counts as one only when a demo can make it again, byte for byte, so that
//! neither a real export nor a demo's queue with someone's labels in it is ever overwritten as one.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use eyre::Result;
use serde_json::{Map, Value};

use super::generator::{Demo, DemoRequest, is_csv};

/// The seed of the file is unknown. Small seeds are tried, as many as this number of items allows.
const MOST_ITEMS_TRIED: usize = 1_000_000;
const MOST_SEEDS: usize = 100;
/// Enough items to show every field that a demo has.
const SAMPLE_ROWS: usize = 100;
const MOST_LINE_BYTES: u64 = 1 << 20;

/// `order` is the new order, whose seed and model are the likeliest to be those of the file.
pub(crate) fn is_made_by(demos: &[&Demo], order: &DemoRequest, path: &Path) -> bool {
    path.is_file() && demos.iter().any(|demo| can_make_again(demo, order, path).unwrap_or(false))
}

fn can_make_again(demo: &Demo, order: &DemoRequest, path: &Path) -> Result<bool> {
    let request = (demo.request)()?;
    let usual_model = request.model.as_ref().map(|card| card.name.as_str());
    let first_fields = first_fields(path)?;
    for model in BTreeSet::from([order.model, usual_model]) {
        // A demo refuses a model that it has no items for.
        let fields = fields_of(demo, model).unwrap_or_default();
        if first_fields.is_empty() || !first_fields.is_subset(&fields) {
            continue;
        }
        let rows = count_records(path)?;
        let small_seeds = (MOST_ITEMS_TRIED / rows.max(1)).clamp(2, MOST_SEEDS) as u64;
        for seed in [order.seed].into_iter().chain(0..small_seeds) {
            let mut comparison = Comparison(BufReader::new(File::open(path)?));
            let is_start = demo.write(&DemoRequest { rows, seed, model }, is_csv(path), &mut comparison).is_ok();
            if is_start && comparison.0.fill_buf()?.is_empty() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn first_fields(path: &Path) -> io::Result<BTreeSet<String>> {
    let mut line = String::new();
    BufReader::new(File::open(path)?.take(MOST_LINE_BYTES)).read_line(&mut line)?;
    if is_csv(path) {
        return Ok(line.trim_end().split(',').map(String::from).collect());
    }
    let record: Map<String, Value> = serde_json::from_str(&line)?;
    Ok(record.keys().cloned().collect())
}

fn fields_of(demo: &Demo, model: Option<&str>) -> Result<BTreeSet<String>> {
    let mut fields = BTreeSet::new();
    (demo.make)(&DemoRequest { rows: SAMPLE_ROWS, seed: 1, model }, &mut |item| {
        fields.extend(item.as_object().into_iter().flat_map(Map::keys).cloned());
        Ok(())
    })?;
    Ok(fields)
}

fn count_records(path: &Path) -> Result<usize> {
    Ok(if is_csv(path) {
        csv::Reader::from_path(path)?.byte_records().take_while(Result::is_ok).count()
    } else {
        BufReader::new(File::open(path)?).split(b'\n').take_while(Result::is_ok).count()
    })
}

/// Fails at the first write that differs from the file.
struct Comparison(BufReader<File>);

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut found = vec![0; bytes.len()];
        self.0.read_exact(&mut found)?;
        if found == bytes { Ok(bytes.len()) } else { Err(io::Error::other("the file differs")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
