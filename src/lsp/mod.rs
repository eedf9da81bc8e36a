//! `opsmith lsp`: an editor's server for specs, IR text and assembly.

mod completion;
mod definition;
mod diagnostics;
mod document;
mod spec_files;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use clap::Args;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use opsmith_ir::Registry;
use opsmith_op_defs::model::Dialect;
use serde_json::{Value, json};

use self::document::{Document, Language};
use crate::failure::{Failure, Outcome};
use crate::specs::{self, SpecFlags};
use crate::{output, show};

const EXAMPLES: &str = "\
Examples:
  opsmith lsp
  opsmith lsp --specs specs/";

/// Serve an editor over standard input and output, for spec TOML, MLIR text and assembly
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Lsp {
    #[command(flatten)]
    specs: SpecFlags,
    /// Changes nothing. Some editors pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'a> {
    flags: &'a SpecFlags,
    /// What the tool was compiled with, and that with the last specs that loaded.
    compiled: &'a Registry,
    registry: Registry,
    /// The specs of `registry`, the loaded ones first.
    dialects: Vec<Dialect>,
    loaded_dialects: usize,
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The documents whose diagnostics are out of date.
    stale: BTreeSet<String>,
    phase: Phase,
}

impl Lsp {
    pub(crate) fn run(self, registry: &Registry) -> Outcome {
        let mut server = Server {
            flags: &self.specs,
            compiled: registry,
            registry: registry.clone(),
            dialects: specs::compiled(registry)?,
            loaded_dialects: 0,
            documents: BTreeMap::new(),
            stale: BTreeSet::new(),
            phase: Phase::Starting,
        };
        let messages = listen();
        loop {
            // Checks wait for a pause, so that fast typing costs one and not one for each key.
            let message = match messages.try_recv() {
                Ok(message) => Some(message),
                Err(_) => server.publish().map(|()| messages.recv().ok())?,
            };
            match message {
                Some(Message::Request(request)) => server.publish().and_then(|()| send(server.respond(request)))?,
                Some(Message::Notification(notification)) if notification.method != "exit" => {
                    server.note(notification)?
                }
                Some(Message::Response(_)) => {}
                _ if server.phase == Phase::ShutDown => return Ok(()),
                _ => return Err(Failure::error("the editor left without a shutdown request")),
            }
        }
    }
}

/// The editor's messages. Unlike a `Connection`, this outlives one that is malformed.
fn listen() -> mpsc::Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => _ = sender.send(message),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    crate::failure::tell("a malformed message was skipped")
                }
                Ok(None) | Err(_) => return,
            }
        }
    });
    receiver
}

fn send(message: impl Into<Message>) -> Outcome {
    let message = message.into();
    output::write_with(None, |mut writer| message.write(&mut writer))
}

fn notify(method: &str, params: Value) -> Outcome {
    send(Notification::new(method.to_owned(), params))
}

/// A panic, in a user's hook say, costs one answer and not the session.
fn contain<T>(job: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(job)).ok()
}

