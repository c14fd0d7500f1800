#!/usr/bin/env python3
"""Time the Work view in a pseudo-terminal, with a million synthetic alerts and 100,000 reviews of earlier exports.

    benches/shift.py target/release/cutline [--against OLDER_BINARY] [--items N] [--reviews N] [--keep FOLDER]

A move is timed from its key to the last byte drawn before the screen falls quiet. That screen must then show the
item's context and precedent. It needs pyte, as the pictures do.
"""
import argparse
import fcntl
import os
import pty
import random
import re
import select
import signal
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pyte

SIZE = (160, 48)
QUIET_SECONDS = 0.25
EARLIER_EXPORTS = 50
SECONDS_A_DAY = 86_400
# The first of January 2026.
START = 1_767_225_600
HEADER = "id,time,incident,rule,title,host,user,src_ip,severity\n"
MOVES = {"down one row": "\x1b[B", "down a page": "\x1b[6~"}


def write_export(path: Path, first: int, items: int, day: int, days: int) -> None:
    """A few rules, hosts and users make most of the alerts, as they do in real queues."""
    chance = random.Random(first)
    with path.open("w") as file:
        file.write(HEADER)
        for number in range(first, first + items):
            seconds = START + SECONDS_A_DAY * day + SECONDS_A_DAY * days * (number - first) // items
            moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
            rule = int(100 * chance.random() ** 3)
            host = int(20_000 * chance.random() ** 4)
            user = int(50_000 * chance.random() ** 3)
            address = f"10.{chance.randrange(4)}.{chance.randrange(256)}.{chance.randrange(256)}"
            severity = chance.choice(["low", "low", "low", "medium", "medium", "high"])
            incident = number - chance.randrange(3)
            kind = f"r{rule},Alert of kind {rule}"
            file.write(f"a{number},{moment},i{incident},{kind},h{host},u{user},{address},{severity}\n")


def fill_store(binary: Path, folder: Path, store: str, reviews: int) -> None:
    each = reviews // EARLIER_EXPORTS
    # An older program takes labels only of what it has closed. This one would stop a policy that closes so much.
    closed = "rule != none" if store == "older.cutline" else "rule == none"
    for day in range(EARLIER_EXPORTS):
        write_export(folder / "earlier.csv", day * each, each, day, 1)
        numbers = range(day * each, (day + 1) * each)
        labels = "".join(f"a{number},{'benign' if number % 20 else 'real'}\n" for number in numbers)
        (folder / "labels.csv").write_text("id,truth\n" + labels)
        for command in (["apply", "--close-when", closed, "--floor", "off"], ["audit", "--labels", "labels.csv"]):
            arguments = [binary, *command, "earlier.csv", "--store", store]
            subprocess.run(arguments, cwd=folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Dashboard:
    def __init__(self, binary: Path, folder: Path, arguments: list[str]) -> None:
        self.screen = pyte.Screen(*SIZE)
        self.stream = pyte.ByteStream(self.screen)
        self.started = time.perf_counter()
        self.pid, self.device = pty.fork()
        if self.pid == 0:
            os.chdir(folder)
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", SIZE[1], SIZE[0], 0, 0))
            command = ["cutline", "alerts.csv", "--theme", "dark", "--config", os.devnull, "--fresh", *arguments]
            os.execve(binary, command, {"TERM": "xterm-256color"})

    def close(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.close(self.device)
        os.waitpid(self.pid, 0)

    def first_rows(self) -> float:
        """The seconds from the start until an alert's title is drawn."""
        drawn = b""
        while b"Alert" not in drawn:
            drawn += os.read(self.device, 1 << 16)
        seconds = time.perf_counter() - self.started
        self.stream.feed(drawn)
        return seconds

    def settle(self) -> float:
        """Reads until the screen is quiet, and returns when the last byte came. Nothing is parsed meanwhile."""
        drawn = b""
        last = time.perf_counter()
        while select.select([self.device], [], [], QUIET_SECONDS)[0]:
            drawn += os.read(self.device, 1 << 16)
            last = time.perf_counter()
        self.stream.feed(drawn)
        return last

    def shows_both(self) -> bool:
        text = "\n".join(self.screen.display)
        return bool(re.search(r"host +h\d+ ", text) and re.search(r"this (rule|title).*: [\d,]+ (real|benign)", text))

    def press(self, key: str) -> float:
        pressed = time.perf_counter()
        os.write(self.device, key.encode())
        seconds = self.settle() - pressed
        assert self.shows_both(), "\n".join(self.screen.display)
        return seconds


def report(name: str, seconds: list[float]) -> None:
    times = sorted(1000 * each for each in seconds)
    high = times[round(0.99 * (len(times) - 1))]
    print(f"{name:<44} {statistics.median(times):>7.1f} ms median, {high:>7.1f} ms 99th percentile of {len(times)}")


def time_first_rows(binaries: dict[str, Path], folder: Path) -> None:
    """The binaries take turns, so that a change in the machine's load falls on both."""
    times: dict[str, list[float]] = {}
    for _ in range(15):
        for name, binary in binaries.items():
            for case, arguments in [("no store", []), ("with the reviews", ["--store", f"{name}.cutline"])]:
                dashboard = Dashboard(binary, folder, arguments)
                times.setdefault(f"first rows, {name} binary, {case}", []).append(dashboard.first_rows())
                dashboard.close()
    for case, seconds in times.items():
        report(case, seconds)


def time_moves(binary: Path, folder: Path) -> None:
    dashboard = Dashboard(binary, folder, ["--store", "this.cutline"])
    try:
        dashboard.first_rows()
        last = dashboard.settle()
        while not dashboard.shows_both():
            assert time.perf_counter() - dashboard.started < 120, "\n".join(dashboard.screen.display)
            last = dashboard.settle()
        print(f"{'the first context and precedent':<44} {1000 * (last - dashboard.started):>7.1f} ms")
        time.sleep(3)
        dashboard.settle()
        for name, key in MOVES.items():
            report(f"context and precedent, {name}", [dashboard.press(key) for _ in range(100)])
        reviews_and_undos = [dashboard.press(key) for key in "bU" * 20]
        report("a review, with the disk's sync", reviews_and_undos[::2])
        report("an undo", reviews_and_undos[1::2])
    finally:
        dashboard.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--against", type=Path, help="an older binary, to compare the time of the first rows with")
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder to keep the alerts and the store in, for the next run")
    options = parser.parse_args()
    binaries = {"this": options.binary.resolve()}
    if options.against:
        binaries["older"] = options.against.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if not (folder / "alerts.csv").exists():
            write_export(folder / "alerts.csv", options.reviews, options.items, EARLIER_EXPORTS, 30)
        for name, binary in binaries.items():
            if not (folder / f"{name}.cutline").exists():
                fill_store(binary, folder, f"{name}.cutline", options.reviews)
        time_first_rows(binaries, folder)
        time_moves(binaries["this"], folder)


if __name__ == "__main__":
    main()
