//! SARIF logs. A result's severity lies in its rule, so each result gains what its run says about it.

use std::io::Read;

use color_eyre::eyre::{Result, ensure};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::json_cursor::Cursor;
use super::json_record;
use super::transcode::Emitter;
use crate::read::limits;

pub fn read(cursor: &mut Cursor<impl Read>, emitter: &mut Emitter) -> Result<()> {
    while cursor.peek_or_end()?.is_some() {
        each_key(cursor, |cursor, key| match key {
            "runs" => each_entry(cursor, |cursor| run(cursor, emitter)),
            _ => cursor.value(),
        })?;
        cursor.forget(0);
    }
    Ok(())
}

fn each_key<R: Read>(cursor: &mut Cursor<R>, mut visit: impl FnMut(&mut Cursor<R>, &str) -> Result<()>) -> Result<()> {
    ensure!(cursor.peek()? == b'{', cursor.unexpected("an object"));
    cursor.enter()?;
    while !cursor.leaves(b'}')? {
        let (mark, key) = (cursor.mark(), cursor.key()?);
        visit(cursor, &key)?;
        cursor.separator(b'}')?;
        cursor.forget(mark);
    }
    Ok(())
}

fn each_entry<R: Read>(cursor: &mut Cursor<R>, mut visit: impl FnMut(&mut Cursor<R>) -> Result<()>) -> Result<()> {
    ensure!(cursor.peek()? == b'[', cursor.fault("a run has no list of results, so its tool failed; run it again"));
    cursor.enter()?;
    while !cursor.leaves(b']')? {
        let mark = cursor.mark();
        visit(cursor)?;
        cursor.separator(b']')?;
        cursor.forget(mark);
    }
    Ok(())
}

fn text(cursor: &mut Cursor<impl Read>) -> Result<&str> {
    let mark = cursor.mark();
    cursor.value()?;
    cursor.since(mark)
}

/// The tool may come after the results, which then wait for it.
fn run(cursor: &mut Cursor<impl Read>, emitter: &mut Emitter) -> Result<()> {
    let (mut tool, mut waiting) = (None, String::new());
    each_key(cursor, |cursor, key| match key {
        "tool" => {
            let parsed = json_record::parse(text(cursor)?);
            tool = Some(Tool::new(parsed.map_err(|fault| cursor.fault(&format!("the run's tool: {fault}")))?.into()));
            Ok(())
        }
        "results" => each_entry(cursor, |cursor| match &tool {
            Some(tool) => emitter.emit(&tool.describe(text(cursor)?)),
            None => {
                waiting.extend([text(cursor)?, "\n"]);
                ensure!(
                    waiting.len() <= limits::HELD_BYTES,
                    cursor.fault("a run's results are over the limit of 1 GiB")
                );
                Ok(())
            }
        }),
        "artifacts" if cursor.peek()? == b'[' => each_entry(cursor, Cursor::value),
        _ => cursor.value(),
    })?;
    let tool = tool.unwrap_or_else(|| Tool::new(Value::Null));
    waiting.lines().try_for_each(|result| emitter.emit(&tool.describe(result)))
}

struct Tool {
    json: Value,
    /// The extension, or the driver, and the place in its list.
    rules: HashMap<String, (Option<usize>, usize)>,
}

impl Tool {
    fn new(json: Value) -> Tool {
        let entries = |list: &'_ Value| list.as_array().map_or(0, Vec::len);
        let mut tool = Tool { json, rules: HashMap::default() };
        for component in (0..entries(&tool.json["extensions"])).map(Some).chain([None]) {
            for index in 0..entries(&tool.component(component)["rules"]) {
                if let Some(id) = tool.component(component)["rules"][index]["id"].as_str().map(String::from) {
                    tool.rules.insert(id, (component, index));
                }
            }
        }
        tool
    }

    fn component(&self, extension: Option<usize>) -> &Value {
        extension.map_or(&self.json["driver"], |index| &self.json["extensions"][index])
    }

    fn rule_of(&self, result: &Value) -> &Value {
        let index = |value: &Value| value.as_u64().map(|index| index as usize);
        let by_index = index(&result["rule"]["index"]).or(index(&result["ruleIndex"]));
        let by_index = by_index.map(|place| (index(&result["rule"]["toolComponent"]["index"]), place));
        let by_id = result["ruleId"].as_str().or(result["rule"]["id"].as_str()).and_then(|id| self.rules.get(id));
        by_id
            .copied()
            .or(by_index)
            .map_or(&Value::Null, |(component, place)| &self.component(component)["rules"][place])
    }

    /// A result that cannot be parsed is handed on as it is, to become a broken item.
    fn describe(&self, json: &str) -> String {
        let Ok(mut result) = json_record::parse(json).map(Value::Object) else { return json.to_owned() };
        let rule = self.rule_of(&result);
        let first = |choices: &[&Value]| {
            choices.iter().find(|value| !value.is_null()).map_or(Value::Null, |value| (*value).clone())
        };
        let fingerprint = |key: &str| {
            let all = result[key].as_object();
            all.and_then(|all| all.get("primaryLocationLineHash").or(all.values().next())).unwrap_or(&Value::Null)
        };
        result["sarif"] = json!({
            "fingerprint": first(&[fingerprint("fingerprints"), fingerprint("partialFingerprints"), &result["guid"]]),
            "message": first(&[&result["message"]["text"], &rule["shortDescription"]["text"], &result["ruleId"]]),
            "severity": first(&[
                &result["properties"]["security-severity"],
                &rule["properties"]["security-severity"],
                &result["level"],
                &if result["kind"].as_str().is_some_and(|kind| kind != "fail") { "none".into() } else { Value::Null },
                &rule["defaultConfiguration"]["level"],
                &"warning".into(),
            ]),
            "rule": first(&[&result["ruleId"], &result["rule"]["id"], &rule["id"]]),
            "file": result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "tool": self.json["driver"]["name"],
        });
        result.to_string()
    }
}
