//! Tells the loop of changes on disk, since not every editor does, and none does for commits.

use std::sync::mpsc::Sender;

use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher};

use super::Event;
use crate::repo::Repo;

pub fn start(repo: &Repo, sender: Sender<Event>) -> notify::Result<RecommendedWatcher> {
    let forward = move |event: notify::Result<notify::Event>| {
        let files = match event {
            Ok(event) if event.kind.is_access() => return,
            Ok(event) if !event.need_rescan() => Some(event.paths),
            // Some events were lost.
            _ => None,
        };
        // Nobody listens once the server is ending.
        let _ = sender.send(Event::Disk(files));
    };
    let config = Config::default().with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(forward, config)?;
    watcher.watch(&repo.root, RecursiveMode::Recursive)?;
    // A linked work tree or a submodule keeps its `HEAD` elsewhere.
    if let Ok(history) = &repo.history
        && !history.git.folder().starts_with(&repo.root)
    {
        watcher.watch(history.git.folder(), RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}
