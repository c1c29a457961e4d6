#!/usr/bin/env python3
"""Times `roadmap` beside git, and beside duvet and linecite where they are on the PATH. Needs git and GNU time."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True

import generate
from measure import Figure, measure

ROOT = Path(__file__).resolve().parent.parent
ROADMAP = str(ROOT / "target/release/roadmap")
GENERATED = ROOT / "target/bench"
GREP = "git grep -nE 'EC-[A-Z0-9]+-[0-9]+'"
LOG = "git log --raw --no-renames"

Generator = Callable[[Path], Counter[str]]


def show(work: str, tool: str, figure: Figure) -> None:
    print(f"| {work} | {tool} | {figure.seconds:.3f} | {figure.mebibytes:.0f} |", flush=True)


def generated(name: str, make: Generator) -> tuple[Path, Counter[str]]:
    """Repositories are kept between runs, each with the findings that it must give."""
    folder, answers = GENERATED / name, GENERATED / f"{name}.json"
    if not answers.exists():
        shutil.rmtree(folder, ignore_errors=True)
        answers.write_text(json.dumps(make(folder)))
    return folder, Counter(json.loads(answers.read_text()))


def time_check(work: str, folder: Path, expected: Counter[str] | None, runs: int) -> None:
    """No time is shown unless the findings are the expected ones, and the same with the cache as without."""
    report = subprocess.run([ROADMAP, "check", "--no-cache", "--format", "json"], cwd=folder, capture_output=True)
    found = Counter(finding["rule"] for finding in json.loads(report.stdout)["findings"])
    cold, warm = (measure([ROADMAP, "check", *flags], folder, runs) for flags in (["--no-cache"], []))
    if cold.output != warm.output or (expected is not None and found != expected):
        raise SystemExit(f"{work}: found {found}, expected {expected}; same with the cache: {cold.output == warm.output}")
    show(work, "`check --no-cache`", cold)
    show(work, "`check`", warm)
    show(work, "floor", measure(["sh", "-c", f"{GREP}; {LOG}"], folder, runs))


def time_criteria(count: int, runs: int) -> None:
    work = f"{count:,} criteria"
    time_check(work, *generated(f"criteria-{count}", partial(generate.criteria, count=count, for_duvet=False)), runs)
    if shutil.which("duvet") and count <= 10_000:
        folder, _ = generated(f"duvet-{count}", partial(generate.criteria, count=count, for_duvet=True))
        figure = measure(["duvet", "report"], folder, runs)
        # It extracts an annotation for each requirement, besides those in the source.
        if not re.search(rf"Parsed {2 * count} annotations", figure.output) or "error" in figure.output.lower():
            raise SystemExit(f"duvet did not do the same work:\n{figure.output[-2000:]}")
        show(work, "duvet", figure)


def time_history(commits: int, citations: int, runs: int) -> None:
    make = partial(generate.history, commits=commits, citations=citations)
    time_check(f"{commits:,} commits, {citations:,} citations", *generated(f"history-{commits}-{citations}", make), runs)


def time_real(folder: Path, runs: int) -> None:
    time_check(folder.name, folder, None, runs)
    show(folder.name, "`refs --no-cache`", measure([ROADMAP, "refs", "--no-cache"], folder, runs))
    if shutil.which("linecite"):
        listed = subprocess.run(["git", "ls-files", "-z", "*.md"], cwd=folder, capture_output=True, text=True, check=True)
        figure = measure(["linecite", "audit", *listed.stdout.split("\0")[:-1]], folder, min(runs, 3))
        if not re.search(r"number-only citations [1-9]", figure.output):
            raise SystemExit(f"linecite audited nothing:\n{figure.output[-2000:]}")
        show(folder.name, "linecite", figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, help="real repositories to time as well")
    parser.add_argument("--large", action="store_true", help="add ten times the criteria, commits and citations")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    GENERATED.mkdir(exist_ok=True)
    print("| Work | Tool | Median, s | Peak, MiB |\n|---|---|--:|--:|")
    for count in [1_000, 10_000] + [100_000] * options.large:
        time_criteria(count, options.runs)
    for commits, citations in [(5_000, 1_000)] + [(50_000, 1_000), (5_000, 10_000)] * options.large:
        time_history(commits, citations, options.runs)
    for folder in options.repositories:
        time_real(folder.resolve(), options.runs)


if __name__ == "__main__":
    main()
