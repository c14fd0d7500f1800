//! What only a real terminal shows: drags, signals, piped input, and the state that is left behind.

use std::io::{Read, Write};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use vt100::{Color, MouseProtocolMode};

use crate::pty::Pty;
use crate::support::{BINARY, Folder};

const QUEUE: &str = "\
id,title,severity,verdict,confidence,truth
a,Scan,low,close,0.80,fp
b,Key read,high,close,0.99,tp
c,Odd login,medium,close,0.70,tp
d,Backup,low,close,0.95,fp
";

fn open(script: &str) -> (Folder, Pty) {
    let folder = Folder::with("q.csv", QUEUE);
    let mut pty = Pty::start(&folder.path(""), script, (100, 30));
    pty.wait_until("the whole queue", |pty| {
        pty.is_between_frames() && pty.text().contains("Odd login") && !pty.text().contains("reading")
    });
    (folder, pty)
}

fn signal(folder: &Folder, pty: &Pty, name: &str) {
    folder.run(&format!("kill -{name} {}", pty.child.process_id().unwrap())).ok();
}

#[track_caller]
fn assert_restored(pty: &mut Pty) {
    let is_cooked = |pty: &Pty| format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON");
    pty.wait_until("the normal screen", |pty| {
        !pty.emulator.screen().alternate_screen() && !pty.emulator.screen().hide_cursor()
    });
    assert_eq!(pty.emulator.screen().mouse_protocol_mode(), MouseProtocolMode::None);
    assert!(!pty.emulator.screen().bracketed_paste() && is_cooked(pty));
}

#[test]
fn the_matrix_follows_both_sliders_during_a_drag() {
    let (_folder, mut pty) = open("exec cutline q.csv");
    let handle = pty.wait_for("0 MISSED").find("●");
    pty.mouse(0, handle).mouse(32, (0, 25)).wait_for("1 MISSED").release((0, 25));
    let floor = pty.find("●high");
    let off = pty.find("off");
    pty.mouse(0, floor).mouse(32, off).wait_for("2 MISSED");
    pty.send("\x1B").wait_for("1 MISSED").find("●high");
}

#[test]
fn the_terminal_is_restored_after_quit_ctrl_c_and_sigterm() {
    for way_out in ["q", "\x03", "TERM"] {
        let (folder, mut pty) = open("exec cutline q.csv");
        assert_eq!(pty.emulator.screen().mouse_protocol_mode(), MouseProtocolMode::ButtonMotion);
        if way_out == "TERM" {
            signal(&folder, &pty, "TERM")
        } else {
            _ = pty.send(way_out)
        }
        assert!(pty.child.wait().unwrap().success());
        assert_restored(&mut pty);
    }
}

