//! Which column plays which role, and the rule, settled without seeing the table.

use std::sync::Arc;

use cutline_core::mapping::{Mapping, Words};
use cutline_core::policy::{Bar, Cut, Exception, PolicyScope};
use cutline_core::queue::condition::{Condition, FieldSource, repeats_of};
use cutline_core::queue::{GroupOrigin, Role, Roles, same_name, usual_words};
use cutline_engine::dataset::{Evaluation, Request, refuse_hindsight};
use cutline_read::{MOST_WEIGHT, with_preset};
use cutline_score::Scorecard;
use eyre::{Report, Result, bail, ensure, eyre};
use jiff::tz::TimeZone;

use super::Dialect;
use super::dialect::double;
use super::reading::Field;
use super::steps::Steps;

/// The weight of each row that the counting query gives.
pub(crate) const COUNT_COLUMN: &str = "cutline_items";
/// The group's column in those rows, when its own name would not be taken for a group again.
pub(crate) const COUNTED_GROUP: &str = "cutline_incident";

/// All that the SQL depends on. A plan exists only for a policy that SQL can express.
pub struct SqlPlan {
    pub dialect: Dialect,
    /// A dot in a field's name leads into a struct.
    pub nested: bool,
    pub(super) roles: Roles,
    pub(super) group_origin: GroupOrigin,
    /// The fields that have bursts in the sample.
    pub(super) bursts: Vec<String>,
    pub(super) mapping: Mapping,
    pub(super) card: Option<Arc<Scorecard>>,
    pub(super) cut: Cut,
    pub(super) bar: Option<Bar>,
    pub(super) floor: Option<String>,
    /// The exceptions that are in force.
    pub(super) exceptions: Vec<Exception>,
    /// Empty for a policy that covers everything.
    pub(super) scope: Arc<PolicyScope>,
    pub(super) zone: TimeZone,
    /// The table's columns, when a sample shows them.
    pub(super) columns: Option<Vec<String>>,
}

impl SqlPlan {
    /// From a policy and flags alone. A role that they leave open is taken to be the column of its own name.
    pub fn declared(request: &Request, dialect: Dialect) -> Result<SqlPlan> {
        let mut mapping = with_preset(request.read_options.mapping.clone())?;
        if !mapping.resolved {
            // A file's severities are learnt as they are met, and here none can be met.
            Words::learn_levels(&mut mapping, &usual_words());
        }
        let hinted = request.model.iter().flat_map(|card| &card.roles).filter(|_| !request.is_pinned());
        let hinted = hinted.filter(|(role, _)| !mapping.fields.contains_key(role));
        let named =
            hinted.chain(&mapping.fields).filter_map(|(role, field)| Some((*role, field.names().first()?.clone())));
        let mut roles: Roles = named.collect();
        // A policy that was tuned on counts names their weight, which the table behind them does not have.
        roles.retain(|role, field| {
            !(request.policy.is_some() && *role == Role::Weight && field.starts_with(COUNT_COLUMN))
        });
        let guess = recorded_guess(request).filter(|_| !mapping.fields.contains_key(&Role::Group));
        roles.extend(guess.map(|(field, _)| (Role::Group, field.clone())));
        let is_scored = request.model.is_some() || roles.contains_key(&Role::Score);
        let deciding: &[Role] = match request.cut {
            Some(Cut::Confidence) => &[Role::Verdict, Role::Confidence],
            _ if is_scored => &[],
            _ if request.cut.is_some() || request.invert => &[Role::Score],
            _ => &[Role::Verdict, Role::Confidence],
        };
        if !request.is_pinned() && mapping.preset.as_deref().is_none_or(|name| name == "none") {
            let usual = [Role::Time, Role::Severity, Role::Truth].iter().chain(deciding);
            for role in usual.filter(|role| !mapping.fields.contains_key(role)) {
                if !roles.values().any(|field| same_name(field, role.name())) {
                    roles.entry(*role).or_insert_with(|| role.name().to_owned());
                }
            }
        }
        let plan = SqlPlan {
            dialect,
            nested: false,
            cut: request
                .choose_cut(|role| roles.contains_key(&role) || role == Role::Score && request.model.is_some())?,
            roles,
            group_origin: guess.map_or(GroupOrigin::Declared, |(_, origin)| origin),
            bursts: Vec::new(),
            mapping,
            card: request.model.clone(),
            bar: request.bar,
            floor: request.floor.clone(),
            exceptions: in_force(request),
            scope: request.scope.clone().unwrap_or_default(),
            zone: request.zone.clone(),
            columns: None,
        };
        plan.checked(request)
    }

    /// From some of the table's rows, read as any queue is.
    pub fn sampled(sample: &Evaluation, dialect: Dialect) -> Result<SqlPlan> {
        let plan = SqlPlan {
            dialect,
            nested: false,
            roles: sample.queue.roles.clone(),
            group_origin: sample.queue.group_origin,
            bursts: sample.queue.fields_with_bursts(),
            mapping: sample.mapping.clone(),
            card: sample.model.as_ref().map(|model| model.card.clone()),
            cut: sample.cut,
            bar: sample.request.bar,
            floor: sample.request.floor.clone(),
            exceptions: in_force(&sample.request),
            scope: sample.request.scope.clone().unwrap_or_default(),
            zone: sample.request.zone.clone(),
            columns: Some(sample.queue.source.fields()),
        };
        plan.checked(&sample.request)
    }

