//! Picks the wanted fields out of a line of JSON without building the rest. It checks the whole line, and
//! gives up on anything unusual, which [`super::json_record`] then parses.

use std::ops::Range;

use bumpalo::Bump;
use cutline_core::queue::same_name;
use foldhash::HashMap;

use super::json_tokens::{Literal, Tokens};
use crate::limits;

const NOWHERE: usize = usize::MAX;
/// A new pattern is made at most once in so many lines, since lines that all differ would never repay it.
const LINES_PER_PATTERN: usize = 64;

/// Where a key leads.
struct Step {
    /// With its quotes.
    key: Literal,
    path: String,
    /// The wanted fields that it is.
    fills: Vec<usize>,
    /// The node of the keys under it, when a wanted field lies there.
    inner: Option<usize>,
    /// The step that followed it last time, which is nearly always the next one again.
    next: usize,
    /// The last line that had it.
    line: usize,
}

/// The keys met in the objects at one path.
struct Node {
    prefix: String,
    first: usize,
    by_key: HashMap<Box<str>, usize>,
}

/// A line without its values. The next line nearly always has the same, and then no key needs looking up.
#[derive(Default)]
struct Pattern {
    slots: Vec<Slot>,
    end: Option<Literal>,
}

struct Slot {
    before: Literal,
    /// The wanted field that its value is.
    field: Option<usize>,
    depth: usize,
}

pub(crate) struct Picker<'a, 'f> {
    tokens: Tokens<'a>,
    fields: &'f [String],
    arena: &'a Bump,
    nodes: Vec<Node>,
    steps: Vec<Step>,
    lines: usize,
    pattern: Pattern,
    /// The line from which a new pattern may be made.
    next_pattern: usize,
    /// Of the line being read: each value that was not gone into, with its step and depth.
    values: Vec<(Range<usize>, usize, usize)>,
    pub picked: Vec<Option<&'a str>>,
}

impl<'a, 'f> Picker<'a, 'f> {
    pub(crate) fn new(text: &'a str, fields: &'f [String], arena: &'a Bump) -> Picker<'a, 'f> {
        let root = Node { prefix: String::new(), first: NOWHERE, by_key: HashMap::default() };
        Picker {
            tokens: Tokens { text },
            pattern: Pattern::default(),
            next_pattern: 0,
            values: Vec::new(),
            fields,
            arena,
            nodes: vec![root],
            steps: Vec::new(),
            lines: 0,
            picked: vec![None; fields.len()],
        }
    }

    /// False when the line at `start..end` of the text must be parsed whole.
    #[inline]
    pub(crate) fn pick(&mut self, start: usize, end: usize) -> bool {
        self.lines += 1;
        self.picked.fill(None);
        end - start <= limits::VALUES && (self.by_pattern(start) == Some(end) || self.by_keys(start, end))
    }

    #[inline]
    fn by_pattern(&mut self, mut at: usize) -> Option<usize> {
        let tokens = self.tokens;
        for index in 0..self.pattern.slots.len() {
            let Slot { ref before, field, depth } = self.pattern.slots[index];
            let start = tokens.literal(at, before)?;
            let escaped;
            (at, escaped) =
                if tokens.byte(start) == b'"' { tokens.string(start)? } else { (self.skip(start, depth)?, false) };
            if let Some(field) = field {
                self.picked[field] = Some(self.value(start..at, escaped)?);
            }
        }
        tokens.literal(at, self.pattern.end.as_ref()?)
    }

    #[inline(never)]
    fn by_keys(&mut self, start: usize, end: usize) -> bool {
        self.picked.fill(None);
        self.values.clear();
        let is_whole = self.tokens.byte(start) == b'{' && self.object(start, 0, 1) == Some(end);
        if is_whole && self.lines >= self.next_pattern {
            self.next_pattern = self.lines + LINES_PER_PATTERN;
            self.pattern = self.pattern_of(start, end).unwrap_or_default();
        }
        is_whole
    }

    /// `None` where another line's value might have to be gone into, or where a value is wanted twice.
    fn pattern_of(&self, mut at: usize, end: usize) -> Option<Pattern> {
        let mut slots = Vec::new();
        for (span, step, depth) in &self.values {
            let Step { fills, .. } = Some(&self.steps[*step]).filter(|step| step.inner.is_none())?;
            let before = Literal::new(&self.tokens.text[std::mem::replace(&mut at, span.end)..span.start]);
            slots.push(Slot { before, field: fills.first().copied(), depth: *depth });
        }
        let fills_all = slots.iter().filter_map(|slot| slot.field).count() == self.picked.iter().flatten().count();
        fills_all.then(|| Pattern { slots, end: Some(Literal::new(&self.tokens.text[at..end])) })
    }

