"""Runs cutline as a user would."""
import collections
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import servers


def same(found: object, wanted: object) -> None:
    assert found == wanted, f"wanted {wanted!r}, found {found!r}"


@dataclass
class User:
    binary: Path
    folder: Path

    def source(self, name: str, **keys: object) -> None:
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
        (self.folder / name).write_text("".join(lines))

    def run(self, script: str, status: int = 0, stderr: int = subprocess.STDOUT) -> str:
        """What it printed, on both streams."""
        variables = {**os.environ, "CUTLINE": str(self.binary), "PASSWORD": servers.PASSWORD, "TERM": "xterm"}
        variables["PLAIN_PASSWORD"] = servers.PLAIN_PASSWORD
        command = ["bash", "-c", f'set -eo pipefail; cutline() {{ "$CUTLINE" "$@"; }}; {script}']
        ran = subprocess.run(command, cwd=self.folder, env=variables, stdout=subprocess.PIPE, stderr=stderr, text=True)
        assert ran.returncode == status, f"{script}\nexited {ran.returncode}:\n{ran.stdout}"
        return ran.stdout

    def states(self, source: str, flags: str = "") -> dict[str, int]:
        """How many items of each state a pull has, as cutline itself reads it."""
        self.run(f"cutline pull {source} {flags} -o pulled")
        report = json.loads(self.run("cutline eval pulled --by cutline_state --json 2>/dev/null"))
        return {part["value"]: part["items"] for part in report["slices"]}

    def benign(self, source: str) -> int:
        """How many items a pull labels benign, with no store to tell."""
        cells = json.loads(self.run(f"cutline pull {source} 2>/dev/null | cutline eval - --json 2>/dev/null"))["confusion"]
        return cells["fp"] + cells["tn"]

    def push(self, source: str, store: str) -> dict[str, int]:
        """How many items it closed, reopened and skipped."""
        lines = map(json.loads, self.run(f"cutline push {source} --store {store} --yes --json 2>/dev/null").splitlines())
        return collections.Counter(line["change"] if line["outcome"] == "written" else line["outcome"] for line in lines)
