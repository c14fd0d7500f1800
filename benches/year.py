#!/usr/bin/env python3
"""What `status` and `run` cost on a store that is a year old: benches/year.py target/release/cutline guide.csv.gz

The second argument is a sample of Microsoft's GUIDE alerts. A policy is learned from it, and a year of items is drawn
from it with new ids and times. The year is really applied and labelled, a month at a time. Its runs are then cut into one
for every 15 minutes, and its pushes are logged, both by SQL, since 35,040 real runs would take an hour.

It exits 1 unless `status` takes under 1 s and a run under twice its time on an empty store, each within 100 MiB.
"""
import argparse
import csv
import gzip
import json
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2025, 1, 1, tzinfo=UTC)
STEP = timedelta(minutes=15)
RUNS = 365 * 96
MONTHS = 12
TRIALS = 9
HINDSIGHT = ("IncidentGrade", "ActionGrouped", "ActionGranular", "LastVerdict")

# A console that costs next to nothing, so that the times are cutline's.
CONSOLE = r"""#!/bin/sh
read -r request
key=${request#*\"key\":\"}; key=${key%%\"*}
case $request in
  *'"action":"list"'*) cat list ;;
  *'"action":"close"'*) echo "{\"key\":\"$key\",\"open\":false,\"comment\":\"Closed by cutline\",\"record\":{}}" ;;
  *) grep -F "{\"key\": \"$key\"," list ;;
esac
echo '{"end": true}'
"""

# A process inherits its parent's peak memory, so a small one does the measuring.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(done.returncode, time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""

CUT_INTO_RUNS = """
DROP TRIGGER no_update_of_closures;
CREATE TEMP TABLE slots AS
    WITH RECURSIVE slot (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM slot WHERE i < {runs} - 1) SELECT i FROM slot;
INSERT INTO runs SELECT 100 + i, policy, queue, share, who, {start} + (i + 1) * 900000 FROM slots, runs WHERE number = 1;
INSERT INTO signed_runs SELECT 100 + i, sign_off FROM slots, signed_runs WHERE run = 1;
UPDATE closures SET run = 100 + (time - {start}) / 900000;
INSERT INTO tallies SELECT run, count(*) FROM closures GROUP BY run;
INSERT INTO pushes SELECT NULL, source, key, closure, 'close', outcome, '', 'cron', {start}
    FROM standings, (SELECT 'begun' AS outcome UNION ALL SELECT 'written') ORDER BY standings.number, outcome;
INSERT INTO push_marks SELECT NULL, source, (SELECT max(number) FROM standings), (SELECT max(number) FROM decisions), '[]', '[]'
    FROM slots, standings WHERE number = 1;
INSERT OR IGNORE INTO sightings SELECT random() FROM ledger;
CREATE TRIGGER no_update_of_closures BEFORE update ON closures BEGIN SELECT raise(ABORT, 'a cutline store is append-only'); END;
"""


