//! Tells whether an endpoint has read the whole of a request.
//!
//! Ollama drops the front of a prompt that does not fit the model's context, rubric and all, and answers 200. The only
//! sign is the count of the prompt's tokens: every prompt that was cut has the same count, which is the context's size
//! or, in later versions, half of that. No tokenizer is at hand to say what the count should have been. So cutline
//! sends one longer prompt of filler. If that comes back cut, its count is the sign to look for. If it does not, no
//! prompt of less than half its count can have been cut.

use eyre::Result;

/// A count under this is no context's size. Some servers count only what was not in their cache.
const LEAST_CONTEXT: u64 = 200;
/// No server cuts to less than this unless it is told to.
const LEAST_USUAL_CONTEXT: u64 = 1000;
/// Prose has about four bytes for each token, and JSON fewer.
const MOST_USUAL_BYTES_PER_TOKEN: u64 = 5;
/// How far the counts of two prompts that were cut may differ.
const SLACK: u64 = 8;

/// What is known so far of how much an endpoint reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Context {
    /// No prompt with a count under this was cut.
    WholeBelow(u64),
    /// A prompt that is cut has this count.
    CutTo(u64),
}

/// The size of one request.
#[derive(Clone, Copy)]
pub(crate) struct PromptSize {
    /// As the endpoint counted them. Zero when it gave no count.
    pub(crate) tokens: u64,
    pub(crate) bytes: u64,
    /// The words of the item. Each is a token at least.
    pub(crate) words: u64,
}

/// Sends a prompt with so many words of filler, and returns its count of tokens. `None` when the endpoint refuses it.
pub(crate) type SendFiller<'a> = &'a dyn Fn(u64) -> Result<Option<u64>>;

impl Context {
    pub(crate) const UNKNOWN: Context = Context::WholeBelow(0);

    /// Whether a prompt was cut. This sends filler when what is known does not tell.
    pub(crate) fn has_cut(&mut self, prompt: PromptSize, send_filler: SendFiller) -> Result<bool> {
        if prompt.tokens > 0 && prompt.tokens < prompt.words {
            return Ok(true);
        }
        if matches!(*self, Context::WholeBelow(known) if prompt.tokens >= known) && prompt.may_be_cut() {
            let words = prompt.tokens.saturating_mul(5) / 2;
            *self = match send_filler(words)? {
                Some(tokens) if tokens < words => Context::CutTo(tokens),
                Some(tokens) => Context::WholeBelow(tokens / 2),
                // An endpoint that refuses a long prompt does not cut one.
                None => Context::WholeBelow(u64::MAX),
            };
        }
        Ok(matches!(*self, Context::CutTo(tokens) if tokens.abs_diff(prompt.tokens) <= SLACK))
    }
}

impl PromptSize {
    /// Whether the count is large enough to be a context's size, or too small for the prompt's text.
    fn may_be_cut(self) -> bool {
        // A count above the number of bytes is no count of tokens, and must not set the size of the filler.
        let is_possible = self.tokens >= LEAST_CONTEXT && self.tokens <= self.bytes;
        is_possible && (self.tokens >= LEAST_USUAL_CONTEXT || self.tokens * MOST_USUAL_BYTES_PER_TOKEN < self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// The count that a server gives when it cuts what is over `size` tokens to `kept` tokens.
    fn counted(tokens: u64, size: u64, kept: u64) -> u64 {
        if tokens > size { kept } else { tokens }
    }

    #[test]
    fn every_prompt_that_was_cut_is_found_by_however_little_with_few_extra_requests() {
        for (size, kept) in [(4096, 4096), (4096, 2050), (2048, 1026), (1024, 514), (10_000, 9999), (u64::MAX, 0)] {
            let mut random = fastrand::Rng::with_seed(size);
            let mut context = Context::UNKNOWN;
            let fillers = Cell::new(0);
            for _ in 0..2000 {
                let whole = random.u64(600..12_000);
                let prompt = PromptSize { tokens: counted(whole, size, kept), bytes: whole * 3, words: 10 };
                let is_cut = context.has_cut(prompt, &|words| {
                    fillers.set(fillers.get() + 1);
                    Ok(Some(counted(words + 600, size, kept)))
                });
                let is_alike = whole.abs_diff(kept) <= SLACK;
                assert!(is_cut.unwrap() == (whole > size) || is_alike, "{whole} tokens in a context of {size}");
            }
            assert!(fillers.get() <= 8, "{} in a context of {size}", fillers.get());
        }
    }
}
