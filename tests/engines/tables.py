"""Synthetic tables, seeded, that are full of the values on which SQL and cutline could disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

Value = str | None


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]
    """Each column's name and its kind of type. The first is a unique id."""
    rows: list[list[Value]]
    nested: bool = False


def table(name: str, columns: dict[str, tuple[str, Sequence[Value]]], size: int = 3000, nested: bool = False) -> Table:
    """Each row draws its values at random. A column's first value is drawn most, so that every rule is reached."""
    random = Random(name)

    def draw(values: Sequence[Value]) -> Value:
        return values[0] if random.random() < 0.45 else random.choice(values)

    rows = [[f"r{row}", *(draw(values) for _, values in columns.values())] for row in range(size)]
    return Table(name, {"id": "text"} | {name: kind for name, (kind, _) in columns.items()}, rows, nested)


ABSENT: list[Value] = [None, "", " ", "-", "NULL", "n/a", "#N/A", "None", "\\N"]
NOT_NUMBERS: list[Value] = [
    "NaN", "nan", "inf", "-Infinity", "Error", "False", "0x1", "1_0", "0.9f", "0.9d", "1e", ".", "%", "1,2,3", "٠.٩",
    "0.9 0", "1e999", "-1e999", "12,34,567", "0.9%%", "0.95\n1",
]  # fmt: skip
SEVERITIES: list[Value] = [
    "low", "info", "medium", "high", "critical", "LOW", " Medium\t", "Informational", "MODERATE", "very-high", "Crit",
    "l o_w", "\u00a0low\u3000", "low\u200b", "lowest", "unknown", "3", "İNFO", "ınfo", "low\n", "low'; --",
    "Low.", "ｌｏｗ", "ＨＩＧＨ", *ABSENT,
]  # fmt: skip
VERDICTS: list[Value] = [
    "close", "CLOSE", "False Positive", "false_positive", "auto-closed", " FP ", "Benign", "BENİGN", "escalate", "closed?",
    "not benign", "true", "0", "_", 'it\'s "fine" \\ ${x}', "ÉCARTÉ", "1.0", "-1", "Close...", ".", *ABSENT,
]  # fmt: skip
TRUTHS: list[Value] = ["fp", "tp", "True Positive", "BENIGN", "1", "0.0", "pending", "who knows", *ABSENT]
FRACTIONS: list[Value] = [
    "0.95", "0.851", "0.8509999999999999", "0.8510000000000001", "0,851", " .9 ", "8.51E-1", "+0.99", "1", "1.", "0", "-0",
    "0.29", "0.57", "0.5", "-0.001", "−0.2", "101", "1e-999", "1e-320", "０．９", *NOT_NUMBERS, *ABSENT,
]  # fmt: skip
PERCENTAGES: list[Value] = [
    "95", "85.1", "85.1%", "85,1 %", "85.09999999999", "85.2", "100", "100%", "100.004", "29", "57%", "1", "0", "-5", "1e300",
    "1e308%", *NOT_NUMBERS, *ABSENT,
]  # fmt: skip
DOUBLES: list[Value] = ["0.95", "0.851", "0.85", "0.1", "0.00001", "1", "0", "-0.5", "250", "NaN", "Infinity", "-Infinity", None]
SCORES: list[Value] = ["-3", "-2.5", "-2.51", "-2.49", "0", "7", "1e12", "1e300", "−4", "0.12", *NOT_NUMBERS, *ABSENT]
PERCENT_SCORES: list[Value] = ["12%", "11.9%", "-250%", "150%", "0.12", "-3", *NOT_NUMBERS, *ABSENT]
GROUPED: list[Value] = ["2,5", "1,234", "1.234", "1,234.5", "1.234,5", "1 234", "1\u202f234,5", "1’234.5", "1 234,567", "0,234", "−1e−1"]
SIGNALS: list[Value] = [*["0.5", "0.1", "0.3", "0.7", "0.9", "0.02", "1", "0", "1.5", "-1", "62%"] * 6, "NaN", "Error", None, "-"]
FLAGS: list[Value] = [*["false", "TRUE", "y", "0", "1.0", "No"] * 4, "maybe", None, "n/a"]
WEIGHTS: list[Value] = ["3", "1", "0", "5000000", "2.0", "1e3", "2.5", "-1", "2e12", "many", None]

