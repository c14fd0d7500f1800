"""The tables and options on which every engine must agree with cutline."""

import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    name: str
    table: str
    options: str
    """For every command."""
    sql_options: str = ""
    """For `cutline sql` alone."""
    counting_options: str = ""
    """For the counting query alone. With --decimals, only the figures at the case's bars must agree."""
    through_policy: bool = False
    """The options are saved by `cutline tune`, and only the policy file is passed on."""
    learn: str = ""
    """Options with which `cutline learn` writes learned.toml from the table `past`."""


ODD_NAMES = r"""--map severity=select --map "verdict=it's \"the\" `verdict`\\" --map 'confidence=model.Sure %' --map truth=step1"""
STRUCTS = "--map severity=alert.level --map time=alert.at --map verdict=triage.answer --map confidence=triage.sure"
SCORES = "--map score=risk --map verdict= --bar -2.5"


def both_ways(name: str, condition: str, sql_options: str = "") -> list[Case]:
    """A condition that keeps items open, which tells false from open from true, and the same one closing them."""
    options = f"--bar 0.9 --tz Europe/Paris {{}} {shlex.quote(condition)}"
    return [Case(f"{name}, {flag}", "valued", options.replace("{}", flag, 1), sql_options) for flag in ("--escalate-when", "--close-when")]


CASES = [
    *both_ways("wildcards and lists", 'host is present and host in [lab-*, dc-0?.corp.example, vault, “main controller”]'),
    *both_ways("a negated wildcard", "host != lab-* or not host contains b-"),
    *both_ways("text in one form", r"""site in [zürich, straße, istanbul, "o'neil", C:\Tools\*, exactly "a*b", "why?", "Doe, Jane", "${x} (1+1)"]"""),
    *both_ways("commas in prose", "rule contains backup or title contains backup"),
    *both_ways("addresses", "ip in [10.0.0.0/8, 192.0.2.1-9, 172.16.0.5]"),
    *both_ways("versions", "version == 1.10 or version < 1.9.2 and version >= v1.2"),
    *both_ways("numbers and codes", "amount in [7, 1.10, 12345678901234567891, 60-90]"),
    *both_ways("numbers in doubt", "amount < 1.10 or amount > 90% and amount < 90"),
    *both_ways("dates", "seen <= 2026-03-28 and time >= 2026-03-29"),
    *both_ways("a repeated column", "labels == security", "--sample queue.csv"),
    Case("exceptions of the language's first version", "valued", "--policy values.toml"),
    Case("text of every kind", "written", "--bar 0.851 --tz Europe/Paris"),
    Case("no floor, in a zone off the hour", "written", "--bar 0 --floor off --tz Asia/Kathmandu"),
    Case("declared verdicts", "written", r"""--bar 1 --close "it's \"fine\" \\ ${x},écarté,1,none,-" --floor medium"""),
    Case("a bar of none", "written", "--bar none"),
    Case("a verdict alone", "written", "--map confidence= --map severity= --map time="),
    Case("rounded confidences", "written", "--bar 0.57", counting_options="--decimals 2"),
    Case("percentages", "percent", "--bar 0.851 --decimal point --scale 100 --tz Europe/Paris"),
    Case("percentages found in a sample", "percent", "--bar 85.1% --decimal point", sql_options="--sample queue.csv"),
    Case("rounded percentages", "percent", "--bar 0.85 --decimal point --scale 100", counting_options="--decimals 0"),
    Case("percent signs among fractions", "percent", "--bar 0.851 --decimal point --scale 1"),
    Case("doubles and instants", "doubles", "--bar 0.851 --tz Europe/Paris --budget 10"),
    Case("a saved policy", "doubles", "--max-miss 90% --floor medium --tz Asia/Kathmandu", through_policy=True),
    Case("single precision and epochs", "floats", "--bar 0.95 --tz Europe/Paris"),
    Case("numbers and booleans as words", "coded", "--bar 0.9 --levels 3,2,1 --close true --tz America/Lima"),
    Case("a zone that is named as an offset is", "doubles", "--bar 0.851 --tz CET"),
    Case("a score", "scores", f"{SCORES} --tz Europe/Paris"),
    Case("a score and a verdict", "scores", "--map score=risk --map verdict=verdict --bar 0.12"),
    Case("a score with percent signs", "percent_scores", "--map score=risk --map verdict= --map time= --bar 0.12"),
    Case("a rounded score", "scores", SCORES, counting_options="--decimals 1"),
    Case("a rounded, inverted score", "scores", f"{SCORES} --invert", counting_options="--decimals 1"),
    Case("thousands marks and a decimal point", "grouped", "--map score=score --map verdict= --map time= --bar 1000 --decimal point"),
    Case("thousands marks and a decimal comma", "grouped", "--bar 1000 --decimal comma", sql_options="--sample queue.csv"),
    Case("a preset with ranges and a row filter", "events", "--preset suricata --map score=score --map truth=truth --bar 0.9"),
    Case("a preset found in a sample", "events", "--bar 0.9 --floor medium", sql_options="--sample queue.csv"),
    Case("a preset in a policy", "events", "--max-miss 90%", through_policy=True),
    Case("weights", "weighted", "--bar 0.85 --map weight=n", sql_options="--sample queue.csv"),
    Case("groups that are kept", "weighted", "--bar 0.85 --map weight=n --map group=items", counting_options="--by items"),
    Case("a declared group", "weighted", "--bar 0.85 --map weight=n --map group=items"),
    Case("a group and bursts found in a sample", "cases", "--bar 0.9", sql_options="--sample queue.csv"),
    Case("bursts with no group", "bursts", "--bar 0.9 --tz Asia/Tokyo", sql_options="--sample queue.csv"),
    Case("a guessed group in a policy", "cases", "--max-miss 60% --map time=", through_policy=True),
    Case("names that need quotes", 'odd "name`; --', f"--bar 0.85 --map time= {ODD_NAMES}"),
    Case("structs", "structs", f"--bar 0.85 --tz Europe/Paris {STRUCTS}", sql_options="--nested"),
    Case("the insight model", "signals", "--model insight --map confidence= --bar 48", sql_options="--sample queue.csv"),
    Case("a confidence beside a model", "signals", "--max-miss 90%", through_policy=True),
    Case("a model with every kind of step", "signals", "--model model.toml --map verdict= --map confidence= --map time="),
    Case("exceptions of every kind", "excepted", "--policy exceptions.toml"),
    Case("exceptions under another bar", "excepted", "--policy exceptions.toml --bar 0.4 --floor off", sql_options="--sample queue.csv"),
    Case("a scope", "excepted", "--policy scope.toml"),
    Case("exceptions with no score", "excepted", "--map verdict= --map confidence= --close-when 'rule == scan' --escalate-when 'port is missing'"),
    Case("a learned model with every kind of term", "present", "--model learned.toml --bar 50", learn="--use +host"),
    Case("a learned model with the parts of a path", "present", "--model learned.toml --bar 50", learn="--use rule,file"),
    Case("a learned model that requires a number", "present", "--model learned.toml --bar 48", learn="--use size"),
    Case("a learned model that requires a list", "present", "--model learned.toml --bar 48", learn="--use tags:list"),
    Case("a learned model in a policy", "past", "--model learned --max-miss 40%", through_policy=True),
]
