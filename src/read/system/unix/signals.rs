//! The signals that ask the program to stop.
//!
//! The dashboard and some long commands end in their own way. Any other command dies of the signal as usual, once it
//! has cleaned up.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use crate::system::TerminalSignal;

const STOPPING: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

static IS_TAKEN_OVER: AtomicBool = AtomicBool::new(false);

/// Returns the signals on which the caller must now end the program.
fn take_over() -> Vec<c_int> {
    IS_TAKEN_OVER.store(true, SeqCst);
    // `nohup` ignores the hang-up so that a command outlives its terminal.
    STOPPING.into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal)).collect()
}

/// Becomes true when the program is asked to stop, so that a long command can finish its step.
pub fn interruption() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in take_over() {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// Tells `listener` of each signal and of the terminal's closing, from other threads. The caller must then end the
/// program itself.
pub fn listen(listener: Arc<dyn Fn(TerminalSignal) + Send + Sync>) -> io::Result<()> {
    let mut signals = Signals::new(take_over().into_iter().chain([SIGTSTP]))?;
    let of_signals = listener.clone();
    std::thread::spawn(move || {
        for signal in signals.forever() {
            of_signals(if signal == SIGTSTP { TerminalSignal::Suspend } else { TerminalSignal::Stop });
        }
    });
    std::thread::spawn(move || {
        if wait_for_hangup() {
            listener(TerminalSignal::Stop);
        }
    });
    Ok(())
}

/// A terminal can close without a SIGHUP, and the thread that reads it would then spin.
fn wait_for_hangup() -> bool {
    let output = io::stdout();
    let mut watched = [PollFd::new(&output, PollFlags::empty())];
    while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
    watched[0].revents().contains(PollFlags::HUP)
}

/// Stops the process as Ctrl-Z would in a shell, and returns after `fg`.
pub fn suspend() -> io::Result<()> {
    signal_hook::low_level::emulate_default_handler(SIGTSTP)
}

/// Like [`interruption`], but only while `work` runs. Afterwards a signal ends the program again, provided that it has
/// made a [`crate::system::Temporary`]. `None` when a signal came, whatever `work` made of that.
pub fn interruptible<T>(work: impl FnOnce(&AtomicBool) -> T) -> io::Result<Option<T>> {
    // `work` may set its own flag to stop its threads, so a second flag tells a signal.
    let stop = Arc::new(AtomicBool::new(false));
    let signalled = Arc::new(AtomicBool::new(false));
    let mut handlers = Vec::new();
    for signal in take_over() {
        handlers.push(signal_hook::flag::register(signal, signalled.clone())?);
        handlers.push(signal_hook::flag::register(signal, stop.clone())?);
    }
    let result = work(&stop);
    IS_TAKEN_OVER.store(false, SeqCst);
    for handler in handlers {
        signal_hook::low_level::unregister(handler);
    }
    Ok((!signalled.load(SeqCst)).then_some(result))
}

/// Calls `clean_up` when a signal is about to end the program.
pub(crate) fn before_dying(clean_up: fn()) -> io::Result<()> {
    let mut signals = Signals::new(STOPPING.into_iter().filter(|&signal| !is_ignored(signal)))?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            if !IS_TAKEN_OVER.load(SeqCst) {
                clean_up();
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