def stamp(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


class Bench:
    def __init__(self, binary: str, folder: Path, alerts: list[dict[str, str]], items: int):
        self.binary = binary
        self.folder = folder
        self.alerts = alerts
        self.items = items
        self.random = random.Random(1)

    def cutline(self, *words: str, out: str = "out") -> str:
        with (self.folder / out).open("w") as file:
            done = subprocess.run([self.binary, *words], cwd=self.folder, stdout=file, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            sys.exit(f"cutline {' '.join(words)}: {done.stderr}")
        return done.stderr

    def fill_console(self, runs: range) -> dict[str, str]:
        """Puts the items of these runs into the console, and returns their labels by id."""
        labels = {}
        with (self.folder / "list").open("w") as file:
            for run in runs:
                for place in range(self.items):
                    alert = self.random.choice(self.alerts)
                    key = str(10**13 + run * 1000 + place)
                    time = START + run * STEP + timedelta(seconds=self.random.randrange(900))
                    record = {name: value for name, value in alert.items() if name != "IncidentGrade"}
                    record |= {"Id": key, "AlertId": key, "IncidentId": key, "Timestamp": stamp(time)}
                    labels[key] = "real" if alert["IncidentGrade"] == "TruePositive" else "benign"
                    file.write(json.dumps({"key": key, "open": True, "record": record}) + "\n")
        return labels

    def ids_in(self, name: str) -> list[str]:
        with (self.folder / name).open() as file:
            return [line.get("id") or line["cutline"]["id"] for line in map(json.loads, file)]

    def live_a_year(self) -> None:
        for month in range(MONTHS):
            runs = range(month * RUNS // MONTHS, (month + 1) * RUNS // MONTHS)
            now = ("--now", stamp(START + runs.stop * STEP))
            labels = self.fill_console(runs)
            self.cutline("pull", "source.toml", out="pull.jsonl")
            self.cutline("apply", "pull.jsonl", "--policy", "policy.toml", "--store", "old", *now, out="escalated")
            self.cutline("audit", "--store", "old", "--unchecked", "--json", out="sample")
            rows = [f"{key},{labels[key]}\n" for key in self.ids_in("escalated") + self.ids_in("sample")]
            (self.folder / "labels.csv").write_text("id,truth\n" + "".join(rows))
            self.cutline("audit", "--store", "old", "--labels", "labels.csv", *now)
        store = sqlite3.connect(self.folder / "old")
        store.executescript(CUT_INTO_RUNS.format(runs=RUNS, start=int(START.timestamp() * 1000)))
        store.close()

    def measure(self, *words: str) -> list[float]:
        """The seconds by the clock, the seconds of processor time, and the peak memory in MiB."""
        done = subprocess.run([sys.executable, "-c", MEASURE, self.binary, *words], cwd=self.folder, capture_output=True, text=True, check=False)
        code, *figures = done.stdout.split()
        if code != "0":
            sys.exit(f"cutline {' '.join(words)}: {done.stderr}")
        return [float(figure) for figure in figures]

    def trial(self, run: int) -> dict[str, list[float]]:
        self.fill_console(range(run, run + 1))
        now = ("--now", stamp(START + (run + 1) * STEP))
        words = ("run", "source.toml", "--policy", "policy.toml", "--yes", *now, "--store")
        return {
            "run, empty store": self.measure(*words, f"empty-{run}"),
            "run, a year old": self.measure(*words, "old"),
            "status": self.measure("status", "--store", "old", *now),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("guide", type=Path)
    parser.add_argument("--items", type=int, default=7, help="new items in each run")
    args = parser.parse_args()
    with gzip.open(args.guide, "rt", newline="") as file:
        alerts = [alert for alert in csv.DictReader(file) if alert["IncidentGrade"]]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(args.guide, folder / "guide.csv.gz")
        (folder / "console.sh").write_text(CONSOLE)
        (folder / "source.toml").write_text('kind = "command"\nrun = ["sh", "console.sh"]\nname = "bench"\n')
        bench = Bench(args.binary, folder, alerts, args.items)
        ignored = ",".join(HINDSIGHT[1:])
        bench.cutline("tune", "guide.csv.gz", "--map", "truth=IncidentGrade", "--model", "learned", "--ignore", ignored, "--save", "policy.toml")
        bench.live_a_year()
        trials = [bench.trial(RUNS + number) for number in range(TRIALS)]
        bench.cutline("status", "--store", "old", "--json", "--now", stamp(START + RUNS * STEP))
        status = json.loads((folder / "out").read_text())
        print(f"{sum(policy['runs'] for policy in status['policies']):,} runs closed {status['closed']:,} items and escalated "
              f"{status['escalated']:,}; the store has {(folder / 'old').stat().st_size >> 20} MiB, "
              f"and the policy {(folder / 'policy.toml').stat().st_size >> 10} KiB")

    medians = {what: [statistics.median(figures) for figures in zip(*(trial[what] for trial in trials))] for what in trials[0]}
    for what, (clock, processor, memory) in medians.items():
        print(f"{what:<18}{clock:6.3f} s, {processor:6.3f} s of processor time, {memory:4.0f} MiB")
    is_quick = medians["status"][1] < 1 and medians["run, a year old"][1] < 2 * medians["run, empty store"][1]
    return int(not is_quick or any(memory >= 100 for *_, memory in medians.values()))


if __name__ == "__main__":
    sys.exit(main())
