//! Which fields a triager sees, and how much of each.

use cutline_core::queue::condition::repeats_of;
use cutline_core::queue::{Role, lacks_field};
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::hindsight::{Hindsight, without_tags};
use eyre::{Result, bail, ensure};
use serde_json::{Map, Value};

use super::answer::{ABOUT_ANSWER, AnswerKind};
use super::disclosed::{Disclosed, Reason};
use super::secrets;

/// A field this few edits away from a name in `--ignore` is probably the one that was meant.
const MOST_TYPOS: usize = 2;

/// Earlier grades of a paper, and the list of papers that are known to be relevant.
const GRADES: [&str; 14] = [
    "anchors",
    "overall",
    "criteria",
    "relation",
    "evidence_level",
    "flags",
    "key_finding",
    "methodology",
    "why_it_matters",
    "limitations",
    "relevance_reason",
    "selection_reason",
    "verification",
    "screen_score",
];
/// Other names for what the screening model hides.
const PRESTIGE: [&str; 5] = ["citations", "cited_by_count", "citationcount", "journal", "publisher"];

/// The rules for what a triager may see. Fields are named by dotted paths in lower case, and a path passes through a
/// list to each of its entries.
#[derive(Default)]
pub struct Disclosure {
    truth: Vec<String>,
    /// Fields that would sway the triager, such as an earlier verdict.
    swaying: Vec<String>,
    /// Fields that look filled in after triage.
    hindsight: Vec<String>,
    /// Texts, each with the tags that were added to it after triage.
    tagged: Vec<(String, Vec<String>)>,
    /// The names in `--ignore`, each of which is withheld at any depth.
    ignored: Vec<String>,
    /// The fields that `--send` names. When there are none, every field is sent that is not withheld.
    only: Vec<String>,
    sends_secrets: bool,
}

/// One item on its way out.
struct Narrowing<'a> {
    disclosure: &'a Disclosure,
    disclosed: &'a mut Disclosed,
    /// The values of the item's secret fields.
    secrets: Vec<String>,
}

/// A field's dotted path in lower case, without the indexes of lists.
fn path_of(field: &str) -> String {
    let mut parts = Vec::new();
    for (place, part) in field.trim().split('.').enumerate() {
        let is_index = place > 0 && part.bytes().all(|byte| byte.is_ascii_digit());
        if !is_index {
            parts.push(part.to_lowercase());
        }
    }
    parts.join(".")
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A search engine repeats a document's fields under wrappers of its own, such as `fields` and `highlight`.
fn is_copy_of(path: &str, withheld: &str) -> bool {
    withheld.contains('.') && path.split_once('.').is_some_and(|(_, inner)| is_within(inner, withheld))
}

fn is_within_any(path: &str, withheld: &[String]) -> bool {
    withheld.iter().any(|own| is_within(path, own) || is_copy_of(path, own))
}

/// Whether `name` is a run of whole parts of the path, as `password` is of `user.password.old`.
fn passes_through(path: &str, name: &str) -> bool {
    format!(".{path}.").contains(&format!(".{name}."))
}

fn paths_of<'a>(fields: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    fields.into_iter().map(|field| path_of(field)).collect()
}

impl Disclosure {
    /// What gives the truth away, or is named by `--ignore`, is never sent. Any other field is when `send` names it.
    pub fn new(evaluation: &Evaluation, kind: AnswerKind, send: &[String], sends_secrets: bool) -> Result<Disclosure> {
        let mut disclosure = Disclosure {
            truth: paths_of(&evaluation.telling_fields().truth),
            swaying: paths_of(&swaying_fields(evaluation, kind)),
            ignored: ignored_paths(evaluation),
            only: paths_of(send),
            sends_secrets,
            ..Disclosure::default()
        };
        let fields = evaluation.queue.source.fields();
        disclosure.add_repeats(&fields);
        for field in send {
            disclosure.check_sent(field, &fields)?;
        }
        disclosure.swaying.retain(|path| !disclosure.only.contains(path));
        disclosure.add_hindsight(evaluation)?;
        Ok(disclosure)
    }

