//! Buffers and refreshing, which only a long-lived process uses.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{Buffers, History, Missing, Repo, Snapshot};

/// Runs git with no settings but the repository's own, and says whether it succeeded.
fn try_git(folder: &Path, arguments: &str) -> bool {
    let output = Command::new("git")
        .current_dir(folder)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"])
        .args(shlex::split(arguments).unwrap())
        .output();
    output.unwrap().status.success()
}

#[track_caller]
fn git(folder: &Path, arguments: &str) {
    assert!(try_git(folder, arguments), "git {arguments}");
}

fn commit(folder: &Path, path: &str, content: &str) {
    std::fs::write(folder.join(path), content).unwrap();
    git(folder, &format!("add --force {path}"));
    git(folder, "commit --message change");
}

/// A repository in which `a.md` has had two versions.
fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    git(folder.path(), "init --initial-branch main");
    commit(folder.path(), "a.md", "first\n");
    commit(folder.path(), "a.md", "second\n");
    folder
}

fn clone_of(source: &TempDir, options: &str) -> TempDir {
    git(source.path(), "config uploadpack.allowFilter true");
    let clone = tempfile::tempdir().unwrap();
    let url = format!("file://{}", source.path().display());
    git(clone.path(), &format!("clone {options} '{url}' ."));
    clone
}

fn open(folder: &TempDir) -> Arc<Repo> {
    Arc::new(Repo::open(folder.path(), true).unwrap())
}

fn history(repo: &Repo) -> &History {
    repo.require_history().unwrap()
}

fn buffers(paths: &[&str], content: &str) -> Buffers {
    let buffer = |path: &&str| (path.to_string(), Arc::from(content));
    paths.iter().map(buffer).collect()
}

#[test]
fn every_read_sees_a_buffer() {
    let folder = project();
    let repo = open(&folder);
    let older = history(&repo).resolve("HEAD~").unwrap();
    let older_blob = history(&repo).file(older, "a.md").unwrap().unwrap();

    let snapshot = Snapshot::with_buffers(&repo, &buffers(&["a.md"], "first\r\n"));

    assert!(snapshot.is_unsaved("a.md"));
    assert_eq!(snapshot.text("a.md").unwrap().as_str(), "first\n");
    assert!(snapshot.holds("a.md", older_blob));
    assert!(!snapshot.differs_from(older, "a.md"));
    assert!(snapshot.differs_from(snapshot.tip().unwrap(), "a.md"));
}

#[test]
fn a_new_buffer_is_listed_if_it_would_be_once_saved() {
    let folder = project();
    commit(folder.path(), ".gitignore", "build/\n*.log\n");
    commit(folder.path(), "tracked.log", "");
    std::fs::remove_file(folder.path().join("tracked.log")).unwrap();
    git(folder.path(), "init nested");
    let listed = ["new/deep/b.md", "tracked.log"];
    let left_out = ["build/b.md", "b.log", "nested/b.md", ".git/b.md", "../b.md"];
    let all = buffers(&[&listed[..], &left_out].concat(), "text");

    let snapshot = Snapshot::with_buffers(&open(&folder), &all);

    let expected = [".gitignore", "a.md", "new/deep/b.md", "tracked.log"];
    assert_eq!(snapshot.files.all(), expected);
    assert!(snapshot.bytes("b.log").is_err());
}

#[test]
fn a_refresh_notices_an_amend_and_frees_the_old_repository() {
    let folder = project();
    let repo = open(&folder);
    let original = history(&repo).head().unwrap();
    assert!(history(&repo).earlier_forms(original).is_empty());
    assert!(Arc::ptr_eq(&repo, &repo.refresh()));

    git(folder.path(), "commit --amend --message reworded");
    let refreshed = repo.refresh();

    let amended = history(&refreshed).head().unwrap();
    let forms = history(&refreshed).earlier_forms(amended);
    assert_eq!(forms.last().map(|form| form.id), Some(original.id));
    assert!(Arc::ptr_eq(&repo.cache, &refreshed.cache));
    assert_eq!(Arc::strong_count(&repo), 1);

    git(folder.path(), "reflog expire --expire=now --all");
    let expired = refreshed.refresh();
    let amended = history(&expired).head().unwrap();
    assert!(history(&expired).earlier_forms(amended).is_empty());
}

#[test]
fn a_refresh_notices_a_merge_under_way() {
    let folder = project();
    git(folder.path(), "switch --create topic HEAD~");
    commit(folder.path(), "a.md", "conflicting\n");
    let repo = open(&folder);
    assert!(history(&repo).is_at_rest());

    assert!(!try_git(folder.path(), "merge main"));

    assert_eq!(history(&repo.refresh()).incoming().len(), 1);
}