/// `Pty` keeps reading on a thread, which would hold the terminal open.
#[test]
fn a_closed_terminal_is_no_crash_and_leaves_no_temporary_file() {
    let folder = Folder::new();
    let pair = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(BINARY);
    command.args(["demo", "history", "--rows", "50"]);
    command.env("TMPDIR", folder.path(""));
    command.env("XDG_CONFIG_HOME", folder.path(""));
    let mut child = pair.slave.spawn_command(command).unwrap();
    pair.master.try_clone_reader().unwrap().read_exact(&mut [0; 1000]).unwrap();
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
    drop(pair);
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn the_terminal_is_restored_while_suspended() {
    let (folder, mut pty) = open("exec cutline q.csv");
    assert_restored(pty.send("\x1A"));
    folder.run(&format!("until ps -o stat= -p {} | grep -q T; do :; done", pty.child.process_id().unwrap())).ok();
    signal(&folder, &pty, "CONT");
    pty.wait_for("Odd login");
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_on_the_normal_screen() {
    let folder = Folder::new();
    let mut pty = Pty::start(&folder.path(""), "exec cutline nowhere.csv", (80, 24));
    assert_eq!(pty.child.wait().unwrap().exit_code(), 2);
    pty.wait_until("the error", |pty| pty.text().contains("nowhere.csv") && !pty.emulator.screen().alternate_screen());
}

#[test]
fn a_slow_pipe_shows_its_rows_as_they_come() {
    let (folder, mut pty) = open("mkfifo more; cat q.csv more | cutline -");
    pty.send("S0.7\r").wait_for("1 MISSED");
    folder.write("more", "e,Late upload,low,close,0.75,tp\n");
    pty.wait_for("Late upload").wait_for("2 MISSED").send("q");
    assert!(pty.child.wait().unwrap().success());
}

#[test]
fn a_followed_file_grows_on_screen() {
    let (folder, mut pty) = open("exec cutline q.csv --follow");
    let mut file = std::fs::OpenOptions::new().append(true).open(folder.path("q.csv")).unwrap();
    file.write_all(b"e,Late upload,low,close,0.95,tp\n").unwrap();
    pty.wait_for("Late upload").wait_for("1 MISSED");
}

#[test]
fn a_light_terminal_gets_the_light_theme_and_no_color_gets_none() {
    let colour = |pty: &Pty| pty.emulator.screen().cell(pty.find("●").1, pty.find("●").0).unwrap().fgcolor();
    let (folder, mut pty) = open("exec cutline q.csv");
    let dark = colour(&pty);
    pty.send("\x1B]11;rgb:ffff/fbfb/f0f0\x1B\\")
        .wait_until("other colours", |pty| pty.is_between_frames() && colour(pty) != dark);
    pty.send("q").child.wait().unwrap();
    assert!(!folder.path("q.csv.cutline").exists(), "the reply's letters were taken for reviews");

    let (_folder, pty) = open("NO_COLOR=1 exec cutline q.csv --no-mouse");
    let (x, y) = pty.find("Odd login");
    assert!(colour(&pty) == Color::Default && pty.emulator.screen().cell(y, x).unwrap().inverse());
    assert_eq!(pty.emulator.screen().mouse_protocol_mode(), MouseProtocolMode::None);
}

#[test]
fn the_screen_follows_a_resize() {
    let (_folder, mut pty) = open("exec cutline q.csv");
    pty.emulator.screen_mut().set_size(8.try_into().unwrap(), 30.try_into().unwrap());
    pty.master.resize(PtySize { rows: 8, cols: 30, ..PtySize::default() }).unwrap();
    pty.wait_for("needs a window");
}

#[test]
fn keys_are_remapped_by_the_config_file() {
    let (_folder, mut pty) =
        open("mkdir cutline; printf '[keys]\\nreal = \"9\"\\n' >cutline/config.toml; exec cutline q.csv");
    pty.send("9").wait_for("1 reviewed today").find("9 real");
}

#[test]
fn a_changed_model_file_is_reloaded() {
    let model = |weight: u8| {
        format!("name = \"own\"\nrange = [0, 100]\n[[signal]]\nname = \"confidence\"\nweight = {weight}\n")
    };
    let (folder, mut pty) = open(&format!("echo '{}' >own.toml; exec cutline q.csv --model own.toml", model(100)));
    folder.write("own.toml", model(50));
    pty.wait_for("49.5");
}

#[test]
fn every_review_that_the_screen_showed_survives_a_kill() {
    let rows: String = (0..400).map(|row| format!("i{row},Odd login,escalate,0.95\n")).collect();
    let folder = Folder::with("q.csv", format!("id,title,verdict,confidence\n{rows}"));
    let mut pty = Pty::start(&folder.path(""), "exec cutline q.csv", (100, 30));
    pty.wait_until("the whole queue", |pty| {
        pty.is_between_frames() && pty.text().contains("Odd login") && !pty.text().contains("reading")
    });
    let shown = |pty: &Pty| pty.text().split(" reviewed today").next()?.rsplit(' ').next()?.parse::<usize>().ok();
    pty.send(&"b".repeat(400)).wait_until("some reviews", |pty| pty.is_between_frames() && shown(pty) >= Some(3));
    signal(&folder, &pty, "KILL");
    pty.child.wait().unwrap();
    let stored = folder.run("cutline audit --store q.csv.cutline --reviews --json").json_lines().len();
    assert!(Some(stored) >= shown(&pty), "{stored} stored, {:?} shown", shown(&pty));
}
