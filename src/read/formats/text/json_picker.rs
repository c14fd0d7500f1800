//! Picks the wanted fields out of a line of JSON without building the rest.
//!
//! A line is first matched against the [`Pattern`] of an earlier line, which needs no key looked up. Failing that, the
//! line is walked key by key. Either way the whole line is checked. The picker gives up on anything unusual, and
//! [`super::json_record`] then parses the line.
//!
//! A severity in a list inside a record may outweigh the record's own, so the loader must come to know of it. The
//! picker therefore also gives up on the first line in which a key's value holds such a list.
//!
//! The methods that pass a part of a line return the offset just past that part, or `None` to give up.

use std::ops::Range;

use bumpalo::Bump;
use cutline_core::queue::same_name;
use foldhash::HashMap;

use super::json_tokens::{Literal, Tokens};
use crate::limits;

/// An index that no step has.
const NOWHERE: usize = usize::MAX;
/// A new pattern is made at most once in so many lines, since lines that all differ would never repay the work.
const LINES_PER_PATTERN: usize = 64;
/// A pattern that spells out every object gives way to a plainer one after failing on so many lines.
const MOST_DEEP_MISSES: usize = 8;

/// Where a key leads.
struct Step {
    /// The key with its quotes.
    key: Literal,
    /// The dotted path from the top of the record.
    path: String,
    /// The wanted fields that the key's value fills.
    fills: Vec<usize>,
    /// The node of the keys under this key, when a wanted field lies there.
    inner: Option<usize>,
    /// The step that followed this step last time, and nearly always follows again.
    next: usize,
    /// The last line that had the key, to notice a key that comes twice in one line.
    line: usize,
    /// Whether the key's value has held a list with a severity in it.
    lists_severities: bool,
}

/// The keys met in the objects at one path.
struct Node {
    prefix: String,
    /// The step that came first in the last such object.
    first: usize,
    by_key: HashMap<Box<str>, usize>,
}

/// A line without its values. The next line nearly always has the same pattern.
#[derive(Default)]
struct Pattern {
    slots: Vec<Slot>,
    /// The text after the last value. `None` while there is no pattern.
    end: Option<Literal>,
}

/// One value of a pattern.
struct Slot {
    /// The text between the previous value and this value.
    before: Literal,
    /// The wanted field that the value fills.
    field: Option<usize>,
    step: usize,
    depth: usize,
}

/// Passes the first of `slots` for as long as their values are numbers or strings that need no unescaping, and picks the
/// wanted ones. Returns how many it passed, and where the next value starts. It is kept out of its caller, so that the
/// loop has the registers to itself.
#[inline(never)]
fn pass_plain_values<'a>(
    slots: &[Slot],
    tokens: Tokens<'a, '_>,
    mut at: usize,
    picked: &mut [Option<&'a str>],
) -> Option<(usize, usize)> {
    for (passed, slot) in slots.iter().enumerate() {
        let start = tokens.literal(at, &slot.before)?;
        let span = match tokens.byte(start) {
            b'"' => {
                let escaped;
                (at, escaped) = tokens.string(start)?;
                if slot.field.is_some() && escaped {
                    return Some((passed, start));
                }
                start + 1..at - 1
            }
            b'0'..=b'9' => {
                at = tokens.number(start)?;
                start..at
            }
            _ => return Some((passed, start)),
        };
        if let Some(field) = slot.field {
            picked[field] = Some(tokens.text.get(span)?);
        }
    }
    Some((slots.len(), at))
}

