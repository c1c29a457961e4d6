//! What the server knows, and what it does with each request and notification.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use lsp_server::{ErrorCode, Request, Response};
use lsp_types::notification::{self as notices, Notification as _};
use lsp_types::request::{self as requests, Request as _};
use lsp_types::{
    ClientCapabilities, CodeLensOptions, CompletionOptions, DidChangeTextDocumentParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, InitializeResult, OneOf, RenameOptions,
    ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
    WorkDoneProgressOptions,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value};

use super::diagnostics::{self, Published};
use super::uris::{self, Uris};
use super::view::View;
use super::{Event, Open, actions, log, navigation, refuse, send};
use crate::model::{self, Model};
use crate::ops::check;
use crate::proof::Results;
use crate::repo::{DiskChange, Watch};
use crate::rules::{Finding, MISSING_HISTORY};
use crate::workspace::Workspace;

/// The longest that other files' diagnostics wait for the next key press.
const LONGEST_PAUSE: Duration = Duration::from_millis(300);

pub struct Server {
    pub workspace: Workspace,
    client: ClientCapabilities,
    uris: Uris,
    /// `None` while the repository cannot be analysed, as when its configuration is not valid.
    model: Option<Model>,
    findings: Vec<Finding>,
    published: Published,
    change: Change,
    /// How long the last whole analysis took.
    analysis_time: Duration,
    watch: Option<Watch>,
    /// Only the hover uses them, since any edit of the code makes them stale.
    pub result_files: Vec<String>,
}

/// What has happened since the last analysis, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Nothing,
    Buffers,
    Disk,
}

/// What is needed of `initialize`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting {
    root_uri: Option<String>,
    workspace_folders: Option<Vec<Folder>>,
    #[serde(default)]
    capabilities: ClientCapabilities,
}

#[derive(Deserialize)]
struct Folder {
    uri: String,
}

/// The answer to `initialize`.
pub fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(actions::options().into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec!["-".to_owned(), ":".to_owned()]),
                ..CompletionOptions::default()
            }),
            rename_provider: Some(OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: WorkDoneProgressOptions::default(),
            })),
            code_lens_provider: Some(CodeLensOptions {
                resolve_provider: None,
            }),
            ..ServerCapabilities::default()
        },
        server_info: Some(ServerInfo {
            name: "roadmap".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
    }
}

impl Server {
    pub fn new(params: Value, open: Open) -> Result<Self> {
        let greeting: Greeting = from_value(params).context("the parameters are not valid")?;
        let first_folder = greeting.workspace_folders.into_iter().flatten().next();
        let uri = greeting.root_uri.or(first_folder.map(|folder| folder.uri));
        let folder = uri.as_deref().and_then(uris::file_of);
        let workspace = open(folder.as_deref())?;
        Ok(Self {
            uris: Uris::new(workspace.root(), folder.as_deref()),
            workspace,
            client: greeting.capabilities,
            model: None,
            findings: Vec::new(),
            published: Published::default(),
            change: Change::Disk,
            analysis_time: Duration::ZERO,
            watch: None,
            result_files: Vec::new(),
        })
    }

    pub fn watch(&mut self, sender: Sender<Event>) -> Result<()> {
        let watch = self.workspace.repo().watch(move |change| {
            // Nobody listens once the server is ending.
            let _ = sender.send(Event::Disk(change));
        });
        match watch {
            Ok(watch) => self.watch = Some(watch),
            Err(error) => diagnostics::show(&format!(
                "changes on disk are seen only when you open or save a file: {error:#}"
            ))?,
        }
        Ok(())
    }

    pub fn answer(&mut self, request: Request) -> Result<()> {
        self.update()?;
        match request.method.as_str() {
            requests::CodeActionRequest::METHOD => self.reply(request, actions::at),
            requests::HoverRequest::METHOD => self.look_up(request, |view, params| {
                navigation::hover(view, params, || self.model_with_results())
            }),
            requests::GotoDefinition::METHOD => self.look_up(request, navigation::definition),
            requests::References::METHOD => self.look_up(request, navigation::references),
            requests::Completion::METHOD => self.look_up(request, navigation::completion),
            requests::DocumentSymbolRequest::METHOD => self.look_up(request, navigation::outline),
            requests::CodeLensRequest::METHOD => self.look_up(request, navigation::lenses),
            requests::PrepareRenameRequest::METHOD => {
                self.reply(request, navigation::prepare_rename)
            }
            requests::Rename::METHOD => self.reply(request, navigation::rename),
            method => {
                let why = format!("there is no method `{method}`");
                refuse(request.id, ErrorCode::MethodNotFound, &why)
            }
        }
    }

    /// The answer is null while there is no analysis; a diagnostic has said why.
    fn reply<P: DeserializeOwned, R: Serialize>(
        &self,
        request: Request,
        handle: impl FnOnce(&View, P) -> Result<R>,
    ) -> Result<()> {
        let params = match from_value(request.params) {
            Ok(params) => params,
            Err(error) => return refuse(request.id, ErrorCode::InvalidParams, &error.to_string()),
        };
        let Some(view) = self.view() else {
            return send(Response::new_ok(request.id, ()));
        };
        match without_panic(|| handle(&view, params)) {
            Ok(result) => send(Response::new_ok(request.id, result)),
            Err(error) => refuse(request.id, ErrorCode::RequestFailed, &format!("{error:#}")),
        }
    }

