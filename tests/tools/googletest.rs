//! Selection and results, beside a real GoogleTest program.

use crate::support::samples::{SPEC, proven_by};
use crate::support::{Repo, Run, rows};

// EC-COMPILED-5, EC-COMPILED-7
#[test]
fn the_selection_and_results_are_those_of_googletest() {
    let filters = ["Cart.Adds", "*.Removes-Basket.*", "Bas?et.*:Cart.A*"];
    let commands = filters.map(|filter| format!("./unit --gtest_filter={filter}"));
    let repo = Repo::with(&[
        ("a.cpp", include_str!("../fixtures/results/cart_test.cpp")),
        (SPEC, &proven_by(&commands.each_ref().map(String::as_str))),
        ("roadmap.yaml", "allow: ['./unit *']\n"),
        (".gitignore", "unit\n*.xml\n"),
    ]);
    let mut compiler = repo.command("g++", "a.cpp -o unit -lgtest -lgtest_main -pthread");
    assert!(compiler.status().unwrap().success());

    let program = repo.root.join("unit");
    let executed = filters.map(|filter| {
        let arguments = format!("--gtest_filter={filter}");
        let mut command = repo.command(program.to_str().unwrap(), &arguments);
        let output = Run::from(command.output().unwrap()).out;
        let names: Vec<&str> = output
            .lines()
            .filter_map(|line| line.strip_prefix("[ RUN      ] "))
            .collect();
        names.join(", ").replace('.', "::")
    });
    assert_eq!(repo.tests(), executed);

    repo.exits(1, "run --out r.xml");
    assert_eq!(
        rows(&repo.json("status --results r.xml")["criteria"], "proof"),
        ["passing", "failing", "passing"]
    );
}
