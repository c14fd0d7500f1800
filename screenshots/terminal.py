"""Run cutline in a pseudo-terminal, and keep the screen that it draws."""
import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
from pathlib import Path

import pyte

NOW = "2026-03-31T09:00:00Z"
QUIET_SECONDS = 0.45
AT_WORK = ["Looking…", "Counting…", "Learning a score", "looking for suggestions", "Reading the", " …   "]


class Screen(pyte.Screen):
    """Keeps faint text, which pyte does not know, in the place of blinking text."""

    def select_graphic_rendition(self, *codes: int, **options: bool) -> None:
        if codes == (22,):
            codes = (22, 25)
        super().select_graphic_rendition(*((5,) if codes == (2,) else codes))


class Terminal:
    def __init__(self, binary: Path, arguments: str, size: tuple[int, int], theme: str) -> None:
        self.screen = Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        # The inbox has a fixed present of its own.
        clock = [] if "messages" in arguments else ["--now", NOW]
        self.pid, self.device = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
            command = ["cutline", *arguments.split(), "--theme", theme, "--config", os.devnull, *clock]
            os.execve(binary, command, {"TERM": "xterm-256color", "CUTLINE_USER": "analyst"})
        self.settle(first=30)
        self.wait_for_work()

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        os.kill(self.pid, signal.SIGTERM)
        os.close(self.device)
        os.waitpid(self.pid, 0)

    def settle(self, first: float = QUIET_SECONDS) -> None:
        wait = first
        while select.select([self.device], [], [], wait)[0]:
            self.stream.feed(os.read(self.device, 1 << 16))
            wait = QUIET_SECONDS

    def wait_for_work(self) -> None:
        """A quiet screen may still be waiting for a job, and then says so."""
        while "reading " in self.screen.display[0] or any(sign in "".join(self.screen.display) for sign in AT_WORK):
            self.settle()

    def send(self, text: str) -> None:
        os.write(self.device, text.encode())
        self.settle()

    def type(self, keys: str) -> None:
        """Waits after each Enter and Tab, since the keys that follow may need what those bring."""
        for burst in re.findall(r"[^\r\t]*[\r\t]|[^\r\t]+", keys):
            self.send(burst)
            self.wait_for_work()

    def find(self, text: str) -> tuple[int, int]:
        return next((line.index(text), y) for y, line in enumerate(self.screen.display) if text in line)
