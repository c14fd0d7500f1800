//! Holds an exchange to GitHub's OpenAPI description. `tests/consoles/extract_openapi.py` makes the extract.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{Request, Response};

static SPEC: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(include_str!("github-openapi.json")).unwrap());

fn resolved(node: &Value) -> &Value {
    node["$ref"].as_str().map_or(node, |target| resolved(SPEC.pointer(&target[1..]).unwrap()))
}

fn list(node: &Value) -> impl Iterator<Item = &Value> {
    node.as_array().into_iter().flatten()
}

/// Stricter than the description in one way: an object may have only the properties that it names.
fn fits(value: &Value, schema: &Value) -> Result<(), String> {
    let schema = resolved(schema);
    let check =
        |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| format!("{value} breaks {rule} in {schema}"));
    if value.is_null() {
        return check(schema["nullable"] == true, "nullable");
    }
    let kind = match value {
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        _ => "object",
    };
    check(schema.get("type").is_none_or(|own| own == kind || own == "number" && kind == "integer"), "type")?;
    check(schema.get("enum").is_none_or(|all| list(all).any(|each| each == value)), "enum")?;
    check(schema.get("anyOf").is_none_or(|all| list(all).any(|each| fits(value, each).is_ok())), "anyOf")?;
    check(list(&schema["required"]).all(|name| value.get(name.as_str().unwrap()).is_some()), "required")?;
    let length = value.as_str().map_or(0, |text| text.chars().count() as u64);
    check(schema["maxLength"].as_u64().is_none_or(|most| length <= most), "maxLength")?;
    for (name, inner) in value.as_object().filter(|_| schema.get("properties").is_some()).into_iter().flatten() {
        fits(inner, schema["properties"].get(name).ok_or(format!("there is no property {name}"))?)?;
    }
    list(value).try_for_each(|entry| fits(entry, &schema["items"]))
}

/// Adds a blank value for each field that the description requires, so that a stand-in gives only those that matter.
fn complete(value: &mut Value, schema: &Value) {
    let schema = resolved(schema);
    if let Some(fields) = value.as_object_mut() {
        for name in list(&schema["required"]).filter_map(Value::as_str) {
            fields.entry(name).or_insert_with(|| blank(resolved(&schema["properties"][name])));
        }
        fields.iter_mut().for_each(|(name, inner)| complete(inner, &schema["properties"][name]));
    }
    value.as_array_mut().into_iter().flatten().for_each(|entry| complete(entry, &schema["items"]));
}

fn blank(schema: &Value) -> Value {
    match schema["type"].as_str() {
        _ if schema["nullable"] == true => Value::Null,
        Some("string") => schema["enum"].get(0).cloned().unwrap_or("".into()),
        Some("integer" | "number") => 0.into(),
        Some("boolean") => false.into(),
        Some("array") => json!([]),
        _ => json!({}),
    }
}

/// A request's path under its repository, as the description writes it.
fn template(path: &str) -> String {
    let parts: Vec<&str> = path.split('/').skip(4).collect();
    let number = if parts[0] == "issues" { "{issue_number}" } else { "{alert_number}" };
    parts.iter().map(|part| if part.parse::<u64>().is_ok() { number } else { part }).collect::<Vec<_>>().join("/")
}

/// The response with all of its required fields, unless it or its request breaks the description.
pub fn checked(request: &Request, mut response: Response) -> Result<Response, String> {
    let operations = &SPEC["paths"][template(&request.path)];
    let operation = operations.get(request.method.to_lowercase()).ok_or("there is no such operation")?;
    for (name, text) in &request.query {
        let parameter =
            list(&operation["parameters"]).map(resolved).find(|each| each["name"] == **name && each["in"] == "query");
        let value = text.parse::<u64>().map_or(json!(text), Value::from);
        fits(&value, &parameter.ok_or(format!("there is no parameter {name}"))?["schema"])?;
    }
    if let Some(body) = operation.get("requestBody") {
        fits(&request.body, &body["content"]["application/json"]["schema"])?;
    }
    let answer = operation["responses"].get(response.status.to_string()).ok_or("there is no such status")?;
    let schema = &resolved(answer)["content"]["application/json"]["schema"];
    complete(&mut response.body, schema);
    fits(&response.body, schema).map(|()| response)
}

#[test]
fn the_check_refuses_what_the_description_does() {
    let patch = |body: Value| {
        let path = "/repos/acme/shop/code-scanning/alerts/1".to_owned();
        let request = Request { method: "PATCH".to_owned(), path, body, ..Request::default() };
        checked(&request, Response::error(404, "Not Found")).is_ok()
    };
    assert!(patch(json!({"state": "dismissed", "dismissed_reason": "won't fix"})));
    assert!(!patch(json!({"state": "closed"})) && !patch(json!({"dismissed_reason": "won't fix"})));
    assert!(!patch(json!({"state": "dismissed", "dismissed_comment": "x".repeat(281)})));
    assert!(!patch(json!({"state": "open", "comment": ""})));
}
