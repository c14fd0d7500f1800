//! The list's columns: which a queue has, which of them fit, and how wide each is.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::{Cut, Outcome};
use cutline_core::queue::{Outline, Queue, Role, Truth, is_hidden, shown_name};
use cutline_core::sorting::Ordered;
use cutline_engine::explain::format::value;
use cutline_engine::store::Review;
use cutline_score::Explanation;
use unicode_width::UnicodeWidthStr;

use crate::component::DrawContext;
use crate::list::{ItemList, Sort, Tray};
use crate::words::{is_mail, outcome_name};

/// Room for the review mark and the cursor.
pub(crate) const MARGIN: usize = 3;
/// The width of the meter beside a model's score.
const SCORE_METER: usize = 4;
const WIDEST_FIELD: usize = 24;
/// The heading of the column that the model for mail adds for the sender.
const SENDER: &str = "sender";

/// A column that the list can show.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Column {
    Fold,
    /// How many items of an incident a row of the inbox stands for.
    Together,
    Age,
    Weight,
    Score,
    Severity,
    Verdict,
    Confidence,
    Outcome,
    Time,
    Id,
    /// A column that the model adds, by its heading.
    Extra(&'static str),
    /// The first entity that an item has, where most items lack any one of them.
    About,
    /// Fields that a preset shows as one, such as a file and its line.
    Joined(Vec<String>),
    Field(String),
    Title,
    Reason,
    Flags,
    Tags,
    Reviewer,
    /// Who has claimed the item.
    Owner,
    Note,
}

impl Column {
    /// Every column that this queue has, in the order that they are shown.
    pub(crate) fn all(state: &TriageState, list: &ItemList) -> Vec<Column> {
        let queue = &state.evaluation().queue;
        let leading = [
            (Column::Fold, list.listing().is_folded()),
            (Column::Together, list.listing().gathered.is_some()),
            (Column::Age, list.is_work() && queue.time.is_some()),
            (Column::Weight, queue.weight.is_some()),
            (Column::Score, queue.score.is_some()),
            (Column::Confidence, queue.confidence.is_some()),
            (Column::Verdict, queue.verdict.is_some()),
            (Column::Severity, queue.severity.is_some()),
            (Column::Outcome, true),
            (Column::Time, queue.time.is_some()),
            (Column::Id, queue.roles.contains_key(&Role::Id)),
        ];
        let mut all: Vec<Column> =
            leading.into_iter().filter(|(_, is_held)| *is_held).map(|(column, _)| column).collect();
        all.extend(list.sizes().extras.iter().map(|(heading, _)| Column::Extra(heading)));
        let hidden = state.hidden_fields();
        let fields = list.profile().fields.iter().map(|field| Column::Field(field.name.clone()));
        for column in suiting(queue, list).into_iter().chain(fields) {
            let is_offered =
                column.fields().iter().all(|field| !has_own_column(queue, field) && !is_hidden(field, &hidden));
            if is_offered && !all.contains(&column) {
                all.push(column);
            }
        }
        all.push(Column::Title);
        if queue.roles.contains_key(&Role::Reason) {
            all.push(Column::Reason);
        }
        all.extend([Column::Flags, Column::Tags, Column::Reviewer, Column::Owner, Column::Note]);
        all
    }

    /// The fields whose text the column shows as it is.
    fn fields(&self) -> &[String] {
        match self {
            Column::Field(name) => std::slice::from_ref(name),
            Column::Joined(names) => names,
            _ => &[],
        }
    }

    /// What a saved layout calls this column.
    pub(crate) fn key(&self) -> String {
        let own = match self {
            Column::Field(name) => return format!("field:{name}"),
            Column::Joined(names) => return format!("field:{}", names.join(":")),
            Column::Together => "items",
            Column::Age => "age",
            Column::About => "about",
            Column::Owner => "claimed by",
            Column::Extra(heading) => heading,
            Column::Fold => "fold",
            Column::Weight => "count",
            Column::Score => "score",
            Column::Severity => "severity",
            Column::Verdict => "verdict",
            Column::Confidence => "confidence",
            Column::Outcome => "outcome",
            Column::Time => "time",
            Column::Id => "id",
            Column::Title => "title",
            Column::Reason => "reason",
            Column::Flags => "flags",
            Column::Tags => "tags",
            Column::Reviewer => "reviewer",
            Column::Note => "note",
        };
        own.to_owned()
    }

