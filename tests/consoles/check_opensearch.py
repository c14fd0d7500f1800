"""Wazuh's alerts in an index, Elastic Security's behind a stand-in for Kibana, and a large pull."""
import json
import os
import pty
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import kibana
import servers
from user import User, same

LARGE, MOST_MIB = 100_000, 100


@dataclass
class Cluster:
    url: str

    def call(self, method: str, path: str, body: Any = None) -> Any:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/{path}", data, {"Content-Type": "application/json"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as answer:
            return json.load(answer)

    def create(self, index: str, **mappings: Any) -> None:
        self.call("PUT", index, {"settings": {"number_of_shards": 2, "number_of_replicas": 0}, "mappings": mappings})

    def add(self, index: str, documents: dict[str, Any], **action: str) -> None:
        pairs = (({"index": {"_id": key, **action}}, document) for key, document in documents.items())
        lines = "".join(json.dumps(line) + "\n" for pair in pairs for line in pair)
        same(self.call("POST", f"{index}/_bulk?refresh&filter_path=errors", lines.encode()), {"errors": False})


def wazuh_alert(number: int) -> dict[str, Any]:
    moment = f"2026-03-{1 + number % 28:02}T09:00:00.000+0000"
    return {
        "@timestamp": moment,
        "timestamp": moment,
        "id": f"1772355600.{number}",
        "rule": {"id": "5710", "level": 3, "firedtimes": number, "description": "Login by an unknown user"},
        "agent": {"id": "001", "name": f"web-{number % 40}"},
        "manager": {"name": "manager"},
        "data": {f"field{place}": f"value {number * place}" for place in range(20)},
        "full_log": f"sshd[{number}]: Invalid user guest from 192.0.2.{number % 250} " * 12,
    }


def check(user: User) -> None:
    with servers.opensearch(user.folder) as url:
        cluster = Cluster(url)
        cluster.call("GET", "_cluster/health?wait_for_status=yellow&timeout=60s")
        wazuh(user, cluster)
        live(user, cluster)
        elastic(user, cluster)
        large(user, cluster)


def wazuh(user: User, cluster: Cluster) -> None:
    for index in ("wazuh-alerts-1", "wazuh-alerts-2"):
        cluster.create(index)
    # The two indexes share their ids, which also need escaping, and one routes its documents.
    cluster.add("wazuh-alerts-1", {f"a/b {number % 3}+{number // 7}": wazuh_alert(number) for number in (1, 2, 3, 7)})
    cluster.add("wazuh-alerts-2", {f"a/b {number % 3}+0": wazuh_alert(number) for number in (4, 5, 6)}, routing="eu/1")
    user.source("wazuh.toml", kind="opensearch", url=cluster.url, index="wazuh-alerts-*", page_size=2)
    apply = "cutline pull wazuh.toml | cutline apply - --map score=rule.firedtimes --bar 6 --store wazuh.cutline"

    def closed() -> int:
        cluster.call("POST", "_refresh")
        return cluster.call("GET", "_count?q=cutline_closure.state:closed")["count"]

    same(user.states("wazuh.toml"), {"open": 7})
    same(user.states("wazuh.toml", "--since 2026-03-07"), {"open": 2})
    user.run(f"{apply} && cutline push wazuh.toml --store wazuh.cutline")
    same(closed(), 0)
    cluster.call("POST", "wazuh-alerts-1/_update/a%2Fb%202%2B0", {"doc": {"rule": {"level": 14}}})
    cluster.call("DELETE", "wazuh-alerts-1/_doc/a%2Fb%200%2B0")
    same(user.push("wazuh.toml", "wazuh.cutline"), {"close": 3, "skipped": 2})
    same(user.push("wazuh.toml", "wazuh.cutline"), {})
    same(closed(), 3)

    user.run("cutline audit --store wazuh.cutline --reopen 1772355600.4")
    same(user.push("wazuh.toml", "wazuh.cutline"), {"reopen": 1})
    same(closed(), 2)
    same(user.states("wazuh.toml"), {"open": 4, "closed_by_cutline": 2})
    user.run(apply)
    same(user.push("wazuh.toml", "wazuh.cutline"), {})

    user.source("some.toml", kind="wazuh", url=cluster.url, index="wazuh-alerts-*", query="rule.level:>=12")
    same(user.states("some.toml"), {"open": 1})
    user.source("none.toml", kind="opensearch", url=cluster.url, index="wazuh-alert-*")
    assert "no such index" in user.run("cutline pull none.toml", 2)