/// Picks fields from the lines of one block, and learns the block's keys as it goes.
pub(crate) struct Picker<'a, 'f> {
    tokens: Tokens<'a, 'f>,
    fields: &'f [String],
    arena: &'a Bump,
    nodes: Vec<Node>,
    steps: Vec<Step>,
    /// How many lines have been picked from.
    lines: usize,
    pattern: Pattern,
    /// The line from which a new pattern may be made.
    next_pattern: usize,
    /// How many lines the current pattern has failed on.
    misses: usize,
    /// Whether a pattern spells out the keys of the objects in which nothing is wanted. That is quicker than skipping
    /// those objects, unless they differ from line to line.
    goes_deep: bool,
    /// Each value of the current line that was not gone into, with the value's step and depth.
    values: Vec<(Range<usize>, usize, usize)>,
    /// How many keys called `severity` have been skipped.
    severities: usize,
    /// Whether the value that was skipped last held a list with such a key in it.
    has_met_severities: bool,
    /// The text of each wanted field in the last line.
    pub picked: Vec<Option<&'a str>>,
}

impl<'a, 'f> Picker<'a, 'f> {
    pub(crate) fn new(tokens: Tokens<'a, 'f>, fields: &'f [String], arena: &'a Bump) -> Picker<'a, 'f> {
        let root = Node { prefix: String::new(), first: NOWHERE, by_key: HashMap::default() };
        Picker {
            tokens,
            pattern: Pattern::default(),
            next_pattern: 0,
            misses: 0,
            goes_deep: true,
            values: Vec::new(),
            fields,
            arena,
            nodes: vec![root],
            steps: Vec::new(),
            lines: 0,
            severities: 0,
            has_met_severities: false,
            picked: vec![None; fields.len()],
        }
    }

    /// Fills `picked` from the line at `start..end` of the text. False when the line must be parsed whole.
    #[inline]
    pub(crate) fn pick(&mut self, start: usize, end: usize) -> bool {
        self.lines += 1;
        self.picked.fill(None);
        end - start <= limits::VALUES && (self.by_pattern(start) == Some(end) || self.by_keys(start, end))
    }

    #[inline]
    fn by_pattern(&mut self, mut at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let mut passed = 0;
        loop {
            let (more, start) = pass_plain_values(&self.pattern.slots[passed..], tokens, at, &mut self.picked)?;
            passed += more;
            let Some(&Slot { field, step, depth, .. }) = self.pattern.slots.get(passed) else {
                return tokens.literal(start, self.pattern.end.as_ref()?);
            };
            let escaped;
            (at, escaped) = if tokens.byte(start) == b'"' {
                tokens.string(start)?
            } else {
                (self.skip_under(step, start, depth)?, false)
            };
            if let Some(field) = field {
                self.picked[field] = Some(self.value(start..at, escaped)?);
            }
            passed += 1;
        }
    }

    /// Walks a line key by key, and may make the line's pattern the current pattern.
    #[inline(never)]
    fn by_keys(&mut self, start: usize, end: usize) -> bool {
        if std::mem::take(&mut self.has_met_severities) {
            return false;
        }
        self.picked.fill(None);
        self.values.clear();
        let is_whole = self.tokens.byte(start) == b'{' && self.object(start, 0, 1) == Some(end);
        self.has_met_severities = false;
        self.misses += 1;
        let is_too_deep = self.goes_deep && self.misses >= MOST_DEEP_MISSES;
        if is_whole && (self.lines >= self.next_pattern || is_too_deep) {
            self.goes_deep &= !is_too_deep;
            self.misses = 0;
            self.next_pattern = self.lines + LINES_PER_PATTERN;
            self.pattern = self.pattern_of(start, end).unwrap_or_default();
        }
        is_whole
    }

