"""A mailbox over TLS, closed by keyword and by moving."""
import imaplib
import ssl
import time

import servers
from user import User, same

# A message's number is its score, so the first three close.
POLICY = "--derive 'n=subject:([0-9]+)' --map score=n --bar 4 --floor off"
DONE, DONE_ON_THE_WIRE = "Erledigt ✓", '"Erledigt &JxM-"'


def message(number: int) -> bytes:
    return (
        f"Message-ID: <{number}@example.com>\r\nFrom: ann@example.com\r\nSubject: Order {number}\r\n"
        "Date: 2 Mar 2026 09:00:00 +0000\r\nX-Cutline-Key: forged\r\nX-Status: D\r\n\r\n"
        "Thanks.\r\n\r\nFrom ann@example.com Mon Mar  2 09:00:00 2026\r\nSubject: not a message\r\n"
    ).encode()


def count(mail: imaplib.IMAP4, mailbox: str, criteria: str) -> int:
    mail.select(mailbox, readonly=True)
    return len(mail.uid("SEARCH", criteria)[1][0].split())


def check(user: User) -> None:
    with servers.dovecot(user.folder) as port:
        round_trip(user, port, "ann", servers.PASSWORD, moves=False)
        round_trip(user, port, "bob", servers.PLAIN_PASSWORD, moves=True)
        keys = {"kind": "imap", "user": "ann", "password_env": "PASSWORD"}
        user.source("bad.toml", url=f"imaps://127.0.0.1:{port}", **keys)
        assert "private authority" in user.run("cutline pull bad.toml", 2)
        user.source("bad.toml", url=f"imaps://localhost:{port}", ca_file="ca.pem", **keys)
        assert "host's name" in user.run("cutline pull bad.toml", 2)
        user.source("bad.toml", url=f"imaps://127.0.0.1:{port}", ca_file="ca.pem", mailbox="Missing", **keys)
        assert "Missing" in user.run("cutline pull bad.toml", 2)
        said = user.run("PASSWORD=wrong-one cutline pull ann.toml", 2)
        assert "PASSWORD" in said and "wrong-one" not in said, said


def round_trip(user: User, port: int, name: str, password: str, moves: bool) -> None:
    mail = imaplib.IMAP4_SSL("127.0.0.1", port, ssl_context=ssl.create_default_context(cafile=user.folder / "ca.pem"))
    mail.authenticate("PLAIN", lambda _: f"\0{name}\0{password}".encode())
    mail.create(DONE_ON_THE_WIRE)
    for number in range(1, 8):
        mail.append("INBOX", None, time.time() - number * 86_400 + 3600, message(number))
    source, store, variable = f"{name}.toml", f"{name}.cutline", "PLAIN_PASSWORD" if moves else "PASSWORD"
    keys = {"kind": "imap", "url": f"imaps://127.0.0.1:{port}", "user": name, "ca_file": "ca.pem", "page_size": 3}
    user.source(source, password_env=variable, **keys, **({"move_to": DONE} if moves else {}))
    closed_in = DONE_ON_THE_WIRE if moves else "INBOX"
    apply = f"cutline pull {source} | cutline apply - {POLICY} --store {store}"

    same(user.states(source), {"open": 7})
    same(user.states(source, "--since 2d"), {"open": 2})
    user.run(f"{apply} && cutline push {source} --store {store}")
    same(count(mail, closed_in, "KEYWORD ClosedByCutline"), 0)
    mail.select("INBOX")
    mail.uid("STORE", "3", "+FLAGS", r"(\Deleted)")
    same(user.push(source, store), {"close": 2, "skipped": 1})
    same(user.push(source, store), {})
    same(count(mail, closed_in, "KEYWORD ClosedByCutline"), 2)

    user.run(f"cutline audit --store {store} --reopen 1@example.com")
    same(user.push(source, store), {"reopen": 1})
    same(user.states(source), {"open": 5, "closed": 1, "closed_by_cutline": 1})
    user.run(apply)
    same(user.push(source, store), {})
    same(count(mail, "INBOX", "UNKEYWORD ClosedByCutline"), 6)

    dismissed = "KEYWORD DismissedInCutline-expected"
    user.run(f"cutline pull {source} -o seen && cutline audit seen --store {store} --dismiss 6@example.com --reason expected")
    same(user.push(source, store), {"close": 1})
    same(count(mail, closed_in, dismissed), 1)
    same(user.benign(source), 1)
    user.run(f"cutline audit --store {store} --undo 6@example.com")
    same(user.push(source, store), {"reopen": 1})
    same(count(mail, "INBOX", dismissed) + count(mail, DONE_ON_THE_WIRE, dismissed), 0)
    same(user.states(source), {"open": 5, "closed": 1, "closed_by_cutline": 1})
    same(user.benign(source), 0)
    same(count(mail, "INBOX", "SEEN") + count(mail, DONE_ON_THE_WIRE, "SEEN"), 0)
    mail.logout()
