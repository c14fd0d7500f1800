//! Reading: formats, presets, joins, files as people save them, and limits.

mod containers;
mod envelopes;
mod formats;
mod hidden_values;
mod limits;
mod papers;
mod presets;
mod saved;
mod several;
mod values;
mod vendors;

use serde_json::Value;

use crate::support::Folder;

/// The matrix of `fixtures/files/alerts.*` at the default setting.
const ALERTS: [u64; 4] = [2, 1, 2, 1];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(crate::support::fixture("files").join(name)).unwrap()
}

fn alerts_csv() -> String {
    String::from_utf8(fixture("alerts.csv")).unwrap()
}

fn inspect(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("cutline inspect {arguments} --json")).json()
}

#[track_caller]
fn assert_warns(report: &Value, naming: &str) {
    assert!(report["warnings"].to_string().contains(naming), "no '{naming}' in {}", report["warnings"]);
}

/// One key of each line of `cutline score --json`.
fn each(folder: &Folder, arguments: &str, key: &str) -> Value {
    folder.run(&format!("cutline score {arguments} --json")).json_lines().iter().map(|item| item[key].clone()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::copy(&mut flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()), &mut packed).unwrap();
    packed
}
