//! Picks the wanted fields out of a line of JSON without building the rest. It checks the whole line, and
//! gives up on anything unusual, which [`super::json_record`] then parses.

use bumpalo::Bump;
use foldhash::HashMap;
use wide::u8x16;

use crate::queue::{Cell, same_name};
use crate::read::limits;

const NOWHERE: usize = usize::MAX;
/// A longer number, or one with a longer exponent, might be out of range.
const NUMBER_BYTES: usize = 100;

/// Where a key leads.
struct Step {
    key: Key,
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

/// A key with its quotes.
struct Key {
    bytes: Box<[u8]>,
    /// Its first sixteen bytes, and a mask of those that it has, to compare them at once.
    start: u128,
    mask: u128,
}

impl Key {
    fn new(name: &str) -> Key {
        let bytes: Box<[u8]> = format!("\"{name}\"").into_bytes().into();
        let start = u128::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)));
        Key { start, mask: u128::MAX >> (8 * 16_usize.saturating_sub(bytes.len())), bytes }
    }

    #[inline]
    fn starts(&self, text: &[u8]) -> bool {
        match text.first_chunk() {
            Some(&start) if self.bytes.len() <= 16 => u128::from_le_bytes(start) & self.mask == self.start,
            _ => text.starts_with(&self.bytes),
        }
    }
}

/// The keys met in the objects at one path.
struct Node {
    prefix: String,
    first: usize,
    by_key: HashMap<Box<str>, usize>,
}

pub struct Picker<'a, 'f> {
    text: &'a str,
    fields: &'f [String],
    arena: &'a Bump,
    nodes: Vec<Node>,
    steps: Vec<Step>,
    lines: usize,
    pub picked: Vec<Option<Cell<'a>>>,
}

impl<'a, 'f> Picker<'a, 'f> {
    pub fn new(text: &'a str, fields: &'f [String], arena: &'a Bump) -> Picker<'a, 'f> {
        let root = Node { prefix: String::new(), first: NOWHERE, by_key: HashMap::default() };
        Picker { text, fields, arena, nodes: vec![root], steps: Vec::new(), lines: 0, picked: vec![None; fields.len()] }
    }

    /// False when the line at `start..end` of the text must be parsed whole.
    #[inline]
    pub fn pick(&mut self, start: usize, end: usize) -> bool {
        self.lines += 1;
        self.picked.fill(None);
        end - start <= limits::VALUES && self.byte(start) == b'{' && self.object(start, 0, 1) == Some(end)
    }