    /// A column that the header repeats is read as `ssn_2`, and is withheld with the first of its name.
    fn add_repeats(&mut self, fields: &[String]) {
        let known = paths_of(fields);
        for withheld in [&mut self.truth, &mut self.swaying, &mut self.ignored] {
            let repeats: Vec<String> = withheld.iter().flat_map(|path| repeats_of(path, &known)).collect();
            withheld.extend(repeats);
        }
    }

    fn check_sent(&self, field: &str, fields: &[String]) -> Result<()> {
        let path = path_of(field);
        ensure!(!is_within_any(&path, &self.truth), "--send names '{field}', which gives the truth away");
        ensure!(!self.ignores(&path), "--send names '{field}', which --ignore withholds; leave it out of one");
        let is_known = paths_of(fields).iter().any(|known| is_within(known, &path) || is_within(&path, known));
        ensure!(is_known, "--send names '{field}', but {}", lacks_field(field, fields));
        Ok(())
    }

    fn add_hindsight(&mut self, evaluation: &Evaluation) -> Result<()> {
        let mut vouched_for = paths_of(evaluation.request.field_choices.used.iter().map(|used| &used.name));
        // The triager must copy the id into its answer.
        vouched_for.extend(paths_of(evaluation.queue.roles.get(&Role::Id)));
        for suspect in Hindsight::of(&evaluation.queue, &evaluation.mapping)?.suspects {
            let path = path_of(&suspect.field);
            if vouched_for.contains(&path) {
                continue;
            }
            if !suspect.tags.is_empty() {
                self.tagged.push((path, suspect.tags));
            } else if !self.only.contains(&path) {
                self.hindsight.push(path);
            }
        }
        Ok(())
    }

    fn ignores(&self, path: &str) -> bool {
        self.ignored.iter().any(|name| passes_through(path, name))
    }

    fn reason_to_withhold(&self, name: &str, value: &Value) -> Option<Reason> {
        let path = path_of(name);
        if is_within_any(&path, &self.truth) || is_within_any(&path, &self.swaying) {
            Some(Reason::Telling)
        } else if self.ignores(&path) {
            Some(Reason::Ignored)
        } else if !self.allows_secret(&path) && secrets::is_secret_field(name, value) {
            Some(Reason::Secret)
        } else if is_within_any(&path, &self.hindsight) {
            Some(Reason::Hindsight)
        } else {
            None
        }
    }

    /// Whether the user has asked for this very field, or for all secrets.
    fn allows_secret(&self, path: &str) -> bool {
        self.sends_secrets || self.only.iter().any(|own| own == path)
    }

    /// Whether an item's own id may go with it. `field` is where the id comes from.
    pub(crate) fn allows_id(&self, field: &str, id: &str) -> bool {
        let path = path_of(field);
        let is_secret = secrets::is_secret_field(field, &id.into()) || secrets::masked(id, &[]).is_some();
        !is_within_any(&path, &self.truth) && !self.ignores(&path) && (!is_secret || self.allows_secret(&path))
    }

    /// Takes out of an item's fields all that must not be sent, and notes that in `disclosed`.
    pub fn narrow(&self, fields: &mut Map<String, Value>, disclosed: &mut Disclosed) {
        let secrets = secrets::values_in(fields);
        Narrowing { disclosure: self, disclosed, secrets }.object("", fields);
        disclosed.sent.extend(fields.keys().cloned());
    }
}

