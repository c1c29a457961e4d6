//! The workspace as one call sees it. Paths start at the root, and what the command line would
//! say on standard error goes into the reply.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Result, bail};
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::reply::{self, Page};
use crate::model::{Model, Question};
use crate::ops::run::{Progress, USUAL_SECONDS};
use crate::proof::execute::Limit;
use crate::workspace::{Names, Workspace, caveats};

/// A client may give up on a silent call, so a long step is told again this often.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Takes the name of each step as it starts.
type Steps = UnboundedSender<String>;

/// What passes between a call and its client before the result.
pub struct Caller<'c> {
    pub is_cancelled: &'c (dyn Fn() -> bool + Sync),
    pub steps: Steps,
}

pub struct Call<'w> {
    pub workspace: &'w Workspace,
    pub names: Names<'w>,
    notes: RefCell<Vec<String>>,
    caller: &'w Caller<'w>,
}

impl<'w> Call<'w> {
    pub fn new(workspace: &'w Workspace, caller: &'w Caller<'w>) -> Self {
        let notes = workspace.notes().iter().map(|note| format!("note: {note}"));
        Self {
            workspace,
            names: workspace.names_from(workspace.root()),
            notes: RefCell::new(notes.collect()),
            caller,
        }
    }

    /// Ends a command after some seconds, or once the client has cancelled the call.
    pub fn limit(&self, seconds: Option<u32>) -> Limit<'w> {
        Limit {
            time: Duration::from_secs(seconds.unwrap_or(USUAL_SECONDS).into()),
            is_cancelled: self.caller.is_cancelled,
        }
    }

    /// Fails once the client has cancelled the call.
    pub fn go_on(&self) -> Result<()> {
        if (self.caller.is_cancelled)() {
            bail!("the call was cancelled");
        }
        Ok(())
    }

    /// Tells the client which command has started. Fails as [`Self::go_on`] does.
    pub fn watch(&self, progress: Progress) -> Result<()> {
        let step = match progress {
            Progress::Started(job, _) => format!("Running {}", job.invocation.key()),
            Progress::Biting(criterion) => format!("Biting {}", criterion.label()),
            Progress::Planned(_) | Progress::Ended(..) => return self.go_on(),
        };
        // Nobody listens if the client asked for no progress.
        let _ = self.caller.steps.send(step);
        self.go_on()
    }

    pub fn note(&self, note: String) {
        self.notes.borrow_mut().push(note);
    }

    /// The model for a tool that reports unreadable files as findings of its own.
    pub fn model_for_findings(
        &self,
        question: Question,
        paths: &[String],
        result_files: &[String],
    ) -> Result<Model> {
        let model = self.names.open_model(question, paths, result_files, None)?;
        self.notes.borrow_mut().extend(caveats::on_reading(&model));
        Ok(model)
    }

    /// The model of the given files and folders, or of all. A file that was not read is noted.
    pub fn model(
        &self,
        question: Question,
        paths: &[String],
        result_files: &[String],
    ) -> Result<Model> {
        let model = self.model_for_findings(question, paths, result_files)?;
        let left_out = caveats::on_what_is_left_out(&model);
        self.notes.borrow_mut().extend(left_out);
        Ok(model)
    }

    pub fn reply(&self, output: impl Serialize, page: Option<Page>) -> Result<Value> {
        reply::within_bounds(output, page, self.notes.take())
    }
}

/// The task passes the steps on to a client that asked for progress,
/// and ends when their sender is dropped.
pub fn report_progress(context: &RequestContext<RoleServer>) -> (Steps, JoinHandle<()>) {
    let (sender, mut steps) = unbounded_channel();
    let token = context.meta.get_progress_token();
    let (client, call) = (context.peer.clone(), context.ct.clone());
    let task = tokio::spawn(async move {
        let Some(token) = token else {
            return;
        };
        let mut step = "Working".to_owned();
        for count in 1u32.. {
            match timeout(HEARTBEAT, steps.recv()).await {
                Ok(Some(next)) => step = next,
                Ok(None) => return,
                Err(_elapsed) => {}
            }
            let progress = ProgressNotificationParam::new(token.clone(), count.into());
            let progress = progress.with_message(&step);
            if call.is_cancelled() || client.notify_progress(progress).await.is_err() {
                return;
            }
        }
    });
    (sender, task)
}
