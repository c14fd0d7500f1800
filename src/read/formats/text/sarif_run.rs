//! What a SARIF run says of each of its results. The numbers are sections of the 2.1.0 standard.

use cutline_core::queue::{Cell, Record};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::json_record;

/// Past this, no more arguments are put into a message.
const LONGEST_MESSAGE: usize = 64 << 10;

pub(crate) struct Run {
    tool: Value,
    invocations: Vec<Value>,
    /// Each artifact's location.
    files: Vec<Value>,
    /// The extension, or the driver, and the place in its list.
    rules: HashMap<String, (Option<usize>, usize)>,
}

fn first(choices: &[&Value]) -> Value {
    choices.iter().find(|value| !value.is_null()).map_or(Value::Null, |value| (*value).clone())
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

impl Run {
    pub(crate) fn new(tool: Value, invocations: Vec<Value>, files: Vec<Value>) -> Run {
        let entries = |list: &'_ Value| list.as_array().map_or(0, Vec::len);
        let mut run = Run { tool, invocations, files, rules: HashMap::default() };
        for component in (0..entries(&run.tool["extensions"])).map(Some).chain([None]) {
            for index in 0..entries(&run.component(component)["rules"]) {
                if let Some(id) = run.component(component)["rules"][index]["id"].as_str().map(String::from) {
                    run.rules.insert(id, (component, index));
                }
            }
        }
        run
    }

    fn component(&self, extension: Option<usize>) -> &Value {
        extension.map_or(&self.tool["driver"], |index| &self.tool["extensions"][index])
    }

    /// By its id, its index, or the id that its own is a part of (3.27.5).
    fn rule(&self, id: &Value, reference: &Value, place: &Value) -> &Value {
        let id = id.as_str().or(reference["id"].as_str());
        let by_index = index(&reference["index"])
            .or(index(place))
            .map(|place| (index(&reference["toolComponent"]["index"]), place));
        let by_id = |id: Option<&str>| self.rules.get(id?).copied();
        let parent = id.and_then(|id| Some(id.rsplit_once('/')?.0));
        by_id(id)
            .or(by_index)
            .or(by_id(parent))
            .map_or(&Value::Null, |(component, place)| &self.component(component)["rules"][place])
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

    /// A result that waits for a person gets its kind, which is off the scale, and so it never closes under a floor (3.27.9).
    fn severity(&self, result: &Value, rule: &Value) -> Value {
        let cvss = |owner: &Value| {
            let score = &owner["properties"]["security-severity"];
            // GitHub reads 0.0 as none given.
            if Cell::Text(&Record::show(score)).number().value() == Some(0.0) { Value::Null } else { score.clone() }
        };
        let level = match result["kind"].as_str() {
            Some("review" | "open") => return result["kind"].clone(),
            Some("fail") | None => self.configured(result, rule, "level"),
            Some(_) => "none".into(),
        };
        first(&[&cvss(result), &cvss(rule), &result["level"], &level, &"warning".into()])
    }

    /// Its own text or its rule's, with the arguments put in (3.11.5, 3.11.7).
    fn message(&self, result: &Value, rule: &Value) -> Value {
        let (message, id) = (&result["message"], result["message"]["id"].as_str().unwrap_or_default());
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

    /// A result that cannot be parsed is handed on as it is, to become a broken item.
    pub(crate) fn describe(&self, json: &str) -> String {
        let Ok(mut result) = json_record::parse(json).map(Value::Object) else { return json.to_owned() };
        let rule = self.rule(&result["ruleId"], &result["rule"], &result["ruleIndex"]);
        let fingerprint = |key: &str| {
            let all = result[key].as_object();
            all.and_then(|all| all.get("primaryLocationLineHash").or(all.values().next())).unwrap_or(&Value::Null)
        };
        let location = &result["locations"][0]["physicalLocation"]["artifactLocation"];
        let listed = index(&location["index"]).and_then(|place| self.files.get(place)).unwrap_or(&Value::Null);
        result["sarif"] = json!({
            "fingerprint": first(&[fingerprint("fingerprints"), fingerprint("partialFingerprints"), &result["guid"]]),
            "message": self.message(&result, rule),
            "severity": self.severity(&result, rule),
            "rule": first(&[&result["ruleId"], &result["rule"]["id"], &rule["id"]]),
            "file": first(&[&location["uri"], listed]),
            "tool": self.tool["driver"]["name"],
        });
        // A rank of -1 is unknown, not low.
        match first(&[&result["rank"], &self.configured(&result, rule, "rank")]) {
            rank if rank.is_null() || rank.as_f64().is_some_and(|rank| rank < 0.0) => {
                _ = result.as_object_mut().and_then(|fields| fields.shift_remove("rank"))
            }
            rank => result["rank"] = rank,
        }
        result.to_string()
    }
}
