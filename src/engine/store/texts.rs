//! Several texts in one allocation. A run makes and frees them for millions of items, and hands them from core to core.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;

use serde::Serialize;

/// `N` texts, each of which may be missing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Texts<const N: usize> {
    joined: String,
    ends: [u32; N],
    is_missing: [bool; N],
}

/// Takes the texts one after another.
pub(crate) struct TextsWriter<'b, const N: usize> {
    joined: &'b mut Vec<u8>,
    ends: [u32; N],
    is_missing: [bool; N],
    written: usize,
}

impl<const N: usize> Texts<N> {
    /// `write` must add `N` texts. They go to a buffer that is used again, so the result is allocated once and at its size.
    pub(crate) fn written(write: impl FnOnce(&mut TextsWriter<N>)) -> Texts<N> {
        thread_local! {
            static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
        }
        let mut buffer = BUFFER.take();
        buffer.clear();
        let mut writer = TextsWriter { joined: &mut buffer, ends: [0; N], is_missing: [false; N], written: 0 };
        write(&mut writer);
        let TextsWriter { ends, is_missing, .. } = writer;
        let joined = simdutf8::basic::from_utf8(&buffer).expect("only text was written").to_owned();
        BUFFER.set(buffer);
        Texts { joined, ends, is_missing }
    }

    pub(crate) fn of(texts: [Option<&str>; N]) -> Texts<N> {
        Texts::written(|writer| texts.into_iter().for_each(|text| writer.add(text)))
    }

    #[inline]
    pub(crate) fn get(&self, place: usize) -> Option<&str> {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        (!self.is_missing[place]).then(|| &self.joined[start as usize..self.ends[place] as usize])
    }
}

impl<const N: usize> TextsWriter<'_, N> {
    pub(crate) fn add(&mut self, text: Option<&str>) {
        self.is_missing[self.written] = text.is_none();
        self.joined.extend_from_slice(text.unwrap_or_default().as_bytes());
        self.end_text();
    }

    pub(crate) fn add_shown(&mut self, value: &impl Display) {
        // A vector takes every write.
        _ = write!(self.joined, "{value}");
        self.end_text();
    }

    pub(crate) fn add_json(&mut self, value: &impl Serialize) {
        // A vector takes every write, and every key is text.
        _ = serde_json::to_writer(&mut *self.joined, value);
        self.end_text();
    }

    fn end_text(&mut self) {
        self.ends[self.written] = self.joined.len() as u32;
        self.written += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_text_stays_apart_from_an_empty_one() {
        let given = [None, Some(""), Some("é"), None, Some("last")];
        let texts = Texts::of(given);
        assert_eq!(std::array::from_fn(|place| texts.get(place)), given);
    }
}
