"""Alerta, through the program that the manual gives as its example of `kind = "command"`."""
import functools
from pathlib import Path

import alerta_server
from shift import Shift, call
from user import User, same

EXAMPLE = Path(__file__).resolve().parents[2] / "docs/alerta.py"
ALERTS = {
    "web-1": ("SlowBackup", "warning"),
    "web-2": ("SlowBackup", "warning"),
    "web-3": ("SlowBackup", "critical"),
    "web-4": ("SlowBackup", "warning"),
    "db-1": ("DiskFilling", "minor"),
    "db-2": ("DiskFilling", "minor"),
    "db-3": ("DiskFilling", "major"),
}


def check(user: User) -> None:
    with alerta_server.running(user.folder) as api:
        as_ann = functools.partial(call, authorization=f"Key {alerta_server.KEY}")
        user.source("alerta.toml", kind="command", run=["python3", str(EXAMPLE), api])
        secrets = f"ALERTA_KEY={alerta_server.KEY} ALERTA_PAGE_SIZE=3 no_proxy=127.0.0.1"
        shift = Shift(user, "alerta", "event == SlowBackup", secrets)

        same(shift.states("resource"), {})
        assert "ALERTA_KEY" in shift.do("ALERTA_KEY=wrong-one cutline pull alerta.toml", 2)

        def send(resource: str) -> str:
            event, severity = ALERTS[resource]
            alert = {"resource": resource, "event": event, "severity": severity, "environment": "Production"}
            return as_ann("POST", f"{api}/alert", body={**alert, "service": ["Shop"]})["id"]

        ids = {resource: send(resource) for resource in ALERTS}
        as_ann("PUT", f"{api}/alert/{ids['web-4']}/action", body={"action": "ack"})

        same({alert["resource"] for alert in shift.run()}, {"web-3", "db-1", "db-2", "db-3"})
        same(shift.states("resource"), {"web-1": "closed_by_cutline", "web-2": "closed_by_cutline"})

        # An alert that only repeats is still the one that was dismissed.
        send("db-1")
        shift.dismiss(ids["db-1"])
        same(shift.states("resource")["db-1"], "dismissed")

        shift.take_back(closed=ids["web-1"], dismissed=ids["db-1"])
        shift.run()
        same(shift.states("resource"), {"web-2": "closed_by_cutline"})
        reopened = as_ann("GET", f"{api}/alert/{ids['web-1']}")["alert"]
        same([reopened["status"], reopened["severity"]], ["open", "warning"])