impl Narrowing<'_> {
    fn object(&mut self, prefix: &str, fields: &mut Map<String, Value>) {
        let secret_keys = if self.disclosure.sends_secrets { Vec::new() } else { secrets::secret_keys(fields) };
        fields.retain(|key, value| {
            let name = format!("{prefix}{key}");
            if secrets::is_among(key, &secret_keys) {
                self.disclosed.met.insert(name.clone());
                self.disclosed.withhold(Reason::Secret, &name);
                return false;
            }
            self.field(name, value)
        });
    }

    /// Returns whether anything of the field is sent.
    fn field(&mut self, name: String, value: &mut Value) -> bool {
        self.disclosed.met.insert(name.clone());
        let only = &self.disclosure.only;
        let path = path_of(&name);
        let is_named = only.is_empty() || only.iter().any(|own| is_within(&path, own));
        let leads_on = (value.is_object() || value.is_array()) && only.iter().any(|own| is_within(own, &path));
        if let Some(reason) = self.disclosure.reason_to_withhold(&name, value) {
            self.disclosed.withhold(reason, &name);
            return false;
        }
        if is_named || leads_on {
            self.value(&name, value);
        }
        is_named || leads_on
    }

    fn value(&mut self, name: &str, value: &mut Value) {
        match value {
            Value::Object(fields) => self.object(&format!("{name}."), fields),
            Value::Array(entries) => self.list(name, entries),
            Value::String(text) => self.text(name, text),
            _ => {}
        }
    }

    /// A command's arguments may come as a list, in which a secret follows its flag. In a pair it follows its name.
    fn list(&mut self, name: &str, entries: &mut [Value]) {
        let mut follows_flag = false;
        let secret_places = secrets::secret_places(name, entries);
        for (place, entry) in entries.iter_mut().enumerate() {
            if (follows_flag || secret_places.contains(&place)) && !self.disclosure.sends_secrets {
                *entry = secrets::MASK.into();
                self.disclosed.withhold(Reason::SecretInText, name);
            }
            follows_flag = entry.as_str().is_some_and(secrets::is_secret_flag);
            self.value(name, entry);
        }
    }

    fn text(&mut self, name: &str, text: &mut String) {
        let path = path_of(name);
        if let Some((_, tags)) = self.disclosure.tagged.iter().find(|(tagged, _)| *tagged == path) {
            *text = without_tags(text, tags).into_owned();
            self.disclosed.withhold(Reason::Tags, name);
        }
        // Naming a text in `--send` only narrows what is sent, but naming a secret asks for that secret.
        let is_asked_for = self.disclosure.allows_secret(&path) && secrets::is_secret_name(name);
        if self.disclosure.sends_secrets || is_asked_for {
            return;
        }
        if let Some(masked) = secrets::masked(text, &self.secrets) {
            *text = masked;
            self.disclosed.withhold(Reason::SecretInText, name);
        }
    }
}

fn swaying_fields(evaluation: &Evaluation, kind: AnswerKind) -> Vec<String> {
    let mut fields = evaluation.telling_fields().triage;
    for answer in kind.fields().into_iter().chain(ABOUT_ANSWER) {
        fields.extend([answer.to_owned(), format!("earlier_{answer}")]);
    }
    fields.extend(evaluation.model.iter().flat_map(|model| model.card.hidden.clone()));
    if kind == AnswerKind::Screening {
        fields.extend(GRADES.into_iter().chain(PRESTIGE).map(String::from));
    }
    fields
}

/// The paths that `--ignore` withholds. A text and a field derived from that text give each other away, so ignoring
/// either withholds both.
fn ignored_paths(evaluation: &Evaluation) -> Vec<String> {
    let named = paths_of(&evaluation.request.field_choices.ignored);
    let mut paths = named.clone();
    for (derived, rule) in &evaluation.mapping.derive {
        let origin = path_of(&rule.from);
        let derived = path_of(derived);
        if named.iter().any(|name| passes_through(&origin, name)) {
            paths.push(derived);
        } else if named.contains(&derived) {
            paths.push(origin);
        }
    }
    paths
}

/// A misspelt `--ignore` would send the very field that it was meant to withhold. A field that is merely absent from
/// this queue is no fault, since a scheduled run meets such queues.
pub(crate) fn refuse_misspelt(ignored: &[String], disclosed: &Disclosed) -> Result<()> {
    let met = paths_of(&disclosed.met);
    for name in paths_of(ignored) {
        if met.iter().any(|path| passes_through(path, &name)) {
            continue;
        }
        if let Some(field) = disclosed.met.iter().find(|field| is_near(&path_of(field), &name)) {
            bail!("--ignore names '{name}', but the queue has no such field; did you mean '{field}'? Nothing was sent");
        }
    }
    Ok(())
}