    /// As [`Self::reply`], for a request that cannot be refused.
    fn look_up<P: DeserializeOwned, R: Serialize>(
        &self,
        request: Request,
        handle: impl FnOnce(&View, P) -> R,
    ) -> Result<()> {
        self.reply(request, |view, params| Ok(handle(view, params)))
    }

    /// `None` unless there are fresh results.
    fn model_with_results(&self) -> Option<Model> {
        if self.result_files.is_empty() {
            return None;
        }
        let workspace = &self.workspace;
        let read = Results::read(workspace.root(), &self.result_files, workspace.snapshot());
        let results = read.inspect_err(|error| _ = log(&format!("{error:#}")));
        let results = results.ok().filter(|it| it.stale.is_empty())?;
        let request = model::Request {
            question: model::Question::Criteria,
            ..model::Request::default()
        };
        workspace.analyse(request, Some(results)).ok()
    }

    fn view(&self) -> Option<View<'_>> {
        Some(self.view_of(self.model.as_ref()?, &self.findings))
    }

    fn view_of<'v>(&'v self, model: &'v Model, findings: &'v [Finding]) -> View<'v> {
        View {
            model,
            findings,
            client: &self.client,
            uris: &self.uris,
        }
    }

    pub fn take_notice(&mut self, method: &str, params: Value) -> Result<()> {
        match method {
            notices::DidOpenTextDocument::METHOD => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.set_buffer(opened.uri, opened.version, &opened.text);
                self.change = Change::Disk;
            }
            notices::DidChangeTextDocument::METHOD => {
                let params: DidChangeTextDocumentParams = from_value(params)?;
                let changed = params.text_document;
                if let Some(last) = params.content_changes.last() {
                    if last.range.is_some() {
                        bail!("this server takes a document's whole text, and not a range");
                    }
                    self.set_buffer(changed.uri, changed.version, &last.text);
                }
            }
            notices::DidCloseTextDocument::METHOD => {
                let closed = from_value::<DidCloseTextDocumentParams>(params)?.text_document;
                if let Some(path) = self.uris.close(&closed.uri) {
                    self.workspace.close_buffer(&path);
                    self.change = Change::Disk;
                }
            }
            notices::DidSaveTextDocument::METHOD | notices::DidChangeWatchedFiles::METHOD => {
                self.change = Change::Disk;
            }
            _ => {}
        }
        Ok(())
    }

    /// A file outside the repository is none of its business.
    fn set_buffer(&mut self, uri: Uri, version: i32, text: &str) {
        if let Some(path) = self.uris.open(uri, version) {
            self.workspace.set_buffer(&path, text);
            self.published.resend(path);
            self.change = self.change.max(Change::Buffers);
        }
    }

    pub fn note_disk_change(&mut self, change: &DiskChange) {
        if self.change != Change::Disk && change.bears_on(self.workspace.snapshot()) {
            self.change = Change::Disk;
        }
    }

    /// Does what is due while the editor is silent, and tells when more will be.
    ///
    /// After a key press the edited files come first. The rest wait for a pause in the typing, which
    /// a whole analysis would hold up.
    pub fn work(&mut self) -> Result<Option<Instant>> {
        let edited = self.published.edited();
        if self.change == Change::Buffers
            && !edited.is_empty()
            && let Ok(Some(by_file)) = without_panic(|| self.analyse_alone(edited))
        {
            self.published.replace_edited(by_file, &self.uris)?;
            let pause = LONGEST_PAUSE.min(2 * self.analysis_time);
            return Ok(Some(Instant::now() + pause));
        }
        self.update()?;
        Ok(None)
    }

    /// The diagnostics of some files, unless it takes all files to tell.
    fn analyse_alone(&mut self, edited: Vec<String>) -> Result<Option<diagnostics::ByFile>> {
        self.workspace.refresh_buffers()?;
        let request = model::Request {
            question: model::Question::Findings,
            edited,
            ..model::Request::default()
        };
        let model = self.workspace.analyse(request, None)?;
        let findings = check::check(&model)?.findings;
        // One finding stands for the unchecked citations of the whole repository.
        let is_partial = findings.iter().any(|it| it.subject == MISSING_HISTORY);
        let by_file = diagnostics::of_findings(&self.view_of(&model, &findings));
        rayon::spawn(move || drop(model));
        Ok((!is_partial).then_some(by_file))
    }

    /// Analyses again if anything has changed, and publishes what is different.
    fn update(&mut self) -> Result<()> {
        if self.change == Change::Nothing {
            return Ok(());
        }
        // Freeing these takes time, for which the editor need not wait.
        let outdated = (self.model.take(), std::mem::take(&mut self.findings));
        let started = Instant::now();
        let outcome = without_panic(|| self.analyse());
        self.analysis_time = started.elapsed();
        self.change = Change::Nothing;
        rayon::spawn(move || drop(outdated));
        let by_file = match (outcome, self.view()) {
            (Ok(()), Some(view)) => diagnostics::of_findings(&view),
            (Ok(()), None) => diagnostics::ByFile::new(),
            (Err(error), _) => return self.published.fail(&error, &self.uris),
        };
        self.published.replace(by_file, &self.uris)
    }

    fn analyse(&mut self) -> Result<()> {
        if self.change == Change::Disk {
            self.workspace.refresh()?;
        } else {
            self.workspace.refresh_buffers()?;
        }
        let model = self.workspace.analyse(model::Request::default(), None)?;
        self.findings = check::check(self.model.insert(model))?.findings;
        Ok(())
    }
}

/// A fault in one analysis or request must not end the server. The panic is on standard error.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(anyhow!(
            "this is a fault in roadmap itself; please report it"
        ))
    })
}