# Around midnight in several zones, and around both changes of clock in Paris and in the session's zone.
CLOCKS = [
    f"2026-{day} {clock}"
    for day in ("03-07", "03-08", "03-28", "03-29", "10-24", "10-25", "11-01")
    for clock in ("00:00:00", "08:30:00", "09:30:00", "18:14:59", "18:15:00", "21:59:59.999", "22:00:00", "23:00:00", "23:59:59")
]
INSTANTS: list[Value] = [*(f"{clock}Z" for clock in CLOCKS), None]
WRITTEN_TIMES: list[Value] = [
    *(clock.replace(" ", "T") + offset for clock in CLOCKS for offset in ("Z", "", "+05:45", "-0800", "+01")),
    *["2026-03-29T21:59:59.999999999Z", "2026-03-30", "Mar 15, 2026 @ 23:30:00.000", "Sun, 15 Mar 2026 23:30:00 -0100",
      "1774821599", "1774821600000", "2026-03-29T22:00Z", " 2026-03-29T22:00:00Z ", "2026-02-30T10:00:00Z", "2026-02-29",
      "2026-03-01T25:00:00Z", "1970-01-01T00:00:00Z", "0", "yesterday", *ABSENT] * 5,
]  # fmt: skip
EPOCHS: list[Value] = ["1774821599", "1774821600", "1774821599999", "1774821600000000", "1772323200000000000", "0", "-1", None]

LEVELS: list[Value] = ["low", "medium", "high", None]
PLAIN = {"severity": ("text", LEVELS), "verdict": ("text", ["close", "escalate", None]), "truth": ("text", ["fp", "tp", None])}
WORDS = {"severity": ("text", SEVERITIES), "verdict": ("text", VERDICTS), "truth": ("text", TRUTHS)}
INSIGHT_SIGNALS = ("provenance", "recency", "surprise", "motif_density", "controllability", "label_coverage")

RULES: list[Value] = ["scan", "Dump", "7", "it's \"x\" \\ ${y}", "Écran", "a & b"]
RULES_AS_RETYPED: list[Value] = ["SCAN", " dump\t", "7.0", "7.00", "07", "écran", "new", *ABSENT]
TAGS: list[Value] = ["a", "b;c", '["a", "C"]', "d | e f", "b,d", "a;a", "c;e f", "d", "a;b;c", "[]"]


FOLDERS = ["übung", "Οδός_ı"]
PATHS_AS_RETYPED = ["SRC/ÜBUNG/F2.RS", "src\\ΟΔΌΣ_İ\\new.rs", "übung//übung", "other/x.rs", "/"]


def learnable(name: str, month: int, strange: bool) -> Table:
    """The truth follows the rule, the tags, the size, and the rule together with the size."""
    random = Random(name)

    def draw(usual: Value, others: Sequence[Value]) -> Value:
        return random.choice(others) if strange and random.random() < 0.2 else usual

    rows: list[list[Value]] = []
    for row in range(3000):
        rule, tags, size, host = random.randrange(len(RULES)), random.choice(TAGS), random.uniform(0, 8), random.randrange(300)
        lean = 1.2 * rule - 5 + 1.5 * ("a" in (tags or "")) + (size - 4) * (0.9 if rule % 2 else -0.3) + host % 2
        values = [
            f"2026-{month:02}-{1 + row // 120:02} 12:00:00Z",
            random.choice(["low", "low", "medium", "high"]),
            draw(RULES[rule], RULES_AS_RETYPED),
            draw(tags, ["A ;B", "ab", "e", "new;a", "a\tb", *ABSENT]),
            draw(f"{size:.2f}", ["4", "2,5", "-3", "-90", "1e9", "50%", *NOT_NUMBERS, *ABSENT]),
            draw(f"h{host}", ["H1", "h999", "h1, h2", '["h3"]', "x; y", None]),
            draw(f"src/{FOLDERS[host % 2]}/f{host % 23}.rs", PATHS_AS_RETYPED),
            "tp" if random.gauss(lean, 1.5) > 0 else "fp",
        ]
        rows.append([f"{name}{row}", *values])
    texts = dict.fromkeys(("severity", "rule", "tags", "size", "host", "file", "truth"), "text")
    return Table(name, {"id": "text", "time": "instant"} | texts, rows)


