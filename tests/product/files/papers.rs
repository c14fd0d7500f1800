//! Papers from reference managers and screening tools, and back.

use serde_json::json;

use super::{each, fixture, inspect};
use crate::support::Folder;

#[test]
fn decisions_are_read_and_come_back_in_ris() {
    for name in ["ris.ris", "rayyan.csv", "asreview.csv"] {
        let folder = Folder::with("q", fixture(&format!("presets/{name}")));
        assert_eq!(inspect(&folder, "q")["preset"], name.split('.').next().unwrap());
        assert_eq!(each(&folder, "q", "truth"), json!(["real", "benign", "unlabelled"]), "{name}");
        let last = each(&folder, "q", "id")[2].as_str().unwrap().to_owned();
        folder.write("labels.csv", format!("id,label\n{last},real\n"));
        folder.run("cutline score q --ris >out && cutline score q --join labels.csv --ris >joined").ok();
        assert_eq!(each(&folder, "joined", "truth")[2], "real", "{name}");
        assert_eq!(each(&folder, "out", "truth"), json!(["real", "benign", "unlabelled"]), "{name}");
        for key in ["id", "title"] {
            assert_eq!(each(&folder, "out", key), each(&folder, "q", key), "{name}");
        }
        assert_eq!(folder.run("cutline score out --ris").ok().out, folder.read("out"), "{name}");
        folder.run("cutline ask q --with 'cat >sent'");
        assert!(
            folder.read("sent").contains("ten hedges")
                && !folder.read("sent").contains("clude")
                && !folder.read("sent").contains("relevant")
        );
    }
}

#[test]
fn a_wrapped_abstract_is_whole_and_a_cut_paper_is_flagged() {
    let folder = Folder::with(
        "q",
        "Provider: a library\r\n\r\nTY  - JOUR\r\nT1  - One\r\nN2  - Made in the\r\nUS - and tested.\r\nER  -\r\nTY  - JOUR\r\nT1  - Tw",
    );
    assert_eq!(each(&folder, "q", "id"), json!(["q:3", "q:8"]));
    assert_eq!(inspect(&folder, "q")["unreadable"], 1);
    assert!(folder.run("cutline score q --ris").ok().out.contains("AB  - Made in the US - and tested.\r\n"));
}
