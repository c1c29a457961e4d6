//! An editor, as far as `roadmap lsp` can tell.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use super::{Repo, rows};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    root: PathBuf,
    server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    next_number: i32,
    /// The text of each open file.
    pub buffers: BTreeMap<String, String>,
    /// The latest diagnostics of each file.
    pub diagnostics: BTreeMap<String, Value>,
    /// What the server has shown or logged.
    pub messages: Vec<String>,
    /// The server's answer to `initialize`.
    pub introduction: Value,
}

impl Editor {
    pub fn start(repo: &Repo) -> Self {
        Self::start_with(repo, repo.root.clone(), json!({}))
    }

    /// `root` is the folder that the editor has open.
    pub fn start_with(repo: &Repo, root: PathBuf, capabilities: Value) -> Self {
        Self::spawn(repo.roadmap("lsp --stdio"), root, capabilities)
    }

    pub fn spawn(mut command: std::process::Command, root: PathBuf, capabilities: Value) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut reader = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut reader) {
                let _ = sender.send(message);
            }
        });
        let mut editor = Self {
            root,
            input: server.stdin.take().unwrap(),
            server,
            output,
            next_number: 0,
            buffers: BTreeMap::new(),
            diagnostics: BTreeMap::new(),
            messages: Vec::new(),
            introduction: Value::Null,
        };
        let greeting = json!({"rootUri": editor.uri(""), "capabilities": capabilities});
        editor.introduction = editor.ask("initialize", greeting);
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> String {
        let mut file = self.root.join(path).display().to_string();
        if cfg!(windows) {
            file = format!("/{}", file.replace('\\', "/"));
        }
        let mut uri = "file://".to_owned();
        for byte in file.bytes() {
            if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
                uri.push(byte.into());
            } else {
                uri += &format!("%{byte:02X}");
            }
        }
        uri
    }

    pub fn path(&self, uri: &str) -> String {
        let escaped = uri.strip_prefix(&self.uri("")).unwrap();
        let path = percent_encoding::percent_decode_str(escaped);
        path.decode_utf8().unwrap().into_owned()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        let notice = Message::from(Notification::new(method.to_owned(), params));
        notice.write(&mut self.input).unwrap();
    }

    pub fn try_ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.next_number += 1;
        let request = Request::new(self.next_number.into(), method.to_owned(), params);
        Message::from(request).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.next_number.into());
                return response.response_result;
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap()
    }

    fn receive(&mut self) -> Message {
        let Ok(message) = self.output.recv_timeout(PATIENCE) else {
            panic!("the server went silent after {:#?}", self.diagnostics);
        };
        if let Message::Notification(Notification { method, params }) = &message {
            if method == "textDocument/publishDiagnostics" {
                let path = self.path(params["uri"].as_str().unwrap());
                self.diagnostics.insert(path, params["diagnostics"].clone());
            } else if let Some(text) = params["message"].as_str() {
                self.messages.push(text.to_owned());
            }
        }
        message
    }

    /// Opens a file with the text that it has on disk.
    pub fn open(&mut self, path: &str) {
        self.edit(
            path,
            &std::fs::read_to_string(self.root.join(path)).unwrap(),
        );
    }

    /// Replaces a buffer's text, and opens it if need be.
    pub fn edit(&mut self, path: &str, text: &str) {
        self.next_number += 1;
        let mut document = json!({"uri": self.uri(path), "version": self.next_number});
        if self.buffers.insert(path.into(), text.into()).is_some() {
            let change = json!({"textDocument": document, "contentChanges": [{"text": text}]});
            self.tell("textDocument/didChange", change);
        } else {
            document["languageId"] = "".into();
            document["text"] = text.into();
            self.tell("textDocument/didOpen", json!({"textDocument": document}));
        }
    }

    pub fn save_all(&mut self) {
        for (path, text) in self.buffers.clone() {
            std::fs::write(self.root.join(&path), text).unwrap();
            let saved = json!({"textDocument": {"uri": self.uri(&path)}});
            self.tell("textDocument/didSave", saved);
        }
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        let closed = json!({"textDocument": {"uri": self.uri(path)}});
        self.tell("textDocument/didClose", closed);
    }

    /// Applies a `WorkspaceEdit` to the buffers, and opens those that it needs.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.apply_to(uri, edits);
        }
        for change in edit["documentChanges"].as_array().into_iter().flatten() {
            match change["textDocument"]["uri"].as_str() {
                Some(uri) => self.apply_to(uri, &change["edits"]),
                None => self.edit(&self.path(change["uri"].as_str().unwrap()), ""),
            }
        }
    }

    fn apply_to(&mut self, uri: &str, edits: &Value) {
        let path = self.path(uri);
        if !self.buffers.contains_key(&path) {
            self.open(&path);
        }
        let mut text = self.buffers[&path].clone();
        let mut spans = Vec::new();
        for edit in edits.as_array().unwrap() {
            let span = offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
            spans.push((span, edit["newText"].as_str().unwrap()));
        }
        spans.sort_by_key(|(span, _)| span.start);
        for (span, replacement) in spans.into_iter().rev() {
            text.replace_range(span, replacement);
        }
        self.edit(&path, &text);
    }

    /// The diagnostics that follow from all that was sent, each as its path and these fields.
    pub fn findings(&mut self, fields: &str) -> Vec<String> {
        // The server publishes before it answers any request.
        self.try_ask("test/settle", Value::Null).unwrap_err();
        self.published(fields)
    }

    /// Sends nothing, and waits until the diagnostics are these, each as its path and its rule.
    pub fn wait_for(&mut self, expected: &[&str]) {
        while self.published("code") != expected {
            self.receive();
        }
    }

    /// Sends nothing, and gives the path of the next diagnostics.
    pub fn next_published(&mut self) -> String {
        loop {
            if let Message::Notification(notice) = self.receive()
                && let Some(uri) = notice.params["uri"].as_str()
            {
                return self.path(uri);
            }
        }
    }

    fn published(&self, fields: &str) -> Vec<String> {
        let mut all = Vec::new();
        for (path, diagnostics) in &self.diagnostics {
            for row in rows(diagnostics, fields) {
                all.push(format!("{path} {row}").trim_end().to_owned());
            }
        }
        all
    }

    /// Says `exit`, and gives the server's exit status.
    pub fn exit(mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let number = |name: &str| position[name].as_u64().unwrap() as usize;
    let lines_before = text.split_inclusive('\n').take(number("line"));
    let start: usize = lines_before.map(str::len).sum();
    let units = text[start..].encode_utf16().take(number("character"));
    start
        + String::from_utf16(&units.collect::<Vec<_>>())
            .unwrap()
            .len()
}
