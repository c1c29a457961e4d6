//! Small documents and source files that many tests share.

use super::Repo;

pub const SPEC: &str = "specs/v1.md";
pub const NONE: [&str; 0] = [];

/// The manifest of a crate whose only tests are those under `tests/`.
pub const CRATE: &str = "[package]\nname = \"app\"\nedition = \"2021\"\n\
    [lib]\ndoctest = false\ntest = false\n[workspace]\n";

pub const PYTHON_TESTS: &str = "import pytest\n\n\
    class Shared:\n    def test_base(self):\n        assert up()\n\n\
    class TestSave(Shared):\n    @pytest.mark.slow\n    def test_conflict(self):\n        \
    assert up()\n\n\
    @pytest.mark.parametrize('mode', ['wifi', 'cell'])\n\
    def test_retry(mode):\n    assert up(mode)\n";

/// Python with `imports` lines, then seven lines for each function.
pub fn module(imports: usize, functions: &[&str]) -> String {
    let mut source = String::new();
    for index in 0..imports {
        source += &format!("import dependency_{index}\n");
    }
    for name in functions {
        source += &format!("def {name}(job):\n");
        source += &format!("    parsed = read_{name}(job)\n");
        source += "    if not parsed:\n        return None\n";
        source += &format!("    return keep_{name}(parsed)\n\n\n");
    }
    source
}

/// `upload` is defined on line 8, plus `imports`.
pub fn sync(imports: usize) -> String {
    module(imports, &["login", "upload", "logout"])
}

pub fn phase(number: usize, alias: &str, depends_on: &str, items: &[&str]) -> String {
    let items: String = items.iter().map(|item| format!("- {item}\n")).collect();
    format!(
        "### Phase {number} — Work on {alias} ({alias})\n\n**Exit criteria**\n{items}\n\
         **Depends on**\n- {depends_on}\n\n"
    )
}

/// A roadmap of one phase, `A`, whose first criterion is on line 4.
pub fn spec(items: &[&str]) -> String {
    phase(1, "A", "(none)", items)
}

/// A done criterion for each command.
pub fn proven_by(commands: &[&str]) -> String {
    let item = |(command, number)| format!("[x] EC-A-{number} — It works. Proven by `{command}`.");
    let items: Vec<String> = commands.iter().zip(1..).map(item).collect();
    spec(&items.iter().map(String::as_str).collect::<Vec<_>>())
}

/// A repository whose `notes.md` was written against `sync(0)`.
pub fn citing(notes: &str) -> Repo {
    let repo = Repo::with(&[("src/sync.py", &sync(0))]);
    repo.commit(&[("notes.md", notes)]);
    repo
}

/// A citation written on a branch, which is then rebased over five new lines.
pub fn rebased(notes: &str) -> Repo {
    let repo = diverged(notes);
    repo.git("rebase -q main");
    repo
}

/// As [`rebased`], before the rebase, on the branch `topic`.
pub fn diverged(notes: &str) -> Repo {
    let repo = Repo::with(&[("src/sync.py", &sync(0))]);
    repo.git("switch -q -c topic");
    repo.commit(&[("notes.md", notes)]);
    repo.git("switch -q main");
    repo.commit(&[("src/sync.py", &sync(5))]);
    repo.git("switch -q topic");
    repo
}

/// Three phases, with a met, an unproven and two open criteria, and one moved citation.
pub fn project() -> Repo {
    let store = phase(
        1,
        "STORE",
        "(none)",
        &["[x] EC-STORE-1 — Records are kept."],
    );
    let sync_items = [
        "[x] EC-SYNC-1 — Uploads are retried (`sync.py:8`).",
        "[ ] EC-SYNC-2 — Conflicts are refused.",
    ];
    let later = phase(2, "SYNC", "STORE", &sync_items)
        + &phase(3, "UI", "SYNC", &["[ ] EC-UI-1 — It shows."]);
    let repo = Repo::with(&[
        (SPEC, &format!("# Notes app\n\n{store}{later}")),
        ("src/sync.py", &sync(0)),
        (
            "tests/test_store.py",
            "import store\n\n# EC-STORE-1\ndef test_keeps():\n    assert store.keep(1)\n",
        ),
    ]);
    repo.commit(&[("src/sync.py", &sync(2))]);
    repo
}