def bursty(name: str, group: str) -> Table:
    """A month of incidents, each on one host within minutes. Some hosts are common, and some labels are lacking."""
    random = Random(name)
    rows: list[list[Value]] = []
    for incident in range(900):
        truth = random.choice(["tp", "True Positive", None, "pending", *["fp", "BENIGN", "0.0"] * 3])
        host = random.choice(["proxy", None, *[f"pc-{random.randrange(400)}"] * 6])
        hour = f"2026-03-{random.randint(1, 28):02}T{random.randrange(24):02}"
        case = random.choice([None, *[f"case {incident}"] * 5])
        for minute in range(random.randint(1, 8)):
            answer = [random.choice(["low", "low", "high"]), random.choice(["close", "escalate"]), f"0.{random.randint(70, 99)}"]
            rows.append([f"r{len(rows)}", f"{hour}:{minute:02}:00Z", *answer, truth, host, case])
    columns = ["id", "time", "severity", "verdict", "confidence", "truth", "host", group]
    return Table(name, dict.fromkeys(columns, "text"), rows)


PAST = learnable("past", 1, strange=False)

HOSTS: list[Value] = [
    "web-01", "dc-01", "DC-02.corp.example.", "lab-7", "ＬＡＢ－８", "lab\u20119", "\u200bvault", "vault.corp", "vault$", "lab-*",
    "main\u00a0 controller", "main\ncontroller", "lab-7, dc-01", "lab-1;lab-2", "web-01\r\nlab-1", "web | mail", "lab-1,", "lab-1, n/a",
    '["lab-1","lab-2"]', '["lab-1","dc-01"]', '["web"]', "['lab-1', 'web']", "{lab-1,lab-3}", "[]", '{"name":"dc-01"}', '["web","dc',
    "#REF!", "#NAME?", "web, #REF!", "w\ufffdb", None, "N/A",
]  # fmt: skip
TEXTS: list[Value] = [
    "other", "Zürich", "ZU\u0308RICH", "Zurich", "STRASSE", "Straße", "İstanbul", "O’Neil", "C:\\Tools\\a.exe", "c:\\\\tools\\\\b", "a*b",
    "axb", "why?", "whys", "Doe, Jane", "Doe", "${x} (1+1)", "#VALUE!", None,
]  # fmt: skip
PROSE: list[Value] = ["other", "Backup", "backup, malware", "the nightly backup has finished, twice", "a, none", "Zürich", None]
ADDRESSES: list[Value] = [
    "192.0.2.200", "10.1.2.3", "10.255.255.255:443", "11.0.0.0", "9.255.255.255", "::ffff:10.0.0.1", "192.0.2.9", "192.0.2.10", "172.16.0.5",
    "172.16.0.5:22", "172.016.000.005", "2001:db8::1", "10.1.2", "10.0.0.256", "web", None,
]  # fmt: skip
VERSIONS: list[Value] = ["3", "1.1", "1.10", "1.9", "V1.10.0", "1.10.3", "1.10-rc1", "1.9.1k", "1.010", "2.0.3", "1.x", "latest", None]
AMOUNTS: list[Value] = [
    "2000", "7", "7.0", "007", "1.1", "1.10", "1.9", "1.20", "50", "95%", "0.95", "80", "12345678901234567891", "12345678901234567892",
    "1.23457E+19", "many", None,
]  # fmt: skip
DAYS: list[Value] = [
    "2026-03-29", "2026-03-28", "2026-03-28T22:59:59Z", "2026-03-28T23:00:00Z", "2026-03-28 23:30:00", "1774738800", "2026-02-30", "soon", None,
]  # fmt: skip

