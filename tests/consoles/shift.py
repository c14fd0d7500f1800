"""A shift's work in a ticket system: run a policy, dismiss an item by hand, and take both back."""
import json
import urllib.request
from typing import Any

from user import User, same


def call(method: str, url: str, authorization: str, body: object = None) -> Any:
    """A request as a person would make it in the console."""
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": authorization, "Content-Type": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, data, headers, method=method)) as answer:
        return json.loads(answer.read() or "null")


class Shift:
    """One source, with a policy that closes the items for which `noise` holds."""

    def __init__(self, user: User, name: str, noise: str, secrets: str) -> None:
        self.user = user
        self.source = f"{name}.toml"
        self.policy = f"--policy {name}-policy.toml"
        self.secrets = secrets
        policy = f"version = 2\nstore = '{name}.cutline'\n[[exception]]\nwhen = '{noise}'\nthen = 'close'\n"
        (user.folder / f"{name}-policy.toml").write_text(policy)

    def do(self, script: str, status: int = 0) -> str:
        return self.user.run(f"export {self.secrets}; {script}", status)

    def run(self) -> list[dict]:
        """Runs the policy, and returns what it escalated."""
        printed = self.do(f"cutline run {self.source} {self.policy} --yes >escalated; cat escalated >&2")
        return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]

    def push(self) -> str:
        return self.do(f"cutline push {self.source} {self.policy} --yes")

    def states(self, field: str) -> dict[Any, str]:
        """The state of each item that is not open, by one of its fields."""
        self.do(f"cutline pull {self.source} -o pulled.jsonl")
        records = map(json.loads, (self.user.folder / "pulled.jsonl").read_text().splitlines())
        return {record[field]: record["cutline_state"] for record in records if record["cutline_state"] != "open"}

    def dismiss(self, item: object) -> None:
        """Dismisses an item of the last pull, and checks that it comes back as the only label."""
        self.do(f"CUTLINE_USER=ann cutline audit pulled.jsonl {self.policy} --dismiss {item} --note 'a drill'")
        self.push()
        report = json.loads(self.do(f"cutline pull {self.source} 2>/dev/null | cutline inspect - --json"))
        same([report["truth"]["real"], report["truth"]["benign"]], [0, 1])

    def take_back(self, closed: object, dismissed: object) -> None:
        self.do(f"cutline audit {self.policy} --reopen {closed}; cutline audit {self.policy} --undo {dismissed}")
        self.push()
