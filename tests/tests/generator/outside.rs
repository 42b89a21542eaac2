//! The output is accepted by the programs that it is for. `.ci/generator` installs them and runs these tests.

use std::process::Command;

use loopx_tests::repository;
use serde_json::json;

use crate::project::{Project, Run, loopxc_in};

/// A script that can import the packages installed in the folder `$LOOPX_TEST_NPM`.
fn node(script: &str) -> Command {
    let mut node = Command::new("node");
    node.current_dir(std::env::var_os("LOOPX_TEST_NPM").expect("LOOPX_TEST_NPM names a folder"));
    node.args(["--input-type=module", "--eval", script, "--"]);
    node
}

/// Files with every picture of the project and of the awkward spec, together and alone.
fn drawings(project: &Project, format: &str) -> Vec<std::path::PathBuf> {
    let mut files = Vec::new();
    for root in [repository(), project.root()] {
        let spec = loopx_dsl::resolve(loopxc::sources::read(&root.join("spec")).unwrap()).spec.unwrap();
        let names = spec.machines.iter().map(|it| &it.name).chain(spec.decisions.iter().map(|it| &it.name));
        let names = names.chain(spec.diagrams.iter().map(|it| &it.name));
        for name in names.map(|name| format!(" --name {}", name.text)).chain([String::new()]) {
            let file = format!("{}.{format}", files.len());
            project.write(&file, &loopxc_in(root, &format!("graph --format {format}{name}")).succeeds());
            files.push(project.root().join(file));
        }
    }
    files
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_the_dot() {
    let project = Project::awkward();
    let output = Command::new("dot").arg("-Tsvg").args(drawings(&project, "dot")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("too &lt;much&gt;; &quot;really&quot; | {so} # end note"));
}

#[test]
#[ignore = "needs mermaid and jsdom from npm"]
fn mermaid_parses_the_diagrams() {
    let script = "
        import fs from 'node:fs';
        import { JSDOM } from 'jsdom';
        globalThis.window = new JSDOM('').window;
        globalThis.document = window.document;
        const { default: mermaid } = await import('mermaid');
        for (const file of process.argv.slice(1)) await mermaid.parse(fs.readFileSync(file, 'utf8'));";
    let project = Project::awkward();
    node(script).args(drawings(&project, "mermaid")).succeeds();
    project.write("broken", "stateDiagram-v2\n  a --> --> }\n");
    assert!(node(script).arg(project.root().join("broken")).fails(1).contains("MermaidError"));
}

#[test]
#[ignore = "needs ajv from npm"]
fn a_validator_accepts_the_schemas_and_applies_their_limits() {
    let script = "
        import fs from 'node:fs';
        import Ajv from 'ajv/dist/2020.js';
        const ajv = new Ajv({ strict: true, allowUnionTypes: true, validateFormats: false });
        const [values, ...files] = process.argv.slice(1);
        const [first] = files.map(file => ajv.compile(JSON.parse(fs.readFileSync(file, 'utf8'))));
        console.log(JSON.parse(values).map(value => first(value)).join(' '));";
    let project = Project::awkward();
    project.loopxc("build").succeeds();
    let values = json!([
        {"schema": "v1", "self": "type", "type": "a", "count": null, "waits": [1.5, "2m"], "inner": [{"note": "a", "b": 1}]},
        {"schema": "v2", "self": "type"},
        {"schema": "v1", "self": "gen"},
        {"schema": "v1", "self": "type", "id": "a1"},
        {"schema": "v1", "self": "type", "fields": ["long"]},
        {"schema": "v1", "self": "type", "extra": 1},
    ]);
    let others = repository().join("generated/schemas").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut validate = node(script);
    validate.arg(values.to_string()).arg(project.root().join("generated/schemas/string.json")).args(others);
    assert_eq!(validate.succeeds(), "true false false false false false\n");
}