TABLES = [
    table("valued", PLAIN | {
        "confidence": ("text", ["0.95", "0.5"]),
        "time": ("instant", INSTANTS),
        "host": ("text", HOSTS),
        "site": ("text", TEXTS),
        "title": ("text", PROSE),
        "rule": ("text", PROSE),
        "ip": ("text", ADDRESSES),
        "version": ("text", VERSIONS),
        "amount": ("text", AMOUNTS),
        "seen": ("text", DAYS),
        "labels": ("text", ["noise", "security", None]),
        "labels_2": ("text", [None, "noise", "security", "#REF!"]),
    }, size=1000),
    table("excepted", {
        "rule": ("text", ["scan", *["login", "SCAN ", "backup", "other"] * 4, "NA", "NaN", '["scan","x"]', *ABSENT]),
        "host": ("text", ["db", *["web", "VAULT", "mail"] * 4, '{"name":"vault"}', "nan", *ABSENT]),
        "port": ("text", ["8080", *["22", "22.0", "443"] * 4, "ssh", *ABSENT]),
        "severity": ("text", ["low", "info", "medium", "high", None]),
        "verdict": ("text", ["close", "escalate", "FP", None]),
        "confidence": ("text", ["0.9", "0.95", "0.85", "0.5", "0.45", "0.2", "high", None]),
        "truth": ("text", TRUTHS),
        "time": ("text", INSTANTS),
    }),
    PAST,
    bursty("cases", "case_number"),
    bursty("bursts", "n1"),
    learnable("present", 2, strange=True),
    table("written", WORDS | {"time": ("text", WRITTEN_TIMES), "confidence": ("text", FRACTIONS)}, size=6000),
    table("percent", PLAIN | {"time": ("local", CLOCKS), "confidence": ("text", PERCENTAGES)}),
    table("doubles", PLAIN | {"time": ("instant", INSTANTS), "confidence": ("double", DOUBLES)}),
    table("floats", PLAIN | {"time": ("integer", EPOCHS), "confidence": ("float", DOUBLES)}),
    table(
        "coded",
        {
            "time": ("date", ["2026-03-01", "2026-03-04", None]),
            "severity": ("decimal", ["3", "2", "1", "-1", "1.5", "4", None]),
            "verdict": ("boolean", ["true", "false", None]),
            "confidence": ("decimal", ["0.9", "0.899", "1", None]),
            "truth": ("boolean", ["false", "true", None]),
        },
    ),
    table("scores", PLAIN | {"time": ("double", EPOCHS), "risk": ("text", SCORES)}),
    table("percent_scores", PLAIN | {"risk": ("text", PERCENT_SCORES)}),
    table("grouped", PLAIN | {"score": ("text", GROUPED)}),
    table(
        "events",
        {
            "timestamp": ("instant", INSTANTS),
            "event_type": ("text", ["alert", "ALERT", "dns", "flow", None]),
            "alert.signature": ("text", ["first", "second"]),
            "alert.severity": ("text", ["3", "1", "2", "2.5", "4", "0", "low", "NaN", None]),
            "score": ("double", DOUBLES),
            "truth": ("text", TRUTHS),
        },
    ),
    table(
        "weighted",
        PLAIN
        | {
            "time": ("instant", INSTANTS),
            "confidence": ("double", DOUBLES),
            "n": ("text", WEIGHTS),
            "items": ("text", [None, *(f"case {number}" for number in range(200))]),
        },
    ),
    table(
        'odd "name`; --',
        {
            "select": ("text", LEVELS),
            "it's \"the\" `verdict`\\": ("text", VERDICTS),
            "model.Sure %": ("double", DOUBLES),
            "step1": ("text", TRUTHS),
        },
    ),
    table(
        "structs",
        {
            "alert.level": ("text", LEVELS),
            "alert.at": ("instant", INSTANTS),
            "triage.answer": ("text", VERDICTS),
            "triage.sure": ("double", DOUBLES),
            "truth": ("text", TRUTHS),
        },
        nested=True,
    ),
    table(
        "signals",
        PLAIN
        | {name: ("text", SIGNALS) for name in INSIGHT_SIGNALS}
        | {
            "low_support": ("text", FLAGS),
            "host": ("text", ["web-01", "DB-Ü", "Lab 50%", "lab 500", "o'neil", None]),
            "confidence": ("double", DOUBLES),
        },
    ),
]
