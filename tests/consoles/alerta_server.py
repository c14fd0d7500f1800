"""Installs Alerta from PyPI, and starts it on loopback with a PostgreSQL of its own."""
import contextlib
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import servers

PACKAGES = ["alerta-server==9.1.0", "psycopg2-binary"]
KEY = "made-up-alerta-key"
# The servers do not run as root, and a Python under root's home would be closed to them.
PYTHON = "/usr/bin/python3"


def install(prefix: Path) -> Path:
    subprocess.run([PYTHON, "-m", "venv", prefix], check=True, umask=0o022)
    pip = [prefix / "bin/pip", "install", "-q", "--disable-pip-version-check", "--no-compile"]
    subprocess.run([*pip, *PACKAGES], check=True, umask=0o022)
    return prefix / "bin/alertad"


@contextlib.contextmanager
def postgres(parent: Path) -> Iterator[str]:
    """Yields its URL. It listens only on loopback, and holds nothing but synthetic alerts."""
    versions = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    programs = max(versions, key=lambda path: float(path.parts[-3])).parent
    folder = parent / "postgres"
    folder.mkdir()
    [port] = servers.free_ports(1)
    create = f"{programs}/initdb -D data -U alerta -A trust -E UTF8 --locale=C -N"
    serve = f"{programs}/postgres -D data -h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
    with servers.running(["/bin/sh", "-c", f"{create} && exec {serve}"], folder, port):
        # The port opens a moment before the server takes connections.
        deadline = time.monotonic() + 60
        is_ready = [programs / "pg_isready", "-q", "-U", "alerta", "-d", "postgres", "-h", "127.0.0.1", "-p", str(port)]
        while subprocess.run(is_ready, check=False).returncode:
            assert time.monotonic() < deadline, "PostgreSQL did not start"
            time.sleep(0.1)
        yield f"postgres://alerta@127.0.0.1:{port}/postgres"


@contextlib.contextmanager
def running(parent: Path) -> Iterator[str]:
    """Yields the URL of its API, which takes KEY."""
    alertad = str(install(parent / "alerta-program"))
    folder = parent / "alerta"
    folder.mkdir()
    [port] = servers.free_ports(1)
    with postgres(parent) as database:
        settings = {"DATABASE_URL": database, "AUTH_REQUIRED": "True", "ADMIN_USERS": "ann", "SECRET_KEY": "made-up"}
        make_key = [alertad, "key", "--username", "ann", "--key", KEY]
        subprocess.run(make_key, env={**settings, "PATH": os.defpath}, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with servers.running([alertad, "run", "--host", "127.0.0.1", "--port", str(port)], folder, port, **settings):
            yield f"http://127.0.0.1:{port}"
