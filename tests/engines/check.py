"""Runs what `cutline sql` prints on real engines, and compares the result with cutline's own on the same rows."""

import csv
import json
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cases import CASES, Case
from engines import ENGINES, Engine
from tables import PAST, TABLES, Table

# What rounding must leave as it was, at the bar in force.
UNROUNDED = ("items", "days", "confusion", "unlabelled", "unreadable", "floor", "load", "certificate")


class Trial:
    """One case, with its table saved as a queue in a folder of its own."""

    def __init__(self, binary: str, case: Case, table: Table, folder: Path) -> None:
        self.binary, self.case, self.table, self.folder = binary, case, table, folder
        folder.mkdir()
        for name in ("model.toml", "exceptions.toml", "values.toml", "scope.toml"):
            shutil.copy(Path(__file__).with_name(name), folder)
        self.save(table, "queue.csv")
        if case.learn:
            self.save(PAST, "past.csv")
            self.cutline("learn", "past.csv", "--save", "learned.toml", *shlex.split(case.learn))
        self.options = shlex.split(case.options)
        if case.through_policy:
            self.cutline("tune", "queue.csv", "--save", "policy.toml", *self.options)
            self.options = ["--policy", "policy.toml"]
        self.items = [json.loads(line) for line in self.cutline("score", "queue.csv", "--json", *self.options).split("\n")[:-1]]
        self.figures = self.evaluate("queue.csv", *self.options)

    def save(self, table: Table, name: str) -> None:
        with open(self.folder / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(table.columns), *table.rows])

    def cutline(self, *arguments: str) -> str:
        done = subprocess.run([self.binary, *arguments], cwd=self.folder, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(f"cutline {shlex.join(arguments)}: {done.stderr}")
        return done.stdout

    def evaluate(self, *arguments: str) -> dict[str, Any]:
        figures = json.loads(self.cutline("eval", "--json", *arguments))
        del figures["warnings"]
        # The advice differs, since single items can be planned for labelling and counts cannot.
        del figures["certificate"]["in_words"], figures["gate"]["failures"]
        if figures["certificate"]["first_day"]:
            days = json.loads(self.cutline("eval", "--json", "--by", "day", *arguments))["slices"]
            figures["by day"] = {day["value"]: day for day in days}
        return figures

    def sql(self, engine: Engine, *more: str) -> str:
        own = ["--table", self.table.name, "--dialect", engine.dialect, *shlex.split(self.case.sql_options)]
        return self.cutline("sql", *own, *self.options, *more)

    def decisions_differ(self, engine: Engine) -> list[str]:
        rule, decision = self.sql(engine, "--decide", "--rule"), self.sql(engine, "--decide")
        found = engine.pairs(f"SELECT id, concat({rule}, ' ', {decision}) FROM {engine.quote(self.table.name)}")
        wanted = {item["id"]: f"{item['rule']} {item['decision']}" for item in self.items}
        if len(set(wanted.values())) < 3:
            return ["the case reaches too few rules to show anything"]
        # A row that is left out, by a preset or a weight of zero, gets null.
        return [
            f"{row}: cutline says '{wanted.get(row[0], '')}', the engine '{found[row[0]]}'"
            for row in self.table.rows
            if found[row[0]].strip() != wanted.get(row[0], "")
        ]

    def counts_differ(self, engine: Engine) -> list[str]:
        query = self.sql(engine, *shlex.split(self.case.counting_options))
        files = [str(path) for path in engine.save(query)]
        command = next(line for line in query.split("\n") if "cutline eval counts" in line)
        found = self.evaluate(*files, *shlex.split(command)[4:])
        keys = UNROUNDED if "--decimals" in self.case.counting_options else self.figures
        return [f"{key}: {found.get(key)}, not {self.figures[key]}" for key in keys if found.get(key) != self.figures[key]]


def check(engine: Engine, trials: list[Trial], results: Counter[str]) -> None:
    for table in TABLES:
        engine.load(table)
    for trial in trials:
        for name, differences in (("decision", trial.decisions_differ), ("counts", trial.counts_differ)):
            try:
                faults = differences(engine)
            except Exception as error:
                faults = [str(error)]
            results["failed" if faults else "passed"] += 1
            print("FAIL" if faults else "ok  ", f"{engine.dialect} {name}: {trial.case.name}", flush=True)
            for fault in faults[:4]:
                print(f"     {fault[:700]}")


def main(binary: str, *dialects: str) -> int:
    if unknown := set(dialects) - set(ENGINES):
        sys.exit(f"{', '.join(unknown)}: the engines are {', '.join(ENGINES)}")
    # An exit unwinds the stack, so the engines stop when the run is cancelled too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    tables = {table.name: table for table in TABLES}
    results: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="cutline-engines-") as scratch:
        trials = []
        for place, case in enumerate(CASES):
            try:
                trials.append(Trial(binary, case, tables[case.table], Path(scratch, str(place))))
            except RuntimeError as error:
                results["failed"] += 1
                print(f"FAIL cutline has no answer of its own for {case.name}: {error}")
        for dialect in dialects or ENGINES:
            Path(scratch, dialect).mkdir()
            try:
                with ExitStack() as stack:
                    engine = ENGINES[dialect](Path(scratch, dialect))
                    stack.callback(engine.stop)
                    check(engine, trials, results)
            except Exception as error:
                results["failed"] += 1
                print(f"FAIL {dialect} did not start, load the tables or stop: {error}")
    print(f"{results['passed']} passed, {results['failed']} failed")
    return 1 if results["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