    /// `None` where another line's value might have to be gone into, or where a value is wanted twice.
    fn pattern_of(&mut self, mut at: usize, end: usize) -> Option<Pattern> {
        let mut slots = Vec::new();
        for (span, step, depth) in std::mem::take(&mut self.values) {
            let Step { fills, .. } = Some(&self.steps[step]).filter(|step| step.inner.is_none())?;
            let field = fills.first().copied();
            let mut leaves = Vec::new();
            if field.is_none() && self.goes_deep {
                self.leaves(span.start, depth, &mut leaves)?;
            } else {
                leaves.push((span, depth));
            }
            for (span, depth) in leaves {
                let before = Literal::new(&self.tokens.text[std::mem::replace(&mut at, span.end)..span.start]);
                slots.push(Slot { before, field, step, depth });
            }
        }
        self.has_met_severities = false;
        let fills_all = slots.iter().filter_map(|slot| slot.field).count() == self.picked.iter().flatten().count();
        fills_all.then(|| Pattern { slots, end: Some(Literal::new(&self.tokens.text[at..end])) })
    }

    /// Passes a value that has been checked, and lists each value in it that is no object, with that value's depth.
    fn leaves(&mut self, at: usize, depth: usize, found: &mut Vec<(Range<usize>, usize)>) -> Option<usize> {
        if self.tokens.byte(at) != b'{' {
            let end = self.skip(at, depth)?;
            found.push((at..end, depth));
            return Some(end);
        }
        self.entries(at, b'}', depth + 1, |picker, at| {
            let (key_end, _) = picker.tokens.string(at)?;
            picker.leaves(picker.tokens.past(key_end, b':')?, depth + 1, found)
        })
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

    /// The path of every key that the lines so far have had.
    pub(crate) fn paths_seen(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.path.as_str())
    }

    /// Calls `entry` at each entry of the object or list that opens at `at`.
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

    /// Passes the value under `step`, and picks the value or the wanted fields inside it.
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
            _ => (self.skip_under(step, at, depth)?, false),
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

    /// Skips the value of a step's key, unless it is the first of that key's values to list severities.
    #[inline]
    fn skip_under(&mut self, step: usize, at: usize, depth: usize) -> Option<usize> {
        let end = self.skip(at, depth)?;
        if self.has_met_severities {
            if !std::mem::replace(&mut self.steps[step].lists_severities, true) {
                return None;
            }
            self.has_met_severities = false;
        }
        Some(end)
    }

    /// Passes a value in which no field is wanted.
    fn skip(&mut self, at: usize, depth: usize) -> Option<usize> {
        match self.tokens.byte(at) {
            b'"' => Some(self.tokens.string(at)?.0),
            b't' => self.tokens.word(at, "true"),
            b'f' => self.tokens.word(at, "false"),
            b'n' => self.tokens.word(at, "null"),
            b'[' => {
                let before = self.severities;
                let end = self.entries(at, b']', depth + 1, |picker, at| picker.skip(at, depth + 1));
                self.has_met_severities |= self.severities > before;
                end
            }
            b'{' => self.entries(at, b'}', depth + 1, |picker, at| {
                let (key_end, _) = picker.tokens.string(at).filter(|_| picker.tokens.byte(at) == b'"')?;
                picker.severities +=
                    usize::from(picker.tokens.text.as_bytes()[at..key_end].eq_ignore_ascii_case(b"\"severity\""));
                picker.skip(picker.tokens.past(key_end, b':')?, depth + 1)
            }),
            _ => self.tokens.number(at),
        }
    }

    /// Looks up a key that is not the expected key, and expects it next time. Returns the key's step and end.
    fn other_key(&mut self, at: usize, node: usize, previous: usize) -> Option<(usize, usize)> {
        let (end, _) = self.tokens.string(at).filter(|(_, escaped)| self.tokens.byte(at) == b'"' && !escaped)?;
        let found = self.step(node, &self.tokens.text[at + 1..end - 1])?;
        *self.steps.get_mut(previous).map_or(&mut self.nodes[node].first, |step| &mut step.next) = found;
        Some((found, end))
    }

    /// The step for `key` under `node`, which is made when the key is new.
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
        self.steps.push(Step {
            key: Literal::new(&format!("\"{key}\"")),
            path,
            fills,
            inner,
            next: NOWHERE,
            line: 0,
            lists_severities: false,
        });
        Some(self.steps.len() - 1)
    }
}