/// Short names are all near each other, so they are allowed fewer edits.
fn is_near(path: &str, name: &str) -> bool {
    let last_part = path.rsplit('.').next().unwrap_or(path);
    let most = MOST_TYPOS.min(name.len() / 4);
    [path, last_part].iter().any(|field| strsim::damerau_levenshtein(field, name) <= most)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn narrowed(withheld: &[&str], only: &[&str], mut item: Value) -> Value {
        let truth = withheld.iter().map(|field| path_of(field)).collect();
        let only = only.iter().map(|field| path_of(field)).collect();
        Disclosure { truth, only, ..Disclosure::default() }
            .narrow(item.as_object_mut().unwrap(), &mut Disclosed::default());
        item
    }

    #[test]
    fn a_withheld_field_goes_however_it_is_nested_or_spelt() {
        let item = json!({"A.b": 1, "a": {"B": 2, "c": 3}, "a.b.d": 4, "ab": 5, "list": [{"x": 6, "y": 7}, {"X": 8}]});
        assert_eq!(narrowed(&["a.b", "list.0.x"], &[], item), json!({"a": {"c": 3}, "ab": 5, "list": [{"y": 7}, {}]}));
    }

    #[test]
    fn a_withheld_field_goes_from_under_a_wrapper_too() {
        let item = json!({"fields": {"alert.outcome": [1], "alert.host": [2]}, "http": {"status": 3}});
        assert_eq!(
            narrowed(&["alert.outcome", "status"], &[], item),
            json!({"fields": {"alert.host": [2]}, "http": {"status": 3}})
        );
    }

    #[test]
    fn a_secret_goes_from_its_field_from_a_pair_from_arguments_and_from_copies() {
        let item = json!({
            "user": {"name": "ann", "Password": "made-up-1"},
            "env": [{"name": "API_TOKEN", "value": "made-up-2"}, {"name": "LANG", "value": "en"}],
            "args": ["tool", "--password", "made-up-3", "--go"],
            "raw": "ann typed made-up-1",
        });
        let sent = json!({
            "user": {"name": "ann"},
            "env": [{"name": "API_TOKEN"}, {"name": "LANG", "value": "en"}],
            "args": ["tool", "--password", "[withheld]", "--go"],
            "raw": "ann typed [withheld]",
        });
        assert_eq!(narrowed(&[], &[], item), sent);
    }

    #[test]
    fn a_secret_goes_when_only_its_neighbour_names_it() {
        let item = json!({
            "DetectorName": "Mailgun",
            "Raw": "made-up-1",
            "RawV2": "made-up-1:2",
            "headers": [["Authorization", "made-up-3"], ["Host", "a"]],
            "Data": [{"@Name": "Password", "#text": "made-up-4"}, {"@Name": "User", "#text": "ann"}],
            "note": "made-up-1 made-up-3 made-up-4",
            "tags": ["credential", "phishing"],
        });
        let sent = json!({
            "DetectorName": "Mailgun",
            "headers": [["Authorization", "[withheld]"], ["Host", "a"]],
            "Data": [{"@Name": "Password"}, {"@Name": "User", "#text": "ann"}],
            "note": "[withheld] [withheld] [withheld]",
            "tags": ["credential", "phishing"],
        });
        assert_eq!(narrowed(&[], &[], item), sent);
    }

    #[test]
    fn a_repeated_column_goes_with_the_first_of_its_name() {
        let mut item = json!({"SSN": 1, "SSN_2": 2, "SSN_3": 3, "truth": 4, "truth_2": 5, "tag": 6, "tag_2": 7});
        let fields = item.as_object_mut().unwrap();
        let mut disclosure =
            Disclosure { truth: vec!["truth".into()], ignored: vec!["ssn".into()], ..Disclosure::default() };
        disclosure.add_repeats(&Vec::from_iter(fields.keys().cloned()));
        disclosure.narrow(fields, &mut Disclosed::default());
        assert_eq!(item, json!({"tag": 6, "tag_2": 7}));
    }

    #[test]
    fn naming_an_object_does_not_send_what_is_withheld_inside_it() {
        let item = json!({"a": {"truth": 1, "c": 2}, "d": {"e": 3, "f": 4}, "g": 5});
        assert_eq!(narrowed(&["a.truth"], &["a", "d.e"], item), json!({"a": {"c": 2}, "d": {"e": 3}}));
    }
}
