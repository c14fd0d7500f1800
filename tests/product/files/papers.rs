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

/// The same two papers in each format, with the name that the format goes by.
const LIBRARIES: [(&str, &str); 10] = [
    ("ovid.ris", "RIS"),
    ("late-type.ris", "RIS"),
    ("savedrecs.txt", "Web of Science"),
    ("savedrecs.tsv", "TSV"),
    ("pubmed.nbib", "MEDLINE"),
    ("pubmed.xml", "PubMed XML"),
    ("endnote.enw", "EndNote"),
    ("endnote.xml", "EndNote XML"),
    ("refworks.txt", "RefWorks"),
    ("library.bib", "BibTeX"),
];

fn library(name: &str) -> String {
    String::from_utf8(fixture(&format!("papers/{name}"))).unwrap()
}

/// The values of one tag in the RIS that the queue `q` gives.
fn exported(folder: &Folder, tag: &str) -> Vec<String> {
    let ris = folder.run("cutline score q --ris").ok().out;
    ris.lines().filter_map(|line| line.strip_prefix(&format!("{tag}  - "))).map(String::from).collect()
}

#[test]
fn every_format_gives_the_same_papers_whatever_its_line_ends() {
    for (name, format) in LIBRARIES {
        let text = library(name);
        for text in [text.clone(), format!("\u{FEFF}{}", text.replace('\n', "\r\n")), text.replace('\n', "\r")] {
            let folder = Folder::with("q", text);
            assert_eq!(inspect(&folder, "q")["format"], format);
            let ris = folder.run("cutline score q --ris").ok().out;
            let lines = [
                "TI  - Birds in hedges: a count along ten lanes\r\nAU  - Müller, Ada",
                "PY  - 2019\r\nT2  - Field Notes\r\nAB  - We counted birds in ten hedges, and 5% nested.\r\n",
                "DO  - 10.5555/hedge.1\r\n",
                "TI  - Moss & stone\r\nAU  - Doe, Jo\r\nPY  - 2021\r\n",
            ];
            assert!(lines.iter().all(|line| ris.contains(line)) && ris.matches("ER  - ").count() == 2, "{name}: {ris}");
        }
    }
}

#[test]
fn exports_that_were_joined_end_to_end_lose_no_paper() {
    for (name, _) in LIBRARIES {
        let report = inspect(&Folder::with("q", format!("{0}\u{FEFF}{0}", library(name))), "q");
        assert_eq!([&report["items"], &report["unreadable"]], [4, 0], "{name}");
    }
}

#[test]
fn a_tag_between_papers_goes_to_the_paper_that_it_belongs_to() {
    assert_eq!(exported(&Folder::with("q", library("ovid.ris")), "NL"), ["Field N 1", "Field N 2"]);
    let late = Folder::with("q", "ID  - a\nTY  - JOUR\nTI  - One\nER  - \nID  - b\nTY  - JOUR\nTI  - Two\nER  - \n");
    assert_eq!(each(&late, "q", "id"), json!(["a", "b"]));
    let narrow = Folder::with("q", "TY - JOUR\nID - a\nTI - One\nER\n\nID - b\nTY - JOUR\nTI - Two\nER -\n");
    assert_eq!(each(&narrow, "q", "id"), json!(["a", "b"]));
}

#[test]
fn a_damaged_paper_is_flagged_and_costs_no_other() {
    let unclosed = library("library.bib").replace("{{Birds}", "{{{{Birds}");
    let cut = library("savedrecs.txt").replace("WOS:000902\nER\n\nEF\n", "WO");
    for text in [unclosed, cut] {
        let report = inspect(&Folder::with("q", text), "q");
        assert_eq!([&report["items"], &report["unreadable"]], [2, 1]);
    }
    let xml = library("endnote.xml").replace("</records></xml>", "");
    Folder::with("q", xml).run("cutline eval q").fails(2, "cut off");
}

#[test]
fn a_tables_titles_abstracts_and_notes_reach_ris_under_any_usual_name() {
    let header = "Article Title,Author,Abstract Note,Publication Year,Notes,asreview_note";
    let folder = Folder::with("q", format!("{header}\nHedges,Doe J,We counted.,2019,Borrowed,Wrong kind of bird\n"));
    for (tag, value) in [("TI", "Hedges"), ("AU", "Doe J"), ("AB", "We counted."), ("PY", "2019")] {
        assert_eq!(exported(&folder, tag), [value]);
    }
    assert_eq!(exported(&folder, "N1")[..2], ["Borrowed", "asreview_note: Wrong kind of bird"]);
}

#[test]
fn a_note_beside_a_label_is_kept_and_the_label_is_stated_once() {
    let folder = Folder::with("q", "TY  - JOUR\nTI  - Hedges\nN1  - Ask for the data\nASReview_relevant\nER  - \n");
    let notes = exported(&folder, "N1");
    assert_eq!([&notes[0], &notes[2]], ["Ask for the data", "ASReview_relevant"]);
    assert_eq!(notes.len(), 3);
}

#[test]
fn rows_that_are_wider_than_their_header_are_not_the_header() {
    let folder = Folder::with("q", "Authors,Title,Year,Abstract\nDoe,One,2020,Text,x\nRoe,Two,2021,Text,y\n");
    let report = inspect(&folder, "q");
    assert_eq!([&report["items"], &report["unreadable"]], [2, 2]);
}

#[test]
fn a_tag_is_found_after_a_word_processor_or_a_web_page_has_had_its_line() {
    for start in ["AB\u{A0}\u{A0}-\u{A0}", "AB  – ", "\x1B[32mAB  - "] {
        let folder = Folder::with("q", format!("TY  - JOUR\nTI  - Hedges\n{start}We counted.\nER  - \n"));
        assert_eq!(exported(&folder, "AB"), ["We counted."], "{start}");
    }
}

#[test]
fn papers_that_start_with_another_tag_than_usual_stay_apart() {
    for text in [
        "<1>\nUI  - 1\nTI  - One\nAU  - Doe\n\n<2>\nUI  - 2\nTI  - Two\nAU  - Roe\n",
        "OWN - ERIC\nTI  - One\n\nOWN - ERIC\nTI  - Two\n",
        "%A Doe\n%T One\n%0 Book\n\n%A Roe\n%T Two\n%0 Book\n",
        "%A Doe\n%T One\n\n%T Two\n",
        "%0 Book\n\n%T One\n\n%A Doe\n\n%A Roe\n\n%0 Book\n\n%T Two\n",
    ] {
        assert_eq!(each(&Folder::with("q", text), "q", "title"), json!(["One", "Two"]), "{text}");
    }
}
