"""Starts real servers on loopback, each in a folder of its own, and stops them."""
import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

OPENSEARCH = "opensearch=3.5"
PASSWORD = "made-up pässword"
PLAIN_PASSWORD = "made-up password"
# Neither server runs as root.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def make_certificates(folder: Path) -> None:
    """Writes a private authority, ca.pem, and server.pem and server.key for 127.0.0.1."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    for rest in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def running(command: list[str], folder: Path, port: int, **variables: str) -> Iterator[None]:
    as_other = {}
    if os.geteuid() == 0:
        as_other = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []}
        for path in (folder, *folder.rglob("*")):
            os.chown(path, ACCOUNT.pw_uid, ACCOUNT.pw_gid)
    log = folder / "server.log"
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder), **variables}
    with log.open("ab") as out:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=out, stderr=out, start_new_session=True, **as_other
        )
    try:
        deadline = time.monotonic() + 150
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert server.poll() is None and time.monotonic() < deadline, f"{command[0]} did not start"
            time.sleep(0.2)
        yield
    except Exception:
        print(log.read_text()[-3000:])
        raise
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@contextlib.contextmanager
def opensearch(parent: Path) -> Iterator[str]:
    """Yields its URL."""
    prefix, folder, (port, transport) = parent / "conda", parent / "opensearch", free_ports(2)
    install = ["micromamba", "create", "-qy", "-p", str(prefix), "--override-channels", "-c", "conda-forge", OPENSEARCH]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL, umask=0o022)
    home = prefix / "libexec/opensearch"
    for made in ("plugins", "extensions", "logs"):
        (home / made).mkdir(exist_ok=True)
    config = Path(shutil.copytree(home / "config", folder / "config"))
    options = (config / "jvm.options").read_text().splitlines()
    kept = [line for line in options if "logs/" not in line and "AlwaysPreTouch" not in line]
    (config / "jvm.options").write_text("\n".join(kept))
    settings = {
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": transport,
        "discovery.type": "single-node",
        "path.data": folder / "data",
        "path.logs": folder / "logs",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    (config / "opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))
    with running(
        [str(home / "bin/opensearch")],
        folder,
        port,
        OPENSEARCH_JAVA_HOME=str(prefix / "lib/jvm"),
        OPENSEARCH_PATH_CONF=str(config),
        OPENSEARCH_TMPDIR=str(folder),
        OPENSEARCH_JAVA_OPTS="-Xms384m -Xmx384m -XX:TieredStopAtLevel=1",
    ):
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def dovecot(parent: Path) -> Iterator[int]:
    """Yields its port, which speaks TLS. Its users are ann, and bob with an ASCII password. The settings are those of Dovecot 2.3."""
    folder, [port] = parent / "dovecot", free_ports(1)
    folder.mkdir()
    for name in ("server.pem", "server.key"):
        shutil.copy(parent / name, folder)
    (folder / "users").write_text(f"ann:{{PLAIN}}{PASSWORD}\nbob:{{PLAIN}}{PLAIN_PASSWORD}\n")
    group = subprocess.check_output(["id", "-gn", ACCOUNT.pw_name], text=True).strip()
    (folder / "dovecot.conf").write_text(f"""
protocols = imap
listen = 127.0.0.1
base_dir = {folder}/run
state_dir = {folder}/state
log_path = /dev/stderr
default_internal_user = {ACCOUNT.pw_name}
default_login_user = {ACCOUNT.pw_name}
default_internal_group = {group}
first_valid_uid = 1
auth_failure_delay = 0
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.key
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={ACCOUNT.pw_uid} gid={ACCOUNT.pw_gid} home={folder}/mail/%u
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
""")
    with running(["/usr/sbin/dovecot", "-F", "-c", str(folder / "dovecot.conf")], folder, port):
        yield port