def live(user: User, cluster: Cluster) -> None:
    """A policy in use: runs, a stop, a dismissal and its undoing, resuming, and a bulk reopening."""
    cluster.create("live")
    cluster.add("live", {str(number): wazuh_alert(number) for number in range(1, 9)})
    user.source("live.toml", kind="wazuh", url=cluster.url, index="live")
    for name, bar in (("first", 4), ("second", 7)):
        fields = "[mapping]\npreset = 'wazuh'\n[mapping.fields]\nscore = 'rule.firedtimes'\n"
        (user.folder / f"{name}.toml").write_text(f"version = 2\nstore = 'live.cutline'\ncut = 'score'\nbar = {bar}\n{fields}")

    def in_state(state: str) -> list[int]:
        cluster.call("POST", "_refresh")
        hits = cluster.call("GET", f"live/_search?q=cutline_closure.state:{state}")["hits"]["hits"]
        return sorted(int(hit["_id"]) for hit in hits)

    def run(policy: str, flags: str = "--yes", status: int = 0) -> str:
        cluster.call("POST", "_refresh")
        return user.run(f"cutline run live.toml --policy {policy}.toml {flags} >escalated", status)

    run("first", "")
    same(in_state("closed"), [])
    same(len(run("first").splitlines()), 1)
    same(in_state("closed"), [1, 2, 3])
    cluster.call("POST", "live/_update/3", {"doc": {"rule": {"level": 14}}})
    assert "1 reopened" in run("first")
    same(in_state("closed"), [1, 2])

    user.run("cutline stop --store live.cutline --note 'an incident is under way'")
    user.run("cutline pull live.toml -o seen")
    user.run("CUTLINE_USER=ann cutline audit seen --store live.cutline --dismiss 1772355600.8 --reason test --note 'a drill'")
    assert "an incident is under way" in run("second", status=1)
    same((in_state("closed"), in_state("dismissed")), ([1, 2], [8]))
    written = cluster.call("GET", "live/_doc/8")["_source"]["cutline_closure"]
    same((written["by"], written["reason"], written["comment"]), ("ann", "test", "Dismissed in cutline by ann as a test: a drill"))
    same(user.benign("live.toml"), 1)

    user.run("cutline audit --store live.cutline --undo 1772355600.8")
    user.run("cutline resume --store live.cutline --note 'it is over'")
    run("second")
    same((in_state("closed"), in_state("dismissed")), ([1, 2, 4, 5, 6], []))
    same(user.benign("live.toml"), 0)

    reopen = "cutline audit --store live.cutline --closed-by second.toml --reopen-all"
    assert "Would reopen 3 items" in user.run(reopen)
    user.run(f"{reopen} --yes")
    assert "3 reopened" in run("second")
    run("second")
    same(in_state("closed"), [1, 2])


def elastic(user: User, cluster: Cluster) -> None:
    keyword = [{"strings": {"match_mapping_type": "string", "mapping": {"type": "keyword"}}}]
    cluster.create("detections", dynamic_templates=keyword, properties={"@timestamp": {"type": "date"}})
    alerts = {
        f"uuid-{number}": {
            "@timestamp": f"2026-03-0{1 + number // 5}T09:00:00.123Z",
            "kibana.alert.uuid": f"uuid-{number}",
            "kibana.alert.rule.name": "Odd login",
            "kibana.alert.severity": "low",
            "kibana.alert.risk_score": number,
            "kibana.alert.workflow_status": "open",
            "kibana.alert.workflow_tags": [],
        }
        for number in range(1, 13)
    }
    cluster.add("detections", alerts)
    with kibana.in_front_of(lambda path, body: cluster.call("POST", f"detections/{path}", body), user.folder) as url:
        user.source("elastic.toml", kind="elastic", url=url)
        assert "private authority" in user.run("cutline pull elastic.toml", 2)
        user.source("elastic.toml", kind="elastic", url=url, ca_file="ca.pem", page_size=2)
        same(user.states("elastic.toml", "--since 2026-03-02"), {"open": 8})
        user.run("cutline pull elastic.toml | cutline apply - --bar 4 --store elastic.cutline")
        same(user.push("elastic.toml", "elastic.cutline"), {"close": 3})
        user.run("cutline audit --store elastic.cutline --reopen uuid-2")
        same(user.push("elastic.toml", "elastic.cutline"), {"reopen": 1})
        same(user.states("elastic.toml"), {"open": 10, "closed_by_cutline": 2})


def large(user: User, cluster: Cluster) -> None:
    cluster.create("large", dynamic=False)
    for first in range(0, LARGE, 5000):
        cluster.add("large", {str(number): wazuh_alert(number) for number in range(first, first + 5000)})
    user.source("large.toml", kind="opensearch", url=cluster.url, index="large")
    screen, terminal = pty.openpty()

    def shown() -> bytes:
        text = b""
        while b"Pulled" not in text and b"error" not in text:
            text += os.read(screen, 4096)
        return text

    started = time.monotonic()
    with ThreadPoolExecutor() as pool:
        progress = pool.submit(shown)
        try:
            size = user.run('/usr/bin/time -f %M -o peak "$CUTLINE" pull large.toml | wc -lc', stderr=terminal)
        finally:
            os.close(terminal)
    seconds, peak = time.monotonic() - started, int((user.folder / "peak").read_text()) / 1024
    lines, length = map(int, size.split())
    print(f"opensearch: pulled {lines:,} documents, {length / 2**20:.0f} MiB, in {seconds:.1f} s with a peak of {peak:.0f} MiB")
    same(lines, LARGE)
    assert peak < MOST_MIB and b"%" in progress.result()
