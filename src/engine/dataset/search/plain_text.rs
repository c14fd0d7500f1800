//! Fields as a person reads them: HTML, wiki markup and the JSON of rich-text editors become plain text.

use std::sync::LazyLock;

use cutline_core::html;
use cutline_core::queue::Record;
use mail_parser::decoders::html::html_to_text;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

/// The most bytes of one value that are shown. Nobody reads more on a screen.
const LONGEST: usize = 100_000;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"&(#[0-9]{2,6}|#[xX][0-9a-fA-F]{2,5}|amp|lt|gt|quot|apos|nbsp);"));
static CLOSING_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)</(a|b|i|em|strong|span|code|sub|sup)>"));
static WIKI_SIGN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^h[1-6]\. |\{(code|noformat|quote|panel|color)(:[^}\n]*)?\}"));
static WIKI_LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]|\n]+)\|(https?://[^\]\s|]+)[^\]\n]*\]"));
static BLANK_LINES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n\s*\n"));

/// Every field that has a value, by its dotted path. A rich-text document is one field.
pub fn plain_fields(record: &Record) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (name, value) in record.fields.iter() {
        collect(name.clone(), value, &mut found);
    }
    found
}

/// Adds the value at `path` to `found`, or each of its parts if it has fields of its own.
fn collect(path: String, value: &Value, found: &mut Vec<(String, String)>) {
    match value {
        _ if is_document(value) => found.push((path, plain_value(value))),
        Value::Object(fields) => {
            for (key, value) in fields {
                collect(format!("{path}.{key}"), value, found);
            }
        }
        Value::Array(entries) if entries.iter().any(Value::is_object) => {
            for (index, value) in entries.iter().enumerate() {
                collect(format!("{path}.{index}"), value, found);
            }
        }
        _ => {
            let text = plain_value(value);
            if !text.is_empty() {
                found.push((path, text));
            }
        }
    }
}

/// One value as plain text. The entries of a list are joined by commas.
pub fn plain_value(value: &Value) -> String {
    match value {
        Value::String(text) => plain_text(text),
        _ if is_document(value) => {
            let mut text = String::new();
            write_node(value, &mut text);
            tidy(&text)
        }
        Value::Array(entries) => entries.iter().map(plain_value).collect::<Vec<_>>().join(", "),
        other => Record::show(other),
    }
}

/// A text without its markup, be that HTML, wiki signs or JSON. A very long text is cut short.
pub fn plain_text(whole: &str) -> String {
    let text = whole[..whole.floor_char_boundary(LONGEST)].trim();
    let json = text.starts_with(['{', '[']).then(|| serde_json::from_str::<Value>(text).ok()).flatten();
    let plain = match json {
        Some(Value::Object(fields)) if !is_document_root(&fields) => {
            let mut found = Vec::new();
            for (name, value) in &fields {
                collect(name.clone(), value, &mut found);
            }
            found.iter().map(|(name, text)| format!("{name}: {text}\n")).collect()
        }
        Some(value) if is_document(&value) => plain_value(&value),
        _ if html::is_markup(text) => html::to_text(text),
        _ if !text.contains('\n') && CLOSING_TAG.is_match(text) => html::to_text(text),
        _ => {
            let text = ENTITY.replace_all(text, |found: &Captures| html_to_text(&found[0]));
            WIKI_LINK.replace_all(&WIKI_SIGN.replace_all(&text, ""), "$1 ($2)").into_owned()
        }
    };
    tidy(&plain) + if whole.len() > LONGEST { "\n… (the rest is in the file)" } else { "" }
}

fn tidy(text: &str) -> String {
    BLANK_LINES.replace_all(text.trim(), "\n\n").replace("\r\n", "\n")
}

/// Whether the value is a rich-text document, as Jira, ProseMirror, Slack, Quill and Draft.js write them.
fn is_document(value: &Value) -> bool {
    match value {
        Value::Object(fields) => is_document_root(fields),
        Value::Array(entries) => entries.iter().any(is_block),
        _ => false,
    }
}

fn is_block(entry: &Value) -> bool {
    matches!(entry["type"].as_str(), Some("rich_text" | "section" | "paragraph"))
}

fn is_document_root(fields: &Map<String, Value>) -> bool {
    fields.get("type").is_some_and(|kind| kind == "doc" || kind == "rich_text")
        || first_entry_has(fields, "ops", "insert")
        || first_entry_has(fields, "blocks", "text") && fields.contains_key("entityMap")
}

fn first_entry_has(fields: &Map<String, Value>, list: &str, key: &str) -> bool {
    fields.get(list).is_some_and(|entries| !entries[0][key].is_null())
}

/// Adds the words of a document's node, and of all the nodes within it, to `text`.
fn write_node(node: &Value, text: &mut String) {
    match node {
        Value::String(words) => text.push_str(words),
        Value::Array(nodes) => {
            for node in nodes {
                write_node(node, text);
            }
        }
        Value::Object(_) => {
            let kind = node["type"].as_str().unwrap_or_default();
            if kind == "listItem" {
                text.push_str("• ");
            }
            let own = [&node["text"], &node["insert"], &node["attrs"]["text"], &node["attrs"]["url"], &node["url"]];
            if let Some(part) = own.into_iter().find(|part| !part.is_null()) {
                write_node(part, text);
            }
            for key in ["content", "elements", "children", "fields", "ops", "blocks"] {
                write_node(&node[key], text);
            }
            let is_inline =
                matches!(kind, "" | "text" | "mention" | "emoji" | "link" | "inlineCard" | "status" | "user");
            if !is_inline && !text.ends_with('\n') {
                text.push('\n');
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn words(text: &str) -> Value {
        json!({"type": "paragraph", "content": [{"type": "text", "text": text}]})
    }

    #[test]
    fn rich_text_reads_as_text() {
        let list = json!({"type": "bulletList", "content": [{"type": "listItem", "content": [words("Retry")]}]});
        let jira = json!({"type": "doc", "version": 1, "content": [words("It fails."), list]});
        let slack = json!([{"type": "section", "text": {"type": "mrkdwn", "text": "Disk full"}}]);
        for (value, expected) in [
            (jira.to_string().into(), "It fails.\n• Retry"),
            (jira, "It fails.\n• Retry"),
            (slack, "Disk full"),
            (json!({"ops": [{"insert": "Two "}, {"insert": "words\n"}]}), "Two words"),
            (json!(r#"{"user": {"name": "kim"}, "tries": 3}"#), "user.name: kim\ntries: 3"),
            (json!("<p>One</p><p>Two &amp; three</p>"), "One\n\nTwo & three"),
            (json!("I&#39;ll say x &lt; y"), "I'll say x < y"),
            (
                json!("h2. Steps\n{code:java}a < b{code}\n[log|https://example.com/1]"),
                "Steps\na < b\nlog (https://example.com/1)",
            ),
        ] {
            assert_eq!(plain_value(&value), expected);
        }
    }

    #[test]
    fn plain_text_stays_as_it_is() {
        for text in ["if a<b and c>d", "[URGENT] {not json}", "R&D; then <script> in a log\nline two", "[1, 2]"] {
            assert_eq!(plain_text(text), text);
        }
    }
}
