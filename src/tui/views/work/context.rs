//! An item's context and precedent, as lines of the reading pane.

use cutline_app::state::Content;
use cutline_core::queue::{Role, Time, Truth};
use cutline_engine::dataset::context::{Activity, EntityContext, Happening, IncidentContext, Link, Surroundings};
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
use crate::theme::Theme;
use crate::widgets::cells::severity_of;
use crate::widgets::pane::Additions;
use crate::words::is_mail;

/// The width of the labels, which holds `destination` and a space.
const WIDEST_LABEL: usize = 12;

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

/// A line of the context: a label, a value to stop at, and what is known of the value.
struct Fact {
    label: String,
    value: String,
    /// What is shown straight after the value, and is no part of it.
    place: String,
    link: Link,
    /// Such as `14 in 24 h`.
    count: String,
    spark: Vec<Span<'static>>,
    /// Such as `2 real`, and the word that follows it where there is room.
    real: Option<(String, &'static str)>,
    total: Option<String>,
}

impl Fact {
    fn shown(&self) -> String {
        format!("{}{}", self.value, self.place)
    }

    /// As much of what is known as fits in `room`. The count is `count_width` wide, so that the sparks line up.
    fn remarks(&self, count_width: usize, room: usize, theme: Theme) -> Vec<Span<'static>> {
        let count = vec![Span::raw(format!("{:count_width$}", self.count))];
        let (real, more) = self.real.clone().unwrap_or_default();
        let short = Vec::from_iter(self.real.as_ref().map(|_| Span::styled(real.clone(), theme.real())));
        let long = Vec::from_iter(self.real.as_ref().map(|_| Span::styled(format!("{real} {more}"), theme.real())));
        let total = Vec::from_iter(self.total.clone().map(|total| Span::styled(total, theme.quiet())));
        let choices: [&[&Vec<Span>]; 6] = [
            &[&count, &self.spark, &long, &total],
            &[&count, &self.spark, &long],
            &[&count, &self.spark, &short],
            &[&count, &long],
            &[&count, &short],
            &[if short.is_empty() { &count } else { &short }],
        ];
        for parts in choices {
            let parts: Vec<Vec<Span>> =
                parts.iter().filter(|part| !part.is_empty()).map(|&part| part.clone()).collect();
            let spans = parts.join(&Span::raw("  "));
            if spans.iter().map(Span::width).sum::<usize>() <= room {
                return spans;
            }
        }
        Vec::new()
    }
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
        let short = facts.iter().map(|fact| fact.shown().width()).filter(|&width| width <= room * 2 / 5);
        let values = short.max().unwrap_or(0);
        let sparked = facts.iter().filter(|fact| fact.shown().width() <= values && !fact.spark.is_empty());
        let counts = sparked.map(|fact| fact.count.width()).max().unwrap_or(0);
        for fact in facts {
            let shown = fit_end(&fact.shown(), room.saturating_sub(fact.count.width() + 2).max(room / 2)).into_owned();
            let name = if let Link::Incident(_) = fact.link {
                incident_name(&fact.label, Some(fact.value.clone()))
            } else {
                format!("{} {}", fact.label, fact.value)
            };
            let mut line = Line::from(Span::styled(padded(&fact.label, labels), self.cx.theme.quiet()));
            let value = shown.strip_suffix(&fact.place).unwrap_or(&shown);
            let rest = padded(&shown[value.len()..], values.max(shown.width()) + 2 - value.width());
            line.push_span(Span::styled(value.to_owned(), self.cx.theme.strong()));
            line.push_span(Span::raw(rest));
            let counts = if shown.width() <= values { counts } else { 0 };
            line.spans.extend(fact.remarks(counts, self.width.saturating_sub(line.width()), self.cx.theme));
            sheet.stop_on_next_line(fact.link, name, labels, value.width());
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
        Fact {
            label: incident.noun.to_owned(),
            count: if name.is_some() { size.clone() } else { String::new() },
            value: name.unwrap_or(size),
            place: String::new(),
            link: Link::Incident(self.row),
            spark: Vec::new(),
            real: self.real(incident.real, "besides this"),
            total: None,
        }
    }