#[test]
fn a_refresh_notices_a_deepened_clone() {
    let source = project();
    let clone = clone_of(&source, "--depth 1");
    let depth = |repo: &Repo| {
        let head = history(repo).head().unwrap();
        history(repo).ancestry(head).count()
    };
    let repo = open(&clone);
    assert_eq!(depth(&repo), 1);

    git(clone.path(), "fetch --unshallow");

    assert_eq!(depth(&repo.refresh()), 2);
}

#[test]
fn a_refresh_notices_fetched_objects() {
    let source = project();
    let clone = clone_of(&source, "--filter tree:0");
    let older_file = |repo: &Repo| {
        let older = history(repo).resolve("HEAD~").unwrap();
        history(repo).file(older, "a.md")
    };
    let repo = open(&clone);
    assert_eq!(older_file(&repo), Err(Missing));
    assert!(Arc::ptr_eq(&repo, &repo.refresh()));

    git(clone.path(), "show HEAD~:a.md");

    assert!(older_file(&repo.refresh()).is_ok());
}

#[test]
fn a_refresh_notices_git_come_and_go() {
    let folder = tempfile::tempdir().unwrap();
    let plain = open(&folder);
    plain.cache.keep("key", &1);
    assert!(Arc::ptr_eq(&plain, &plain.refresh()));

    git(folder.path(), "init");
    let repo = plain.refresh();
    repo.cache.save();

    assert!(repo.history.is_ok());
    assert_eq!(open(&folder).cache.find("key"), Some(1));

    std::fs::remove_dir_all(folder.path().join(".git")).unwrap();
    repo.cache.keep("other", &2);
    repo.cache.save();
    assert!(!folder.path().join(".git").exists());
    assert!(repo.refresh().history.is_err());
}

#[test]
fn a_search_of_subjects_finds_the_same_however_far_an_earlier_one_went() {
    let folder = project();
    for subject in [
        "Authentication (#014)",
        "Plan",
        "Begin",
        "Fix #141",
        "Fix #14",
    ] {
        git(
            folder.path(),
            &format!("commit --allow-empty --message '{subject}'"),
        );
    }
    let repo = open(&folder);
    let history = history(&repo);
    let found = |first: &str, phrase: &str| {
        let (tip, first) = (history.head().unwrap(), history.resolve(first).unwrap());
        let commits = history.commits_that_may_say(tip, first, &[phrase]);
        commits
            .iter()
            .map(|it| it.subject.as_str())
            .collect::<Vec<_>>()
    };
    assert_eq!(found("HEAD~3", "14"), ["Fix #14", "Begin"]);
    assert_eq!(
        found("HEAD~6", "14"),
        ["Fix #14", "Authentication (#014)", "change"]
    );
    assert_eq!(found("HEAD~6", "auth"), ["Authentication (#014)", "change"]);
    assert_eq!(found("HEAD~3", "auth"), ["Begin"]);
}

#[test]
fn history_knows_the_files_and_folders_that_it_once_had() {
    let folder = project();
    std::fs::create_dir_all(folder.path().join("old/deep")).unwrap();
    commit(folder.path(), "old/deep/a.md", "gone\n");
    git(folder.path(), "rm -r old");
    git(folder.path(), "commit --message remove");
    let repo = open(&folder);
    let (history, tip) = (history(&repo), history(&repo).head().unwrap());
    let had =
        |path: &str| history.ever_had(tip, super::paths::name(path), |it| it == path) == Ok(true);
    assert_eq!(
        ["old/deep", "a.md", "old/a.md", "old/deep/a.md"].map(had),
        [true, true, false, true]
    );
    assert_eq!(history.changers_of_name(tip, "a.md").count(), 4);
}

#[test]
fn a_file_s_version_in_each_commit_is_the_same_once_the_changes_are_known() {
    let folder = project();
    commit(folder.path(), "b.md", "added late\n");
    commit(folder.path(), "c.md", "other\n");
    git(folder.path(), "rm a.md");
    commit(folder.path(), "b.md", "edited\n");
    let repo = open(&folder);
    let history = history(&repo);
    let head = history.head().unwrap();
    let versions = || -> Vec<_> {
        let commits = history.first_parents(head);
        commits
            .map(|commit| ["a.md", "b.md"].map(|path| history.file(commit, path)))
            .collect()
    };
    let from_trees = versions();
    assert_eq!(history.changes_to(head, "a.md").count(), 3);
    assert_eq!(versions(), from_trees);
}