    /// The text over the column, in the model's words where the model has its own.
    pub(crate) fn heading(&self, state: &TriageState, list: &ItemList) -> String {
        let evaluation = state.evaluation();
        match self {
            Column::Field(_) | Column::Joined(_) => field_heading(&evaluation.queue, &self.fields()[0]),
            Column::Fold => list.query().fold.as_deref().map(shown_name).unwrap_or_default(),
            Column::Score => evaluation.words.score.clone(),
            Column::Severity => evaluation.words.severity.clone(),
            Column::Confidence => evaluation.words.confidence.clone(),
            Column::Outcome if !evaluation.can_close() => "label".to_owned(),
            Column::Title => match evaluation.queue.roles.get(&Role::Title) {
                Some(field) => field.rsplit('.').next().unwrap_or(field).to_owned(),
                None => "item".to_owned(),
            },
            other => other.key(),
        }
    }

    /// What a click on its heading sorts by.
    pub(crate) fn sort(&self, state: &TriageState) -> Option<Sort> {
        match self {
            Column::Score => Some(Sort::Score),
            Column::Severity => Some(Sort::Severity),
            Column::Confidence => Some(Sort::Confidence),
            Column::Outcome => Some(Sort::Outcome),
            Column::Time | Column::Age => Some(Sort::Time),
            Column::Field(name) => Some(Sort::Field(name.clone())),
            Column::Joined(names) => names.first().cloned().map(Sort::Field),
            Column::Id => sort_by_role(state, Role::Id),
            Column::Title => sort_by_role(state, Role::Title),
            Column::Verdict => sort_by_role(state, Role::Verdict),
            Column::Weight => sort_by_role(state, Role::Weight),
            Column::Reason => sort_by_role(state, Role::Reason),
            _ => None,
        }
    }

    /// The width that the column's values need, in a list `room` wide. Zero when the column has no values.
    fn width(&self, cx: &DrawContext, room: usize) -> usize {
        let evaluation = cx.evaluation;
        let queue = &cx.evaluation.queue;
        let sizes = cx.list.sizes();
        let reviews = cx.state.reviews().by_row().values().take(1000);
        match self {
            Column::Fold => (typical_width(cx, cx.list.query().fold.as_ref()) + 7).clamp(14, (room / 3).clamp(14, 40)),
            Column::Together => 4,
            Column::Age => 6,
            Column::About => {
                let widths = queue
                    .outline
                    .entities
                    .iter()
                    .map(|entity| entity.label.width() + 1 + typical_width(cx, Some(&entity.field)));
                widths.max().unwrap_or(0).min(WIDEST_FIELD)
            }
            Column::Joined(names) => {
                let joined: usize = names.iter().map(|name| typical_width(cx, Some(name)) + 1).sum();
                joined.saturating_sub(1).min((room / 3).clamp(16, 2 * WIDEST_FIELD))
            }
            Column::Owner => {
                reviews.flat_map(|review| &review.claim).map(|claim| claim.who.width()).max().unwrap_or(0).min(12)
            }
            Column::Weight => 13,
            Column::Score => sizes.score().max(2) + if evaluation.model.is_some() { SCORE_METER + 1 } else { 0 },
            Column::Severity => queue.scale.names().iter().map(|name| name.width()).max().unwrap_or(0).min(12),
            Column::Verdict => 8,
            Column::Confidence => confidence_width(cx),
            Column::Outcome if cx.list.listing().is_folded() => 10,
            Column::Outcome if !evaluation.can_close() => {
                let is_labelled = queue.roles.contains_key(&Role::Truth);
                cx.terms.real.len().max(cx.terms.benign.len()) * usize::from(is_labelled)
            }
            Column::Outcome if evaluation.index.total(Truth::Unlabelled) == 0 => 7,
            Column::Outcome => {
                outcome_name(evaluation, Outcome::Closed).width().max(evaluation.words.escalated.width()).max(7)
            }
            Column::Time => 12,
            Column::Id => sizes.id.min(20),
            Column::Extra(heading) => {
                let most = if *heading == SENDER && cx.list.is_work() { room / 4 } else { room / 6 };
                sizes.extras.iter().find(|(own, _)| own == heading).map_or(0, |(_, width)| *width).min(most)
            }
            Column::Field(name) if queue.outline.entities.iter().any(|entity| entity.field == *name) => {
                entity_width(cx, name).min(WIDEST_FIELD).min(room / 4 + 1)
            }
            Column::Field(name) => typical_width(cx, Some(name)).min(WIDEST_FIELD).min(room / 4 + 1),
            Column::Title => typical_width(cx, queue.roles.get(&Role::Title)).max(sizes.title),
            Column::Reason => typical_width(cx, queue.roles.get(&Role::Reason)).min(room / 4),
            Column::Flags if room < 100 => sizes.flags.min(3),
            Column::Flags => sizes.flags.min(room / 5),
            Column::Tags => reviews.map(|review| review.tags.join(" ").width()).max().unwrap_or(0).min(room / 6),
            Column::Reviewer => reviews.map(|review| review.stamp.who.width()).max().unwrap_or(0).min(12),
            Column::Note => reviews.flat_map(Review::note).map(|note| note.width()).max().unwrap_or(0).min(room / 4),
        }
    }
}

