"""Repositories in which one thing grows, to show work that grows faster than its input.

Each kind writes a repository at a scale, and gives the command to run with a pattern that shows the work was done.
"""

import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from generate import Files, write_history


@dataclass
class Task:
    arguments: list[str]
    proof_of_work: str


def roadmap(items: Iterable[str]) -> str:
    return "# Roadmap\n\n### Phase 1 — Work (W)\n\n**Exit criteria**\n" + "".join(f"- {item}\n" for item in items)


def module(name: str, length: int, verb: str = "load") -> str:
    return "".join(f"{name}_rate_{line} = {verb}_{name}({line})\n" for line in range(length))


def pytest_file(topic: str) -> str:
    return "".join(f"def test_{topic}_{number}():\n    assert run({number})\n\n\n" for number in range(20))


def notes(sentences: Iterable[str]) -> Files:
    return {"docs/notes.md": "\n\n".join(sentences) + "\n"}


def commit(folder: Path, *commits: Files) -> None:
    write_history(folder, iter(commits))


def commands_and_tests(folder: Path, scale: int) -> Task:
    """Each criterion has a command that picks one file's tests from the whole suite."""
    parts = range(60 * scale)
    files = {f"tests/test_part{part}.py": pytest_file(f"area{part}z") for part in parts}
    items = (f"[x] EC-W-{part + 1} — It works. Proven by `pytest -k 'area{part}z and not flaky'`." for part in parts)
    commit(folder, files | {"specs/roadmap.md": roadmap(items)})
    return Task(["check"], rf"Checked {len(parts):,} criteria.*no findings")


def tests_still_to_come(folder: Path, scale: int) -> Task:
    """Open criteria have commands that match no test yet."""
    files = {f"tests/test_part{part}.py": pytest_file(f"batch_{part}_is_stored") for part in range(25 * scale)}
    planned = range(1, 5 * scale + 1)
    items = (f"[ ] EC-W-{number} — It works. Proven by `pytest -k lease_expires_{number}`." for number in planned)
    commit(folder, files | {"specs/roadmap.md": roadmap(items)})
    return Task(["check"], rf"Checked {len(planned):,} criteria")


def tests_in_one_file(folder: Path, scale: int) -> Task:
    """One Rust file has all the tests, and each asserts through a helper of its own."""
    source = "".join(
        f"fn verify_{number}() {{ assert!(run({number})); }}\n\n"
        f"// EC-W-{number % 100 + 1}\n#[test]\nfn case_{number}() {{ verify_{number}(); }}\n\n"
        for number in range(600 * scale)
    )
    items = (f"[x] EC-W-{number} — It works." for number in range(1, 101))
    commit(folder, {"src/lib.rs": source, "specs/roadmap.md": roadmap(items)})
    return Task(["check"], "Checked 100 criteria")


def renamed_folder(folder: Path, scale: int) -> Task:
    """Every file of a folder is cited, and then the folder is renamed."""
    parts = range(120 * scale)
    files = {f"old/part{part}.py": module(f"part{part}", 200) for part in parts}
    commit(folder, files | notes(f"See `old/part{part}.py:20`." for part in parts))
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run(["git", "mv", "old", "new"], cwd=folder, check=True)
    subprocess.run(["git", *identity, "commit", "-qm", "Rename"], cwd=folder, check=True)
    return Task(["refs"], rf"new/part{parts[-1]}\.py")


def files_with_one_name(folder: Path, scale: int) -> Task:
    """Each citation has a bare file name that all the files have, and a name that one of them has."""
    parts = range(50 * scale)
    files = {f"part{part}/settings.py": module(f"part{part}", 60) for part in parts}
    commit(folder, files | notes(f"`part{part}_rate_19` (`settings.py:20`) is set once." for part in parts))
    return Task(["check"], rf"{len(parts):,} citations.*no findings")


def rewritten_file(folder: Path, scale: int) -> Task:
    """Every tenth line of a file is cited, and then every line is edited."""
    length = 1_000 * scale
    cited = notes(f"See `rates.py:{line}`." for line in range(1, length, 10))
    commit(folder, cited | {"rates.py": module("tax", length)}, {"rates.py": module("tax", length, "fetch")})
    return Task(["check"], "changed-ref")


def reworded_criteria(folder: Path, scale: int) -> Task:
    """Criteria without IDs are all reworded at once."""
    numbers = range(200 * scale)
    path = "specs/roadmap.md"
    commit(folder, {path: roadmap(f"[ ] The queue keeps batch {number} in order" for number in numbers)})
    reworded = roadmap(f"[ ] The worker keeps batch {number} in sequence" for number in numbers)
    (folder / path).write_text(reworded, encoding="utf-8")
    return Task(["diff", "HEAD"], "reworded")


def results_with_shared_names(folder: Path, scale: int) -> Task:
    """Every test file has the same test names, and every test ran with five parameters."""
    parts = range(100 * scale)
    files = {f"tests/test_part{part}.py": f'"""EC-W-{part + 1}"""\n\n{pytest_file("step")}' for part in parts}
    commit(folder, files | {"specs/roadmap.md": roadmap(f"[x] EC-W-{part + 1} — It works." for part in parts)})
    cases = "".join(
        f'<testcase classname="tests.test_part{part}" name="test_step_{number}[{part}-{parameter}]"/>\n'
        for part in parts
        for number in range(20)
        for parameter in range(5)
    )
    (folder / "results.xml").write_text(f'<testsuite name="pytest">\n{cases}</testsuite>\n')
    return Task(["audit", "--results", "results.xml"], rf"of {len(parts):,} criteria met .100%")


def links_in_one_sheet(folder: Path, scale: int) -> Task:
    """A sheet links each criterion to its own test, and all the tests are in one file."""
    numbers = range(1, 300 * scale + 1)
    tests = "".join(f"def test_case_{number}():\n    assert run({number})\n\n\n" for number in numbers)
    items = (f"[x] EC-W-{number} — It works." for number in numbers)
    commit(folder, {"tests/test_all.py": tests, "specs/roadmap.md": roadmap(items)})
    answers = (f"## For `EC-W-{number}`\n\n- [x] `tests/test_all.py::test_case_{number}`\n\n" for number in numbers)
    (folder / "sheet.txt").write_text("".join(answers))
    return Task(["link", "--from", "sheet.txt", "--dry-run"], rf"test_case_{numbers[-1]}")


def documents_given_ids(folder: Path, scale: int) -> Task:
    """Every document is rewritten at once, and then read again as unsaved text."""
    numbers = range(400 * scale)
    commit(folder, {f"specs/{number // 50}/s{number}.md": roadmap([f"[ ] Thing {number} works."]) for number in numbers})
    return Task(["ids", "--dry-run"], rf"s{numbers[-1]}\.md")


Kind = Callable[[Path, int], Task]

KINDS: dict[str, Kind] = {
    "Commands and tests": commands_and_tests,
    "Tests still to come": tests_still_to_come,
    "Tests in one file": tests_in_one_file,
    "A renamed folder": renamed_folder,
    "Files with one name": files_with_one_name,
    "A rewritten file": rewritten_file,
    "Reworded criteria": reworded_criteria,
    "Results with shared names": results_with_shared_names,
    "Links in one sheet": links_in_one_sheet,
    "Documents given IDs": documents_given_ids,
}
