"""Pull, apply, push, reopen and pull again, against real servers. All alerts and mail here are synthetic."""
import signal
import sys
import tempfile
import time
from pathlib import Path

import check_alerta
import check_company
import check_dovecot
import check_gitea
import check_opensearch
import servers
from user import User

CHECKS = {
    "company": check_company.check,
    "dovecot": check_dovecot.check,
    "opensearch": check_opensearch.check,
    "gitea": check_gitea.check,
    "alerta": check_alerta.check,
}


def main(binary: str, *names: str) -> None:
    # So that the servers are stopped then too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory(prefix="consoles-") as temporary:
        folder = Path(temporary)
        folder.chmod(0o755)
        servers.make_certificates(folder)
        for name in names or CHECKS:
            started = time.monotonic()
            CHECKS[name](User(Path(binary), folder))
            print(f"{name}: passed in {time.monotonic() - started:.0f} s", flush=True)


main(*sys.argv[1:])
