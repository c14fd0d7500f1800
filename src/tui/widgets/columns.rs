//! The list's columns: which a queue has, which of them fit, and how wide each is.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::Cut;
use cutline_core::queue::{Queue, Role, Truth, is_hidden};
use cutline_engine::store::Review;
use unicode_width::UnicodeWidthStr;

use crate::component::DrawContext;
use crate::list::{ItemList, Sort};
use crate::words::is_mail;

/// Room for the review mark and the cursor.
pub(crate) const MARGIN: usize = 3;
/// The width of the meter beside a model's score.
const SCORE_METER: usize = 4;
const WIDEST_FIELD: usize = 24;

/// A column that the list can show.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Column {
    Fold,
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
    Field(String),
    Title,
    Reason,
    Flags,
    Tags,
    Reviewer,
    Note,
}

impl Column {
    /// Every column that this queue has, in the order that they are shown.
    pub(crate) fn all(state: &TriageState, list: &ItemList) -> Vec<Column> {
        let queue = &state.evaluation().queue;
        let leading = [
            (Column::Fold, list.listing().is_folded()),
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
        for field in &list.profile().fields {
            if !has_own_column(queue, &field.name) && !is_hidden(&field.name, &hidden) {
                all.push(Column::Field(field.name.clone()));
            }
        }
        all.push(Column::Title);
        if queue.roles.contains_key(&Role::Reason) {
            all.push(Column::Reason);
        }
        all.extend([Column::Flags, Column::Tags, Column::Reviewer, Column::Note]);
        all
    }

    /// What a saved layout calls this column.
    pub(crate) fn key(&self) -> String {
        let own = match self {
            Column::Field(name) => return format!("field:{name}"),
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
            Column::Field(name) => name.clone(),
            Column::Fold => list.query().fold.clone().unwrap_or_default(),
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
            Column::Time => Some(Sort::Time),
            Column::Field(name) => Some(Sort::Field(name.clone())),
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
            Column::Weight => 13,
            Column::Score => sizes.score().max(2) + if evaluation.model.is_some() { SCORE_METER + 1 } else { 0 },
            Column::Severity => queue.scale.names().iter().map(|name| name.width()).max().unwrap_or(0).min(12),
            Column::Verdict => 8,
            Column::Confidence => 6,
            Column::Outcome if cx.list.listing().is_folded() => 10,
            Column::Outcome if !evaluation.can_close() => {
                let is_labelled = queue.roles.contains_key(&Role::Truth);
                cx.terms.real.len().max(cx.terms.benign.len()) * usize::from(is_labelled)
            }
            Column::Outcome if evaluation.index.total(Truth::Unlabelled) == 0 => 7,
            Column::Outcome => evaluation.words.closed.width().max(evaluation.words.escalated.width()).max(7),
            Column::Time => 12,
            Column::Id => sizes.id.min(20),
            Column::Extra(heading) => {
                sizes.extras.iter().find(|(own, _)| own == heading).map_or(0, |(_, width)| *width).min(room / 6)
            }
            Column::Field(name) => typical_width(cx, Some(name)).min(WIDEST_FIELD),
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

    // A blind review shows only dots in most deciding columns, so those columns wait for a later round.
    let is_blind = !cx.state.may_show(Content::Conclusions);
    let cut = if cx.evaluation.cut == Cut::Confidence { Column::Confidence } else { Column::Score };
    let deciding = [cut, Column::Outcome, Column::Severity, Column::Verdict, Column::Weight, Column::Flags];
    let (deciding, deferred): (Vec<Column>, Vec<Column>) = deciding.into_iter().partition(|column| match column {
        Column::Severity => !is_mail(cx.evaluation),
        _ => !is_blind,
    });

    let extras = all.iter().filter(|column| matches!(column, Column::Extra(_))).cloned();
    let mut supporting: Vec<Column> = extras.clone().take(1).collect();
    supporting.push(Column::Tags);
    supporting.extend(deferred);
    supporting.extend([Column::Score, Column::Confidence]);

    let telling = cx.evaluation.telling_fields().all();
    let categories = cx.list.profile().categories().into_iter().filter(|field| !is_hidden(&field.name, &telling));
    let (numbers, words): (Vec<_>, Vec<_>) = categories.partition(|field| field.is_numeric());
    let has_model = cx.evaluation.model.is_some();
    let mut describing: Vec<Column> = extras.collect();
    describing.extend(words.iter().take(if has_model { 1 } else { 3 }).map(|field| Column::Field(field.name.clone())));
    describing.extend([Column::Time, Column::Id, Column::Reason]);
    if !has_model {
        describing.extend(numbers.iter().take(2).map(|field| Column::Field(field.name.clone())));
    }
    [
        Round { kept_for_title: 12, columns: asked_for },
        Round { kept_for_title: width * 9 / 20, columns: deciding },
        Round { kept_for_title: width / 2, columns: supporting },
        Round { kept_for_title: 64, columns: describing },
    ]
}

/// The columns that fit in `width`, in the order that they are shown. Room is granted in order of need, and the title
/// takes what is left.
pub(crate) fn fitting(cx: &DrawContext, width: usize) -> Vec<Fitted> {
    let all = Column::all(cx.state, cx.list);
    let layout = &cx.ui.layout;
    let title = Column::Title.width(cx, width).max(8);
    let mut room = width.saturating_sub(MARGIN);
    let mut granted: Vec<Fitted> = Vec::new();
    for Round { kept_for_title, columns } in rounds(cx, &all, width) {
        for column in columns.into_iter().filter(|column| *column != Column::Title) {
            let Some(place) = all.iter().position(|held| *held == column) else { continue };
            let own = column.width(cx, width);
            let is_added = layout.added.contains(&column.key());
            let heading = match column {
                Column::Flags => 0,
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
    if let Some(place) = all.iter().position(|column| *column == Column::Title) {
        granted.push(Fitted { place, column: Column::Title, width: room.saturating_sub(1) });
    }
    granted.sort_by_key(|fitted| fitted.place);
    granted
}