    /// How many related items are real, unless none is or the review is blind.
    fn real(&self, items: usize, more: &'static str) -> Option<(String, &'static str)> {
        (items > 0 && self.is_open()).then(|| (format!("{} {}", count(items as u64), self.cx.terms.real), more))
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
        let activity = context.activity.as_ref();
        let near = activity.map_or(0, Activity::items);
        let in_all = format!("{} in all", count(context.items as u64));
        let nearby = match activity {
            Some(activity) => format!("{} in {}", count(near as u64), activity.window),
            None if context.items == 1 => "only this".to_owned(),
            None => in_all.clone(),
        };
        Fact {
            label: context.entity.label.clone(),
            value: one_line(without_display_name(&context.value)),
            place: self.place_in(&context.entity.field),
            link: Link::Entity(context.entity.field.clone(), context.value.clone()),
            count: nearby,
            spark: activity.map(|activity| self.spark(activity)).unwrap_or_default(),
            real: self.real(context.real_before, "before"),
            total: (activity.is_some() && context.items > near).then_some(in_all),
        }
    }

    /// What a preset's column puts after an entity, such as the `:42` after a file.
    fn place_in(&self, field: &str) -> String {
        let mut columns = self.cx.evaluation.queue.outline.columns.iter();
        let rest = columns.find(|fields| fields[0] == field).map_or(&[][..], |fields| &fields[1..]);
        let shown = rest.iter().take_while(|field| self.cx.state.may_show(Content::Field(field)));
        shown.map_while(|field| Some(format!(":{}", one_line(self.item.reading.field(field)?)))).collect()
    }

    /// A bar for each bin. The item's own bin is in the middle, and stands out.
    fn spark(&self, Activity { bins, .. }: &Activity) -> Vec<Span<'static>> {
        let theme = self.cx.theme;
        let most = bins.iter().copied().max().unwrap_or(1) as f64;
        let mut spans = Vec::new();
        for (bin, &items) in bins.iter().enumerate() {
            // The bars stop short of the top, so that those of neighbouring lines stay apart.
            let bar = upright(0.75 * items as f64 / most, 0, 1);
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
        let widest_share = happenings.iter().map(|happening| happening.shares.width() + 1).max().unwrap_or(0);
        let truths = happenings.iter().map(|happening| self.other_truth(happening).0.width());
        let widest_truth = truths.max().filter(|&width| width > 0).map_or(0, |width| width + 1);
        let room = self.width.saturating_sub(11 + severities + widest_truth + widest_share);
        for happening in happenings {
            let is_own = happening.shares.is_empty();
            let when = if is_own { "this".to_owned() } else { self.offset(happening.time) };
            let (severity, style) = severity_of(self.cx, happening.level).unwrap_or_default();
            let (truth, truth_style) = self.other_truth(happening);
            lines.push(Line::from(vec![
                Span::styled(format!("{when:>8} "), if is_own { theme.accent() } else { theme.quiet() }),
                Span::styled(if is_own { "● " } else { "○ " }, if is_own { theme.accent() } else { theme.border() }),
                Span::styled(padded(&severity, severities), style),
                Span::styled(
                    padded(&one_line(&happening.title), room),
                    if is_own { theme.strong() } else { theme.text() },
                ),
                Span::styled(format!("{truth:>widest_truth$}"), truth_style),
                Span::styled(format!(" {}", happening.shares), theme.quiet()),
            ]));
        }
        if !lines.is_empty() {
            lines.insert(0, heading("timeline", self.width, theme));
        }
        lines
    }

    /// The truth of an item of the timeline, unless it is the item itself or the review is blind.
    fn other_truth(&self, happening: &Happening) -> (&'static str, Style) {
        let is_shown = self.is_open() && !happening.shares.is_empty();
        truth_in_words(self.cx, if is_shown { happening.truth } else { Truth::Unlabelled })
    }