    /// Numbers stay text, so that no digit is lost before a role reads them.
    #[inline(always)]
    fn value(&self, span: Range<usize>, escaped: bool) -> Option<&'a str> {
        let text = self.tokens.text;
        Some(match self.tokens.byte(span.start) {
            b'"' if escaped => self.arena.alloc_str(&serde_json::from_str::<String>(&text[span]).ok()?),
            b'"' => &text[span.start + 1..span.end - 1],
            b'n' => "",
            _ => &text[span],
        })
    }

    pub(crate) fn paths_seen(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.path.as_str())
    }

    /// Calls `entry` at each entry of the object or list that opens at `at`. Like the rest, returns its end.
    #[inline]
    fn entries(
        &mut self,
        at: usize,
        close: u8,
        depth: usize,
        mut entry: impl FnMut(&mut Self, usize) -> Option<usize>,
    ) -> Option<usize> {
        let mut at = self.tokens.past_spaces(at + 1);
        if depth > limits::NESTING {
            return None;
        }
        if self.tokens.byte(at) == close {
            return Some(at + 1);
        }
        loop {
            let end = entry(self, at)?;
            match self.tokens.past(end, b',') {
                Some(next) => at = next,
                None => {
                    return Some(self.tokens.past_spaces(end) + 1).filter(|after| self.tokens.byte(after - 1) == close);
                }
            }
        }
    }

    fn object(&mut self, at: usize, node: usize, depth: usize) -> Option<usize> {
        let mut previous = NOWHERE;
        self.entries(at, b'}', depth, |picker, at| {
            let guess = picker.steps.get(previous).map_or(picker.nodes[node].first, |step| step.next);
            let key_end;
            (previous, key_end) = match picker.steps.get(guess).and_then(|step| picker.tokens.literal(at, &step.key)) {
                Some(end) => (guess, end),
                None => picker.other_key(at, node, previous)?,
            };
            picker.take(picker.tokens.past(key_end, b':')?, previous, depth)
        })
    }

    fn list(&mut self, at: usize, node: usize, depth: usize) -> Option<usize> {
        let mut index = 0;
        self.entries(at, b']', depth, |picker, at| {
            let step = picker.step(node, &index.to_string())?;
            index += 1;
            picker.take(at, step, depth)
        })
    }

    #[inline]
    fn take(&mut self, at: usize, step: usize, depth: usize) -> Option<usize> {
        let Step { inner, line, .. } = &mut self.steps[step];
        if std::mem::replace(line, self.lines) == self.lines {
            return None;
        }
        let inner = *inner;
        let first = self.tokens.byte(at);
        let (end, escaped) = match (inner, first) {
            (_, b'"') => self.tokens.string(at)?,
            (Some(node), b'{') => (self.object(at, node, depth + 1)?, false),
            (Some(node), b'[') => (self.list(at, node, depth + 1)?, false),
            _ => (self.skip(at, depth)?, false),
        };
        if inner.is_none() || !matches!(first, b'{' | b'[') {
            self.values.push((at..end, step, depth));
        }
        for &field in &self.steps[step].fills {
            let value = self.value(at..end, escaped)?;
            if self.picked[field].replace(value).is_some() {
                return None;
            }
        }
        Some(end)
    }

    fn skip(&mut self, at: usize, depth: usize) -> Option<usize> {
        let word =
            |word: &str| self.tokens.text.as_bytes()[at..].starts_with(word.as_bytes()).then_some(at + word.len());
        match self.tokens.byte(at) {
            b'"' => Some(self.tokens.string(at)?.0),
            b't' => word("true"),
            b'f' => word("false"),
            b'n' => word("null"),
            b'[' => self.entries(at, b']', depth + 1, |picker, at| picker.skip(at, depth + 1)),
            b'{' => self.entries(at, b'}', depth + 1, |picker, at| {
                let (key_end, _) = picker.tokens.string(at).filter(|_| picker.tokens.byte(at) == b'"')?;
                picker.skip(picker.tokens.past(key_end, b':')?, depth + 1)
            }),
            _ => self.tokens.number(at),
        }
    }

    /// For a key that is not the one that came next last time. Gives its step and its end.
    fn other_key(&mut self, at: usize, node: usize, previous: usize) -> Option<(usize, usize)> {
        let (end, _) = self.tokens.string(at).filter(|(_, escaped)| self.tokens.byte(at) == b'"' && !escaped)?;
        let found = self.step(node, &self.tokens.text[at + 1..end - 1])?;
        *self.steps.get_mut(previous).map_or(&mut self.nodes[node].first, |step| &mut step.next) = found;
        Some((found, end))
    }

    fn step(&mut self, node: usize, key: &str) -> Option<usize> {
        if let Some(&step) = self.nodes[node].by_key.get(key) {
            return Some(step);
        }
        if self.steps.len() >= limits::FIELDS {
            return None;
        }
        let path = format!("{}{key}", self.nodes[node].prefix);
        let fills = (0..self.fields.len()).filter(|&field| same_name(&self.fields[field], &path)).collect();
        let prefix = format!("{path}.");
        let leads_on =
            self.fields.iter().any(|field| field.get(..prefix.len()).is_some_and(|start| same_name(start, &prefix)));
        let inner = leads_on.then(|| {
            self.nodes.push(Node { prefix, first: NOWHERE, by_key: HashMap::default() });
            self.nodes.len() - 1
        });
        self.nodes[node].by_key.insert(key.into(), self.steps.len());
        self.steps.push(Step { key: Literal::new(&format!("\"{key}\"")), path, fills, inner, next: NOWHERE, line: 0 });
        Some(self.steps.len() - 1)
    }
}
