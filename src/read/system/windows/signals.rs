//! Ctrl-C, Ctrl-Break and the console's closing, which Windows reports by calling a handler on a new thread.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use crate::system::TerminalSignal;

/// Windows ends the process five seconds after its console has closed, or as soon as the handler returns.
const TIME_TO_FINISH: Duration = Duration::from_secs(4);

type Listener = Arc<dyn Fn(TerminalSignal) + Send + Sync>;

static LISTENERS: Mutex<Vec<Listener>> = Mutex::new(Vec::new());
static CLEAN_UP: OnceLock<fn()> = OnceLock::new();

pub fn interruption() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = stop.clone();
    listen(Arc::new(move |_| flag.store(true, SeqCst)))?;
    Ok(stop)
}

pub fn interruptible<T>(work: impl FnOnce(&AtomicBool) -> T) -> io::Result<Option<T>> {
    let stop = Arc::new(AtomicBool::new(false));
    let signalled = Arc::new(AtomicBool::new(false));
    let flags = [signalled.clone(), stop.clone()];
    let listener: Listener = Arc::new(move |_| flags.iter().for_each(|flag| flag.store(true, SeqCst)));
    listen(listener.clone())?;
    let result = work(&stop);
    LISTENERS.lock().unwrap_or_else(PoisonError::into_inner).retain(|other| !Arc::ptr_eq(other, &listener));
    Ok((!signalled.load(SeqCst)).then_some(result))
}

pub fn listen(listener: Listener) -> io::Result<()> {
    LISTENERS.lock().unwrap_or_else(PoisonError::into_inner).push(listener);
    install()
}

/// Windows has no job control, so the process simply goes on.
pub fn suspend() -> io::Result<()> {
    Ok(())
}

pub(crate) fn before_dying(clean_up: fn()) -> io::Result<()> {
    CLEAN_UP.get_or_init(|| clean_up);
    install()
}

fn install() -> io::Result<()> {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    // SAFETY: the handler is a plain function, which lives as long as the process.
    if !IS_INSTALLED.swap(true, SeqCst) && unsafe { SetConsoleCtrlHandler(Some(handle), 1) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Returns 0 to let the process die.
extern "system" fn handle(event: u32) -> i32 {
    let listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    for listener in &listeners {
        listener(TerminalSignal::Stop);
    }
    if !listeners.is_empty() {
        if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
            return 1;
        }
        std::thread::sleep(TIME_TO_FINISH);
    }
    if let Some(clean_up) = CLEAN_UP.get() {
        clean_up();
    }
    0
}
