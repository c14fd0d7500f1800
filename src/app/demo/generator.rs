//! What a demo provides, and how its items are written to a file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use cutline_core::queue::Record;
use cutline_engine::dataset::Request;
use cutline_read::Input;
use eyre::{Result, WrapErr};
use fastrand::Rng;
use foldhash::HashMap;
use serde_json::Value;

/// Takes each item, as a JSON object. For CSV, all items must have the same keys in the same order.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

/// What an unlabelled item would be reviewed as. It is there for a replay, and kept from whoever reviews the demo.
pub(super) const ANSWER: &str = "label_expected";

/// One kind of synthetic queue.
pub struct Demo {
    pub name: &'static str,
    pub about: &'static str,
    /// How many items the queue has unless told otherwise.
    pub rows: usize,
    /// The model, mapping and goals that show the queue best.
    pub request: fn() -> Result<Request>,
    pub(super) make: fn(&DemoRequest, Emit) -> Result<()>,
    /// The demo whose items this demo answers too, and is compared with.
    pub(super) compared_with: Option<&'static Demo>,
}

/// Which of a demo's queues to make. The same request always gives the same items.
pub struct DemoRequest<'a> {
    pub rows: usize,
    pub seed: u64,
    /// The model that will score the items.
    pub model: Option<&'a str>,
}

/// One of `choices`, for one call to the generator.
pub(super) fn pick<T: Copy>(choices: &[T], random: &mut Rng) -> T {
    choices[random.usize(..choices.len())]
}

pub(super) fn is_csv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

impl Demo {
    /// Writes the demo's queue in `folder`, and returns the request that opens it.
    pub(super) fn stage_queue(&self, order: &DemoRequest, folder: &Path, mut request: Request) -> Result<Request> {
        request.inputs = vec![match self.compared_with {
            Some(first) => first.staged(order, folder, "a")?,
            None => self.staged(order, folder, self.name)?,
        }];
        if self.compared_with.is_some() {
            request.others.files.insert(0, self.staged(order, folder, "b")?);
        }
        Ok(request)
    }

    /// Writes the queue without its answers, for the dashboard to open.
    fn staged(&self, order: &DemoRequest, folder: &Path, name: &str) -> Result<Input> {
        let path = folder.join(format!("synthetic-{name}"));
        let file = File::create(&path).wrap_err_with(|| format!("cannot write {}", path.display()))?;
        self.write_lines(order, Some(ANSWER), BufWriter::new(file))?;
        Ok(Input::Path(path))
    }

    pub(super) fn write(&self, order: &DemoRequest, as_csv: bool, file: impl Write) -> Result<()> {
        if as_csv { self.write_csv(order, file) } else { self.write_lines(order, None, file) }
    }

    fn write_lines(&self, order: &DemoRequest, left_out: Option<&str>, mut file: impl Write) -> Result<()> {
        (self.make)(order, &mut |mut item| {
            if let (Some(fields), Some(field)) = (item.as_object_mut(), left_out) {
                fields.shift_remove(field);
            }
            Ok(writeln!(file, "{item}")?)
        })?;
        Ok(file.flush()?)
    }

    fn write_csv(&self, order: &DemoRequest, file: impl Write) -> Result<()> {
        let mut table = csv::Writer::from_writer(file);
        let mut has_header = false;
        (self.make)(order, &mut |item| {
            let Value::Object(fields) = item else { return Ok(()) };
            if !std::mem::replace(&mut has_header, true) {
                table.write_record(fields.keys())?;
            }
            Ok(table.write_record(fields.values().map(Record::show))?)
        })?;
        Ok(table.flush()?)
    }
}

/// Keeps the titles of made-up papers apart. Papers with one title would be taken for copies of one paper.
#[derive(Default)]
pub(crate) struct Titles(HashMap<String, usize>);

impl Titles {
    pub(crate) fn distinct(&mut self, title: String) -> String {
        let uses = self.0.entry(title.clone()).or_default();
        *uses += 1;
        if *uses == 1 { title } else { format!("{title}, part {uses}") }
    }
}
