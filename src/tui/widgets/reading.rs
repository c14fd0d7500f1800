//! An item's lines for reading: its title, what people have said of it, its text or conversation, and its fields.

use std::ops::Range;

use cutline_app::state::Content;
use cutline_core::queue::{Role, is_hidden, pulled, same_name, shown_name};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::context::Link;
use cutline_engine::dataset::plain_text::plain_text;
use cutline_engine::explain::format::counted;
use cutline_engine::explain::terms::ItemKind;
use cutline_score::CountedWords;
use cutline_score::{Body, Section};
use cutline_score::{Conversation, Turn};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::columns::short_name;
use super::rewrap::rewrapped;
use crate::action::Action;
use crate::component::DrawContext;
use crate::list::{Item, one_line};
use crate::sheet::Sheet;
use crate::text::{Mark, above_or_beside, facts, fit_end, heading, marked, padded, wrapped, wrapped_with};
use crate::words::review_in_words;

/// Of the earlier messages of a thread, the pane lists this many.
const EARLIER_TURNS: usize = 3;
/// With more fields than this, the pane leaves out numbers that say nothing about an item.
const MANY_FIELDS: usize = 16;
/// What mail's headers say about its threading and routing, and a conversation shows better.
const MAIL_PLUMBING: [&str; 11] = [
    "from",
    "sender",
    "subject",
    "thread",
    "thread_id",
    "thread_ts",
    "message_id",
    "in_reply_to",
    "bulk",
    "discussion",
    "date",
];

/// How much a field is likely to say about one item, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    /// The preset has a column for it.
    Chosen,
    Words,
    Number,
    /// It describes the rule, or most items have the same value.
    Common,
    /// The pane only counts such fields.
    None,
}

/// What takes a model, or other records, to work out. A job makes it for the item under the cursor.
#[derive(Default)]
pub(crate) struct Background {
    pub sections: Vec<Section>,
    pub(crate) conversation: Option<Conversation>,
}

/// Makes the lines for one item at one width.
pub(crate) struct Reader<'a> {
    pub(crate) cx: &'a DrawContext<'a>,
    pub row: u32,
    pub item: &'a Item,
    pub(crate) background: &'a Background,
    /// The words that bring the item forward in likeliest first.
    pub(crate) telling: Option<&'a CountedWords>,
    pub(crate) width: usize,
    /// Nothing is left out or shortened.
    pub(crate) is_whole: bool,
}

