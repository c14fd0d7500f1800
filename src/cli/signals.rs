//! Lets a long command finish its step when it is interrupted.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use eyre::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Becomes true when the program is asked to stop.
pub fn interruption() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}
