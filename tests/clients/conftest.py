"""A small project for the real clients of both servers. Run `cargo build` first."""

import subprocess
from pathlib import Path

import pytest

ROADMAP = str(Path(__file__).resolve().parents[2] / "target/debug/roadmap")

SPEC = """### Phase 1 — Sums (SUM)

**Exit criteria**
- [ ] EC-SUM-1 — Numbers are added.
- [ ] EC-SUM-2 — A negative number is refused.
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/v1.md").write_text(SPEC, encoding="utf-8")
    (tmp_path / "sums.py").write_text("def add(a, b):\n    return a + b\n")
    (tmp_path / "test_sums.py").write_text(
        "from sums import add\n\ndef test_numbers_are_added():\n    assert add(1, 2) == 3\n"
    )
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], cwd=tmp_path, check=True)
    return tmp_path
