//! Imports point down the list of layers in docs/code.md.

use std::path::Path;

const LAYERS: [&str; 15] = [
    "cli", "tui", "demo", "report", "sql", "state", "apply", "triager", "explain", "dataset", "store", "policy",
    "score", "read", "queue",
];

#[test]
fn no_layer_reaches_up() {
    for (place, layer) in LAYERS.into_iter().enumerate() {
        let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        for file in files.into_iter().map(Result::unwrap).filter(|file| file.file_type().is_file()) {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let above = LAYERS[..place].iter().map(|upper| format!("crate::{upper}"));
            for name in above.chain((layer != "tui").then(|| "ratatui::".to_owned())) {
                assert!(!text.contains(&name), "{} uses {name}", file.path().display());
            }
        }
    }
}
