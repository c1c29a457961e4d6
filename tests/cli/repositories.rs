use crate::support::samples::*;
use crate::support::{Repo, assert_has, rows};

fn shifted() -> Repo {
    let repo = citing("- [ ] EC-A-1 — See sync.py:8.\n");
    repo.commit(&[("src/sync.py", &sync(5))]);
    repo
}

// EC-FILES-4
#[test]
fn checkouts_of_every_shape_give_the_same_verdict() {
    for steps in [
        &["switch -q --detach"][..],
        &["update-index --split-index"],
        &["sparse-checkout set --sparse-index docs"],
        &["gc -q"],
        &[
            "config core.autocrlf true",
            "rm -q -r --cached .",
            "reset -q --hard",
        ],
    ] {
        let repo = shifted();
        for step in steps {
            repo.git(step);
        }
        assert_eq!(repo.refs(), ["moved src/sync.py 13"], "{steps:?}");
    }
}

// EC-FILES-4
#[test]
fn a_linked_work_tree_and_a_submodule_are_repositories_of_their_own() {
    let outer = shifted();
    let inner = shifted();
    outer.git("worktree add -q ../linked HEAD~1");
    assert_eq!(
        rows(&outer.json("-C ../linked refs")["refs"], "verdict"),
        ["fresh"]
    );
    outer.git(&format!(
        "-c protocol.file.allow=always submodule -q add '{}' inner",
        inner.root.display()
    ));
    assert_eq!(outer.criteria("doc"), ["notes.md"]);
    assert_eq!(
        rows(&outer.json("-C inner refs")["refs"], "verdict"),
        ["moved"]
    );
}

// EC-FILES-4
#[test]
fn a_rebase_in_progress_does_not_make_a_citation_fresh() {
    let repo = diverged("Retries are at sync.py:9.\n");
    repo.write("clash.txt", "ours\n");
    repo.git("add -A");
    repo.git("commit -q --amend --no-edit");
    repo.git("switch -q main");
    repo.commit(&[("clash.txt", "theirs\n")]);
    assert_ne!(repo.try_git("rebase main topic").code, 0);
    assert_eq!(repo.refs(), ["moved src/sync.py 14"]);
}

// EC-FILES-5
#[test]
fn without_history_everything_else_is_still_checked() {
    for (init, verdict) in [
        ("", "unknown"),
        ("init -q --object-format=sha256", "unknown"),
        ("init -q", "fresh src/sync.py 8"),
    ] {
        let repo = Repo::without_git();
        if !init.is_empty() {
            repo.git(init);
        }
        repo.write("src/sync.py", sync(0));
        repo.write("notes.md", "- [x] EC-A-1 — Unproven.\n\nSee sync.py:8.\n");
        assert_eq!(repo.refs(), [verdict], "{init}");
        assert_eq!(repo.rules()[0], "unproven-done");
    }
}

// EC-FILES-6
#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read_or_written() {
    let repo = citing("See ../secret.py:1 and link.py:1.\n");
    let outside = "- [ ] EC-OUT-1 — See sync.py:8.\n";
    repo.write("../secret.md", outside);
    repo.write("../secret.py", "PASSWORD = 1\n");
    for (target, link) in [
        ("../secret.md", "link.md"),
        ("../secret.py", "link.py"),
        ("..", "up"),
    ] {
        std::os::unix::fs::symlink(target, repo.root.join(link)).unwrap();
    }
    repo.commit(&[]);
    repo.commit(&[("src/sync.py", &sync(5))]);
    assert_eq!(repo.refs(), ["external"; 2]);
    assert_eq!(repo.criteria("id"), NONE);
    repo.exits(0, "fix");
    assert_eq!(repo.read("../secret.md"), outside);
    std::os::unix::fs::symlink("../secret.md", repo.root.join("roadmap.lock")).unwrap();
    assert_has(&repo.exits(2, "pin").err, &["outside the repository"]);
}
