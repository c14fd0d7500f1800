"""The tables and options on which every engine must agree with cutline."""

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

CASES = [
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
    Case("weights", "weighted", "--bar 0.85 --map weight=n"),
    Case("groups that are kept", "weighted", "--bar 0.85 --map weight=n --map group=items", counting_options="--by items"),
    Case("names that need quotes", 'odd "name`; --', f"--bar 0.85 --map time= {ODD_NAMES}"),
    Case("structs", "structs", f"--bar 0.85 --tz Europe/Paris {STRUCTS}", sql_options="--nested"),
    Case("the insight model", "signals", "--model insight --map confidence= --bar 48", sql_options="--sample queue.csv"),
    Case("a confidence beside a model", "signals", "--max-miss 90%", through_policy=True),
    Case("a model with every kind of step", "signals", "--model model.toml --map verdict= --map confidence= --map time="),
    Case("exceptions of every kind", "excepted", "--policy exceptions.toml"),
    Case("exceptions under another bar", "excepted", "--policy exceptions.toml --bar 0.4 --floor off", sql_options="--sample queue.csv"),
    Case("exceptions with no score", "excepted", "--map verdict= --map confidence= --close-when 'rule == scan' --escalate-when 'port is missing'"),
    Case("a learned model with every kind of term", "present", "--model learned.toml --bar 50", learn="--use +host"),
    Case("a learned model that requires a number", "present", "--model learned.toml --bar 48", learn="--use size"),
    Case("a learned model that requires a list", "present", "--model learned.toml --bar 48", learn="--use tags:list"),
    Case("a learned model in a policy", "past", "--model learned --max-miss 40%", through_policy=True),
]
