#!/usr/bin/env python3
"""Make the pictures in this folder from the real dashboard, run in a pseudo-terminal.

    python3 screenshots/render.py [--binary PATH] [--out FOLDER] [NAME...]

It needs pyte and pillow from PyPI, and the DejaVu fonts.
"""
import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from paint import paint
from terminal import Terminal

HERE = Path(__file__).resolve().parent


@dataclass
class Shot:
    arguments: str = "demo"
    keys: str = ""
    size: tuple[int, int] = (132, 38)
    theme: str = "dark"
    # How many papers to review as their `label_expected` says.
    reviews: int = 0


SHOTS = {
    "dashboard": Shot(size=(120, 35)),
    "queue-80x24": Shot(size=(80, 24)),
    "light": Shot(size=(120, 35), theme="light"),
    "no-colour": Shot(size=(80, 24), theme="none"),
    "trade-off": Shot(keys="\t", size=(132, 44)),
    "trust": Shot(keys="\t\t", size=(132, 44)),
    "compare": Shot("demo compare"),
    "reading": Shot(keys="2", size=(132, 32)),
    "backlog": Shot("demo backlog", ":likeliest\rexercise sleep trial\r", (132, 32), reviews=45),
    "messages": Shot("demo messages"),
    "slices": Shot(keys="S0.7\r3", size=(132, 26)),
    "exceptions": Shot(keys="S0.9\r:suggest\r\r", size=(132, 26)),
    "model": Shot("demo learned", ":model\r"),
    "priority-matrix": Shot("demo messages", ":model\r"),
    "audit": Shot("demo live"),
    "mapping": Shot(keys=":mapping\r", size=(100, 24)),
    "help": Shot(keys="?", size=(120, 35)),
    "tour": Shot(keys="t\r\r", size=(120, 35)),
}


def relevant_papers(binary: Path) -> set[str]:
    written = subprocess.run([binary, "demo", "backlog", "--write", "/dev/stdout"], capture_output=True, check=True)
    return {paper["id"] for paper in map(json.loads, written.stdout.splitlines()) if paper["label_expected"] == "yes"}


def take(binary: Path, shot: Shot, path: Path) -> None:
    with Terminal(binary, shot.arguments, shot.size, shot.theme) as terminal:
        terminal.type(shot.keys)
        relevant = relevant_papers(binary) if shot.reviews else set()
        for _ in range(shot.reviews):
            paper = re.findall(r"╰ (p\d+) ", "".join(terminal.screen.display))[0]
            terminal.send("r" if paper in relevant else "b")
        paint(terminal.screen, shot.theme).quantize(256, dither=0).save(path, optimize=True)


def film_drag(binary: Path, path: Path) -> None:
    with Terminal(binary, "demo", (112, 32), "dark") as terminal:
        terminal.type("m")
        frames = [paint(terminal.screen, "dark")]
        for handle, moves in (("●", [-2] * 15 + [2] * 12), ("●high", [4] * 5 + [-4] * 12 + [4] * 7)):
            x, y = terminal.find(handle)
            terminal.send(f"\x1b[<0;{x + 1};{y + 1}M")
            for move in moves:
                x += move
                terminal.send(f"\x1b[<32;{x + 1};{y + 1}M")
                frames.append(paint(terminal.screen, "dark", pointer=(x, y)))
            terminal.send(f"\x1b[<0;{x + 1};{y + 1}m")
    palette = frames[len(frames) // 4].quantize(128, dither=0)
    frames = [frame.quantize(palette=palette, dither=0) for frame in frames]
    pauses = [1200] + [140] * (len(frames) - 2) + [1500]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=pauses, loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=[*SHOTS, "drag"])
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/cutline")
    parser.add_argument("--out", type=Path, default=HERE)
    args = parser.parse_args()
    for name in args.names:
        if name == "drag":
            film_drag(args.binary.resolve(), args.out / "drag.gif")
        else:
            take(args.binary.resolve(), SHOTS[name], args.out / f"{name}.png")


if __name__ == "__main__":
    main()
