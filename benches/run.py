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
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True

import generate
import growth
from measure import Job, growth_table, sizes_table, table
from monorepo import monorepo

ROOT = Path(__file__).resolve().parent.parent
GREP = "git grep -nE 'EC-[A-Z0-9]+-[0-9]+'"
LOG = "git log --raw --no-renames"
CACHE = ".git/roadmap/cache"
SOURCES = ["*.py", "*.rs", "*.go", "*.ts", "*.js", "*.java"]

Generator = Callable[[Path], Counter[str]]

# What to run in the monorepo, each with a pattern that shows the work was done.
MONOREPO_COMMANDS = {
    "check --no-cache": r"Checked [\d,]+ criteria",
    "check": r"Checked [\d,]+ criteria",
    "status": "Has a test",
    "audit": "EC-P0B-7",
    "refs": r"\d+ moved",
    "suggest": "with a likely test",
    "impact packages/team0/pkg2": "EC-P2A-1",
    "next": "EC-P",
    "show EC-P1A-5": "selects 1 test",
    "graph": "->",
    "diff HEAD~1000": "Since HEAD~1000",
    "fix --dry-run": r"Would repair [\d,]+ citations",
    "run --dry-run": "would run",
    "report --format html": "(?s)EC-P1A-5.*</html>",
}
MCP_GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}}
MCP_CALL = [
    {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": MCP_GREETING},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "check", "arguments": {}}},
]


@dataclass
class Bench:
    """The program to time, and the folder for all that is generated."""

    roadmap: str
    folder: Path


def generated(bench: Bench, name: str, make: Generator) -> tuple[Path, Counter[str]]:
    """Repositories are kept between runs, each with the findings that it must give."""
    folder, answers = bench.folder / name, bench.folder / f"{name}.json"
    if not answers.exists():
        shutil.rmtree(folder, ignore_errors=True)
        answers.write_text(json.dumps(make(folder)))
    return folder, Counter(json.loads(answers.read_text()))


def require_findings(bench: Bench, work: str, folder: Path, expected: Counter[str]) -> None:
    report = subprocess.run(
        [bench.roadmap, "check", "--no-cache", "--format", "json"], check=False, cwd=folder, capture_output=True
    )
    found = Counter(finding["rule"] for finding in json.loads(report.stdout)["findings"])
    if found != expected:
        raise SystemExit(f"{work}: found {found}, expected {expected}")


def check_jobs(bench: Bench, work: str, folder: Path, expected: Counter[str] | None) -> Iterator[Job]:
    """Nothing is timed unless the findings are the expected ones, and the same with the cache as without."""
    if expected is not None:
        require_findings(bench, work, folder, expected)
    cold = Job(work, "`check --no-cache`", [bench.roadmap, "check", "--no-cache"], folder)
    warm = Job(work, "`check`", [bench.roadmap, "check"], folder)
    floor = Job(work, "floor", ["sh", "-c", f"{GREP}; {LOG}"], folder)
    if cold.rehearse() != warm.rehearse():
        raise SystemExit(f"{work}: the cache changed the output")
    floor.rehearse()
    yield from (cold, warm, edit_job(bench, work, folder), restored_job(bench, work, folder), floor)


def clone(original: Path, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["git", "clone", "-q", original, folder], check=True)
    return folder


def restored_job(bench: Bench, work: str, original: Path) -> Job:
    """As in CI: each run has a new copy of the program, and of the cache that another clone filled."""
    earlier = clone(original, bench.folder / "earlier" / original.name)
    expected = Job(work, "`check`", [bench.roadmap, "check"], earlier).rehearse()
    folder = clone(original, bench.folder / "restored" / original.name)
    program = folder / ".git" / "roadmap-copy"

    def restore() -> None:
        program.unlink(missing_ok=True)
        shutil.copy(bench.roadmap, program)
        (folder / CACHE).parent.mkdir(exist_ok=True)
        shutil.copy(earlier / CACHE, folder / CACHE)

    job = Job(work, "`check` in a new clone, cache restored", [str(program), "check"], folder, restore)
    if job.rehearse() != expected:
        raise SystemExit(f"{work}: the restored cache changed the output")
    return job


def edit_job(bench: Bench, work: str, original: Path) -> Job:
    """A cached run after an edit to the source file that was changed last. A clone takes the edits."""
    folder = clone(original, bench.folder / "edited" / original.name)
    log = ["git", "log", "-z", "--format=", "--name-only", "--", *SOURCES]
    changed = subprocess.run(log, cwd=folder, capture_output=True, text=True, check=True).stdout.split("\0")
    source = next((folder / path for path in changed if (folder / path).is_file()), None)
    if source is None:
        raise SystemExit(f"{work}: there is no source file to edit")

    def add_a_line() -> None:
        with source.open("ab") as file:
            file.write(b"\n")

    job = Job(work, "`check` after one edit", [bench.roadmap, "check"], folder, add_a_line)
    if job.rehearse() != Job(work, "`check --no-cache`", [bench.roadmap, "check", "--no-cache"], folder).rehearse():
        raise SystemExit(f"{work}: the cache changed the output after an edit")
    return job


def verified(job: Job, proof_of_work: str) -> Job:
    output = job.rehearse()
    if not re.search(proof_of_work, output):
        raise SystemExit(f"{job.tool} did not do the work:\n{output[-2000:]}")
    return job


def criteria_jobs(bench: Bench, count: int) -> Iterator[Job]:
    work = f"{count:,} criteria"
    yield from check_jobs(
        bench, work, *generated(bench, f"criteria-{count}", partial(generate.criteria, count=count, for_duvet=False))
    )
    if shutil.which("duvet") and count <= 10_000:
        folder, _ = generated(bench, f"duvet-{count}", partial(generate.criteria, count=count, for_duvet=True))
        # It extracts an annotation for each requirement, besides those in the source.
        yield verified(Job(work, "duvet", ["duvet", "report"], folder), rf"(?s)Parsed {2 * count} annotations.*Matched")


def history_jobs(bench: Bench, commits: int, citations: int) -> Iterator[Job]:
    make = partial(generate.history, commits=commits, citations=citations)
    return check_jobs(
        bench,
        f"{commits:,} commits, {citations:,} citations",
        *generated(bench, f"history-{commits}-{citations}", make),
    )


def growth_job(bench: Bench, work: str, kind: growth.Kind, scale: int) -> Job:
    folder = bench.folder / "growth" / f"{kind.__name__}-{scale}"
    shutil.rmtree(folder, ignore_errors=True)
    task = kind(folder, scale)
    job = Job(work, f"`{task.arguments[0]} --no-cache`", [bench.roadmap, *task.arguments, "--no-cache"], folder)
    return verified(job, task.proof_of_work)


def suggest_jobs(bench: Bench, folder: Path) -> Iterator[Job]:
    cold = Job(folder.name, "`suggest --no-cache`", [bench.roadmap, "suggest", "--no-cache"], folder)
    warm = Job(folder.name, "`suggest`", [bench.roadmap, "suggest"], folder)
    # The first run with the cache fills it, and the second reads it.
    if not cold.rehearse() == warm.rehearse() == warm.rehearse():
        raise SystemExit(f"{folder.name}: the cache changed the suggestions")
    yield from (verified(cold, "likely|possible"), warm)


def real_jobs(bench: Bench, folder: Path) -> Iterator[Job]:
    yield from check_jobs(bench, folder.name, folder, None)
    yield verified(
        Job(folder.name, "`refs --no-cache`", [bench.roadmap, "refs", "--no-cache"], folder), r"\d citations?"
    )
    yield from suggest_jobs(bench, folder)
    if shutil.which("linecite"):
        listed = subprocess.run(
            ["git", "ls-files", "-z", "*.md"], cwd=folder, capture_output=True, text=True, check=True
        )
        command = ["linecite", "audit", *listed.stdout.split("\0")[:-1]]
        yield verified(Job(folder.name, "linecite", command, folder), r"number-only citations \d")


def monorepo_jobs(bench: Bench, files: int) -> Iterator[Job]:
    work = f"{files:,} files"
    folder, expected = generated(bench, f"monorepo-{files}", partial(monorepo, files=files))
    require_findings(bench, work, folder, expected)
    for command, proof_of_work in MONOREPO_COMMANDS.items():
        yield verified(Job(work, f"`{command}`", [bench.roadmap, *command.split()], folder), proof_of_work)
    call = "".join(json.dumps(message) + "\n" for message in MCP_CALL)
    yield verified(Job(work, "`check` over `mcp`", [bench.roadmap, "mcp"], folder, given=call), "moved-ref")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, help="real repositories to time as well")
    parser.add_argument("--large", action="store_true", help="add ten times the criteria, commits and citations")
    parser.add_argument("--growth", action="store_true", help="measure only how the work grows with its input")
    parser.add_argument("--monorepo", action="store_true", help="time only each command in a monorepo, at two sizes")
    parser.add_argument("--roadmap", type=Path, help="time this program, and build nothing")
    parser.add_argument("--generated", type=Path, default=ROOT / "target/bench", help="where to keep what is generated")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    if options.roadmap is None:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    bench = Bench(str((options.roadmap or ROOT / "target/release/roadmap").resolve()), options.generated.resolve())
    bench.folder.mkdir(parents=True, exist_ok=True)
    if options.monorepo:
        sizes = zip(monorepo_jobs(bench, 5_000), monorepo_jobs(bench, 50_000), strict=True)
        print(sizes_table(list(sizes), options.runs))
        return
    pairs = [
        (growth_job(bench, work, kind, 1), growth_job(bench, work, kind, 10)) for work, kind in growth.KINDS.items()
    ]
    print(growth_table(pairs, options.runs), end="\n\n")
    if options.growth:
        return
    jobs: list[Job] = []
    for count in [1_000, 10_000] + [100_000] * options.large:
        jobs += criteria_jobs(bench, count)
    for commits, citations in [(5_000, 1_000)] + [(50_000, 1_000), (5_000, 10_000)] * options.large:
        jobs += history_jobs(bench, commits, citations)
    for folder in options.repositories:
        jobs += real_jobs(bench, folder.resolve())
    print(table(jobs, options.runs))


if __name__ == "__main__":
    main()
