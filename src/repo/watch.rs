//! Tells of changes on disk: to the work tree, and to what git has checked out.

use std::path::PathBuf;

use anyhow::{Context, Result};
use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Repo, Snapshot};

/// The watching stops when this is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

pub enum DiskChange {
    Files(Vec<PathBuf>),
    /// Some events were lost, so anything may have changed.
    Unknown,
}

impl DiskChange {
    /// Whether a new analysis could differ from one of this snapshot.
    pub fn bears_on(&self, snapshot: &Snapshot) -> bool {
        match self {
            Self::Files(files) => files.iter().any(|file| snapshot.may_depend_on(file)),
            Self::Unknown => true,
        }
    }
}

impl Repo {
    /// Calls `tell` on another thread after each change.
    pub fn watch(&self, tell: impl Fn(DiskChange) + Send + 'static) -> Result<Watch> {
        let forward = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => tell(DiskChange::Files(event.paths)),
            _ => tell(DiskChange::Unknown),
        };
        let mut folders = vec![self.root.as_path()];
        // A linked work tree or a submodule keeps its `HEAD` elsewhere.
        if let Ok(history) = &self.history
            && !history.git.folder().starts_with(&self.root)
        {
            folders.push(history.git.folder());
        }
        let advice = "cannot watch the repository; on Linux, raise fs.inotify.max_user_watches";
        let config = Config::default().with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(forward, config).context(advice)?;
        for folder in folders {
            watcher
                .watch(folder, RecursiveMode::Recursive)
                .context(advice)?;
        }
        Ok(Watch { _watcher: watcher })
    }
}
