//! Someone who may only read a store never gets in its owner's way, and sees all that the owner has written.

use super::{Running, column, queue, wait_for};
use crate::support::{BINARY, Folder};

/// What goes before a command of the owner's, and before one of the reader's.
struct Users {
    owner: &'static str,
    reader: &'static str,
}

impl Users {
    /// Root can be two users. Anyone else stands in for the reader by making the store read-only.
    fn in_folder(folder: &Folder) -> Users {
        folder.run(&format!("chmod 777 . && cp '{BINARY}' .")).ok();
        if rustix::process::geteuid().is_root() {
            Users {
                owner: "setpriv --reuid 61001 --regid 61001 --clear-groups",
                reader: "setpriv --reuid 61002 --regid 61002 --clear-groups",
            }
        } else {
            Users { owner: "env", reader: "sh -c 'chmod 444 s; \"$@\"; code=$?; chmod 644 s; exit $code' sh" }
        }
    }

    fn closed(&self, folder: &Folder) -> String {
        column(&folder.run(&format!("{} ./cutline audit --store s --json", self.reader)).json_lines(), "/id")
    }
}

#[test]
fn a_reader_leaves_no_side_file_even_when_trying_to_write() {
    let folder = queue();
    let users = Users::in_folder(&folder);
    folder.run(&format!("{} ./cutline apply q.csv --store s && chmod 644 s", users.owner)).ok();
    assert_eq!(users.closed(&folder), "n1");
    folder.run(&format!("{} ./cutline audit --store s --reopen n1", users.reader)).fails(2, "may only read it");
    assert_eq!(folder.run("ls s*").out, "s\n");
    folder.run(&format!("{} ./cutline audit --store s --reopen n1", users.owner)).ok();
}

#[test]
fn a_reader_sees_what_is_only_in_the_log_so_far() {
    let folder = queue();
    let users = Users::in_folder(&folder);
    folder.run(&format!("{} ./cutline apply q.csv --store s && chmod 644 s", users.owner)).ok();
    folder.write("q.csv", folder.read("q.csv") + "n4,Backup,low,close,0.99,nightly,\n");
    let owner = Running::start(&folder, &format!("{} ./cutline apply q.csv --follow --store s >out", users.owner));
    wait_for(|| folder.run("cutline audit --store s --id n4").code == 0);
    assert_eq!(users.closed(&folder), "n1 n4");
    drop(owner);
    assert_eq!(users.closed(&folder), "n1 n4");
    folder.run(&format!("{} ./cutline audit --store s --reopen n4", users.owner)).ok();
}