    /// Refuses whatever SQL cannot do as cutline does, and says what to do instead.
    fn checked(self, request: &Request) -> Result<SqlPlan> {
        ensure!(
            !self.card.as_ref().is_some_and(|card| card.is_unfitted()),
            "SQL needs a model that has been fitted; give a --policy from `cutline tune --model learned --save`, or a \
             --model from `cutline learn --save`"
        );
        if let Some(fields) = self.card.as_ref().and_then(|card| card.fitted_texts()) {
            return Err(reads_text(&fields));
        }
        if let Some(card) = self.card.as_ref().filter(|card| !card.scores_each_item_alone()) {
            bail!(
                "the {} model derives its signals in code, which SQL cannot express; run `cutline score --json`, \
                 load its scores into the table, and name their column with --map score=COLUMN",
                card.name
            );
        }
        ensure!(
            request.read_options.join.is_empty(),
            "--join reads a file, which the warehouse cannot; join the tables in a view, and name that with --table"
        );
        if let Some(name) = self.mapping.derive.keys().next() {
            bail!(
                "'{name}' is derived by a regular expression, which warehouses each read in their own way; make it a column of a view"
            );
        }
        // A view cannot do without the time, so where that orders the updates, the query's header asks for the latest rows.
        let updated = self.mapping.updated.iter().flat_map(|field| field.names()).find_map(|name| self.locate(name));
        if let Some(field) = updated.filter(|field| !self.is_time(field)) {
            bail!(
                "rows with one id are updates, of which the latest '{field}' counts, and this SQL sees one row at a \
                 time; keep the latest in a view without that column, and give --sample some of the view's rows"
            );
        }
        for (&role, field) in self.roles.iter().filter(|(role, _)| role.decides()) {
            if let Some(rival) = self.mapping.rivals(role, field, self.columns.as_deref().unwrap_or_default()).first() {
                bail!(
                    "an item's {role} is '{field}' or '{rival}', whichever keeps it open, and this SQL reads one \
                     column; put that value in a column of a view, and name it with --map {role}=COLUMN"
                );
            }
        }
        if let Some(bar) = self.bar {
            self.cut.check(bar)?;
        }
        Ok(self)
    }

    fn is_time(&self, field: &str) -> bool {
        self.roles.get(&Role::Time).is_some_and(|time| same_name(time, field))
    }

    /// Whether an exception that names this role reads the role's decoded value, rather than a field's text.
    fn decodes(&self, role: Role) -> bool {
        match role {
            Role::Id | Role::Title | Role::Reason | Role::Group | Role::Weight | Role::Rule => false,
            _ => self.roles.contains_key(&role) || role == Role::Truth || role == Role::Score && self.card.is_some(),
        }
    }

    /// The column that a preset's name stands for. Without a sample, the column is taken to exist.
    pub(super) fn locate(&self, name: &str) -> Option<String> {
        let Some(columns) = &self.columns else { return Some(name.to_owned()) };
        let wrapped = self.mapping.within.iter().map(|wrapper| format!("{wrapper}.{name}"));
        let mut spellings = [name.to_owned()].into_iter().chain(wrapped);
        spellings.find_map(|name| columns.iter().find(|column| same_name(column, &name)).cloned())
    }

