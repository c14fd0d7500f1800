#!/usr/bin/env python3
"""Lets cutline pull from Alerta and push to it. Copy this file to reach another console.

Put it beside a source file such as this one, and put an API key in ALERTA_KEY:

    kind = "command"
    run = ["./alerta.py", "https://alerta.example.com/api"]
"""
import json
import os
import sys
from collections.abc import Iterator
from datetime import datetime
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

API = sys.argv[1].rstrip("/")
PAGE_SIZE = int(os.environ.get("ALERTA_PAGE_SIZE", "500"))
# The exit statuses with which a program asks cutline to try again, and to stop.
TRY_AGAIN = 75
NOT_ALLOWED = 77
# These change each time an alert repeats. Left in, they would make an alert look changed at every push.
BOOKKEEPING = {"history", "duplicateCount", "repeat", "receiveTime", "lastReceiveId", "lastReceiveTime", "updateTime"}
# In these statuses, an alert is in a person's hands.
TAKEN = {"ack", "assign", "shelved"}


def call(path: str, body: dict | None = None) -> dict:
    """Alerta answers a wrong key with 401, so an empty list from it can be believed."""
    data = json.dumps(body).encode() if body else None
    request = Request(API + path, data, {"Content-Type": "application/json"}, method="PUT" if body else "GET")
    # A header that is added in this way does not follow a redirect to another host.
    request.add_unredirected_header("Authorization", f"Key {os.environ['ALERTA_KEY']}")
    with urlopen(request, timeout=30) as answer:
        return json.load(answer)


def show(alert: dict) -> None:
    """Prints one alert as cutline wants it."""
    record = {name: value for name, value in alert.items() if name not in BOOKKEEPING}
    comment = None
    if alert["status"] == "closed":
        # Closing sets the severity to normal, which would give the outcome away.
        record["severity"] = alert["previousSeverity"]
        closures = [change for change in alert["history"] if change["status"] == "closed" and change["type"] != "note"]
        comment = closures[-1]["text"] if closures else None
    is_taken = alert["status"] in TAKEN
    is_open = alert["status"] == "open" or is_taken
    print(json.dumps({"key": alert["id"], "open": is_open, "taken": is_taken, "comment": comment, "record": record}))


def all_alerts(since: str | None) -> Iterator[dict]:
    """Newest first and in every status, so that what happens meanwhile can repeat an alert but never hide one."""
    order = [("sort-by", field) for field in ("createTime", "environment", "resource", "event")]
    page = 1
    while True:
        answer = call("/alerts?" + urlencode([*order, ("show-history", "true"), ("page-size", PAGE_SIZE), ("page", page)]))
        for alert in answer["alerts"]:
            if since and datetime.fromisoformat(alert["createTime"][:19]) < datetime.fromisoformat(since[:19]):
                return
            yield alert
        if not answer["more"]:
            return
        page += 1


def show_one(path: str) -> None:
    """Prints nothing for an alert that is gone."""
    try:
        show(call(path)["alert"])
    except HTTPError as error:
        if error.code != 404:
            raise


def serve(request: dict) -> None:
    if request["action"] == "list":
        for alert in all_alerts(request["since"]):
            show(alert)
        return
    path = "/alert/" + quote(request["key"], safe="")
    if request["action"] != "read":
        action = {"close": "close", "reopen": "open"}[request["action"]]
        call(path + "/action", {"action": action, "text": request["comment"]})
    show_one(path)


def fail(status: int, words: str) -> None:
    print(words, file=sys.stderr)
    sys.exit(status)


if "ALERTA_KEY" not in os.environ:
    fail(NOT_ALLOWED, "put an API key in ALERTA_KEY")
try:
    serve(json.load(sys.stdin))
except HTTPError as error:
    if error.code in (401, 403):
        fail(NOT_ALLOWED, f"Alerta answered {error.code}; check the key in ALERTA_KEY")
    # 409 means that someone else has just changed the alert's status. cutline then reads the alert again.
    fail(TRY_AGAIN if error.code in (409, 429) or error.code >= 500 else 1, f"Alerta answered {error.code}")
except OSError as error:
    fail(TRY_AGAIN, f"no answer from Alerta: {error}")
print(json.dumps({"end": True}))