/// The columns that say what an item is about: its first entity, and then the preset's own columns.
fn suiting(queue: &Queue, list: &ItemList) -> Vec<Column> {
    let Outline { entities, columns } = &*queue.outline;
    let mut suiting = Vec::new();
    match entities.first() {
        // The model for mail has a column of its own for the sender.
        _ if list.sizes().extras.iter().any(|(heading, _)| *heading == SENDER) => suiting.push(Column::Extra(SENDER)),
        Some(first) if columns.iter().any(|fields| fields[0] == first.field) => {}
        Some(first) if first.stand_in.is_some() => suiting.push(Column::About),
        Some(first) => suiting.push(Column::Field(first.field.clone())),
        None => {}
    }
    for fields in columns {
        suiting.push(if let [only] = &fields[..] {
            Column::Field(only.clone())
        } else {
            Column::Joined(fields.clone())
        });
    }
    suiting
}

/// An entity is headed by its label, unless another has the same.
fn field_heading(queue: &Queue, field: &str) -> String {
    let entities = &queue.outline.entities;
    if let Some(own) = entities.iter().find(|entity| entity.field == field)
        && entities.iter().filter(|entity| entity.label == own.label).count() == 1
    {
        return own.label.clone();
    }
    short_name(field)
}

/// A field's name on screen. A long path keeps its last two steps.
pub(crate) fn short_name(field: &str) -> String {
    let name = shown_name(field);
    let second_last_dot = name.rmatch_indices('.').nth(1).filter(|_| name.len() > WIDEST_FIELD);
    second_last_dot.map_or(name.clone(), |(dot, _)| name[dot + 1..].to_owned())
}

/// Whether a field is shown in the column of its role. The truth, the group and the rule are shown as plain fields.
fn has_own_column(queue: &Queue, name: &str) -> bool {
    queue.roles.iter().any(|(role, field)| field == name && !matches!(role, Role::Truth | Role::Group | Role::Rule))
}

fn sort_by_role(state: &TriageState, role: Role) -> Option<Sort> {
    state.evaluation().queue.roles.get(&role).cloned().map(Sort::Field)
}

/// The width that the profile has found for a field's values. Zero for no field.
fn typical_width(cx: &DrawContext, field: Option<&String>) -> usize {
    field.and_then(|name| cx.list.profile().field(name)).map_or(0, |field| field.width)
}

/// Hosts and addresses often differ only in their last letters, so the column holds the longest where it can.
fn entity_width(cx: &DrawContext, name: &str) -> usize {
    let Some(field) = cx.list.profile().field(name) else { return 0 };
    let widest = field.values.iter().map(|(value, _)| value.width()).max().unwrap_or(0);
    widest.clamp(field.width, field.width + 4)
}

/// Confidences with two decimals, as most triagers give them, need no room for four.
fn confidence_width(cx: &DrawContext) -> usize {
    let queue = &cx.evaluation.queue;
    let sample = (0..queue.len().min(200)).filter_map(|row| queue.confidence_of(row));
    sample.map(|confidence| value(confidence).len()).max().unwrap_or(0).clamp(4, 6)
}

