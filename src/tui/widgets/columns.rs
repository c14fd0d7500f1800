//! The list's columns: which a queue has, which of them fit, and how wide each is.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::Cut;
use cutline_core::queue::{Role, Truth, is_hidden};
use cutline_engine::store::Review;
use unicode_width::UnicodeWidthStr;

use crate::component::DrawContext;
use crate::list::{ItemList, Sort};
use crate::words::is_mail;

/// Room for the review mark and the cursor.
pub(crate) const MARGIN: usize = 3;
const SCORE_METER: usize = 4;
const WIDEST_FIELD: usize = 24;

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
    /// One that the model adds.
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
        let has = |role| queue.roles.contains_key(&role);
        let before = [
            (Column::Fold, list.listing().is_folded()),
            (Column::Weight, queue.weight.is_some()),
            (Column::Score, queue.score.is_some()),
            (Column::Confidence, queue.confidence.is_some()),
            (Column::Verdict, queue.verdict.is_some()),
            (Column::Severity, queue.severity.is_some()),
            (Column::Outcome, true),
            (Column::Time, queue.time.is_some()),
            (Column::Id, has(Role::Id)),
        ];
        let after = [Column::Flags, Column::Tags, Column::Reviewer, Column::Note].map(|column| (column, true));
        let extras = list.sizes().extras.iter().map(|(heading, _)| Column::Extra(heading));
        let has_own = |name: &String| {
            queue
                .roles
                .iter()
                .any(|(role, field)| field == name && !matches!(role, Role::Truth | Role::Group | Role::Rule))
        };
        let fields = list.profile().fields.iter().map(|field| &field.name).filter(|name| !has_own(name));
        let hidden = state.hidden_fields();
        let fields = fields.filter(|name| !is_hidden(name, &hidden)).cloned().map(Column::Field);
        let held = |columns: &[(Column, bool)]| {
            columns.iter().filter(|(_, is_held)| *is_held).map(|(column, _)| column.clone()).collect::<Vec<_>>()
        };
        let titles = [(Column::Title, true), (Column::Reason, has(Role::Reason))];
        held(&before).into_iter().chain(extras).chain(fields).chain(held(&titles)).chain(held(&after)).collect()
    }

    /// What a saved layout calls it.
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
        let of_role = |role| state.evaluation().queue.roles.get(&role).cloned().map(Sort::Field);
        match self {
            Column::Score => Some(Sort::Score),
            Column::Severity => Some(Sort::Severity),
            Column::Confidence => Some(Sort::Confidence),
            Column::Outcome => Some(Sort::Outcome),
            Column::Time => Some(Sort::Time),
            Column::Field(name) => Some(Sort::Field(name.clone())),
            Column::Id => of_role(Role::Id),
            Column::Title => of_role(Role::Title),
            Column::Verdict => of_role(Role::Verdict),
            Column::Weight => of_role(Role::Weight),
            Column::Reason => of_role(Role::Reason),
            _ => None,
        }
    }

    /// What its values need. Zero when it has none.
    fn width(&self, cx: &DrawContext, room: usize) -> usize {
        let evaluation = cx.evaluation;
        let queue = &cx.evaluation.queue;
        let sizes = cx.list.sizes();
        let typical =
            |name: Option<&String>| name.and_then(|name| cx.list.profile().field(name)).map_or(0, |field| field.width);
        let reviews = || cx.state.reviews().by_row().values().take(1000);
        match self {
            Column::Fold => (typical(cx.list.query().fold.as_ref()) + 7).clamp(14, (room / 3).clamp(14, 40)),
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
            Column::Field(name) => typical(Some(name)).min(WIDEST_FIELD),
            Column::Title => typical(queue.roles.get(&Role::Title)).max(sizes.title),
            Column::Reason => typical(queue.roles.get(&Role::Reason)).min(room / 4),
            Column::Flags if room < 100 => sizes.flags.min(3),
            Column::Flags => sizes.flags.min(room / 5),
            Column::Tags => reviews().map(|review| review.tags.join(" ").width()).max().unwrap_or(0).min(room / 6),
            Column::Reviewer => reviews().map(|review| review.stamp.who.width()).max().unwrap_or(0).min(12),
            Column::Note => reviews().flat_map(Review::note).map(|note| note.width()).max().unwrap_or(0).min(room / 4),
        }
    }
}

/// The columns that fit, each with its place in [`Column::all`] and its width. They are granted in order of need,
/// with the title growing between the grants, and it takes what is left.
pub(crate) fn fitting(cx: &DrawContext, width: usize) -> Vec<(usize, Column, usize)> {
    let all = Column::all(cx.state, cx.list);
    let layout = &cx.ui.layout;
    let is_blind = !cx.state.may_show(Content::Conclusions);
    let cut = if cx.evaluation.cut == Cut::Confidence { Column::Confidence } else { Column::Score };
    let added = all.iter().filter(|column| layout.added.contains(&column.key()));
    let sorted_by = all.iter().find(|column| column.sort(cx.state).as_ref() == Some(&cx.list.query().sort));
    let asked_for: Vec<Column> = [Column::Fold].iter().chain(added).chain(sorted_by).cloned().collect();
    let extras = || all.iter().filter(|column| matches!(column, Column::Extra(_))).cloned();
    let deciding = [cut, Column::Outcome, Column::Severity, Column::Verdict, Column::Weight, Column::Flags];
    let (first, deferred): (Vec<Column>, Vec<Column>) = deciding.into_iter().partition(|column| {
        let is_own_severity = *column == Column::Severity && !is_mail(cx.evaluation);
        is_own_severity || !is_blind && *column != Column::Severity
    });
    let telling = cx.evaluation.telling_fields().all();
    let categories = cx.list.profile().categories().into_iter().filter(|field| !is_hidden(&field.name, &telling));
    let (numbers, words): (Vec<_>, Vec<_>) = categories.partition(|field| field.is_numeric());
    let has_model = cx.evaluation.model.is_some();
    let words = words.iter().take(if has_model { 1 } else { 3 }).map(|field| Column::Field(field.name.clone()));
    let numbers = numbers.iter().take(if has_model { 0 } else { 2 }).map(|field| Column::Field(field.name.clone()));
    let second = extras().take(1).chain([Column::Tags]).chain(deferred).chain([Column::Score, Column::Confidence]);
    let third = extras().chain(words).chain([Column::Time, Column::Id, Column::Reason]).chain(numbers);

    let title = Column::Title.width(cx, width).max(8);
    let rounds = [(12, asked_for), (width * 9 / 20, first), (width / 2, second.collect()), (64, third.collect())];
    let mut room = width.saturating_sub(MARGIN);
    let mut granted = Vec::<(usize, Column, usize)>::new();
    for (kept_for_title, columns) in rounds {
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
            let is_new = granted.iter().all(|(other, ..)| *other != place);
            if is_wanted && is_new && room > size + title.min(kept_for_title) {
                room -= size + 1;
                granted.push((place, column, size));
            }
        }
    }
    granted.extend(
        all.iter()
            .position(|column| *column == Column::Title)
            .map(|place| (place, Column::Title, room.saturating_sub(1))),
    );
    granted.sort_by_key(|(place, ..)| *place);
    granted
}
