//! Jira Cloud and Data Center, after version 2 of their API. A wrong token is a visitor, who gets 200 and no issues.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Alert, Request, Response, SECRET, State};

const RESOLUTIONS: [&str; 3] = ["Done", "Won't Do", "Not a Bug"];

fn status(name: &str, category: &str) -> Value {
    json!({"name": name, "statusCategory": {"key": category}})
}

fn comments(alert: &Alert, now: &str) -> Vec<Value> {
    alert.comments.iter().map(|text| json!({"body": text, "created": now})).collect()
}

/// An issue comes with only its first comment, and with an SLA that counts down at each request.
fn issue(alert: &Alert, state: &State) -> Value {
    let now = state.now.strftime("%FT%T.000+0000").to_string();
    let mut first_comment = comments(alert, &now);
    first_comment.truncate(1);
    let sla = json!({"completedCycles": [], "ongoingCycle": {"breached": false, "remainingTime": state.requests}});
    let fields = json!({
        "summary": "Odd page", "priority": {"name": alert.severity()}, "created": alert.time(),
        "updated": alert.time_of_update(), "customfield_10030": sla,
        "status": if alert.is_closed { status("Closed", "done") } else { status("Waiting for support", "indeterminate") },
        "resolution": alert.reason.as_ref().map(|name| json!({"name": name})),
        "resolutiondate": alert.is_closed.then_some(&now),
        "assignee": alert.assignee.as_ref().map(|name| json!({"displayName": name})),
        "comment": {"comments": first_comment, "total": alert.comments.len()},
    });
    json!({"id": alert.number.to_string(), "key": alert.number.to_string(), "fields": fields})
}

fn search(state: &State, request: &Request, is_cloud: bool) -> Value {
    let jql = &request.query["jql"];
    assert!(jql.starts_with("project = \"HELP\"") && request.query["fields"].contains("*navigable"), "{request:?}");
    let minutes = jql.split_once("created >= \"-").map(|(_, rest)| rest.split('m').next().unwrap().parse().unwrap());
    let since = minutes.map(|minutes| (Timestamp::now() - SignedDuration::from_mins(minutes)).to_string());
    let found: Vec<&Alert> = state.alerts.iter().rev().filter(|alert| Some(alert.time()) >= since).collect();
    let first = request.number(if is_cloud { "nextPageToken" } else { "startAt" }).unwrap_or(0);
    // A page may be shorter than was asked for.
    let size = request.number("maxResults").unwrap() - 1;
    let issues: Value = found.iter().skip(first).take(size).map(|alert| issue(alert, state)).collect();
    if !is_cloud {
        return json!({"issues": issues, "startAt": first, "total": found.len()});
    }
    let next = (first + size < found.len()).then(|| (first + size).to_string());
    json!({"issues": issues, "isLast": next.is_none(), "nextPageToken": next})
}

fn transitions(alert: &Alert) -> Value {
    let allowed = RESOLUTIONS.map(|name| json!({"id": name, "name": name}));
    let screen = json!({"resolution": {"required": true, "allowedValues": allowed}});
    let start = json!({"id": "start", "name": "Start", "to": status("In Progress", "indeterminate")});
    let onward = if alert.is_closed {
        json!({"id": "reopen", "name": "Reopen", "to": status("Reopened", "new")})
    } else {
        json!({"id": "close", "name": "Finish", "to": status("Closed", "done"), "fields": screen})
    };
    json!({"transitions": [start, onward]})
}

fn one(state: &mut State, request: &Request, id: &str, rest: &[&str]) -> Option<Response> {
    let alert = state.find(id.parse().ok()?)?.clone();
    let body = &request.body;
    Some(Response::ok(match (request.method.as_str(), rest) {
        ("GET", []) => issue(&alert, state),
        ("GET", ["transitions"]) => transitions(&alert),
        ("GET", ["comment"]) => {
            json!({"comments": comments(&alert, &state.now.to_string()), "total": alert.comments.len()})
        }
        ("POST", ["comment"]) => {
            assert_eq!(body["properties"][0]["value"]["internal"], true, "the comment would reach the customer");
            state.comment(alert.number, body["body"].as_str()?);
            json!({})
        }
        _ if body["transition"]["id"] != transitions(&alert)["transitions"][1]["id"] => {
            return Some(Response::error(409, "the transition is not valid"));
        }
        _ => {
            let resolution = body["fields"]["resolution"]["id"].as_str();
            assert_eq!(resolution.is_some(), !alert.is_closed, "only the screen for closing has a resolution");
            state.set_closed(alert.number, !alert.is_closed, resolution);
            return Some(Response { status: 204, ..Response::ok("".into()) });
        }
    }))
}

fn serve(state: &mut State, request: &Request, is_cloud: bool) -> Response {
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("ann:{SECRET}")));
    let parts: Vec<&str> = request.path.strip_prefix("/rest/api/2/").unwrap().split('/').collect();
    if !request.is_signed(&if is_cloud { basic } else { format!("Bearer {SECRET}") }) {
        let answer = if parts == ["myself"] { Response::refusal(request) } else { Response::ok(json!({"issues": []})) };
        return answer.with("X-Seraph-LoginReason", "AUTHENTICATED_FAILED");
    }
    match (&parts[..], is_cloud) {
        (["myself"], true) => Response::ok(json!({"accountId": "5b10"})),
        (["myself"], false) => Response::ok(json!({"name": "ann"})),
        (["project", "HELP"], _) => Response::ok(json!({"key": "HELP"})),
        (["search", "jql"], true) | (["search"], false) => Response::ok(search(state, request, is_cloud)),
        (["issue", id, rest @ ..], _) => one(state, request, id, rest).unwrap_or(Response::error(404, "no such issue")),
        _ => Response::error(410, "gone"),
    }
}

pub fn cloud(state: &mut State, request: &Request, _: &str) -> Response {
    serve(state, request, true)
}

pub fn data_center(state: &mut State, request: &Request, _: &str) -> Response {
    serve(state, request, false)
}