    /// A sentence for the header, when rows are updates.
    pub(super) fn needs_latest_rows(&self) -> &'static str {
        let is_dated =
            self.mapping.updated.iter().flat_map(|field| field.names()).any(|name| self.locate(name).is_some());
        if is_dated { " Rows with one id are updates: give it only the latest of each." } else { "" }
    }

    /// The mapping's filter. Rows for which the filter holds are not items.
    pub(super) fn skip(&self) -> Result<Option<Condition>> {
        let skip = self.mapping.skip.as_deref().filter(|text| !text.is_empty()).map(Condition::parse_plain);
        skip.transpose().map_err(|message: String| eyre!("the mapping's skip: {message}"))
    }

    /// The columns in which an input of the model may stand. Without a sample, only the first is taken to exist.
    pub(super) fn fields_of(&self, card: &Scorecard, input: &str) -> Vec<String> {
        let choices = card.fields_of(input).into_iter();
        match &self.columns {
            None => choices.take(1).collect(),
            Some(columns) => {
                choices.filter_map(|field| columns.iter().find(|column| same_name(column, &field)).cloned()).collect()
            }
        }
    }

    /// What an exception's names stand for. Without a sample, a name that is no role is taken to be a column.
    pub(super) fn sources(&self, when: &Condition) -> Result<Vec<FieldSource>> {
        let columns = self.columns.as_deref().unwrap_or_default();
        let mut sources = Vec::new();
        for name in when.fields() {
            let source = FieldSource::of(name, |role| self.decodes(role), columns, &self.roles);
            sources.push(source.unwrap_or(FieldSource::Field(name.clone())));
        }
        let withheld: Vec<String> =
            self.roles.get(&Role::Truth).into_iter().chain(&self.mapping.withhold).cloned().collect();
        refuse_hindsight(when, &sources, &withheld).map(|()| sources)
    }

    /// What the names of all the exceptions stand for.
    pub(super) fn exception_sources(&self) -> Result<Vec<FieldSource>> {
        let mut sources = Vec::new();
        for exception in &self.exceptions {
            sources.extend(self.sources(&exception.when)?);
        }
        Ok(sources)
    }

    /// The column behind a name in the policy's scope. `None` when the table is known to lack it.
    pub(super) fn scope_column(&self, name: &str) -> Option<String> {
        if name == PolicyScope::RULE { self.roles.get(&Role::Rule).cloned() } else { self.locate(name) }
    }

    /// The columns that the model, the exceptions, the scope and the row filter read.
    pub(super) fn input_fields(&self) -> Result<Vec<String>> {
        let mut fields = Vec::new();
        if let Some(card) = &self.card {
            for (input, _) in card.inputs() {
                fields.extend(self.fields_of(card, &input));
            }
        }
        let fitted = self.card.iter().flat_map(|card| card.fitted_fields());
        fields.extend(fitted.filter_map(|field| self.locate(&field)));
        for source in self.exception_sources()? {
            match source {
                FieldSource::Field(field) => {
                    let repeats = repeats_of(&field, self.columns.as_deref().unwrap_or_default());
                    fields.push(field);
                    fields.extend(repeats);
                }
                // SQL compares a time only with whole days, and the counts always keep the day.
                FieldSource::Role(Role::Time) => {}
                FieldSource::Role(role) => fields.extend(self.roles.get(&role).cloned()),
                FieldSource::Other(_) => {}
            }
        }
        fields.extend(self.scope.0.keys().filter_map(|name| self.scope_column(name)));
        let skip = self.skip()?;
        let known = self.columns.as_deref().unwrap_or_default();
        for &role in self.roles.keys() {
            fields.extend(self.mapping.fallbacks(role, known));
        }
        if let Some((_, read)) = self.mapping.condition("unconfirmed", &self.mapping.unconfirmed, known)? {
            fields.extend(read.into_iter().filter(|field| known.contains(field)));
        }
        if let Some(skip) = skip {
            fields.extend(skip.fields().iter().filter_map(|name| self.locate(name)));
        }
        Ok(fields)
    }

    /// The role of the number that the bar cuts.
    pub(super) fn number_role(&self) -> Option<Role> {
        self.cut.has_number().then_some(if self.cut == Cut::Confidence { Role::Confidence } else { Role::Score })
    }

    pub(super) fn column_text(&self, field: &str) -> Result<String> {
        self.dialect.column_text(field, self.nested)
    }

    /// The text of a role's column, or of its first fallback that is not blank. `None` when the table lacks the role.
    pub(super) fn read(&self, steps: &mut Steps, role: Role) -> Result<Option<Field>> {
        let Some(own) = self.roles.get(&role) else { return Ok(None) };
        let fallbacks = self.mapping.fallbacks(role, self.columns.as_deref().unwrap_or_default());
        let fields =
            [own].into_iter().filter(|own| fallbacks.is_empty() || self.locate(own).is_some()).chain(&fallbacks);
        Ok(Some(steps.field(role.name(), &fields.map(|field| self.column_text(field)).collect::<Result<Vec<_>>>()?)))
    }

    pub(super) fn steps(&self) -> Steps {
        Steps::new(self.dialect, self.mapping.decimal)
    }

    /// A row's weight, or null when it cannot be read. `None` for a table without weights.
    pub(super) fn weight(&self, steps: &mut Steps) -> Result<Option<String>> {
        Ok(self.read(steps, Role::Weight)?.map(|field| {
            let number = steps.number(&field);
            let most = double(MOST_WEIGHT);
            let is_count = format!("{number} BETWEEN 0 AND {most} AND {number} = {}", self.dialect.round(&number));
            format!("CASE WHEN {is_count} THEN CAST({number} AS BIGINT) END")
        }))
    }
}

/// The group that was found when the policy was chosen, unless that was on counts, whose column the table lacks.
fn recorded_guess(request: &Request) -> Option<(&String, GroupOrigin)> {
    let guess = request.read_options.mapping.guessed_group.as_ref()?;
    Some((guess.field.names().first().filter(|field| *field != COUNTED_GROUP)?, guess.by))
}

fn in_force(request: &Request) -> Vec<Exception> {
    request.exceptions.iter().filter(|each| each.is_in_force(request.today())).cloned().collect()
}

/// The refusal of a fitted model that reads the words of these fields.
pub(super) fn reads_text(fields: &[String]) -> Report {
    let fields = fields.join(",");
    eyre!(
        "the model reads the words of {fields}, which SQL cannot count; learn it with --ignore {fields}, or run \
         `cutline score --json`, load its scores into the table, and name their column with --map score=COLUMN"
    )
}
