//! Entra's token endpoint, Sentinel's incidents after the Azure REST specification, and Graph's alerts_v2 after its reference.

use serde_json::{Value, json};

use super::{Alert, Request, Response, SECRET, State};

const INCIDENTS: &str = "/subscriptions/s/resourceGroups/g/providers/Microsoft.OperationalInsights/workspaces/w/providers/Microsoft.SecurityInsights/incidents";
const ALERTS: &str = "/v1.0/security/alerts_v2";

/// The answer to a sign-in, or to a request without the latest token.
fn guard(state: &mut State, request: &Request, url: &str) -> Option<Response> {
    if request.path != "/acme/oauth2/v2.0/token" {
        return (!request.is_signed(&format!("Bearer made-up-token-{}", state.sign_ins)))
            .then(|| Response::refusal(request));
    }
    let scope = format!("{url}/.default");
    if request.body
        != json!({"grant_type": "client_credentials", "client_id": "app", "client_secret": SECRET, "scope": scope})
    {
        return Some(Response::refusal(request));
    }
    state.sign_ins += 1;
    Some(Response::ok(
        json!({"token_type": "Bearer", "expires_in": 3599, "access_token": format!("made-up-token-{}", state.sign_ins)}),
    ))
}

/// Whether an alert passes a filter that sets limits on the field `time`.
fn passes(alert: &Alert, filter: &str, time: &str) -> bool {
    filter.split_terminator(" and ").all(|limit| match limit.strip_prefix(time).unwrap().split_at(4) {
        (" ge ", since) => alert.time().as_str() >= since,
        (" le ", until) => alert.time().as_str() <= until,
        _ => panic!("no limit is called {limit}"),
    })
}

/// `names` are those of the time field, of the parameter that skips, and of the link.
fn page(state: &State, request: &Request, url: &str, names: [&str; 3], shown: fn(&Alert) -> Value) -> Response {
    let [time, skip, link] = names;
    let size = request.number("$top").unwrap();
    let filter = request.query.get("$filter").map_or("", String::as_str);
    let alerts: Vec<&Alert> = state.alerts.iter().rev().filter(|alert| passes(alert, filter, time)).collect();
    let first = request.number(skip).unwrap_or(0);
    let mut page = json!({"value": alerts.iter().skip(first).take(size).map(|alert| shown(alert)).collect::<Value>()});
    if first + size < alerts.len() {
        let kept = request.query.iter().filter(|(name, _)| *name != skip);
        let kept: String = kept.map(|(name, value)| format!("{name}={value}&")).collect();
        page[link] = format!("{url}{}?{kept}{skip}={}", request.path, first + size).into();
    }
    Response::ok(page)
}

fn incident(alert: &Alert) -> Value {
    let name = format!("guid-{}", alert.number);
    let owner = match &alert.assignee {
        Some(name) => json!({"assignedTo": name, "ownerType": "User"}),
        None => json!({"assignedTo": "Night shift", "ownerType": "Group"}),
    };
    let mut properties = json!({
        "title": "Odd login", "description": "From a new country", "severity": if alert.is_severe { "High" } else { "Low" },
        "status": if alert.is_closed { "Closed" } else { "New" }, "owner": owner,
        "labels": [{"labelName": "eu", "labelType": "User"}], "createdTimeUtc": alert.time(), "incidentNumber": alert.number,
        "lastModifiedTimeUtc": alert.time_of_update(),
    });
    if alert.is_closed || alert.reason.is_some() {
        properties["classification"] = json!(alert.reason);
        properties["classificationComment"] = json!(alert.comments.last());
    }
    json!({"id": format!("{INCIDENTS}/{name}"), "name": name, "etag": format!("\"{}\"", alert.revision), "properties": properties})
}

pub fn sentinel(state: &mut State, request: &Request, url: &str) -> Response {
    if let Some(response) = guard(state, request, url) {
        return response;
    }
    assert_eq!(request.query["api-version"], "2024-09-01");
    if request.path == INCIDENTS {
        return page(state, request, url, ["properties/createdTimeUtc", "$skipToken", "nextLink"], incident);
    }
    let number = request.path.strip_prefix(&format!("{INCIDENTS}/guid-")).unwrap().parse().unwrap();
    let Some(old) = state.find(number).map(|alert| incident(alert)) else { return Response::error(404, "Not Found") };
    if request.method == "PUT" {
        if request.body.get("etag").is_some_and(|etag| *etag != old["etag"]) {
            return Response::error(409, "Newer version of resource exists");
        }
        let new = &request.body["properties"];
        for kept in ["title", "description", "severity", "owner", "labels"] {
            assert_eq!(new[kept], old["properties"][kept], "a PUT clears what it leaves out");
        }
        let classifications = ["Undetermined", "TruePositive", "BenignPositive", "FalsePositive"];
        assert_eq!(new["status"] == "Closed", classifications.iter().any(|each| new["classification"] == *each));
        state.set_closed(number, new["status"] == "Closed", new["classification"].as_str());
        state.alert(number).comments = Vec::from_iter(new["classificationComment"].as_str().map(String::from));
    }
    Response::ok(incident(state.alert(number)))
}

fn graph_alert(alert: &Alert) -> Value {
    json!({
        "id": alert.number.to_string(), "providerAlertId": alert.number.to_string(), "title": "Odd login",
        "severity": alert.severity(), "status": if alert.is_closed { "resolved" } else { "new" },
        "classification": alert.reason, "serviceSource": "microsoftDefenderForEndpoint", "createdDateTime": alert.time(),
        "lastUpdateDateTime": alert.time_of_update(), "assignedTo": alert.assignee,
        "comments": alert.comments.iter().map(|comment| json!({"comment": comment})).collect::<Value>(),
    })
}

pub fn defender(state: &mut State, request: &Request, url: &str) -> Response {
    if let Some(response) = guard(state, request, url) {
        return response;
    }
    if request.path == ALERTS {
        return page(state, request, url, ["createdDateTime", "$skip", "@odata.nextLink"], graph_alert);
    }
    let body = &request.body;
    let id = request.path[ALERTS.len() + 1..].trim_end_matches("/comments");
    let Some(Alert { number, reason, .. }) = state.find(id.parse().unwrap()).cloned() else {
        return Response::error(404, "Not Found");
    };
    match request.method.as_str() {
        "POST" => state.comment(number, body["comment"].as_str().unwrap()),
        "PATCH" => {
            assert!(["new", "inProgress", "resolved"].iter().any(|status| body["status"] == *status));
            state.set_closed(
                number,
                body["status"] == "resolved",
                body["classification"].as_str().or(reason.as_deref()),
            );
        }
        _ => {}
    }
    let mut alert = graph_alert(state.alert(number));
    alert["@odata.context"] = format!("{url}/v1.0/$metadata#security/alerts_v2/$entity").into();
    Response::ok(alert)
}