/// A column that has been given room.
pub(crate) struct Fitted {
    /// The column's place in [`Column::all`].
    pub(crate) place: usize,
    pub(crate) column: Column,
    pub(crate) width: usize,
}

/// Columns of equal need, and how much room the title keeps while they are granted.
struct Round {
    kept_for_title: usize,
    columns: Vec<Column>,
}

/// The columns in order of need: those that the user asked for, those that decide, and then those that describe.
fn rounds(cx: &DrawContext, all: &[Column], width: usize) -> [Round; 4] {
    let mut asked_for = vec![Column::Fold];
    asked_for.extend(all.iter().filter(|column| cx.ui.layout.added.contains(&column.key())).cloned());
    asked_for.extend(all.iter().find(|column| column.sort(cx.state).as_ref() == Some(&cx.list.query().sort)).cloned());

    if cx.list.is_work() && !cx.list.query().is_as_served() {
        return rounds_in_work(cx, asked_for);
    }

    // A blind review shows only dots in most deciding columns, so those columns wait for a later round.
    let is_blind = !cx.state.may_show(Content::Conclusions);
    let cut = if cx.evaluation.cut == Cut::Confidence { Column::Confidence } else { Column::Score };
    let mut deciding = vec![cut];
    deciding.extend(cx.evaluation.model.is_some().then_some(Column::Score));
    deciding.extend([Column::Outcome, Column::Severity, Column::Weight, Column::Flags, Column::Verdict]);
    let (deciding, deferred): (Vec<Column>, Vec<Column>) = deciding.into_iter().partition(|column| match column {
        Column::Severity => !is_mail(cx.evaluation),
        _ => !is_blind,
    });

    let extras = all.iter().filter(|column| matches!(column, Column::Extra(_))).cloned();
    let mut supporting: Vec<Column> = extras.clone().take(1).collect();
    supporting.push(Column::Tags);
    supporting.extend(deferred);
    supporting.extend([Column::Score, Column::Confidence]);

    let mut suiting = suiting(&cx.evaluation.queue, cx.list);
    let has_preset = !cx.evaluation.queue.outline.columns.is_empty();
    if has_preset {
        supporting.extend(suiting.drain(..1).chain([Column::Time]));
    }
    let mut describing: Vec<Column> = suiting.into_iter().chain(extras).collect();
    let (words, numbers) = categories(cx);
    describing.extend(words);
    describing.extend([Column::Time, Column::Id, Column::Reason]);
    describing.extend(numbers);
    [
        Round { kept_for_title: 12, columns: asked_for },
        Round { kept_for_title: width * 9 / 20, columns: deciding },
        Round { kept_for_title: width / 2, columns: supporting },
        Round { kept_for_title: 64, columns: describing },
    ]
}

/// The fields that sort the items into a few kinds: those with words, and those with numbers. A preset knows better.
fn categories(cx: &DrawContext) -> (Vec<Column>, Vec<Column>) {
    let (most_words, most_numbers) = match cx.evaluation.model {
        _ if !cx.evaluation.queue.outline.columns.is_empty() => (0, 0),
        Some(_) => (1, 0),
        None => (3, 2),
    };
    let telling = cx.evaluation.telling_fields().all();
    let mut words = Vec::new();
    let mut numbers = Vec::new();
    for field in cx.list.profile().categories().into_iter().filter(|field| !is_hidden(&field.name, &telling)) {
        if field.is_numeric() { &mut numbers } else { &mut words }.push(Column::Field(field.name.clone()));
    }
    words.truncate(most_words);
    numbers.truncate(most_numbers);
    (words, numbers)
}

/// Whether a column is for an entity that few items have, and so would be mostly blank.
fn is_rare(cx: &DrawContext, column: &Column) -> bool {
    let Column::Field(name) = column else { return false };
    let is_entity = cx.evaluation.queue.outline.entities.iter().any(|entity| entity.field == *name);
    is_entity && cx.list.profile().is_rare(name)
}

