#!/usr/bin/env python3
"""Measures a policy that is refreshed from live labels against one that is tuned on full labels.

    benches/next_policy.py target/release/cutline guide.csv.gz

The file is a sample of Microsoft's GUIDE alerts. For each go-live day, a first policy is tuned on the days before it and
applied to the rest. After that, only its escalations and its sample have labels. The next policy is tuned on those with
the store, gets one plan, and is tuned again. Both it and the policy from full labels are then judged by the true labels,
on the later items that neither model was fitted to. Exits 1 when the mean share is under --least.
"""
import argparse
import csv
import gzip
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TRUTH = "IncidentGrade"
AFTER_TRIAGE = "ActionGrouped,ActionGranular,LastVerdict"
LEARNING = ["--model", "learned", "--map", f"truth={TRUTH}", "--ignore", AFTER_TRIAGE]
Alert = dict[str, str]


@dataclass
class Cutline:
    binary: Path
    folder: Path

    def run(self, *words: str) -> str:
        """Exit status 1 only says that nothing is certified, or that the policy has stopped."""
        ran = subprocess.run([self.binary, *words], cwd=self.folder, capture_output=True, text=True, check=False)
        if ran.returncode > 1:
            sys.exit(f"cutline {' '.join(words)}\n{ran.stderr}")
        return ran.stdout

    def lines(self, *words: str) -> list[dict]:
        return [json.loads(line) for line in self.run(*words).splitlines()]

    def write(self, name: str, alerts: list[Alert], unlabelled: set[int] = frozenset()) -> None:
        with (self.folder / name).open("w", newline="") as file:
            table = csv.DictWriter(file, alerts[0].keys())
            table.writeheader()
            table.writerows({**alert, TRUTH: ""} if row in unlabelled else alert for row, alert in enumerate(alerts))

    def closed_rows(self, queue: str, policy: str) -> set[int]:
        if not (self.folder / policy).exists():
            return set()
        scored = self.lines("score", queue, "--policy", policy, "--store", "none", "--json")
        return {row for row, item in enumerate(scored) if item["decision"] == "close"}

    def last_day_seen(self, policy: str) -> str:
        text = (self.folder / policy).read_text()
        return text.split("seen_until = ")[1].lstrip('"')[:10]


def rows_of(items: set[tuple[str, str]], alerts: list[Alert]) -> set[int]:
    """The rows that have these ids and times."""
    return {row for row, alert in enumerate(alerts) if (alert["Id"], alert["Timestamp"][:19]) in items}


def refresh(cutline: Cutline, alerts: list[Alert], go_live: str, share: list[str]) -> tuple[set[int], int, int]:
    """Leaves the next policy in next.toml. Gives the rows that it closed before its plan, the plan's size, and how many
    closures had no label."""
    cutline.write("early.csv", [alert for alert in alerts if alert["Timestamp"] < go_live])
    cutline.run("tune", "early.csv", *LEARNING, "--save", "first.toml")
    live = [alert for alert in alerts if alert["Timestamp"] >= go_live]
    cutline.write("live.csv", live, set(range(len(live))))
    cutline.run("apply", "live.csv", "--policy", "first.toml", "--store", "store", *share)
    closures = cutline.lines("audit", "--store", "store", "--json")
    unlabelled = rows_of({(item["id"], item["time"][:19]) for item in closures if not item["sampled"]}, alerts)

    cutline.write("labelled.csv", alerts, unlabelled)
    cutline.run("tune", "labelled.csv", *LEARNING, "--store", "store", "--save", "next.toml")
    before = cutline.closed_rows("full.csv", "next.toml")
    plan = cutline.lines("plan", "labelled.csv", "--policy", "next.toml")
    planned = rows_of({(str(item["Id"]), item["Timestamp"][:19]) for item in plan}, alerts)
    cutline.write("labelled.csv", alerts, unlabelled - planned)
    cutline.run("tune", "labelled.csv", "--policy", "next.toml", "--save", "next.toml")
    return before, len(plan), len(unlabelled)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("guide", type=Path)
    parser.add_argument("--go-live", nargs="+", default=[f"2024-06-0{day}" for day in range(4, 9)])
    parser.add_argument("--sample", help="the share that the first policy samples [default: its own]")
    parser.add_argument("--least", type=float, default=0.8)
    args = parser.parse_args()
    with (gzip.open if args.guide.suffix == ".gz" else open)(args.guide, "rt", newline="") as file:
        alerts = list(csv.DictReader(file))
    real = {row for row, alert in enumerate(alerts) if alert[TRUTH] == "TruePositive"}

    shares = []
    print("go-live     later  full labels: cleared missed   live labels: before the plan  plan of unlabelled  cleared missed  share")
    with tempfile.TemporaryDirectory() as temporary:
        with_full_labels = Cutline(args.binary, Path(temporary))
        with_full_labels.write("full.csv", alerts)
        with_full_labels.run("tune", "full.csv", *LEARNING, "--save", "full.toml")
        best = with_full_labels.closed_rows("full.csv", "full.toml")
        for go_live in args.go_live:
            cutline = Cutline(args.binary, Path(tempfile.mkdtemp(dir=temporary)))
            cutline.write("full.csv", alerts)
            before, planned, unlabelled = refresh(cutline, alerts, go_live, ["--sample", args.sample] if args.sample else [])
            after = cutline.closed_rows("full.csv", "next.toml")
            seen = max(cutline.last_day_seen("next.toml"), with_full_labels.last_day_seen("full.toml"))
            later = {row for row, alert in enumerate(alerts) if alert["Timestamp"][:10] > seen}
            benign = later - real
            shares.append(len(after & benign) / len(best & benign))
            print(f"{go_live} {len(later):6} {len(best & benign):21} {len(best & later & real):6} {len(before & benign):30} {planned:5} "
                  f"{unlabelled:13} {len(after & benign):8} {len(after & later & real):6} {shares[-1]:6.0%}", flush=True)
    print(f"The next policy clears {statistics.mean(shares):.0%} of what one from full labels clears, and at least {min(shares):.0%}.")
    return int(statistics.mean(shares) < args.least)


if __name__ == "__main__":
    sys.exit(main())