impl Server<'_> {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                Ok(json!({
                    "serverInfo": { "name": "opsmith", "version": env!("CARGO_PKG_VERSION") },
                    "capabilities": {
                        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
                        "hoverProvider": true,
                        "definitionProvider": true,
                        "completionProvider": { "triggerCharacters": ["."] },
                    },
                }))
            }
            (Phase::Starting, _) => Err((ErrorCode::ServerNotInitialized, "the server has not been initialized")),
            (Phase::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down")),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/hover") => self.at_cursor(&params, Self::hover),
            (_, "textDocument/completion") => self.at_cursor(&params, Self::complete),
            (_, "textDocument/definition") => self.at_cursor(&params, Self::definition),
            _ => Err((ErrorCode::MethodNotFound, "the server has no such method")),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message.to_owned()),
        }
    }

    fn at_cursor(
        &self,
        params: &Value,
        answer: fn(&Self, &Document, usize) -> Option<Value>,
    ) -> Result<Value, (ErrorCode, &'static str)> {
        let uri = params["textDocument"]["uri"].as_str().ok_or((ErrorCode::InvalidParams, "there is no document"))?;
        let Some(document) = self.documents.get(uri) else { return Ok(Value::Null) };
        let at = document.offset(&params["position"]).ok_or((ErrorCode::InvalidParams, "there is no position"))?;
        let answer = contain(|| answer(self, document, at));
        answer.map(Option::unwrap_or_default).ok_or((ErrorCode::InternalError, "opsmith failed on this document"))
    }

    fn note(&mut self, Notification { method, params }: Notification) -> Outcome {
        let about = &params["textDocument"];
        let uri = about["uri"].as_str().unwrap_or_default();
        let was_spec = self.documents.get(uri).is_some_and(|document| document.language == Language::Spec);
        match method.as_str() {
            _ if self.phase != Phase::Serving => {}
            "initialized" => self.load_specs()?,
            "textDocument/didSave" if was_spec => self.load_specs()?,
            "textDocument/didOpen" => {
                self.update(uri, about["languageId"].as_str().unwrap_or_default(), about, &about["text"]);
            }
            "textDocument/didChange" => {
                let last = params["contentChanges"].as_array().and_then(|changes| changes.last());
                if let (Some(old), Some(change)) = (self.documents.get(uri), last) {
                    self.update(uri, &old.language_id.clone(), about, &change["text"]);
                }
            }
            "textDocument/didClose" => {
                self.documents.remove(uri);
                if was_spec {
                    self.recheck_specs();
                }
                notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, uri: &str, language_id: &str, about: &Value, text: &Value) {
        let Some(text) = text.as_str() else { return };
        let document = Document::new(uri, language_id, about["version"].as_i64(), text.to_owned());
        if document.language == Language::Spec {
            self.recheck_specs();
        }
        self.documents.insert(uri.to_owned(), document);
        self.stale.insert(uri.to_owned());
    }

    /// One spec file may name what another defines.
    fn recheck_specs(&mut self) {
        let specs = self.documents.values().filter(|document| document.language == Language::Spec);
        self.stale.extend(specs.map(|document| document.uri.clone()));
    }

    /// Reads `--specs` anew. If they have a fault, the last that loaded stay.
    fn load_specs(&mut self) -> Outcome {
        if self.flags.specs.is_empty() {
            return Ok(());
        }
        match self.flags.load(self.compiled).and_then(|registry| Ok((registry, self.flags.dialects()?))) {
            Ok((registry, dialects)) => {
                let replaced = std::mem::replace(&mut self.loaded_dialects, dialects.len());
                self.dialects.splice(..replaced, dialects);
                self.registry = registry;
                self.stale.extend(self.documents.keys().cloned());
                Ok(())
            }
            Err(failure) => {
                let why = if let Failure::Fault(text) = failure { text } else { String::new() };
                notify(
                    "window/showMessage",
                    json!({ "type": 2, "message": format!("the specs were not loaded: {why}") }),
                )
            }
        }
    }

    fn publish(&mut self) -> Outcome {
        for uri in std::mem::take(&mut self.stale) {
            let Some(document) = self.documents.get(&uri) else { continue };
            let diagnostics = contain(|| self.diagnose(document)).unwrap_or_else(|| diagnostics::failure(document));
            let params = json!({ "uri": uri, "version": document.version, "diagnostics": diagnostics });
            notify("textDocument/publishDiagnostics", params)?;
        }
        Ok(())
    }

    /// What `opsmith show` says of the name under the cursor.
    fn hover(&self, document: &Document, at: usize) -> Option<Value> {
        let word = document.word_at(at);
        let name = document.text[word.clone()].trim_start_matches(['!', '#']);
        // A number would be taken for an opcode.
        name.chars().next().filter(char::is_ascii_alphabetic)?;
        let describe = |dialects: &[Dialect]| show::describe_all(dialects, |spelling| spelling == name);
        let own = if document.language == Language::Spec { self.check_specs(document).ok() } else { None };
        let (loaded, compiled) = self.dialects.split_at(self.loaded_dialects);
        let text = own.and_then(|own| describe(&own)).or_else(|| describe(loaded)).or_else(|| describe(compiled))?;
        Some(json!({ "contents": { "kind": "markdown", "value": text }, "range": document.range(word) }))
    }
}
