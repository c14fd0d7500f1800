//! GitHub's code scanning. Every request and answer is checked against its OpenAPI description.

use serde_json::{Value, json};

use super::{Alert, Request, Response, SECRET, State, openapi};

const ALL: &str = "/repos/{owner}/{repo}/code-scanning/alerts";
pub const ONE: &str = "/repos/{owner}/{repo}/code-scanning/alerts/{alert_number}";
const ALERTS: &str = "/repos/acme/shop/code-scanning/alerts";

fn shown(alert: &Alert, url: &str) -> Value {
    let link = format!("{url}{ALERTS}/{}", alert.number);
    let state = if alert.is_closed { "dismissed" } else { "open" };
    json!({
        "number": alert.number, "created_at": alert.time(), "updated_at": format!("2026-04-01T09:00:{:02}Z", alert.revision),
        "url": link, "html_url": link, "instances_url": format!("{link}/instances"), "state": state,
        "dismissed_by": null, "dismissed_at": alert.is_closed.then_some("2026-04-01T09:00:00Z"),
        "dismissed_reason": alert.reason, "dismissed_comment": alert.comments.last().filter(|_| alert.is_closed),
        "rule": {"id": "js/noise", "description": "Odd code", "severity": "warning", "security_severity_level": alert.severity()},
        "tool": {"name": "CodeQL"}, "most_recent_instance": {"state": state, "location": {"path": "app.js"}},
    })
}

fn page(state: &State, request: &Request, url: &str) -> Response {
    let page = request.number("page").unwrap_or(1);
    let size = request.number("per_page").unwrap_or(30);
    let alerts = state.alerts.iter().rev().skip((page - 1) * size).take(size);
    let response = Response::ok(alerts.map(|alert| shown(alert, url)).collect());
    let link = |page: usize, rel: &str| format!("<{url}{ALERTS}?per_page={size}&page={page}>; rel=\"{rel}\"");
    let next = (page * size < state.alerts.len()).then(|| link(page + 1, "next"));
    response.with("Link", [Some(link(1, "first")), next].into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn one(state: &mut State, request: &Request, url: &str) -> Option<Response> {
    let number = state.find(request.path.strip_prefix(ALERTS)?[1..].parse().ok()?)?.number;
    if request.method == "PATCH" {
        let body = &request.body;
        assert_eq!(body["state"] == "dismissed", body["dismissed_reason"].is_string(), "a dismissal needs a reason");
        state.set_closed(number, body["state"] == "dismissed", body["dismissed_reason"].as_str());
        state.alert(number).comments = Vec::from_iter(body["dismissed_comment"].as_str().map(String::from));
    }
    let mut alert = shown(state.alert(number), url);
    alert["rule"]["help"] = "Only an alert that is read alone has this.".into();
    Some(Response::ok(alert))
}

pub fn serve(state: &mut State, request: &Request, url: &str) -> Response {
    if !request.is_signed(&format!("Bearer {SECRET}")) {
        return Response::refusal(request);
    }
    let response = if request.path == ALERTS { Some(page(state, request, url)) } else { one(state, request, url) };
    let response = response.unwrap_or(Response::error(404, "Not Found"));
    openapi::check(if request.path.ends_with("/alerts") { ALL } else { ONE }, request, &response).unwrap();
    response
}
