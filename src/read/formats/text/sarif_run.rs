//! What a SARIF run says of each of its results. The numbers are sections of the 2.1.0 standard.

use cutline_core::queue::{Cell, Record};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::json_record;

/// Once a message has this many bytes, no more arguments are put into it.
const LONGEST_MESSAGE: usize = 64 << 10;

/// The parts of a run that its results refer to.
pub(crate) struct Run {
    tool: Value,
    invocations: Vec<Value>,
    /// Each artifact's location.
    files: Vec<Value>,
    /// Where each rule lies, by id: in which extension (`None` for the driver), and at which place in that component's
    /// list.
    rules: HashMap<String, (Option<usize>, usize)>,
}

/// The first of `choices` that is not null.
fn first(choices: &[&Value]) -> Value {
    choices.iter().find(|value| !value.is_null()).map_or(Value::Null, |value| (*value).clone())
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

fn length(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

/// The best of a result's fingerprints under `key`.
fn fingerprint<'r>(result: &'r Value, key: &str) -> &'r Value {
    let Some(all) = result[key].as_object() else { return &Value::Null };
    all.get("primaryLocationLineHash").or(all.values().next()).unwrap_or(&Value::Null)
}

/// The security severity of a result or of a rule. GitHub reads 0.0 as none given.
fn cvss(owner: &Value) -> Value {
    let score = &owner["properties"]["security-severity"];
    if Cell::Text(&Record::show(score)).number().value() == Some(0.0) { Value::Null } else { score.clone() }
}

/// How severe a rule's results are, as a CVSS score.
fn gravity(rule: &Value) -> f64 {
    let by_level = match rule["defaultConfiguration"]["level"].as_str() {
        Some("none") => 0.0,
        Some("note") => 0.1,
        Some("error") => 7.0,
        _ => 4.0,
    };
    Cell::Text(&Record::show(&cvss(rule))).number().value().unwrap_or(by_level)
}

impl Run {
    pub(crate) fn new(tool: Value, invocations: Vec<Value>, files: Vec<Value>) -> Run {
        let mut run = Run { tool, invocations, files, rules: HashMap::default() };
        for component in (0..length(&run.tool["extensions"])).map(Some).chain([None]) {
            for index in 0..length(&run.component(component)["rules"]) {
                let rule = run.rule_at((component, index));
                let Some(id) = rule["id"].as_str() else { continue };
                // A result that names only a shared id may mean any of those rules, so the gravest counts.
                if run.place_of(Some(id)).is_none_or(|known| gravity(run.rule_at(known)) <= gravity(rule)) {
                    run.rules.insert(id.to_owned(), (component, index));
                }
            }
        }
        run
    }

    fn component(&self, extension: Option<usize>) -> &Value {
        extension.map_or(&self.tool["driver"], |index| &self.tool["extensions"][index])
    }

    /// Finds a rule by its index, by its id, or by the id that its own id is a part of (3.27.5). Rules may share an id,
    /// so the index comes first, unless it leads to a rule with another id.
    fn rule(&self, id: &Value, reference: &Value, place: &Value) -> &Value {
        let id = id.as_str().or(reference["id"].as_str());
        let parent = id.and_then(|id| Some(id.rsplit_once('/')?.0));
        let component = self.component_named(&reference["toolComponent"]);
        let by_index = index(&reference["index"]).or(index(place)).map(|place| (component, place));
        let indexed = by_index.map(|place| self.rule_at(place)).filter(|rule| !rule.is_null());
        let is_meant = indexed.is_some_and(|rule| id.is_none() || rule["id"].as_str() == id);
        let by_id = self.place_of(id).filter(|_| !is_meant).map(|place| self.rule_at(place));
        by_id.or(indexed).or(self.place_of(parent).map(|place| self.rule_at(place))).unwrap_or(&Value::Null)
    }

    fn rule_at(&self, (component, place): (Option<usize>, usize)) -> &Value {
        &self.component(component)["rules"][place]
    }

    /// The extension that a reference means by its index, its guid or its name (3.54). `None` for the driver.
    fn component_named(&self, reference: &Value) -> Option<usize> {
        let key = ["guid", "name"].into_iter().find(|key| reference[key].is_string());
        let by_key =
            key.and_then(|key| self.tool["extensions"].as_array()?.iter().position(|own| own[key] == reference[key]));
        index(&reference["index"]).or(by_key)
    }

