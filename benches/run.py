#!/usr/bin/env python3
"""Times `roadmap` beside git, and beside duvet and linecite where they are on the PATH. Needs git and GNU time."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True

import generate
import growth
from measure import Job, growth_table, table

ROOT = Path(__file__).resolve().parent.parent
ROADMAP = str(ROOT / "target/release/roadmap")
GENERATED = ROOT / "target/bench"
GREP = "git grep -nE 'EC-[A-Z0-9]+-[0-9]+'"
LOG = "git log --raw --no-renames"
SOURCES = ["*.py", "*.rs", "*.go", "*.ts", "*.js", "*.java"]

Generator = Callable[[Path], Counter[str]]


def generated(name: str, make: Generator) -> tuple[Path, Counter[str]]:
    """Repositories are kept between runs, each with the findings that it must give."""
    folder, answers = GENERATED / name, GENERATED / f"{name}.json"
    if not answers.exists():
        shutil.rmtree(folder, ignore_errors=True)
        answers.write_text(json.dumps(make(folder)))
    return folder, Counter(json.loads(answers.read_text()))


def check_jobs(work: str, folder: Path, expected: Counter[str] | None) -> Iterator[Job]:
    """Nothing is timed unless the findings are the expected ones, and the same with the cache as without."""
    report = subprocess.run(
        [ROADMAP, "check", "--no-cache", "--format", "json"], check=False, cwd=folder, capture_output=True
    )
    found = Counter(finding["rule"] for finding in json.loads(report.stdout)["findings"])
    if expected is not None and found != expected:
        raise SystemExit(f"{work}: found {found}, expected {expected}")
    cold = Job(work, "`check --no-cache`", [ROADMAP, "check", "--no-cache"], folder)
    warm = Job(work, "`check`", [ROADMAP, "check"], folder)
    floor = Job(work, "floor", ["sh", "-c", f"{GREP}; {LOG}"], folder)
    if cold.rehearse() != warm.rehearse():
        raise SystemExit(f"{work}: the cache changed the output")
    floor.rehearse()
    yield from (cold, warm, edit_job(work, folder), floor)


def edit_job(work: str, original: Path) -> Job:
    """A cached run after an edit to the source file that was changed last. A clone takes the edits."""
    folder = GENERATED / "edited" / original.name
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["git", "clone", "-q", original, folder], check=True)
    log = ["git", "log", "-z", "--format=", "--name-only", "--", *SOURCES]
    changed = subprocess.run(log, cwd=folder, capture_output=True, text=True, check=True).stdout.split("\0")
    source = next((folder / path for path in changed if (folder / path).is_file()), None)
    if source is None:
        raise SystemExit(f"{work}: there is no source file to edit")

    def add_a_line() -> None:
        with source.open("ab") as file:
            file.write(b"\n")

    job = Job(work, "`check` after one edit", [ROADMAP, "check"], folder, add_a_line)
    if job.rehearse() != Job(work, "`check --no-cache`", [ROADMAP, "check", "--no-cache"], folder).rehearse():
        raise SystemExit(f"{work}: the cache changed the output after an edit")
    return job


def verified(job: Job, proof_of_work: str) -> Job:
    output = job.rehearse()
    if not re.search(proof_of_work, output):
        raise SystemExit(f"{job.tool} did not do the work:\n{output[-2000:]}")
    return job


def criteria_jobs(count: int) -> Iterator[Job]:
    work = f"{count:,} criteria"
    yield from check_jobs(
        work, *generated(f"criteria-{count}", partial(generate.criteria, count=count, for_duvet=False))
    )
    if shutil.which("duvet") and count <= 10_000:
        folder, _ = generated(f"duvet-{count}", partial(generate.criteria, count=count, for_duvet=True))
        # It extracts an annotation for each requirement, besides those in the source.
        yield verified(Job(work, "duvet", ["duvet", "report"], folder), rf"(?s)Parsed {2 * count} annotations.*Matched")


def history_jobs(commits: int, citations: int) -> Iterator[Job]:
    make = partial(generate.history, commits=commits, citations=citations)
    return check_jobs(
        f"{commits:,} commits, {citations:,} citations", *generated(f"history-{commits}-{citations}", make)
    )


def growth_job(work: str, kind: growth.Kind, scale: int) -> Job:
    folder = GENERATED / "growth" / f"{kind.__name__}-{scale}"
    shutil.rmtree(folder, ignore_errors=True)
    task = kind(folder, scale)
    job = Job(work, f"`{task.arguments[0]} --no-cache`", [ROADMAP, *task.arguments, "--no-cache"], folder)
    return verified(job, task.proof_of_work)


def suggest_jobs(folder: Path) -> Iterator[Job]:
    cold = Job(folder.name, "`suggest --no-cache`", [ROADMAP, "suggest", "--no-cache"], folder)
    warm = Job(folder.name, "`suggest`", [ROADMAP, "suggest"], folder)
    # The first run with the cache fills it, and the second reads it.
    if not cold.rehearse() == warm.rehearse() == warm.rehearse():
        raise SystemExit(f"{folder.name}: the cache changed the suggestions")
    yield from (verified(cold, "likely|possible"), warm)


def real_jobs(folder: Path) -> Iterator[Job]:
    yield from check_jobs(folder.name, folder, None)
    yield verified(Job(folder.name, "`refs --no-cache`", [ROADMAP, "refs", "--no-cache"], folder), r"\d citations?")
    yield from suggest_jobs(folder)
    if shutil.which("linecite"):
        listed = subprocess.run(
            ["git", "ls-files", "-z", "*.md"], cwd=folder, capture_output=True, text=True, check=True
        )
        command = ["linecite", "audit", *listed.stdout.split("\0")[:-1]]
        yield verified(Job(folder.name, "linecite", command, folder), r"number-only citations \d")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, help="real repositories to time as well")
    parser.add_argument("--large", action="store_true", help="add ten times the criteria, commits and citations")
    parser.add_argument("--growth", action="store_true", help="measure only how the work grows with its input")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    GENERATED.mkdir(exist_ok=True)
    pairs = [(growth_job(work, kind, 1), growth_job(work, kind, 10)) for work, kind in growth.KINDS.items()]
    print(growth_table(pairs, options.runs), end="\n\n")
    if options.growth:
        return
    jobs: list[Job] = []
    for count in [1_000, 10_000] + [100_000] * options.large:
        jobs += criteria_jobs(count)
    for commits, citations in [(5_000, 1_000)] + [(50_000, 1_000), (5_000, 10_000)] * options.large:
        jobs += history_jobs(commits, citations)
    for folder in options.repositories:
        jobs += real_jobs(folder.resolve())
    print(table(jobs, options.runs))


if __name__ == "__main__":
    main()
