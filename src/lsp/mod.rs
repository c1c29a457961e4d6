//! The language server: a front on a [`Workspace`], over standard input and output.
//!
//! One thread reads the editor's messages and another watches the disk. Both feed the loop here,
//! which analyses once it has nothing left to take in, so a burst of edits costs one analysis.

mod actions;
mod diagnostics;
mod navigation;
mod server;
mod uris;
mod view;

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as notices, Notification as _};
use lsp_types::request::{Initialize, Request as _, Shutdown};
use lsp_types::{LogMessageParams, MessageType};
use serde::Deserialize;

use crate::repo::DiskChange;
use crate::workspace::Workspace;
use server::Server;

/// A save or a checkout is many events on disk. Those within this time count as one.
const DISK_DELAY: Duration = Duration::from_millis(100);

/// Opens the workspace around the editor's folder, if it named one.
type Open<'o> = &'o dyn Fn(Option<&Path>) -> Result<Workspace>;

enum Event {
    Message(Message),
    /// A message that could not be read, and why.
    Garbled(String),
    Disk(DiskChange),
    InputEnded,
}

/// Serves until the editor says `exit` or goes away, and tells whether it said `shutdown` first.
pub fn serve(open: Open, result_files: &[String]) -> Result<bool> {
    let (sender, receiver) = mpsc::channel();
    let for_reader = sender.clone();
    std::thread::spawn(move || read_messages(&for_reader));
    let mut inbox = Inbox {
        receiver,
        waiting: VecDeque::new(),
    };
    let Some(mut server) = initialize(&mut inbox, open, sender)? else {
        return Ok(false);
    };
    server.result_files = result_files.to_vec();
    let is_shut_down = run(&mut server, &mut inbox)?;
    server.workspace.save_cache();
    Ok(is_shut_down)
}

/// Waits for an `initialize` that succeeds. `None` if the editor leaves first.
fn initialize(inbox: &mut Inbox, open: Open, sender: Sender<Event>) -> Result<Option<Server>> {
    loop {
        match inbox.next(None)? {
            Some(Event::Message(Message::Request(request))) => {
                if request.method != Initialize::METHOD {
                    let why = "send `initialize` first";
                    refuse(request.id, ErrorCode::ServerNotInitialized, why)?;
                    continue;
                }
                match Server::new(request.params, open) {
                    Ok(mut server) => {
                        send(Response::new_ok(request.id, server::introduction()))?;
                        server.watch(sender)?;
                        return Ok(Some(server));
                    }
                    Err(error) => {
                        refuse(request.id, ErrorCode::RequestFailed, &format!("{error:#}"))?;
                    }
                }
            }
            Some(event) if event.is_the_end() => return Ok(None),
            _ => {}
        }
    }
}

fn run(server: &mut Server, inbox: &mut Inbox) -> Result<bool> {
    // When the next analysis is due, if one is.
    let mut due = Some(Instant::now());
    loop {
        let Some(event) = inbox.next(due)? else {
            due = server.work()?;
            continue;
        };
        if event.is_the_end() {
            return Ok(false);
        }
        match event {
            Event::Message(Message::Request(request)) if request.method == Shutdown::METHOD => {
                send(Response::new_ok(request.id, ()))?;
                wait_for_exit(inbox)?;
                return Ok(true);
            }
            Event::Message(Message::Request(request)) => server.answer(request)?,
            Event::Message(Message::Notification(Notification { method, params })) => {
                if let Err(error) = server.take_notice(&method, params) {
                    log(&format!("`{method}` was passed over: {error:#}"))?;
                }
                due = Some(Instant::now());
            }
            Event::Garbled(why) => log(&format!("a message was passed over: {why}"))?,
            Event::Disk(change) => {
                server.note_disk_change(&change);
                due.get_or_insert(Instant::now() + DISK_DELAY);
            }
            Event::Message(Message::Response(_)) | Event::InputEnded => {}
        }
    }
}

fn wait_for_exit(inbox: &mut Inbox) -> Result<()> {
    while let Some(event) = inbox.next(None)?
        && !event.is_the_end()
    {
        if let Event::Message(Message::Request(request)) = event {
            refuse(request.id, ErrorCode::InvalidRequest, "it has shut down")?;
        }
    }
    Ok(())
}

/// `lsp_server::Connection` is not used, since it stops reading at the first malformed message.
fn read_messages(sender: &Sender<Event>) {
    let mut input = std::io::stdin().lock();
    loop {
        let event = match Message::read(&mut input) {
            Ok(Some(message)) => Event::Message(message),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Event::Garbled(error.to_string())
            }
            Ok(None) | Err(_) => Event::InputEnded,
        };
        let is_last = event.is_the_end();
        if sender.send(event).is_err() || is_last {
            return;
        }
    }
}

impl Event {
    fn is_the_end(&self) -> bool {
        match self {
            Self::Message(Message::Notification(notice)) => notice.method == notices::Exit::METHOD,
            Self::InputEnded => true,
            _ => false,
        }
    }
}

/// The events in order, less the requests that were cancelled while they waited.
struct Inbox {
    receiver: Receiver<Event>,
    waiting: VecDeque<Event>,
}

impl Inbox {
    /// The next event, or `None` if there is none by the deadline.
    fn next(&mut self, deadline: Option<Instant>) -> Result<Option<Event>> {
        loop {
            while let Ok(event) = self.receiver.try_recv() {
                self.add(event)?;
            }
            if let Some(event) = self.waiting.pop_front() {
                return Ok(Some(event));
            }
            let patience = deadline.map_or(Duration::MAX, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            match self.receiver.recv_timeout(patience) {
                Ok(event) => self.add(event)?,
                Err(mpsc::RecvTimeoutError::Timeout) => return Ok(None),
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(Some(Event::InputEnded)),
            }
        }
    }

    fn add(&mut self, event: Event) -> Result<()> {
        #[derive(Deserialize)]
        struct Cancelled {
            id: RequestId,
        }
        if let Event::Message(Message::Notification(notice)) = &event
            && notice.method == notices::Cancel::METHOD
            && let Ok(Cancelled { id }) = Cancelled::deserialize(&notice.params)
        {
            let is_meant = |waiting: &Event| match waiting {
                Event::Message(Message::Request(Request { id: other, .. })) => *other == id,
                _ => false,
            };
            if let Some(place) = self.waiting.iter().position(is_meant) {
                self.waiting.remove(place);
                refuse(id, ErrorCode::RequestCanceled, "it was cancelled")?;
            }
            return Ok(());
        }
        self.waiting.push_back(event);
        Ok(())
    }
}

fn send(message: impl Into<Message>) -> Result<()> {
    Ok(message.into().write(&mut std::io::stdout().lock())?)
}

fn notify<N: notices::Notification>(params: N::Params) -> Result<()> {
    send(Notification::new(N::METHOD.to_owned(), params))
}

fn refuse(id: RequestId, code: ErrorCode, why: &str) -> Result<()> {
    send(Response::new_err(id, code as i32, why.to_owned()))
}

/// Writes to the editor's log.
fn log(message: &str) -> Result<()> {
    notify::<notices::LogMessage>(LogMessageParams {
        typ: MessageType::WARNING,
        message: message.to_owned(),
    })
}
