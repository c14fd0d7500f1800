//! The dashboard in a real pseudo-terminal, with an emulator that keeps its screen.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a failure ever waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const FRAME_END: &[u8] = b"\x1B[?2026l";

pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    pub emulator: vt100::Parser,
    /// Everything that the program has written.
    pub written: Vec<u8>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
}

impl Pty {
    /// Runs a shell script in `folder`, with `cutline` on its path.
    pub fn start(folder: &Path, script: &str, (cols, rows): (u16, u16)) -> Pty {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let binaries = Path::new(env!("CARGO_BIN_EXE_cutline")).parent().unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", script]);
        command.cwd(folder);
        command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        command.env("XDG_CONFIG_HOME", folder);
        command.env_remove("NO_COLOR");
        let child = pair.slave.spawn_command(command).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        let emulator = vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0);
        Pty { child, master: pair.master, emulator, written: Vec::new(), keyboard, output }
    }

    pub fn send(&mut self, text: &str) -> &mut Pty {
        self.keyboard.write_all(text.as_bytes()).unwrap();
        self
    }

    /// Buttons are 0 for a press, 32 for a drag and 65 for the wheel.
    pub fn mouse(&mut self, button: u8, (x, y): (u16, u16)) -> &mut Pty {
        self.send(&format!("\x1B[<{button};{};{}M", x + 1, y + 1))
    }

    pub fn release(&mut self, (x, y): (u16, u16)) -> &mut Pty {
        self.send(&format!("\x1B[<0;{};{}m", x + 1, y + 1))
    }

    /// Takes in what the program writes within `wait`, and says when it came.
    pub fn listen(&mut self, wait: Duration) -> Option<Instant> {
        let bytes = self.output.recv_timeout(wait).ok()?;
        let came = Instant::now();
        self.emulator.process(&bytes);
        self.written.extend(bytes);
        Some(came)
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&Pty) -> bool) -> Instant {
        let mut came = Instant::now();
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            let Some(time) = self.listen(deadline.saturating_duration_since(Instant::now())) else {
                panic!("waited in vain for {what}:\n{}", self.text())
            };
            came = time;
        }
        came
    }

    pub fn is_between_frames(&self) -> bool {
        self.written.ends_with(FRAME_END)
    }

    /// Waits for a whole frame that shows `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Pty {
        self.wait_until(text, |pty| pty.is_between_frames() && pty.text().contains(text));
        self
    }

    pub fn text(&self) -> String {
        self.emulator.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.text();
        let found =
            screen.lines().zip(0..).find_map(|(line, y)| Some((line[..line.find(text)?].chars().count() as u16, y)));
        found.unwrap_or_else(|| panic!("'{text}' is not on the screen:\n{screen}"))
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
