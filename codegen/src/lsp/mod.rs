//! `loopxc lsp`: a language server on stdin and stdout. A check is quick, so each change checks the whole spec again.

mod folder;
mod places;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use folder::{Folder, Open};
use loopx_dsl::model::{FileId, Source};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{from_value, json, to_value};

struct Server {
    connection: Connection,
    open: Open,
    folders: BTreeMap<PathBuf, Folder>,
}

/// Returns whether the editor ended the session in good order.
pub fn serve() -> Result<bool> {
    let (connection, threads) = Connection::stdio();
    let capabilities = ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        })),
        definition_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    };
    let (id, _) = connection.initialize_start()?;
    let about = json!({ "name": "loopxc", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": about }))?;
    let in_order = Server { connection, open: Open::new(), folders: BTreeMap::new() }.run()?;
    threads.join()?;
    Ok(in_order)
}

impl Server {
    fn run(mut self) -> Result<bool> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) => {
                    if self.connection.handle_shutdown(&request)? {
                        return Ok(true);
                    }
                    self.connection.sender.send(self.answer(request).into())?;
                }
                Message::Notification(notice) => match self.take_notice(notice) {
                    Ok(changed) => changed.into_iter().try_for_each(|dir| self.check(dir))?,
                    Err(error) => crate::terminal::note(&format!("ignored a malformed notification: {error}")),
                },
                Message::Response(_) => {}
            }
        }
        Ok(false)
    }

    /// Returns the folders whose spec has changed.
    fn take_notice(&mut self, Notification { method, params }: Notification) -> serde_json::Result<BTreeSet<PathBuf>> {
        let changes = match method.as_str() {
            notification::DidOpenTextDocument::METHOD => {
                let document = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                vec![(document.uri, Some(document.text))]
            }
            notification::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } = from_value(params)?;
                vec![(text_document.uri, content_changes.pop().map(|change| change.text))]
            }
            notification::DidSaveTextDocument::METHOD => {
                vec![(from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri, None)]
            }
            notification::DidCloseTextDocument::METHOD => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.open.retain(|_, (open, _)| *open != uri);
                vec![(uri, None)]
            }
            notification::DidChangeWatchedFiles::METHOD => from_value::<DidChangeWatchedFilesParams>(params)?
                .changes
                .into_iter()
                .map(|it| (it.uri, None))
                .collect(),
            _ => Vec::new(),
        };
        let mut changed = BTreeSet::new();
        for (uri, text) in changes {
            let Some(path) = places::path(&uri) else { continue };
            // A catalogue or a quoted text may lie anywhere below its spec's folder.
            let above = || path.ancestors().find(|&dir| self.folders.contains_key(dir));
            changed.extend(folder::of(&path).or_else(above).map(Path::to_path_buf));
            self.open.extend(text.map(|text| (path, (uri, text))));
        }
        Ok(changed)
    }

    fn check(&mut self, dir: PathBuf) -> Result<()> {
        let (folder, unreadable) = Folder::compile(&dir, &self.open);
        if let Some(error) = unreadable {
            self.notify::<notification::ShowMessage>(ShowMessageParams {
                typ: MessageType::ERROR,
                message: format!("{error:#}"),
            })?;
        }
        // A file is told of its diagnostics if it has some, had some, or is open and so waits to hear.
        let before = self.folders.remove(&dir);
        let had_some = before.iter().flat_map(Folder::diagnostics).filter(|(_, found)| !found.is_empty());
        let mut news: BTreeMap<_, _> = had_some.map(|(uri, _)| (uri.as_str(), (uri, Vec::new()))).collect();
        let is_open = |uri: &Uri| self.open.values().any(|(open, _)| open == uri);
        let current = folder.diagnostics().filter(|(uri, found)| !found.is_empty() || is_open(uri));
        news.extend(current.map(|(uri, found)| (uri.as_str(), (uri, found))));
        for (uri, diagnostics) in news.into_values() {
            self.notify::<notification::PublishDiagnostics>(PublishDiagnosticsParams::new(
                uri.clone(),
                diagnostics,
                None,
            ))?;
        }
        self.folders.insert(dir, folder);
        Ok(())
    }

    fn notify<N: notification::Notification>(&self, params: N::Params) -> Result<()> {
        Ok(self.connection.sender.send(Notification::new(N::METHOD.to_owned(), params).into())?)
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let result = match method.as_str() {
            request::GotoDefinition::METHOD => {
                from_value(params).and_then(|at| to_value(self.ask(&at, Folder::definition)))
            }
            request::HoverRequest::METHOD => from_value(params).and_then(|at| to_value(self.ask(&at, Folder::hover))),
            request::Formatting::METHOD => from_value(params).and_then(|params| to_value(self.format(&params))),
            _ => {
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"));
            }
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    fn ask<T>(
        &self,
        at: &TextDocumentPositionParams,
        question: fn(&Folder, &Path, Position) -> Option<T>,
    ) -> Option<T> {
        let path = places::path(&at.text_document.uri)?;
        question(self.folders.get(folder::of(&path)?)?, &path, at.position)
    }

    /// None for a file that does not parse; its diagnostics say why.
    fn format(&self, params: &DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        let path = places::path(&params.text_document.uri)?;
        let source = Source { name: path.to_string_lossy().into_owned(), text: self.open.get(&path)?.1.clone() };
        let formatted = source.is_spec().then(|| loopx_dsl::format(FileId(0), &source))?.ok()?;
        let whole = places::range(&source.text, 0, source.text.len());
        Some(if formatted == source.text { Vec::new() } else { vec![TextEdit::new(whole, formatted)] })
    }
}
