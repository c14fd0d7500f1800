//! OpenSearch, after its API specification, and Kibana's detection alerts, after the schemas of their three calls.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Alert, Request, Response, SECRET, State};

fn milliseconds(time: &Value) -> Value {
    time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond().into()
}

/// As much of the query language as cutline uses. Anything else is a failure of the test.
fn matches(query: &Value, hit: &Value) -> bool {
    let (kind, inner) = query.as_object().unwrap().iter().next().unwrap();
    let clauses = |name: &str| inner[name].as_array().cloned().unwrap_or_default();
    let field = || inner.as_object().unwrap().iter().next().unwrap();
    let value = |name: &str| match name {
        "_id" => hit["_id"].clone(),
        "@timestamp" => milliseconds(&hit["_source"][name]),
        _ => hit["_source"][name].clone(),
    };
    match kind.as_str() {
        "match_all" => true,
        "exists" => !value(inner["field"].as_str().unwrap()).is_null(),
        "term" => value(field().0) == *field().1,
        "range" => field().1.as_object().unwrap().iter().filter(|(side, _)| *side != "format").all(|(side, limit)| {
            let own = value(field().0);
            let order = (own.as_i64(), own.as_str()).cmp(&(limit.as_i64(), limit.as_str()));
            order.is_eq() && side.ends_with('e')
                || order.is_gt() && side.starts_with("gt")
                || order.is_lt() && side.starts_with("lt")
        }),
        "bool" => {
            let holds = |clause: &Value| matches(clause, hit);
            clauses("filter").iter().all(holds)
                && !clauses("must_not").iter().any(holds)
                && (clauses("should").is_empty() || clauses("should").iter().any(holds))
        }
        other => panic!("no query is called {other}"),
    }
}

fn answer(hits: Vec<Value>, total: usize) -> Value {
    let shards = json!({"total": 2, "successful": 2, "skipped": 0, "failed": 0});
    json!({"timed_out": false, "_shards": shards, "hits": {"total": {"value": total, "relation": "eq"}, "hits": hits}})
}

fn document(alert: &Alert) -> Value {
    let mut source =
        json!({"@timestamp": alert.time(), "title": "Odd login", "severity": alert.severity(), "number": alert.number});
    source["assignee"] = json!(alert.assignee);
    match (alert.is_closed, alert.comments.last()) {
        (true, None) => (source["status"], source["disposition"]) = ("closed".into(), json!(alert.reason)),
        (is_closed, Some(comment)) => {
            let closed = if comment.starts_with("Dismissed") { "dismissed" } else { "closed" };
            source["cutline_closure"] =
                json!({"state": if is_closed { closed } else { "reopened" }, "comment": comment});
        }
        (false, None) => {}
    }
    json!({"_index": "alerts-1", "_id": alert.number.to_string(), "_routing": "eu/1", "_source": source})
}

pub fn opensearch(state: &mut State, request: &Request, _: &str) -> Response {
    if !request.is_signed(&format!("Basic {}", BASE64_STANDARD.encode(format!("ann:{SECRET}")))) {
        return Response::refusal(request);
    }
    let parts: Vec<&str> = request.path.split('/').skip(1).collect();
    let is_routed = request.query.get("routing").is_some_and(|routing| routing == "eu/1");
    match (request.method.as_str(), &parts[..]) {
        ("DELETE", ["_search", "scroll"]) => return Response::ok(json!({"succeeded": true})),
        ("POST", ["alerts-*", "_search"]) => {
            let hits: Vec<Value> =
                state.alerts.iter().map(document).filter(|hit| matches(&request.body["query"], hit)).collect();
            state.scroll = (hits.clone(), request.body["size"].as_u64().unwrap() as usize, hits.len());
        }
        ("POST", ["_search", "scroll"]) => assert_eq!(request.body["scroll_id"], "scroll"),
        (_, ["alerts-1", verb, id]) => {
            let Some(alert) = state.find(id.parse().unwrap()).filter(|_| is_routed) else {
                return Response::error(404, "not found");
            };
            let number = alert.number;
            let closure = &request.body["doc"]["cutline_closure"];
            if *verb == "_doc" {
                let mut hit = document(alert);
                hit["_seq_no"] = alert.revision.into();
                hit["_primary_term"] = 1.into();
                return Response::ok(hit);
            } else if request.number("if_seq_no").is_some_and(|read| read as u64 != alert.revision) {
                return Response::error(409, "version conflict");
            }
            alert.comments.extend(closure["comment"].as_str().map(String::from));
            state.set_closed(number, closure["state"] != "reopened", None);
            return Response::ok(json!({"result": "updated"}));
        }
        _ => return Response::error(404, "no such index"),
    }
    let (left, size, total) = &mut state.scroll;
    let mut page = answer(left.drain(..left.len().min(*size)).collect(), *total);
    page["_scroll_id"] = "scroll".into();
    Response::ok(page)
}

fn detection(alert: &Alert) -> Value {
    let id = alert.number.to_string();
    let mut source = json!({
        "@timestamp": alert.time(), "kibana.alert.uuid": id, "kibana.alert.rule.name": "Odd login",
        "kibana.alert.severity": alert.severity(), "kibana.alert.risk_score": alert.number,
        "kibana.alert.workflow_status": if alert.is_closed { "closed" } else { "open" },
        "kibana.alert.workflow_tags": alert.comments,
        "kibana.alert.workflow_assignee_ids": alert.assignee.as_ref().map(|id| [id]),
    });
    alert.reason.iter().for_each(|reason| source["kibana.alert.workflow_reason"] = json!(reason));
    json!({"_index": ".alerts-1", "_id": id, "sort": [milliseconds(&json!(alert.time())), id], "_source": source})
}

pub fn kibana(state: &mut State, request: &Request, _: &str) -> Response {
    if !request.is_signed(&format!("ApiKey {SECRET}")) {
        return Response::refusal(request);
    }
    assert!(request.headers.contains_key("kbn-xsrf"));
    let body = &request.body;
    let takes_only =
        |keys: &[&str]| assert!(body.as_object().unwrap().keys().all(|key| keys.contains(&key.as_str())), "{body}");
    let found = |state: &State| -> Vec<Value> {
        state.alerts.iter().map(detection).filter(|hit| matches(&body["query"], hit)).collect()
    };
    let number = |id: &Value| id.as_str().unwrap().parse().unwrap();
    let updated = match request.path.strip_prefix("/s/soc/api/detection_engine/signals/") {
        Some("search") => {
            takes_only(&["query", "size", "sort", "_source", "track_total_hits"]);
            let hits = found(state);
            let size = body["size"].as_u64().unwrap() as usize;
            return Response::ok(answer(hits.iter().take(size).cloned().collect(), hits.len()));
        }
        Some("status") => {
            takes_only(&["query", "status", "conflicts", "reason"]);
            let hits = found(state);
            hits.iter().for_each(|hit| {
                state.set_closed(number(&hit["_id"]), body["status"] == "closed", body["reason"].as_str())
            });
            hits.len()
        }
        Some("tags") => {
            let alert = number(&body["ids"][0]);
            let tags = |name: &str| body["tags"][name].as_array().unwrap();
            tags("tags_to_add").iter().for_each(|tag| state.comment(alert, tag.as_str().unwrap()));
            state.alert(alert).comments.retain(|tag| !tags("tags_to_remove").contains(&json!(tag)));
            1
        }
        _ => return Response::error(404, "Not Found"),
    };
    Response::ok(
        json!({"timed_out": false, "total": updated, "updated": updated, "version_conflicts": 0, "failures": []}),
    )
}