    pub fn paths_seen(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.path.as_str())
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn past_spaces(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' {
            at += 1;
        }
        at
    }

    /// Past `byte`, and any spaces around it.
    #[inline]
    fn past(&self, at: usize, byte: u8) -> Option<usize> {
        let at = if self.byte(at) == byte { at } else { self.past_spaces(at) };
        (self.byte(at) == byte).then(|| self.past_spaces(at + 1))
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
        let mut at = self.past_spaces(at + 1);
        if depth > limits::NESTING {
            return None;
        }
        if self.byte(at) == close {
            return Some(at + 1);
        }
        loop {
            let end = entry(self, at)?;
            match self.past(end, b',') {
                Some(next) => at = next,
                None => return Some(self.past_spaces(end) + 1).filter(|after| self.byte(after - 1) == close),
            }
        }
    }

    fn object(&mut self, at: usize, node: usize, depth: usize) -> Option<usize> {
        let mut previous = NOWHERE;
        self.entries(at, b'}', depth, |picker, at| {
            let guess = picker.steps.get(previous).map_or(picker.nodes[node].first, |step| step.next);
            let is_next = |step: &Step| step.key.starts(&picker.text.as_bytes()[at..]);
            previous = if picker.steps.get(guess).is_some_and(is_next) {
                guess
            } else {
                picker.other_key(at, node, previous)?
            };
            picker.take(picker.past(at + picker.steps[previous].key.bytes.len(), b':')?, previous, depth)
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
        let (end, escaped) = match (*inner, self.byte(at)) {
            (_, b'"') => self.string(at)?,
            (Some(node), b'{') => (self.object(at, node, depth + 1)?, false),
            (Some(node), b'[') => (self.list(at, node, depth + 1)?, false),
            _ => (self.skip(at, depth)?, false),
        };
        for &field in &self.steps[step].fills {
            // Numbers stay text, so that no digit is lost before a role reads them.
            let text = match self.byte(at) {
                b'"' if escaped => self.arena.alloc_str(&serde_json::from_str::<String>(&self.text[at..end]).ok()?),
                b'"' => &self.text[at + 1..end - 1],
                b'n' => "",
                _ => &self.text[at..end],
            };
            if self.picked[field].replace(Cell::Text(text)).is_some() {
                return None;
            }
        }
        Some(end)
    }

    fn skip(&mut self, at: usize, depth: usize) -> Option<usize> {
        let word = |word: &str| self.text.as_bytes()[at..].starts_with(word.as_bytes()).then_some(at + word.len());
        match self.byte(at) {
            b'"' => Some(self.string(at)?.0),
            b't' => word("true"),
            b'f' => word("false"),
            b'n' => word("null"),
            b'[' => self.entries(at, b']', depth + 1, |picker, at| picker.skip(at, depth + 1)),
            b'{' => self.entries(at, b'}', depth + 1, |picker, at| {
                let (key_end, _) = picker.string(at).filter(|_| picker.byte(at) == b'"')?;
                picker.skip(picker.past(key_end, b':')?, depth + 1)
            }),
            _ => self.number(at),
        }
    }

    /// Also tells whether the string has escapes.
    #[inline]
    fn string(&self, open: usize) -> Option<(usize, bool)> {
        let (mut at, mut escaped) = (open + 1, false);
        loop {
            let rest = self.text.as_bytes().get(at..)?;
            let Some(&lane) = rest.first_chunk::<16>() else {
                at += rest.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
                return (self.byte(at) == b'"').then_some((at + 1, escaped));
            };
            let (lane, splat) = (u8x16::from_array(lane), u8x16::splat);
            let is_control = (lane & splat(0xE0)).simd_eq(splat(0));
            let found = (lane.simd_eq(splat(b'"')) | lane.simd_eq(splat(b'\\')) | is_control).to_bitmask();
            if found == 0 {
                at += 16;
                continue;
            }
            at += found.trailing_zeros() as usize;
            if self.byte(at) == b'"' {
                return Some((at + 1, escaped));
            }
            (at, escaped) = (self.escape(at)?, true);
        }
    }

    fn escape(&self, at: usize) -> Option<usize> {
        let unit = |at: usize| {
            let digits = self.text.as_bytes().get(at..at + 6)?.strip_prefix(b"\\u")?;
            digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
        };
        match (self.byte(at), self.byte(at + 1)) {
            (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Some(at + 2),
            _ => match unit(at)? {
                0xD800..0xDC00 => (0xDC00..0xE000).contains(&unit(at + 6)?).then_some(at + 12),
                0xDC00..0xE000 => None,
                _ => Some(at + 6),
            },
        }
    }

    #[inline]
    fn number(&self, start: usize) -> Option<usize> {
        let digits = |from: usize| (from..).find(|&at| !self.byte(at).is_ascii_digit()).filter(|&end| end > from);
        let first = start + usize::from(self.byte(start) == b'-');
        let mut at = if self.byte(first) == b'0' { first + 1 } else { digits(first)? };
        if self.byte(at) == b'.' {
            at = digits(at + 1)?;
        }
        if matches!(self.byte(at), b'e' | b'E') {
            let from = at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-'));
            at = digits(from).filter(|end| end - from <= 2)?;
        }
        (at - start <= NUMBER_BYTES).then_some(at)
    }

    /// For a key that is not the one that came next last time.
    fn other_key(&mut self, at: usize, node: usize, previous: usize) -> Option<usize> {
        let (end, _) = self.string(at).filter(|(_, escaped)| self.byte(at) == b'"' && !escaped)?;
        let found = self.step(node, &self.text[at + 1..end - 1])?;
        *self.steps.get_mut(previous).map_or(&mut self.nodes[node].first, |step| &mut step.next) = found;
        Some(found)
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
        self.steps.push(Step { key: Key::new(key), path, fills, inner, next: NOWHERE, line: 0 });
        Some(self.steps.len() - 1)
    }
}