impl Reader<'_> {
    /// The item's own title, or the subject of its thread.
    pub(crate) fn title(&self) -> Option<&String> {
        let subject = self.background.conversation.as_ref().map(|conversation| &conversation.subject);
        subject.filter(|subject| !subject.is_empty()).or(self
            .item
            .reading
            .has_title
            .then_some(&self.item.reading.title))
    }

    /// The title, and what people have said of the item. A title that `is_in_border` whole is repeated only to show its
    /// marked words.
    pub(crate) fn head(&self, is_in_border: bool) -> Vec<Line<'static>> {
        let field = self.cx.evaluation.queue.roles.get(&Role::Title).map_or("", String::as_str);
        let title = self.title().filter(|title| {
            !is_in_border || !self.marks(field, title).is_empty() || !self.evidence_in(title).is_empty()
        });
        let mut head = title.map(|title| self.field(field, title, self.cx.theme.strong())).unwrap_or_default();
        head.extend(self.reviews());
        head
    }

    /// The item's running text, or its conversation.
    pub(crate) fn text(&self) -> Vec<Line<'static>> {
        if let Some(conversation) = &self.background.conversation {
            return self.conversation(conversation);
        }
        let theme = self.cx.theme;
        let hidden = self.hidden();
        let reading = &self.item.reading;
        let mut texts: Vec<_> = reading.texts.iter().filter(|(name, _)| !is_hidden(name, &hidden)).collect();
        if !self.is_whole {
            texts.retain(|(_, text)| !reading.has_title || one_line(text) != reading.title);
            texts.order_by_key(|(name, _)| !self.has_column(name));
        }
        if texts.is_empty() && self.cx.terms.kind == ItemKind::Papers {
            return wrapped("It has no abstract.", self.width, theme.quiet());
        }
        let mut parts = Vec::new();
        for (name, text) in &texts {
            let label = if self.is_whole { shown_name(name) } else { short_name(name) };
            let mut lines = Vec::from_iter((texts.len() > 1).then(|| Span::styled(label, theme.quiet()).into()));
            let is_body = same_name(name, "body");
            lines.extend(if is_body {
                self.message(name, text, theme.text())
            } else {
                self.field(name, text, theme.text())
            });
            parts.push(lines);
        }
        joined(parts)
    }

    /// What the model singles out, and then the item's own fields, but for those that are `shown` already.
    pub(crate) fn fields(&self, shown: &[String]) -> Sheet {
        let cx = self.cx;
        let hidden = self.hidden();
        let is_mail = self.background.conversation.is_some();
        let sections = self.sections().iter().filter(|_| !is_mail).filter_map(|section| match &section.body {
            Body::Facts(rows) => {
                Some([vec![heading(&section.title, self.width, cx.theme)], facts(rows, self.width, cx.theme)].concat())
            }
            Body::Text(..) => None,
        });

        let own = self.item.reading.facts.iter().filter(|(name, _)| !is_hidden(name, &hidden));
        let own = own.filter(|(name, _)| self.is_whole || !self.is_shown_elsewhere(name) && !shown.contains(name));
        let (left_out, mut own): (Vec<_>, Vec<_>) = own.partition(|field| self.interest(field) == Interest::None);
        own.order_by_key(|field| self.interest(field));
        let label = own.iter().map(|(name, _)| shown_name(name).width() + 2).max().unwrap_or(0);
        let mut sheet = Sheet::from(joined(sections.collect()));
        let mut grid = Sheet::default();
        if self.is_whole {
            grid.lines.push(heading(&format!("fields · {}", self.item.record.place.short()), self.width, cx.theme));
        }
        let label = label.next_multiple_of(2).min(self.width * 2 / 5);
        for alike in own.chunk_by(|one, other| self.interest(one) == self.interest(other)) {
            grid.append(self.grid(alike, label));
        }
        if !left_out.is_empty() {
            let more = counted(left_out.len() as u64, "more field");
            let more = format!("{more} of little interest: {} shows all", cx.key(Action::Detail));
            grid.lines.extend(wrapped(&more, self.width, cx.theme.quiet()));
        }
        sheet.paragraph(grid);
        sheet
    }

    /// In full, an item's fields keep the file's order.
    fn interest(&self, (name, text): &(String, String)) -> Interest {
        let profile = self.cx.list.profile();
        let rule = self.cx.evaluation.queue.roles.get(&Role::Rule);
        let is_usual = profile.fields.len() > MANY_FIELDS && profile.is_usual(name, text);
        let is_of_rule = rule.is_some() && shown_name(name).starts_with("rule.");
        if self.is_whole || self.has_column(name) {
            Interest::Chosen
        } else if self.is_wrapping(name) || is_usual && self.is_number(name) {
            // Codes that most items share, such as an export's stand-in for "none", would bury the rest.
            Interest::None
        } else if is_usual || is_of_rule {
            Interest::Common
        } else if self.is_number(name) {
            Interest::Number
        } else {
            Interest::Words
        }
    }

    fn has_column(&self, name: &str) -> bool {
        self.cx.evaluation.queue.outline.columns.iter().flatten().any(|field| field == name)
    }

    /// Whether a search engine or a pull has put a field around the item's own.
    fn is_wrapping(&self, name: &str) -> bool {
        let is_hit = self.item.record.fields.get("_source").is_some_and(|source| source.is_object());
        pulled::STAMPS.contains(&name) || is_hit && !name.starts_with("_source.")
    }

    /// Whether a field's role, or the conversation that the item is part of, shows the field already.
    fn is_shown_elsewhere(&self, name: &str) -> bool {
        let roles = &self.cx.evaluation.queue.roles;
        let mut shown = roles.iter().filter(|(role, _)| !matches!(role, Role::Group | Role::Weight | Role::Rule));
        let is_plumbing =
            self.background.conversation.is_some() && MAIL_PLUMBING.contains(&name.to_lowercase().as_str());
        is_plumbing || shown.any(|(_, field)| field.eq_ignore_ascii_case(name))
    }

    fn is_number(&self, name: &str) -> bool {
        self.cx.list.profile().field(name).is_some_and(|field| field.is_numeric())
    }

    /// The fields to leave out. A model's own hidden fields would sway a reviewer, so they too wait for the decision.
    fn hidden(&self) -> Vec<String> {
        let state = self.cx.state;
        let mut hidden = if state.may_show(Content::Item(self.row)) { Vec::new() } else { state.hidden_fields() };
        let models = self.cx.evaluation.model.iter().filter(|_| state.reviews().judgement(self.row).is_none());
        hidden.extend(models.flat_map(|model| model.card.hidden.clone()));
        hidden
    }

    /// What the model singles out, unless a blind review still hides that for this item.
    fn sections(&self) -> &[Section] {
        if self.cx.state.may_show(Content::Item(self.row)) { &self.background.sections } else { &[] }
    }

    /// The item's judgement, tags and notes.
    fn reviews(&self) -> Vec<Line<'static>> {
        let review = self.cx.state.reviews().of(self.row);
        review
            .map(|review| self.prose(&review_in_words(self.cx.evaluation, review), self.cx.theme.good()))
            .unwrap_or_default()
    }

    /// Wrapped, with the model's evidence and the search's matches marked.
    fn prose(&self, text: &str, style: Style) -> Vec<Line<'static>> {
        self.field("", text, style)
    }

    /// A field's text, with the words that a learned model counted marked too.
    fn field(&self, name: &str, text: &str, style: Style) -> Vec<Line<'static>> {
        self.shown_as(name, text, text, style)
    }

    /// A message's text, without the line breaks that its mail program put in.
    fn message(&self, name: &str, text: &str, style: Style) -> Vec<Line<'static>> {
        self.shown_as(name, text, &rewrapped(text, self.width), style)
    }

    /// `shown` has the words of `text`, perhaps with other spacing.
    fn shown_as(&self, name: &str, text: &str, shown: &str, style: Style) -> Vec<Line<'static>> {
        let evidence = self.evidence_in(text).into_iter().filter_map(|range| same_words_in(shown, text, &range));
        let evidence = evidence.map(|range| (range, self.cx.theme.evidence()));
        wrapped_with(shown, self.width, style, &evidence.chain(self.marks(name, shown)).collect::<Vec<_>>())
    }

    /// Counted words take the colour of the side that they speak for. The search's matches lie over them.
    fn marks(&self, name: &str, text: &str) -> Vec<Mark> {
        let theme = self.cx.theme;
        let mut marks = Vec::new();
        if self.cx.state.may_show(Content::Item(self.row)) {
            let counted = self.item.explanation.words.iter().chain(self.telling);
            for words in counted.filter(|words| words.fields.iter().any(|field| same_name(field, name))) {
                for (range, points) in words.places_in(text) {
                    let side = if points > 0.0 { theme.real() } else { theme.benign() };
                    marks.push((range, side.underlined()));
                }
            }
        }
        marks.extend(self.cx.matches(text));
        marks
    }

    /// Where the model's evidence is in `text`. The model has marked the text as the file holds it, so the marked words
    /// are looked for again in the plain text.
    fn evidence_in(&self, text: &str) -> Vec<Range<usize>> {
        for section in self.sections() {
            if let Body::Text(source, ranges) = &section.body
                && !ranges.is_empty()
                && is_source_of(source, text)
            {
                return ranges.iter().filter_map(|range| same_words_in(text, source, range)).collect();
            }
        }
        Vec::new()
    }

    /// The item among the messages of its thread. Unless all is shown, each earlier message takes one line.
    fn conversation(&self, conversation: &Conversation) -> Vec<Line<'static>> {
        let theme = self.cx.theme;
        let Conversation { turns, current, len, .. } = conversation;
        let first = if self.is_whole { 0 } else { current.saturating_sub(EARLIER_TURNS) };
        let left_out = len - (turns.len() - first);
        let mut earlier: Vec<Line> = Vec::new();
        if left_out > 0 {
            let more = format!("{} more in this thread", counted(left_out as u64, "message"));
            earlier.push(Span::styled(more, theme.quiet()).into());
        }
        let mut parts = Vec::new();
        for (place, turn) in turns.iter().enumerate().skip(first) {
            if place < *current && !self.is_whole {
                let sender = Span::styled(format!("{}: ", turn.sender), theme.quiet().bold());
                earlier.push(vec![sender, Span::styled(one_line(&plain_text(&turn.own_text)), theme.quiet())].into());
            } else {
                parts.push(self.turn(turn, place == *current, *len > 1));
            }
        }
        joined([vec![earlier], parts].concat())
    }

    /// One message under its sender and time. `has_company` says that the thread has other messages.
    fn turn(&self, turn: &Turn, is_current: bool, has_company: bool) -> Vec<Line<'static>> {
        let theme = self.cx.theme;
        let sent = turn.sent.map(|time| self.cx.evaluation.request.zone.to_datetime(time.timestamp()));
        let sent = sent.map(|local| local.strftime("  %a %-d %b %H:%M").to_string());
        let byline = vec![
            Span::styled(if is_current && has_company { "▸ " } else { "" }, theme.accent()),
            Span::styled(turn.sender.clone(), if is_current { theme.accent() } else { theme.quiet().bold() }),
            Span::styled(sent.unwrap_or_default(), theme.quiet()),
        ];
        // What is quoted is in the thread already. A lone message may be a forward, where it is all that matters.
        let is_complete = is_current && (self.is_whole || !has_company) || turn.own_text.trim().is_empty();
        let text = plain_text(if is_complete { &turn.body } else { &turn.own_text });
        let style = if is_current || self.is_whole { theme.text() } else { theme.quiet() };
        let byline = (has_company || !turn.sender.is_empty()).then(|| byline.into());
        byline.into_iter().chain(self.message("", &text, style)).collect()
    }

    /// Short fields stand side by side, where there is room. Each value is a stop for the cursor.
    fn grid(&self, rows: &[&(String, String)], label: usize) -> Sheet {
        let theme = self.cx.theme;
        let style = self.cx.theme.text();
        let across = (self.width / (label + 12)).clamp(1, 3);
        let column = self.width / across;
        let (short, long): (Vec<&(String, String)>, Vec<_>) = rows.iter().copied().partition(|(name, text)| {
            across > 1 && shown_name(name).width() < label && label + text.width() + 1 < column
        });
        let mut sheet = Sheet::default();
        for cells in short.chunks(across) {
            let mut line = Line::default();
            for (name, text) in cells {
                let value = padded(text, column - label);
                line.push_span(Span::styled(padded(&shown_name(name), label), theme.quiet()));
                self.add_stop(&mut sheet, name, text, line.width());
                line.spans.extend(marked(&value, style, &self.marks(name, &value)));
            }
            sheet.lines.push(line);
        }
        for (name, text) in long {
            let shown = shown_name(name);
            // In the pane, a long name loses its start. In full, it gets a line of its own.
            let cut = if self.is_whole { shown.as_str().into() } else { fit_end(&shown, label.saturating_sub(1)) };
            let (above, beside) = above_or_beside(&cut, label);
            sheet.lines.extend(wrapped(above, self.width, theme.quiet()));
            self.add_stop(&mut sheet, name, text, label);
            for (index, mut line) in
                wrapped_with(text, self.width - label, style, &self.marks(name, text)).into_iter().enumerate()
            {
                line.spans.insert(0, Span::styled(padded(if index == 0 { beside } else { "" }, label), theme.quiet()));
                sheet.lines.push(line);
            }
        }
        sheet
    }

    /// A field that a blind review hides for other items must not list them.
    fn add_stop(&self, sheet: &mut Sheet, name: &str, text: &str, from: usize) {
        if !self.cx.state.is_blind() || self.cx.state.may_show(Content::Field(name)) {
            let width = text.width().min(self.width.saturating_sub(from));
            let title = format!("{} {text}", shown_name(name));
            sheet.stop_on_next_line(Link::Field(self.row, name.to_owned()), title, from, width);
        }
    }
}

/// Whether `text` is `source`, or the opening of its plain form.
fn is_source_of(source: &str, text: &str) -> bool {
    source == text || source.len() >= text.len() && plain_text(source).starts_with(text)
}

/// Where the words at `range` of `source` stand in `text`. The third occurrence there is taken to be the third here.
fn same_words_in(text: &str, source: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let words = source.get(range.clone())?;
    let earlier = source[..range.start].matches(words).count();
    // Rewrapping may have put a space where the words had a line break.
    let found = text.match_indices(words).nth(earlier).map(|(start, _)| start);
    let start = found.or_else(|| text.find(&words.replace('\n', " ")))?;
    Some(start..start + words.len())
}

/// Puts paragraphs together, with a blank line between any two that are not empty.
pub(crate) fn joined(parts: Vec<Vec<Line<'static>>>) -> Vec<Line<'static>> {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&Line::default())
}
