use super::{gzip, inspect};
use crate::support::{Folder, Ran};

/// Within a gigabyte of address space, where the shell can set such a cap.
fn capped(bytes: impl AsRef<[u8]>) -> Ran {
    Folder::with("q", bytes).run("ulimit -v 1000000; MALLOC_ARENA_MAX=2 RAYON_NUM_THREADS=2 cutline eval q")
}

#[test]
fn a_record_that_never_ends_is_refused() {
    let endless = "x".repeat(40 << 20);
    for start in ["", "id,title\na,\"", "{\"id\": 1}\n{\"title\": \"", "[{\"title\": \""] {
        capped(format!("{start}{endless}")).fails(2, "limit of 32 MiB");
    }
}

#[test]
fn too_many_columns_or_too_deep_a_document_is_refused() {
    capped("a,".repeat(3_000_000) + "\n1\n").fails(2, "over 20000 columns");
    capped("[".repeat(100_000)).fails(2, "nested over 100 deep");
}

#[test]
fn a_line_over_a_limit_is_an_unreadable_item() {
    let deep = format!("{}1{}", "[".repeat(200), "]".repeat(200));
    let long = format!("[{}0]", "0,".repeat(1_100_000));
    for value in [deep, long] {
        let folder = Folder::with("q", format!("{{\"score\": 1}}\n{{\"score\": 1, \"x\": {value}}}\n"));
        let report = inspect(&folder, "q");
        assert_eq!([&report["items"], &report["unreadable"]], [2, 1]);
        super::assert_warns(&report, "which is the limit");
    }
}

#[test]
fn a_file_that_unpacks_without_end_is_refused() {
    let spaces = zstd::encode_all(&*vec![b' '; 64 << 20], 3).unwrap();
    capped([zstd::encode_all(&b"["[..], 3).unwrap(), spaces.repeat(1000)].concat())
        .fails(2, "unpacks to over 500 times");
}

#[test]
fn a_packed_file_that_is_cut_or_corrupt_is_no_shorter_queue() {
    let rows: String = (0..100_000).map(|row| format!("{row},{}\n", row % 97)).collect();
    let mut packed = gzip(format!("id,score\n{rows}").as_bytes());
    capped(&packed[..packed.len() - 3]).fails(2, "cut off or damaged");
    let checksum = packed.len() - 6;
    packed[checksum] ^= 1;
    capped(&packed).fails(2, "cut off or damaged");
}

#[test]
fn a_message_that_never_ends_is_refused() {
    for start in ["", "From a@example.com Wed Mar 11 09:00:00 2026\n"] {
        let folder = Folder::with("head", format!("{start}From: a@example.com\nSubject: Big\n\n"));
        folder.run("cat head /dev/zero | cutline eval -").fails(2, "over the limit of 256 MiB");
    }
}
