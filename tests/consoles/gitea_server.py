"""Installs Gitea from conda-forge, and starts it on loopback."""
import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import servers

PACKAGE = "gitea=1.25"
USERS = ("ann", "bot")


def install(prefix: Path) -> Path:
    """Gitea is one program. It uses the machine's git, so its dependencies are left out."""
    command = ["micromamba", "create", "-qy", "--no-deps", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
    subprocess.run([*command, PACKAGE], check=True, stdout=subprocess.DEVNULL, umask=0o022)
    return prefix / "bin/gitea"


def manage(command: list[str], folder: Path) -> str:
    account = {"user": servers.ACCOUNT.pw_uid, "group": servers.ACCOUNT.pw_gid} if os.geteuid() == 0 else {}
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder)}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, **account)


@contextlib.contextmanager
def running(parent: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields its URL, and a token for each user. The token of bot may only read repositories and write issues."""
    folder = parent / "gitea"
    folder.mkdir()
    [port] = servers.free_ports(1)
    # The links in Gitea's answers lead to ROOT_URL, which is often not where its API is reached.
    (folder / "app.ini").write_text(f"""
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = https://git.example.invalid/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
""")
    gitea = [str(install(parent / "gitea-program")), "--work-path", str(folder), "--config", str(folder / "app.ini")]
    with servers.running([*gitea, "web"], folder, port):
        tokens = {}
        for name, scopes in zip(USERS, ("all", "write:issue,read:repository"), strict=True):
            user = [*gitea, "admin", "user"]
            account = ["--username", name, "--email", f"{name}@example.com", "--password", servers.PLAIN_PASSWORD]
            manage([*user, "create", *account, "--must-change-password=false"], folder)
            printed = manage([*user, "generate-access-token", "--username", name, "--scopes", scopes, "--raw"], folder)
            tokens[name] = printed.split()[-1]
        yield f"http://127.0.0.1:{port}", tokens
