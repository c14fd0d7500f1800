//! An item's context and precedent, as lines of the reading pane.

use cutline_app::state::Content;
use cutline_core::queue::{Role, Time, Truth};
use cutline_engine::dataset::context::{Activity, EntityContext, Happening, IncidentContext, Link};
use cutline_engine::explain::format::{count, counted, span_of_time};
use cutline_engine::store::{Precedent, Remark, Tally};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::lookups::Around;
use super::offer::Offer;
use crate::action::Action;
use crate::component::DrawContext;
use crate::list::{Item, one_line};
use crate::sheet::Sheet;
use crate::text::{fit, fit_end, heading, labelled, padded, upright};
use crate::widgets::cells::severity_of;
use crate::widgets::pane::Additions;
use crate::words::is_mail;

/// The width of the labels, which holds `destination` and a space.
const WIDEST_LABEL: usize = 12;
/// Besides the narrowest precedent, one wider is shown.
const MOST_PRECEDENTS: usize = 2;

/// Makes the lines for one item at one width.
pub(super) struct Beside<'a> {
    pub(super) cx: &'a DrawContext<'a>,
    pub(super) row: u32,
    pub(super) item: &'a Item,
    pub(super) around: &'a Around,
    pub(super) width: usize,
    /// There is room for headings.
    pub(super) is_tall: bool,
}

/// A line of the context: a label, a value to stop at, and what is known of the value, the most telling first.
struct Fact {
    label: String,
    value: String,
    link: Link,
    remarks: Vec<Vec<Span<'static>>>,
}

