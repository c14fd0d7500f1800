//! A console behind a user's own program. The program passes each request on over loopback, and prints the answer.

use serde_json::{Value, json};

use super::{Alert, Request, Response, SECRET, State};

/// For `bash -c`, with the port as `$0`. A request's action is its path, and a write is a PATCH.
pub const PROGRAM: &str = r#"
read -r request
[[ $request =~ \"action\":\"([a-z]+)\" ]]; action=${BASH_REMATCH[1]}
case $action in list | read) method=POST ;; *) method=PATCH ;; esac
exec 3<>/dev/tcp/127.0.0.1/$0
printf '%s /%s HTTP/1.1\r\nAuthorization: %s\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' \
    $method $action "$SECRET" ${#request} "$request" >&3
read -r _ status _ <&3 || exit 75
case $status in
    200) ;;
    401) echo "$SECRET, from SECRET, is refused" >&2; exit 77 ;;
    429 | 5*) echo "try again in 0s" >&2; exit 75 ;;
    *) echo "it answered $status" >&2; exit 1 ;;
esac
read -r _ length <&3
while read -r header <&3 && [ ${#header} -gt 1 ]; do :; done
head -c "${length%?}" <&3
"#;

fn line(alert: &Alert) -> String {
    let record = json!({
        "number": alert.number, "id": alert.number, "title": "Odd page", "severity": alert.severity(), "time": alert.time(),
        "assignee": alert.assignee, "resolution": alert.reason,
    });
    let comment = alert.comments.last().filter(|_| alert.is_closed);
    format!("{}\n", json!({"key": alert.number, "open": !alert.is_closed, "comment": comment, "record": record}))
}

fn is_listed(alert: &Alert, request: &Value) -> bool {
    alert.time().as_str() >= request["since"].as_str().unwrap_or_default()
        && !(alert.is_closed && request["open"] == true)
}

pub fn serve(state: &mut State, request: &Request, _: &str) -> Response {
    if !request.is_signed(SECRET) {
        return Response::refusal(request);
    }
    let body = &request.body;
    let number = body["key"].as_str().map(|key| key.parse().unwrap());
    if let Some(number) = number.filter(|_| request.method == "PATCH") {
        let closes = body["action"] == "close";
        state.set_closed(number, closes, body["reason"].as_str().or(closes.then_some("ignored")));
        state.alert(number).comments = vec![body["comment"].as_str().unwrap().to_owned()];
    }
    let wanted = state.alerts.iter().filter(|alert| number.map_or(is_listed(alert, body), |own| own == alert.number));
    Response::ok(format!("{}{{\"end\": true}}\n", wanted.map(line).collect::<String>()).into())
}
