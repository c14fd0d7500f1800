//! Child processes.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::null;

use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

/// With `/S`, cmd takes off the outer quotes and leaves the line between them as it was typed.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

pub fn is_program(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    file.is_file() && ["exe", "com", "bat", "cmd"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

pub(crate) struct Family {
    pub(crate) child: Child,
    job: OwnedHandle,
}

impl Family {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Family> {
        // SAFETY: both arguments may be null, and the result is a new handle or null.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        // SAFETY: both handles are open. The call fails for a child that has ended already, which needs no job.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
        Ok(Family { child, job })
    }

    pub(crate) fn kill(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        _ = self.child.kill();
    }
}