    fn place_of(&self, id: Option<&str>) -> Option<(Option<usize>, usize)> {
        self.rules.get(id?).copied()
    }

    /// A rule's level or rank as this result's invocation set it, else its default (3.27.10, 3.27.25).
    fn configured(&self, result: &Value, rule: &Value, key: &str) -> Value {
        let only = (self.invocations.len() == 1).then_some(0);
        let invocation =
            index(&result["provenance"]["invocationIndex"]).or(only).and_then(|place| self.invocations.get(place));
        let mut overrides =
            invocation.and_then(|own| own["ruleConfigurationOverrides"].as_array()).into_iter().flatten();
        let own = overrides.find(|entry| {
            !rule.is_null() && std::ptr::eq(self.rule(&Value::Null, &entry["descriptor"], &Value::Null), rule)
        });
        first(&[own.map_or(&Value::Null, |entry| &entry["configuration"][key]), &rule["defaultConfiguration"][key]])
    }

    /// A result that waits for a person gets its kind as its severity. A kind is off the scale, so the result never
    /// closes under a floor (3.27.9).
    fn severity(&self, result: &Value, rule: &Value) -> Value {
        let level = match result["kind"].as_str() {
            Some("review" | "open") => return result["kind"].clone(),
            Some("fail") | None => self.configured(result, rule, "level"),
            Some(_) => "none".into(),
        };
        first(&[&cvss(result), &cvss(rule), &result["level"], &level, &"warning".into()])
    }

    /// The result's own text or its rule's text, with the arguments put in (3.11.5, 3.11.7).
    fn message(&self, result: &Value, rule: &Value) -> Value {
        let message = &result["message"];
        let id = message["id"].as_str().unwrap_or_default();
        let global = &self.tool["driver"]["globalMessageStrings"][id]["text"];
        let text = first(&[&message["text"], &rule["messageStrings"][id]["text"], global]);
        let (Some(text), Some(arguments)) = (text.as_str(), message["arguments"].as_array()) else {
            return first(&[&text, &rule["shortDescription"]["text"], &result["ruleId"]]);
        };
        let mut filled = String::new();
        let mut rest = text;
        while let Some(at) = rest.find(['{', '}']).filter(|_| filled.len() < LONGEST_MESSAGE) {
            let before = &rest[..at];
            let brace = &rest[at..=at];
            let after = &rest[at + 1..];
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let argument = after[..digits].parse().ok().and_then(|place: usize| arguments.get(place));
            let (part, next) = match argument.zip(after[digits..].strip_prefix('}')).filter(|_| brace == "{") {
                Some((argument, next)) => (Record::show(argument), next),
                None => (brace.to_owned(), after.strip_prefix(brace).unwrap_or(after)),
            };
            filled.extend([before, &part]);
            rest = next;
        }
        (filled + rest).into()
    }

    /// A result with a `sarif` object added, which the preset reads. A result that cannot be parsed is handed on as it
    /// is, to become a broken item.
    pub(crate) fn describe(&self, json: &str) -> String {
        let Ok(mut result) = json_record::parse(json).map(Value::Object) else { return json.to_owned() };
        let rule = self.rule(&result["ruleId"], &result["rule"], &result["ruleIndex"]);
        let location = &result["locations"][0]["physicalLocation"]["artifactLocation"];
        let listed = index(&location["index"]).and_then(|place| self.files.get(place)).unwrap_or(&Value::Null);
        let fingerprints =
            [fingerprint(&result, "fingerprints"), fingerprint(&result, "partialFingerprints"), &result["guid"]];
        result["sarif"] = json!({
            "fingerprint": first(&fingerprints),
            "message": self.message(&result, rule),
            "severity": self.severity(&result, rule),
            "rule": first(&[&result["ruleId"], &result["rule"]["id"], &rule["id"]]),
            "file": first(&[&location["uri"], listed]),
            "tool": self.tool["driver"]["name"],
        });
        // A rank of -1 is unknown, not low.
        let rank = first(&[&result["rank"], &self.configured(&result, rule, "rank")]);
        let is_unknown = rank.is_null() || rank.as_f64().is_some_and(|rank| rank < 0.0);
        if !is_unknown {
            result["rank"] = rank;
        } else if let Some(fields) = result.as_object_mut() {
            fields.shift_remove("rank");
        }
        result.to_string()
    }
}
