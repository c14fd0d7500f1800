//! What a model keeps of a stream's earlier batches, so that it scores the next as it would in a whole file.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

/// The state that a model keeps between batches. A stream has one model, and that model chooses the state's type.
#[derive(Default)]
pub struct EarlierBatches(Mutex<Option<Box<dyn Any + Send>>>);

impl EarlierBatches {
    /// Lets a model read its state and add this batch. Outside a stream the state starts empty and is not kept.
    pub(super) fn update<T: Default + Send + 'static, R>(stream: Option<&Self>, change: impl FnOnce(&mut T) -> R) -> R {
        let Some(stream) = stream else { return change(&mut T::default()) };
        let mut kept = stream.0.lock().unwrap_or_else(PoisonError::into_inner);
        let state = kept.get_or_insert_with(|| Box::new(T::default()));
        change(state.downcast_mut().unwrap_or(&mut T::default()))
    }
}