/// In Work, an item's age, severity and entity come before what a score or a triager made of it.
fn rounds_in_work(cx: &DrawContext, asked_for: Vec<Column>) -> [Round; 4] {
    let queue = &cx.evaluation.queue;
    let query = cx.list.query();
    let (rare, suiting): (Vec<Column>, Vec<Column>) =
        suiting(queue, cx.list).into_iter().partition(|column| is_rare(cx, column));
    let mut suiting = suiting.into_iter();
    let mut first = vec![Column::Together, Column::Age, Column::Weight];
    first.extend((query.tray == Some(Tray::WithOthers)).then_some(Column::Owner));
    first.push(if queue.severity.is_some() { Column::Severity } else { Column::Score });
    first.extend(suiting.next());
    if !queue.roles.contains_key(&Role::Title) {
        first.extend(categories(cx).0.into_iter().take(usize::from(cx.list.sizes().is_untitled())));
        first.extend(queue.roles.get(&Role::Rule).cloned().map(Column::Field));
    }

    // Outside a tray, decided items stand among the others.
    let mut second = Vec::from_iter(query.tray.is_none().then_some(Column::Outcome));
    second.extend(suiting.next());
    second.extend([Column::Score, Column::Tags]);

    let mut third = vec![Column::Time];
    third.extend(suiting);
    third.extend([Column::Confidence, Column::Verdict]);
    third.extend(categories(cx).0);
    third.push(Column::Flags);
    third.extend(rare);
    // A blind review would show only dots for the items that wait.
    if query.tray == Some(Tray::Inbox) && !cx.state.may_show(Content::Conclusions) {
        for round in [&mut first, &mut second, &mut third] {
            round.retain(|column| !is_conclusion(cx, column));
        }
    }
    [
        Round { kept_for_title: 12, columns: asked_for },
        Round { kept_for_title: 18, columns: first },
        Round { kept_for_title: 28, columns: second },
        Round { kept_for_title: 44, columns: third },
    ]
}

/// The columns that fit in `width`, in the order that they are shown. Room is granted in order of need, and the title
/// takes what is left.
pub(crate) fn fitting(cx: &DrawContext, width: usize) -> Vec<Fitted> {
    let all = Column::all(cx.state, cx.list);
    let layout = &cx.ui.layout;
    // In Work, what an item is about says more than an id that stands in for its title.
    let is_title_needed = !(cx.list.is_work() && cx.list.sizes().is_untitled());
    let title = if is_title_needed { Column::Title.width(cx, width).max(8) } else { 0 };
    let mut room = width.saturating_sub(MARGIN);
    let mut granted: Vec<Fitted> = Vec::new();
    for Round { kept_for_title, columns } in rounds(cx, &all, width) {
        for column in columns.into_iter().filter(|column| *column != Column::Title) {
            let Some(place) = all.iter().position(|held| *held == column) else { continue };
            let own = column.width(cx, width);
            let is_added = layout.added.contains(&column.key());
            let heading = match column {
                Column::Flags | Column::Together => 0,
                Column::Confidence if width < 100 => 0,
                _ => column.heading(cx.state, cx.list).width().min(16),
            };
            let size = own.max(heading) + usize::from(width >= 100);
            let is_wanted = (own > 0 || is_added) && !layout.removed.contains(&column.key());
            let is_new = granted.iter().all(|other| other.place != place);
            if is_wanted && is_new && room > size + title.min(kept_for_title) {
                room -= size + 1;
                granted.push(Fitted { place, column, width: size });
            }
        }
    }
    let has_title = is_title_needed || granted.is_empty() || room > cx.list.sizes().title;
    if let Some(place) = all.iter().position(|column| *column == Column::Title).filter(|_| has_title) {
        granted.push(Fitted { place, column: Column::Title, width: room.saturating_sub(1) });
    }
    granted.order_by_key(|fitted| fitted.place);
    if let Some(last) = granted.last_mut().filter(|_| !has_title) {
        last.width += room;
    }
    granted
}

/// Whether a column shows what a triager or a model concluded, which a blind review hides until the item is judged.
pub(super) fn is_conclusion(cx: &DrawContext, column: &Column) -> bool {
    match column {
        Column::Fold | Column::Weight | Column::Time | Column::Id | Column::Title | Column::Field(_) => false,
        Column::Tags | Column::Reviewer | Column::Owner | Column::Note => false,
        Column::Together | Column::Age | Column::About | Column::Joined(_) => false,
        Column::Extra(heading) => Explanation::is_concluded_column(heading),
        Column::Severity => is_mail(cx.evaluation),
        _ => true,
    }
}
