//! What a model keeps of a stream's earlier batches, so that it scores the next as it would in a whole file.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

/// A stream has one model, and that chooses the type.
#[derive(Default)]
pub struct EarlierBatches(Mutex<Option<Box<dyn Any + Send>>>);

impl EarlierBatches {
    /// Lets a model read what it has kept, and add this batch. Outside a stream it starts empty and is not kept.
    pub(super) fn update<T: Default + Send + 'static, R>(stream: Option<&Self>, change: impl FnOnce(&mut T) -> R) -> R {
        let mut kept = stream.map(|stream| stream.0.lock().unwrap_or_else(PoisonError::into_inner));
        let kept =
            kept.as_mut().and_then(|kept| kept.get_or_insert_with(|| Box::new(T::default())).downcast_mut::<T>());
        change(kept.unwrap_or(&mut T::default()))
    }
}
