"""Starts llama.cpp on loopback and runs `cutline ask` against it. The alerts are synthetic.

The model is far too small to triage well, so this checks the protocol and never a verdict's merit.
Usage: check.py PATH_OF_CUTLINE PATH_OF_LLAMA_SERVER MODEL.gguf
"""

import http.client
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUBRIC = """Close a routine alert, and escalate an attack. The confidence is from 0 to 1. The reason has three words.
Example: {"verdict": "close", "confidence": 0.9, "reason": "A scheduled job."}
"""
ALERTS = """id,title
a,Nightly backup finished on schedule
b,Ransomware is encrypting the file server
c,Weekly scan by the café's own scanner
"""
CONTEXT_TOKENS = 1024


@dataclass
class Ran:
    code: int
    answers: list[dict[str, Any]]
    said: str


def is_ready(port: int) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def server(program: str, model: str, key: str, log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # One thread: llama.cpp's threads spin while they wait, which is very slow on a busy machine.
    options = f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT_TOKENS} --parallel 1 --threads 1".split()
    with log.open("w") as output:
        process = subprocess.Popen([program, "--model", model, "--api-key", key, *options], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not is_ready(port):
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"llama-server did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def expect(what: str, holds: bool, ran: object) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}\n{ran}")
    print(f"ok: {what}")


def check(cutline: str, url: str, key: str, folder: Path) -> None:
    def run(*arguments: str, key: str = key, given: str = "") -> Ran:
        done = subprocess.run(
            [cutline, *arguments],
            input=given,
            cwd=folder,
            env=os.environ | {"LLM_KEY": key},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        return Ran(done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr)

    def ask(queue: str, *more: str, key: str = key) -> Ran:
        endpoint = ["--endpoint", url, "--llm", "small", "--key-env", "LLM_KEY", "--rubric", "rubric.md"]
        return run("ask", queue, *endpoint, "--jobs", "1", *more, key=key)

    (folder / "rubric.md").write_text(RUBRIC)
    (folder / "alerts.csv").write_text(ALERTS, encoding="utf-8")
    (folder / "one.csv").write_text("id,title\na,Nightly backup finished on schedule\n")
    (folder / "long.csv").write_text(f"id,title\nlong,{'scan ' * CONTEXT_TOKENS * 2}\na,Nightly backup finished\n")
    short = ("--param", "max_completion_tokens=80")

    first = ask("alerts.csv", *short)
    confidences = {answer.get("confidence") for answer in first.answers}
    expect("every alert gets a verdict", [answer["id"] for answer in first.answers] == ["a", "b", "c"], first)
    expect(
        "each confidence comes from log-probabilities, and they differ",
        all(answer.get("confidence_kind") == "logprob" and 0 < answer["confidence"] < 1 for answer in first.answers)
        and len(confidences) == 3,
        first,
    )
    expect("tokens are counted", bool(re.search(r"Used \d{3} tokens", first.said)), first)

    again = ask("alerts.csv", *short)
    expect("a second run asks nothing", again.answers == first.answers and "Used " not in again.said, again)

    scored = run("score", "-", "--bar", "0", "--json", given="".join(f"{json.dumps(each)}\n" for each in first.answers))
    decisions = [line["decision"] for line in scored.answers]
    expect("the answers are a queue", decisions == [answer["verdict"] for answer in first.answers], scored)

    stated = ask("one.csv", *short, "--param", "logprobs=null")
    kinds = [answer.get("confidence_kind") for answer in stated.answers]
    expect("without log-probabilities the confidence is the stated one", kinds == ["stated"], stated)

    cut = ask("one.csv", "--param", "max_completion_tokens=12")
    expect("a cut-off answer escalates", cut.code == 0 and "cut off" in cut.said, cut)
    expect("and has no confidence", (cut.answers[0]["verdict"], cut.answers[0]["confidence"]) == ("escalate", None), cut)

    long = ask("long.csv", *short)
    answered = [answer["confidence"] is not None for answer in long.answers]
    expect("an item too long for the model escalates, and the next is asked", answered == [False, True], long)

    wrong = ask("one.csv", "--fresh", key="not-the-key")
    is_named = "LLM_KEY" in wrong.said and "not-the-key" not in wrong.said
    expect("a wrong key stops the run, and is not shown", wrong.code == 2 and is_named and not wrong.answers, wrong)


def main(cutline: str, program: str, model: str) -> None:
    key = secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as folder, server(program, model, key, Path(folder) / "server.log") as url:
        check(cutline, url, key, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
