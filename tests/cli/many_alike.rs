//! Inputs with so many things alike that an index or a shortlist gives the answer.

use crate::support::samples::*;
use crate::support::{Repo, rows};

fn settings(part: usize) -> String {
    format!("import os\nlimit_{part} = read_limit({part})\ntimeout = read_timeout()\n")
}

fn with_many_settings(notes: &str) -> Repo {
    let repo = Repo::empty();
    for part in 10..40 {
        repo.write(&format!("part{part}/settings.py"), settings(part));
    }
    repo.commit(&[("notes.md", notes)]);
    repo
}

#[test]
fn a_name_picks_its_file_among_many_of_one_name() {
    let mut notes = String::new();
    let mut expected = Vec::new();
    for part in 10..40 {
        notes += &format!("`limit_{part}` (`settings.py:2`) is read once.\n\n");
        expected.push(format!("fresh part{part}/settings.py 2"));
    }
    assert_eq!(with_many_settings(&notes).refs(), expected);
}

#[test]
fn a_weak_clue_rules_out_none_of_many_files() {
    let repo = with_many_settings("Nothing is cited yet.\n");
    // One file has the name, but its cited line is blank.
    repo.commit(&[("part10/settings.py", "retries = 1\n\n\n\n")]);
    repo.commit(&[("notes.md", "`retries` (`settings.py:3`) follows it.\n")]);
    let refs = repo.json("refs");
    assert_eq!(rows(&refs["refs"], "verdict"), ["ambiguous"]);
    assert_eq!(refs["refs"][0]["candidates"].as_array().unwrap().len(), 30);
}

#[test]
fn a_file_is_found_in_a_renamed_folder_of_hundreds() {
    let repo = Repo::empty();
    for part in 100..420 {
        repo.write(&format!("old/part{part}.py"), settings(part));
    }
    repo.commit(&[("notes.md", "See old/part100.py:3 and old/part419.py:3.\n")]);
    repo.git("mv old new");
    repo.commit(&[]);
    assert_eq!(
        repo.refs(),
        ["moved new/part100.py 3", "moved new/part419.py 3"]
    );
}

#[test]
fn a_result_goes_to_its_own_file_among_many_tests_of_one_name() {
    let repo = Repo::with(&[("go.mod", "module example.org/app\n")]);
    let mut items = String::new();
    let mut cases = String::new();
    let mut expected = Vec::new();
    for part in 0..12 {
        let id = |offset: usize| format!("EC-A-{}", 4 * part + offset);
        let python = format!(
            "class TestUp:\n    # {}\n    def test_up(self):\n        assert up()\n",
            id(1)
        );
        let go = format!(
            "package p\n\n// {}\nfunc TestUp(t *testing.T) {{ t.Fatal(up()) }}\n",
            id(2)
        );
        let script = format!(
            "// {}\nit('goes up', () => {{ expect(up()).toBe(1) }})\n",
            id(3)
        );
        let java = format!(
            "class UpTest {{\n  // {}\n  @Test void up() {{ assertTrue(run()); }}\n}}\n",
            id(4)
        );
        let tests = [
            (
                format!("tests/test_p{part}.py"),
                python,
                format!("test_p{part}.TestUp"),
                "test_up",
            ),
            (
                format!("p{part}/up_test.go"),
                go,
                format!("example.org/app/p{part}"),
                "TestUp",
            ),
            (
                format!("web/p{part}.test.ts"),
                script,
                format!("p{part}.test.ts"),
                "goes up",
            ),
            (
                format!("src/test/java/p{part}/UpTest.java"),
                java,
                format!("p{part}.UpTest"),
                "up",
            ),
        ];
        for (index, (path, source, class, name)) in tests.into_iter().enumerate() {
            repo.write(&path, source);
            items += &format!("- [x] {} — a\n", id(index + 1));
            let (inner, proof) = if part == 3 {
                ("<failure/>", "failing")
            } else {
                ("", "passing")
            };
            cases += &format!(r#"<testcase classname="{class}" name="{name}">{inner}</testcase>"#);
            expected.push(proof);
        }
    }
    repo.commit(&[(SPEC, &items)]);
    repo.write("out.xml", format!("<testsuite>{cases}</testsuite>"));
    let status = repo.json("status --results out.xml");
    assert_eq!(rows(&status["criteria"], "proof"), expected);
}

#[test]
fn a_reworded_criterion_is_paired_by_its_rare_words() {
    let item = |subject, batch| format!("- [ ] The {subject} keeps batch {batch} in order\n");
    let document = |items: String| format!("## Exit criteria\n\n{items}");
    let old = (0..30).map(|batch| item("queue", batch));
    let repo = Repo::with(&[(SPEC, &document(old.collect()))]);
    let new = (0..30).map(|batch| item("worker", batch));
    repo.write(SPEC, document(new.collect()));
    let diff = repo.json("diff HEAD");
    let changes = diff["changes"].as_array().unwrap();
    assert_eq!(changes.len(), 30);
    for change in changes {
        let mut words = rows(&change["words"], "side text");
        words.retain(|run| run.starts_with("old"));
        assert_eq!(words, ["old queue"]);
    }
}
