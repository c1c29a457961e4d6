#!/usr/bin/env python3
"""Draws citations at random from real repositories, and prints what is needed to judge each verdict."""

import argparse
import json
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# How many lines are shown around a citation, and at most from the code that it cites.
CONTEXT = 2
MOST_LINES = 8


@dataclass
class Citation:
    repository: Path
    doc: str
    line: int
    verdict: str
    cited: range
    path: str
    now: range
    commit: str | None


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", *arguments], check=False, cwd=repository, capture_output=True, text=True, errors="replace"
    )
    return done.stdout


def sure_citations(roadmap: Path, repository: Path) -> list[Citation]:
    """The citations in living text that are called fresh or moved."""
    command = [str(roadmap), "refs", "--no-cache", "--format", "json"]
    report = subprocess.run(command, cwd=repository, capture_output=True, check=True)
    found = []
    for ref in json.loads(report.stdout)["refs"]:
        if ref["verdict"] in ("fresh", "moved") and not ref["frozen"]:
            cited = range(ref["cited"]["start"], ref["cited"]["end"] + 1)
            now = range(ref["now"]["start"], ref["now"]["end"] + 1)
            path = ref["now"]["path"]
            found.append(Citation(repository, ref["doc"], ref["line"], ref["verdict"], cited, path, now, ref["commit"]))
    return found


def excerpt(citation: Citation, revision: str, path: str, numbers: range) -> str:
    lines = git(citation.repository, "show", f"{revision}:{path}").split("\n")
    first = max(numbers.start - CONTEXT, 1)
    last = min(numbers.stop - 1 + CONTEXT, numbers.start + MOST_LINES, len(lines))
    shown = (f"  {'>' if n in numbers else ' '}{n:5} {lines[n - 1][:400]}" for n in range(first, last + 1))
    return "\n".join(shown)


def describe(number: int, citation: Citation) -> str:
    cited = f"{citation.cited.start}-{citation.cited.stop - 1}"
    parts = [
        f"{number}. {citation.repository.name} {citation.doc}:{citation.line} cites {cited}: {citation.verdict}",
        excerpt(citation, "HEAD", citation.doc, range(citation.line, citation.line + 1)),
        f"  today, in {citation.path} (read against {citation.commit or 'no commit'}):",
        excerpt(citation, "HEAD", citation.path, citation.now),
    ]
    return "\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="clones with their whole history")
    parser.add_argument("--roadmap", type=Path, default=ROOT / "target/release/roadmap")
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--seed", type=int, required=True, help="use a new one after any tuning")
    options = parser.parse_args()
    pool = []
    for repository in options.repositories:
        pool += sure_citations(options.roadmap.resolve(), repository)
    sample = random.Random(options.seed).sample(pool, min(options.size, len(pool)))
    print(f"{len(sample)} of {len(pool)} citations\n")
    for number, citation in enumerate(sample, 1):
        print(describe(number, citation))


if __name__ == "__main__":
    main()