    /// What people decided about the item's like. A blind review shows none of it.
    fn precedent(&self) -> Vec<Line<'static>> {
        let theme = self.cx.theme;
        let queue = &self.cx.evaluation.queue;
        let precedents = &self.around.past.precedents;
        // That a paper, a ticket or a message is the first of its kind goes without saying.
        let has_entities = !queue.outline.entities.is_empty() && !is_mail(self.cx.evaluation);
        let has_kinds = queue.roles.contains_key(&Role::Rule) || has_entities;
        if !self.is_open() {
            return Vec::new();
        }
        let mut texts = Vec::new();
        if let Some((first, wider)) = precedents.split_first() {
            texts.push(self.counts(first, ""));
            texts.extend(self.remarks(&first.tally).into_iter().map(|text| (text, theme.text())));
            // One wider precedent is shown, and a real item in it comes before any number of benign ones.
            let with_real = wider.iter().find(|other| other.tally.real > first.tally.real);
            let with_more = wider.iter().find(|other| other.tally.judged() > first.tally.judged());
            texts.extend(with_real.or(with_more).map(|other| self.counts(other, "")));
        } else if has_kinds {
            texts.push(("nothing like it has been reviewed".to_owned(), theme.quiet()));
        }
        if let Some(entity) = self.entity_with_a_past() {
            texts.push(self.counts(entity, ", in any export"));
            let noted = entity.tally.last_note.as_ref();
            let noted = noted.filter(|_| precedents.first().is_none_or(|first| first.tally.last_note.is_none()));
            texts.extend(noted.map(|noted| (format!("note {}", self.signed(noted)), theme.text())));
        }
        if let Some(offer) = Offer::of(self.cx.state, &self.around.past) {
            texts.push((format!("{} {}", self.cx.key(Action::AddException), offer.invitation()), theme.accent()));
        }
        let has_heading = self.is_tall && !texts.is_empty();
        let mut lines = Vec::from_iter(has_heading.then(|| heading("before", self.width, theme)));
        let indent = if self.is_tall { 0 } else { self.label_width() };
        let label = Span::styled("before", theme.quiet());
        for (place, (text, style)) in texts.into_iter().enumerate() {
            let label = if place == 0 { label.clone() } else { Span::default() };
            lines.extend(labelled(label, indent, &text, self.width, style));
        }
        lines
    }

    /// The incident, or else the first entity, of which the store knows more real items than the lines above tell of.
    fn entity_with_a_past(&self) -> Option<&Precedent> {
        let Surroundings { incident, entities, .. } = self.around.surroundings.as_ref()?;
        let alike = self.around.past.precedents.first().map_or(0, |first| first.tally.real);
        self.around.of_entities.iter().find(|Precedent { likeness, tally }| {
            let field = &likeness.shared[0].0;
            let in_incident =
                incident.as_ref().filter(|incident| incident.field == *field).map(|incident| incident.real);
            let of_entity = entities.iter().find(|context| context.entity.field == *field);
            let told = in_incident.or(of_entity.map(|context| context.real_before)).unwrap_or(0);
            tally.real > alike.max(told as u64)
        })
    }

    /// Such as `this rule and host: 1 real, 40 benign`. `scope` follows what the items share.
    fn counts(&self, Precedent { likeness, tally }: &Precedent, scope: &str) -> (String, Style) {
        let terms = self.cx.terms;
        let what = if likeness.shared.is_empty() { "nearly this" } else { "this" };
        let counts = [(tally.real, terms.real), (tally.benign, terms.benign), (tally.unsure, "unsure")];
        let parts =
            counts.iter().filter(|(items, _)| *items > 0).map(|(items, word)| format!("{} {word}", count(*items)));
        let outcome = if tally.judged() == 0 { "only a note".to_owned() } else { parts.collect::<Vec<_>>().join(", ") };
        let style = if tally.real > 0 { self.cx.theme.real() } else { self.cx.theme.benign() };
        let name = if likeness.name == "incident" && is_mail(self.cx.evaluation) { "thread" } else { &likeness.name };
        (format!("{what} {name}{scope}: {outcome}"), style)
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

/// The address of `Ann Lee <ann@example.com>`, which is the part that tells senders apart. Any other value stays whole.
fn without_display_name(value: &str) -> &str {
    let address = value.strip_suffix('>').and_then(|opened| opened.rsplit_once('<'));
    address.map(|(_, address)| address).filter(|address| address.contains('@')).unwrap_or(value)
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