impl Beside<'_> {
    /// An alert's timeline comes before its text, where there is room. A message has its thread for a timeline.
    pub(super) fn add_to(&self, additions: &mut Additions) {
        let queue = &self.cx.evaluation.queue;
        additions.above = self.context();
        additions.above.append(self.precedent());
        if self.is_tall && queue.roles.contains_key(&Role::Rule) {
            additions.above.append(self.timeline());
        } else if !is_mail(self.cx.evaluation) {
            additions.below = self.timeline();
        }
        let Some(surroundings) = &self.around.surroundings else { return };
        let whole = surroundings.entities.iter().filter(|context| context.value.width() <= self.width / 3);
        additions.shown_fields.extend(whole.map(|context| context.entity.field.clone()));
        additions.shown_fields.extend(surroundings.incident.as_ref().map(|incident| incident.field.clone()));
    }

    /// Labels and other people's decisions would sway a blind review.
    fn is_open(&self) -> bool {
        self.cx.state.may_show(Content::Conclusions)
    }

    /// A line for the item's incident, and one for each of its entities.
    fn context(&self) -> Sheet {
        let mut sheet = Sheet::default();
        let Some(surroundings) = &self.around.surroundings else { return sheet };
        let entities = surroundings.entities.iter();
        let entities = entities.filter(|context| self.cx.state.may_show(Content::Field(&context.entity.field)));
        let mut facts = Vec::from_iter(surroundings.incident.as_ref().map(|incident| self.incident(incident)));
        facts.extend(entities.map(|entity| self.entity(entity)));
        if self.is_tall && !facts.is_empty() {
            sheet.lines.push(heading("around it", self.width, self.cx.theme));
        }
        let labels = self.label_width();
        // One long path must not push the remarks of every other line out of the pane.
        let room = self.width.saturating_sub(labels);
        let short = facts.iter().map(|fact| fact.value.width()).filter(|&width| width <= room * 2 / 5);
        let values = short.max().unwrap_or(0);
        for Fact { label, value, link, remarks } in facts {
            let first_remark = remarks.first().map_or(0, |remark| Line::from(remark.clone()).width() + 2);
            let shown = fit_end(&value, room.saturating_sub(first_remark).max(room / 2));
            let name = if let Link::Incident(_) = link {
                incident_name(&label, Some(value.clone()))
            } else {
                format!("{label} {value}")
            };
            sheet.stop_on_next_line(link, name, labels, shown.width());
            let mut line = Line::from(Span::styled(padded(&label, labels), self.cx.theme.quiet()));
            line.push_span(Span::styled(padded(&shown, values.max(shown.width()) + 1), self.cx.theme.strong()));
            for remark in remarks {
                if line.width() + Line::from(remark.clone()).width() < self.width {
                    line.push_span(" ");
                    line.spans.extend(remark);
                    line.push_span(" ");
                }
            }
            sheet.lines.push(line);
        }
        let worst = surroundings.incident.as_ref().and_then(|incident| incident.worst.as_ref());
        if let Some(worst) = worst.filter(|_| self.shows_severity()) {
            sheet.insert_under_first_stop(self.worst(worst, labels));
        }
        sheet
    }

    /// The same for every item of a queue, so that the values stay put as the cursor moves.
    fn label_width(&self) -> usize {
        let entities = &self.cx.evaluation.queue.outline.entities;
        entities.iter().map(|entity| entity.label.width() + 1).max().unwrap_or(0).clamp("incident ".len(), WIDEST_LABEL)
    }

    /// A severity that a model supplied is a conclusion.
    fn shows_severity(&self) -> bool {
        self.is_open() || !is_mail(self.cx.evaluation)
    }

    fn incident(&self, incident: &IncidentContext) -> Fact {
        let is_thread = incident.noun == "thread";
        let size = counted(incident.items as u64, if is_thread { "message" } else { "item" });
        let name = self.item.record.text(&incident.field).filter(|_| !is_thread);
        let mut remarks = Vec::from_iter(name.as_ref().map(|_| vec![Span::raw(size.clone())]));
        if incident.real > 0 && self.is_open() {
            let real = format!("{} other {}", count(incident.real as u64), self.cx.terms.real);
            remarks.push(vec![Span::styled(real, self.cx.theme.real())]);
        }
        Fact { label: incident.noun.to_owned(), value: name.unwrap_or(size), link: Link::Incident(self.row), remarks }
    }

    /// Such as `critical “Backups deleted” +29 min`.
    fn worst(&self, worst: &Happening, indent: usize) -> Line<'static> {
        let (severity, style) = severity_of(self.cx, worst.level).unwrap_or_default();
        let when = self.offset(worst.time);
        let room = self.width.saturating_sub(indent + severity.width() + when.width() + 6);
        let title = format!(" “{}” ", fit(&one_line(&worst.title), room));
        let spans = [Span::raw(" ".repeat(indent)), Span::styled(format!("▲ {severity}"), style), Span::raw(title)];
        Line::from_iter(spans.into_iter().chain([Span::styled(when, self.cx.theme.quiet())]))
    }

    fn entity(&self, context: &EntityContext) -> Fact {
        let theme = self.cx.theme;
        let mut remarks = Vec::new();
        let near = context.activity.as_ref().map_or(1, |activity| activity.bins.iter().sum());
        if let Some(activity) = &context.activity {
            remarks.push(vec![Span::raw(format!("{} in {}", count(near as u64), activity.window))]);
        } else if context.items == 1 {
            remarks.push(vec![Span::styled("only this", theme.quiet())]);
        }
        if context.real_before > 0 && self.is_open() {
            let real = format!("{} {} before", count(context.real_before as u64), self.cx.terms.real);
            remarks.push(vec![Span::styled(real, theme.real())]);
        }
        if let Some(activity) = &context.activity {
            remarks.push(self.spark(activity));
        }
        if context.items > near {
            remarks.push(vec![Span::styled(format!("{} in all", count(context.items as u64)), theme.quiet())]);
        }
        let link = Link::Entity(context.entity.field.clone(), context.value.clone());
        Fact { label: context.entity.label.clone(), value: one_line(&context.value), link, remarks }
    }

    /// A bar for each bin. The item's own bin is in the middle, and stands out.
    fn spark(&self, Activity { bins, .. }: &Activity) -> Vec<Span<'static>> {
        let theme = self.cx.theme;
        let most = bins.iter().copied().max().unwrap_or(1) as f64;
        let mut spans = Vec::new();
        for (bin, &items) in bins.iter().enumerate() {
            // The bars stop short of the top, so that those of neighbouring lines stay apart.
            let bar = upright(0.85 * items as f64 / most, 0, 1);
            spans.push(match items {
                0 => Span::styled("·", theme.border()),
                _ if bin == bins.len() / 2 => Span::styled(bar, theme.accent()),
                _ => Span::styled(bar, theme.quiet()),
            });
        }
        spans
    }

    /// How long before or after the item another came, such as `+29 min`.
    fn offset(&self, time: Option<Time>) -> String {
        let own = self.cx.evaluation.queue.time_of(self.row as usize);
        match own.zip(time).map(|(own, time)| time.seconds() - own.seconds()) {
            None => String::new(),
            Some(0) => "at once".to_owned(),
            Some(seconds) if seconds < 0 => format!("−{}", span_of_time(-seconds)),
            Some(seconds) => format!("+{}", span_of_time(seconds)),
        }
    }

    /// The item among its neighbours in time.
    fn timeline(&self) -> Vec<Line<'static>> {
        let theme = self.cx.theme;
        let happenings = self.around.surroundings.as_ref().map_or(&[][..], |surroundings| &surroundings.timeline);
        let mut lines = Vec::new();
        let scale = &self.cx.evaluation.queue.scale;
        let severities = scale.names().iter().map(|name| name.width() + 1).max().filter(|_| self.shows_severity());
        let severities = severities.unwrap_or(0).min(12);
        for happening in happenings {
            let is_own = happening.shares.is_empty();
            let when = if is_own { "this".to_owned() } else { self.offset(happening.time) };
            let (severity, style) = severity_of(self.cx, happening.level).unwrap_or_default();
            let (truth, truth_style) = truth_in_words(self.cx, happening.truth);
            let truth = if is_own || !self.is_open() || truth.is_empty() { String::new() } else { format!(" {truth}") };
            let shares = if is_own { String::new() } else { format!(" {}", happening.shares) };
            let room = self.width.saturating_sub(11 + severities + truth.width() + shares.width());
            lines.push(Line::from(vec![
                Span::styled(format!("{when:>8} "), if is_own { theme.accent() } else { theme.quiet() }),
                Span::styled(if is_own { "● " } else { "○ " }, if is_own { theme.accent() } else { theme.border() }),
                Span::styled(padded(&severity, severities), style),
                Span::styled(
                    padded(&one_line(&happening.title), room),
                    if is_own { theme.strong() } else { theme.text() },
                ),
                Span::styled(truth, truth_style),
                Span::styled(shares, theme.quiet()),
            ]));
        }
        if !lines.is_empty() {
            lines.insert(0, heading("timeline", self.width, theme));
        }
        lines
    }

    /// What people decided about the item's like. A blind review shows none of it.
    fn precedent(&self) -> Vec<Line<'static>> {
        let theme = self.cx.theme;
        let queue = &self.cx.evaluation.queue;
        let precedents = &self.around.past.precedents;
        // That a paper or a ticket is the first of its kind goes without saying.
        let has_kinds = queue.roles.contains_key(&Role::Rule) || !queue.outline.entities.is_empty();
        if !self.is_open() || precedents.is_empty() && !has_kinds {
            return Vec::new();
        }
        let mut texts = Vec::new();
        let mut judged = None;
        for precedent in precedents {
            if texts.len() < MOST_PRECEDENTS && judged < Some(precedent.tally.judged()) {
                judged = Some(precedent.tally.judged());
                texts.push(self.counts(precedent));
            }
        }
        let mut lines = Vec::from_iter(self.is_tall.then(|| heading("before", self.width, theme)));
        let indent = if self.is_tall { 0 } else { self.label_width() };
        let label = Span::styled("before", theme.quiet());
        let Some(first) = precedents.first() else {
            lines.extend(labelled(label, indent, "nothing like it has been decided", self.width, theme.quiet()));
            return lines;
        };
        let remarks = self.remarks(&first.tally).into_iter().map(|text| (text, theme.text()));
        texts.splice(1..1, remarks);
        if let Some(offer) = Offer::of(self.cx.state, &self.around.past) {
            texts.push((format!("{} {}", self.cx.key(Action::AddException), offer.invitation()), theme.accent()));
        }
        for (place, (text, style)) in texts.into_iter().enumerate() {
            let label = if place == 0 { label.clone() } else { Span::default() };
            lines.extend(labelled(label, indent, &text, self.width, style));
        }
        lines
    }

    /// Such as `this rule and host: 41 times, 1 real and 40 benign`.
    fn counts(&self, Precedent { likeness, tally }: &Precedent) -> (String, Style) {
        let terms = self.cx.terms;
        let what = if likeness.shared.is_empty() { "nearly this" } else { "this" };
        let counts = [(tally.real, terms.real), (tally.benign, terms.benign), (tally.unsure, "unsure")];
        let parts =
            counts.iter().filter(|(items, _)| *items > 0).map(|(items, word)| format!("{} {word}", count(*items)));
        let outcome = if tally.judged() == 0 { "only a note".to_owned() } else { parts.collect::<Vec<_>>().join(", ") };
        let style = if tally.real > 0 { self.cx.theme.real() } else { self.cx.theme.benign() };
        (format!("{what} {}: {outcome}", likeness.name), style)
    }

    /// The last judgement, and the last note if that is about another item.
    fn remarks(&self, Tally { last, last_note, .. }: &Tally) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(last) = last {
            let judgement = last.judgement.map_or("", |judgement| self.cx.terms.judgement(judgement));
            remarks.push(format!("last {judgement}, {}", self.signed(last)));
        }
        if let Some(noted) = last_note.as_ref().filter(|_| last.as_ref().is_none_or(|last| last.note.is_none())) {
            remarks.push(format!("note {}", self.signed(noted)));
        }
        remarks
    }

    fn signed(&self, Remark { note, stamp, .. }: &Remark) -> String {
        let day = self.cx.evaluation.request.zone.to_datetime(stamp.at).strftime("%-d %b");
        let note = note.as_ref().map(|note| format!(": “{}”", one_line(note))).unwrap_or_default();
        format!("by {} on {day}{note}", stamp.who)
    }
}

/// An item's truth in the queue's words. Empty for an item without a label.
pub(super) fn truth_in_words(cx: &DrawContext, truth: Truth) -> (&'static str, Style) {
    match truth {
        Truth::Real => (cx.terms.real, cx.theme.real()),
        Truth::Benign => (cx.terms.benign, cx.theme.benign()),
        Truth::Unlabelled => ("", cx.theme.text()),
    }
}

/// What the list of an incident's items is called. The id of a thread says nothing to a reader.
pub(super) fn incident_name(noun: &str, id: Option<String>) -> String {
    id.filter(|_| noun != "thread").map_or_else(|| format!("this {noun}"), |id| format!("{noun} {id}"))
}
