use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

// EC-FILES-1
#[test]
fn files_give_the_same_result_however_they_are_saved() {
    let files = [
        (SPEC, spec(&["[x] AC-A-1 — Café. Proven by `pytest -k retry`.", "[ ] AC-A-2 — b"])),
        ("roadmap.yaml", "# Café\nids: [AC]\n".to_owned()),
        (
            "out.xml",
            "<testsuite name=\"é\">\n<testcase classname=\"test_a\" name=\"test_retry\"/>\n</testsuite>\n".to_owned(),
        ),
    ];
    let forms: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().into(),
        |text| {
            format!("\u{FEFF}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{FEFF}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        |text| {
            text.replace("] AC-", "]\u{A0}AC\u{2011}")
                .replace("- [", "-\t[")
                .replace("Exit", "EXIT")
                .into()
        },
    ];
    let repo = Repo::with(&[("test_a.py", "def test_retry():\n    assert up()\n")]);
    for (index, form) in forms.iter().enumerate() {
        files
            .iter()
            .for_each(|(path, text)| repo.write(path, form(text)));
        assert_eq!(
            rows(
                &repo.json("status --results out.xml")["criteria"],
                "id phase line proof text"
            ),
            [
                "AC-A-1 A 4 passing Café. Proven by `pytest -k retry`.",
                "AC-A-2 A 5 none b"
            ],
            "form {index}"
        );
    }
}

// EC-FILES-1
#[test]
fn file_names_may_have_spaces_and_any_script() {
    let repo = Repo::with(&[
        ("my code/同期.py", &sync(0)),
        ("план работ.md", "See `my code/同期.py:8`.\n"),
    ]);
    repo.commit(&[("my code/同期.py", &sync(2))]);
    repo.exits(0, "fix");
    assert_eq!(repo.read("план работ.md"), "See `my code/同期.py:10`.\n");
}

// EC-FILES-2
#[test]
fn input_past_a_limit_is_refused_by_name() {
    let repo = Repo::empty();
    repo.write("a-huge.md", vec![b'a'; (16 << 20) + 1]);
    repo.write("b-deep.md", format!("{} a\n", ">".repeat(5000)));
    repo.write(
        "c_test.py",
        format!("# EC-A-1\nx = {}{}\n", "(".repeat(5000), ")".repeat(5000)),
    );
    repo.write("d.py", "# EC-A-1..999999999\n");
    repo.write(
        SPEC,
        proven_by(&[&format!("pytest -k {}", "a".repeat(20_000))]),
    );
    assert_eq!(
        repo.findings("path severity rule"),
        [
            "a-huge.md error unreadable-file",
            "b-deep.md error unreadable-file",
            "c_test.py warning unreadable-file",
            "d.py warning malformed-spec",
            "specs/v1.md warning malformed-spec"
        ]
    );
    assert_has(
        &repo.run("check").out,
        &[
            "16 MiB",
            "limit of 100\n",
            "limit of 500",
            "1000 IDs",
            "16 KiB",
        ],
    );
}

// EC-FILES-3
#[test]
fn control_characters_never_reach_the_terminal() {
    let repo = Repo::with(&[(
        SPEC,
        &spec(&["[x] EC-A-1 — Red \x1b[31m\x07 and \u{202E}reversed\u{9B}."]),
    )]);
    for command in [
        "check",
        "show EC-A-1",
        "audit",
        "report",
        "check --format github",
    ] {
        let out = repo.run(command).out;
        assert_has(&out, &["EC-A-1"]);
        assert!(
            !out.contains(['\x1b', '\x07', '\u{202E}', '\u{9B}']),
            "{command}: {out:?}"
        );
    }
}
