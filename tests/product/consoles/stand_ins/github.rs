//! GitHub's code scanning, Dependabot and issues. Every request and answer is checked against its OpenAPI description.

use serde_json::{Value, json};

use super::{Alert, Request, Response, SECRET, State, openapi};

const REPOSITORY: &str = "/repos/acme/shop";

fn users(login: &Option<String>) -> Value {
    login.iter().map(|login| json!({"login": login, "type": "User"})).collect()
}

/// The fields that both kinds of alert have.
fn any_alert(alert: &Alert) -> Value {
    json!({
        "number": alert.number, "created_at": alert.time(), "updated_at": alert.time_of_update(),
        "state": if alert.is_closed { "dismissed" } else { "open" }, "assignees": users(&alert.assignee),
        "dismissed_by": null, "dismissed_at": alert.is_closed.then_some("2026-04-01T09:00:00Z"),
        "dismissed_reason": alert.reason, "dismissed_comment": alert.comments.last().filter(|_| alert.is_closed),
    })
}

fn finding(alert: &Alert) -> Value {
    let mut finding = any_alert(alert);
    finding["rule"] = json!({"id": "js/noise", "description": "Odd code", "severity": "warning", "security_severity_level": alert.severity()});
    finding["tool"] = json!({"name": "CodeQL"});
    finding["most_recent_instance"] = json!({"state": finding["state"], "location": {"path": "app.js"}});
    finding
}

fn advisory(alert: &Alert) -> Value {
    let mut advisory = any_alert(alert);
    advisory["dependency"] = json!({"package": {"ecosystem": "npm", "name": "example-zip"}});
    advisory["security_advisory"] = json!({"ghsa_id": "GHSA-1", "summary": "Odd code", "severity": alert.severity()});
    advisory["security_vulnerability"] = json!({"severity": alert.severity()});
    advisory
}

/// A page of `records`. The link carries a cursor, as the links of Dependabot and of large repositories do.
fn page(records: Vec<Value>, request: &Request, url: &str, cursor: &str) -> Response {
    let page: usize = request.query.get(cursor).map_or(1, |page| page.trim_start_matches('c').parse().unwrap());
    let size = request.number("per_page").unwrap_or(30);
    let has_next = page * size < records.len();
    let response = Response::ok(records.into_iter().skip((page - 1) * size).take(size).collect());
    let kept = request.query.iter().filter(|(name, _)| *name != cursor);
    let kept: String = kept.map(|(name, value)| format!("{name}={value}&")).collect();
    let mark = if cursor == "page" { "" } else { "c" };
    let mut links = format!("<{url}{}?{kept}>; rel=\"first\"", request.path);
    if has_next {
        links += &format!(", <{url}{}?{kept}{cursor}={mark}{}>; rel=\"next\"", request.path, page + 1);
    }
    response.with("Link", links)
}

fn alerts(state: &mut State, request: &Request, url: &str, rest: &[&str], is_dependabot: bool) -> Option<Response> {
    let shown = if is_dependabot { advisory } else { finding };
    let [number] = rest else {
        let all = state.alerts.iter().rev().map(shown).collect();
        return Some(page(all, request, url, if is_dependabot { "after" } else { "page" }));
    };
    let number = state.find(number.parse().ok()?)?.number;
    if request.method == "PATCH" {
        let body = &request.body;
        assert_eq!(body["state"] == "dismissed", body["dismissed_reason"].is_string(), "a dismissal needs a reason");
        state.set_closed(number, body["state"] == "dismissed", body["dismissed_reason"].as_str());
        state.alert(number).comments = Vec::from_iter(body["dismissed_comment"].as_str().map(String::from));
    }
    let mut alert = shown(state.alert(number));
    if !is_dependabot {
        alert["rule"]["help"] = "Only an alert that is read alone has this.".into();
    }
    Some(Response::ok(alert))
}

fn issue(alert: &Alert, now: &str) -> Value {
    json!({
        "number": alert.number, "title": "Odd page", "body": "It looks odd.", "created_at": alert.time(),
        "updated_at": alert.time_of_update(), "state": if alert.is_closed { "closed" } else { "open" },
        "state_reason": alert.reason, "closed_at": alert.is_closed.then_some(now), "comments": alert.comments.len(),
        "labels": [{"name": "P4"}, {"name": format!("priority: {}", alert.severity())}], "assignees": users(&alert.assignee),
    })
}

fn comments(alert: &Alert, now: &str) -> Vec<Value> {
    let mut comments = Vec::new();
    for (place, text) in alert.comments.iter().enumerate() {
        let issue_url = format!("{REPOSITORY}/issues/{}", alert.number);
        let id = alert.number * 100 + place as u64;
        comments.push(json!({"id": id, "body": text, "created_at": now, "issue_url": issue_url}));
    }
    comments
}

fn issues(state: &mut State, request: &Request, url: &str, rest: &[&str]) -> Option<Response> {
    let now = state.now.to_string();
    let all = match rest {
        [] => {
            assert_eq!(request.query["state"], "all");
            let pull_request = json!({"number": 99, "created_at": "2026-03-09T09:00:00Z", "pull_request": {}});
            [pull_request].into_iter().chain(state.alerts.iter().rev().map(|alert| issue(alert, &now))).collect()
        }
        ["comments"] => state.alerts.iter().flat_map(|alert| comments(alert, &now)).collect(),
        [number, "comments"] if request.method == "GET" => comments(state.find(number.parse().ok()?)?, &now),
        [number, "comments"] => {
            state.comment(number.parse().ok()?, request.body["body"].as_str()?);
            return Some(Response { status: 201, ..Response::ok(json!({})) });
        }
        [number, ..] => {
            let number = state.find(number.parse().ok()?)?.number;
            if request.method == "PATCH" {
                let is_closed = request.body["state"] == "closed";
                state.set_closed(number, is_closed, request.body["state_reason"].as_str().filter(|_| is_closed));
            }
            return Some(Response::ok(issue(state.alert(number), &now)));
        }
    };
    Some(page(all, request, url, "page"))
}

pub fn serve(state: &mut State, request: &Request, url: &str) -> Response {
    if !request.is_signed(&format!("Bearer {SECRET}")) {
        return Response::refusal(request);
    }
    let parts: Vec<&str> = request.path.trim_start_matches(REPOSITORY).split('/').skip(1).collect();
    let response = match &parts[..] {
        [] => return Response::ok(json!({"has_issues": true})),
        ["user"] => return Response::ok(json!({"login": "bot"})),
        ["issues", rest @ ..] => issues(state, request, url, rest),
        [tool, "alerts", rest @ ..] => alerts(state, request, url, rest, *tool == "dependabot"),
        _ => return Response::error(404, "Not Found"),
    };
    openapi::checked(request, response.unwrap_or(Response::error(404, "Not Found"))).unwrap()
}
