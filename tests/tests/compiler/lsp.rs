//! `loopxc lsp`, with a client that speaks to it over stdin and stdout.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Project;

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The latest diagnostics of each file.
    diagnostics: BTreeMap<String, Value>,
}

impl Client {
    fn start() -> Self {
        let mut command = Command::new(loopx_tests::bin("loopxc"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client =
            Self { replies: BufReader::new(server.stdout.take().unwrap()), server, diagnostics: BTreeMap::new() };
        let capabilities = &client.ask("initialize", json!({ "capabilities": {} }))["result"]["capabilities"];
        assert_eq!(capabilities["hoverProvider"], true);
        client.tell("initialized", json!({}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert_ne!(self.replies.read_line(&mut header).unwrap(), 0, "the server has stopped");
            }
            let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["id"] == 1 {
                return message;
            }
            assert_eq!(message["method"], "textDocument/publishDiagnostics", "{message}");
            self.diagnostics
                .insert(message["params"]["uri"].as_str().unwrap().into(), message["params"]["diagnostics"].clone());
        }
    }

    fn open(&mut self, uri: &str, text: &str) {
        self.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri, "languageId": "loopx", "version": 1, "text": text } }),
        );
    }

    fn at(&mut self, what: &str, uri: &str, line: u32, character: u32) -> Value {
        let params = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });
        self.ask(&format!("textDocument/{what}"), params)["result"].clone()
    }

    /// The server answers in order, so once it has refused a request it has published all that came before.
    fn diagnostics(&mut self, uri: &str) -> Value {
        assert_eq!(self.ask("unknown/method", json!({}))["error"]["code"], -32601);
        self.diagnostics[uri].clone()
    }

    fn finish(mut self) {
        self.ask("shutdown", Value::Null);
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

fn uri(project: &Project, name: &str) -> String {
    format!("file://{}", project.path(name).display()).replace(' ', "%20")
}

const FACTS: &str = "facts Goal {\n  /// The owner has stopped it.\n  stopped: bool,\n}\n";
const PROOF: &str = "prove \"😀\" (Goal): stopped or not stopped\n";

#[test]
fn unsaved_text_is_checked_with_the_rest_of_its_folder() {
    let project = Project::with(&[("facts.loopx", FACTS), ("my proofs.loopx", PROOF)]);
    let (facts, proofs, mut client) = (uri(&project, "facts.loopx"), uri(&project, "my proofs.loopx"), Client::start());
    client.open(&facts, FACTS);
    assert_eq!(client.diagnostics(&facts), json!([]));

    let changes = json!([{ "text": FACTS.replace("stopped:", "stoppped:") }]);
    client.tell(
        "textDocument/didChange",
        json!({ "textDocument": { "uri": facts, "version": 2 }, "contentChanges": changes }),
    );
    let first = &client.diagnostics(&proofs)[0];
    assert_eq!(
        (&first["code"], &first["severity"], &first["range"]),
        (&json!("unknown-name"), &json!(1), &range(0, 19, 26))
    );
    assert!(first["message"].as_str().unwrap().ends_with("did you mean `stoppped`?"));

    client.tell("textDocument/didChange", json!({ "nonsense": true }));
    client.tell("textDocument/didClose", json!({ "textDocument": { "uri": facts } }));
    assert_eq!(client.diagnostics(&proofs), json!([]));
    assert_eq!(project.read("facts.loopx"), FACTS);
    client.finish();
}

#[test]
fn names_lead_to_their_declarations_even_beside_an_error() {
    let project = Project::with(&[("facts.loopx", FACTS), ("broken.loopx", "enum {")]);
    let (proofs, mut client) = (uri(&project, "unsaved.loopx"), Client::start());
    client.open(&proofs, PROOF);
    assert_eq!(
        client.at("definition", &proofs, 0, 19),
        json!({ "uri": uri(&project, "facts.loopx"), "range": range(2, 2, 9) })
    );
    assert_eq!(client.at("definition", &proofs, 0, 13)["range"], range(0, 6, 10));
    assert_eq!(
        client.at("hover", &proofs, 0, 22)["contents"]["value"],
        "```loopx\nstopped: bool\n```\n\nThe owner has stopped it."
    );
    assert_eq!((client.at("hover", &proofs, 0, 18), client.at("hover", &proofs, 9, 99)), (Value::Null, Value::Null));
    client.finish();
}

#[test]
fn a_named_column_leads_to_its_declaration_and_a_name_to_another_folder() {
    const SIDES: &str = "enum Side(wide: bool = false) { left(wide: true), right }\nfacts Seen { include Goal }";
    let project = Project::with(&[("one/facts.loopx", FACTS), ("two/sides.loopx", SIDES)]);
    let (sides, mut client) = (uri(&project, "two/sides.loopx"), Client::start());
    client.open(&sides, SIDES);
    assert_eq!(client.at("definition", &sides, 0, 38)["range"], range(0, 10, 14));
    assert_eq!(client.at("hover", &sides, 0, 38)["contents"]["value"], "```loopx\nwide: bool = false\n```");
    assert_eq!(client.at("definition", &sides, 1, 22)["uri"], uri(&project, "one/facts.loopx"));
    client.finish();
}

#[test]
fn a_changed_catalogue_is_checked_again() {
    const SPEC: &str = "enum Side from \"sides.yaml\" const side: Side = right";
    let project = Project::with(&[("a.loopx", SPEC), ("sides.yaml", "left:")]);
    let (file, mut client) = (uri(&project, "a.loopx"), Client::start());
    client.open(&file, SPEC);
    assert_eq!(client.diagnostics(&file)[0]["code"], "unknown-name");
    client.open(&uri(&project, "sides.yaml"), "right:");
    assert_eq!(client.diagnostics(&file), json!([]));
    client.finish();
}

#[test]
fn formatting_replaces_the_open_text() {
    let project = Project::with(&[("a.loopx", "")]);
    let (file, mut client) = (uri(&project, "a.loopx"), Client::start());
    let params = json!({ "textDocument": { "uri": file }, "options": { "tabSize": 4, "insertSpaces": true } });
    client.open(&file, "const  a=\"😀\"");
    let edits = &client.ask("textDocument/formatting", params.clone())["result"];
    assert_eq!(*edits, json!([{ "range": range(0, 0, 13), "newText": "const a = \"😀\"\n" }]));
    client.open(&file, "const a=");
    assert_eq!(client.ask("textDocument/formatting", params)["result"], Value::Null);
    client.finish();
}
