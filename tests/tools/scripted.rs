//! Selection and results beside the real RSpec, Minitest, PHPUnit and bats.

use serde_json::Value;

use crate::support::samples::{SPEC, proven_by};
use crate::support::{Repo, Run, rows};

fn with_sample(spec: &str, path: &str) -> Repo {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/results/scripted"
    );
    let source = std::fs::read_to_string(format!("{folder}/{path}")).unwrap();
    Repo::with(&[(SPEC, spec), (path, &source)])
}

fn output_of(repo: &Repo, command: &str) -> String {
    let (program, arguments) = command.split_once(' ').unwrap();
    Run::from(repo.command(program, arguments).output().unwrap()).out
}

// EC-SCRIPTED-5
#[test]
fn the_selection_is_what_rspec_lists() {
    let commands = [
        "rspec spec/loan_spec.rb",
        "rspec -e 'Loan#lend when'",
        "rspec -e lends -e waits",
        "rspec -E 'AC-[13]'",
        "rspec spec/loan_spec.rb:4",
        "rspec spec/loan_spec.rb:9:14",
        "rspec spec/loan_spec.rb:12",
        "rspec --tag slow",
        "rspec --tag speed:low",
        "rspec spec/loan_spec.rb --tag '~slow'",
        "rspec -e lends --tag slow",
        "rspec spec/loan_spec.rb:4 -e waits",
        "rspec -e refuses --tag '~slow'",
        "rspec --tag fast",
    ];
    let repo = with_sample(&proven_by(&commands), "spec/loan_spec.rb");
    let status = repo.json("status");
    for (index, command) in commands.into_iter().enumerate() {
        let listing = output_of(&repo, &format!("{command} --dry-run --format json"));
        let listing: Value = serde_json::from_str(&listing).unwrap();
        let mut listed = rows(&listing["examples"], "line_number");
        let mut selected = rows(&status["criteria"][index]["tests"], "line");
        listed.sort();
        listed.dedup();
        selected.sort();
        assert_eq!(selected, listed, "{command}");
    }
}

// EC-SCRIPTED-5
#[test]
fn the_selection_is_what_bats_counts() {
    let commands = [
        "bats tests/loan.bats",
        "bats tests -f 'lends|waits'",
        "bats tests -f '^refuses'",
        "bats tests --filter-tags slow",
        "bats tests --filter-tags '!slow' -f AC",
        "bats . -f lends",
        "bats -r . -f lends",
    ];
    let repo = with_sample(&proven_by(&commands), "tests/loan.bats");
    let status = repo.json("status");
    for (index, command) in commands.into_iter().enumerate() {
        let selected = rows(&status["criteria"][index]["tests"], "name");
        let count = output_of(&repo, &format!("{command} --count"));
        assert_eq!(selected.len().to_string(), count.trim(), "{command}");
    }
}

// EC-SCRIPTED-6
#[test]
fn run_tells_a_pass_from_a_failure_of_tests_that_a_mention_links() {
    for path in [
        "spec/loan_spec.rb",
        "test/loan_test.rb",
        "tests/LoanTest.php",
        "tests/loan.bats",
    ] {
        let repo = with_sample("- [x] AC-1 — a\n- [x] AC-2 — b\n", path);
        repo.commit(&[("roadmap.yaml", "ids: [AC]\n")]);
        let run = repo.exits(1, "run --out r.xml");
        let proofs = rows(&repo.json("status --results r.xml")["criteria"], "proof");
        assert_eq!(proofs, ["passing", "failing"], "{run:#?}");
    }
}
