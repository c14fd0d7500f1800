//! Child processes.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process_group};

/// A command line, as the system's shell runs it.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// Whether the file can be run by its name.
pub fn is_program(file: &Path) -> bool {
    file.metadata().is_ok_and(|facts| facts.is_file() && facts.permissions().mode() & 0o111 != 0)
}

/// A child process, and all that it starts.
pub(crate) struct Family {
    pub(crate) child: Child,
}

impl Family {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Family> {
        Ok(Family { child: command.process_group(0).spawn()? })
    }

    pub(crate) fn kill(&mut self) {
        _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
    }
}
