//! Times `loopxc` on the project's spec, and on one ten times as large.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use loopx_dsl::model::{Source, Spec};
use loopx_tests::repository;
use regex_lite::{Captures, Regex};

use crate::{median, time};

const LINES: [&str; 6] = ["check", "fmt --check", "build --check", "graph", "graph --format html", "diff spec spec"];

/// The two specs stay beside `loopxc`, for a profiler.
pub fn print_table(loopxc: &Path, runs: usize) {
    let spec = loopx_dsl::resolve(loopxc::sources::read(&repository().join("spec")).unwrap()).spec.unwrap();
    let command = |folder: &Path, line: &str| {
        let mut command = Command::new(loopxc);
        command.args(line.split(' ')).current_dir(folder);
        command
    };
    let folders = [1, 10].map(|copies| {
        let folder = loopxc.with_file_name(format!("{copies}-fold"));
        write_copies(&spec, copies, &folder.join("spec"));
        for line in ["fmt", "build"] {
            time(&mut command(&folder, line));
        }
        folder
    });
    println!("\n| `loopxc`, ms | This spec | Ten times as large |");
    for line in LINES {
        let [one, ten] =
            folders.each_ref().map(|folder| median((0..runs).map(|_| time(&mut command(folder, line))).collect()));
        println!("| `{line}` | {one:.1} | {ten:.1} |");
    }
}

/// The spec itself, and further copies of its declarations, catalogues and scenarios under other names.
fn write_copies(spec: &Spec, copies: usize, dir: &Path) {
    let _ = std::fs::remove_dir_all(dir);
    let write = |name: &str, text: &str| {
        std::fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
        std::fs::write(dir.join(name), text).unwrap();
    };
    let names = global_names(spec);
    let words = Regex::new(r#"from "[^"]*"|"(?:[^"\\\n]|\\(?s:.))*"|[\w/-]+"#).unwrap();
    let commands = Regex::new(r"(?m)^command ").unwrap();
    let program = Regex::new(r"(?m)^program [^{]*").unwrap();
    // Texts are not renamed, so the copies share the sets of parameters that they name.
    let params = Regex::new(r"(?m)^(///.*\n)*params [^}]*}").unwrap();
    for file in &spec.files {
        write(&file.name, &file.text);
    }
    for copy in 1..copies {
        let renamed = |name: &str| name.replacen('.', &format!("{copy}."), 1);
        let rename = |found: &Captures| match &found[0] {
            catalogue if catalogue.starts_with("from \"") => renamed(catalogue),
            name if names.contains(name) => format!("{name}{copy}"),
            other => other.to_owned(),
        };
        for Source { name, text } in spec.files.iter().filter(|file| !file.name.contains("templates/")) {
            let text = params.replace_all(text, "");
            let text = words.replace_all(&text, rename);
            // A spec has one program, so each copy's commands go below a command of their own.
            let text = commands.replace_all(&text, format!("command copy{copy} "));
            write(&renamed(name), &program.replace(&text, format!("command copy{copy} {{}} flags Global{copy} ")));
        }
    }
}

/// The names that no two declarations may share, but for commands.
fn global_names(spec: &Spec) -> HashSet<&str> {
    let names = (spec.enums.iter().map(|it| &it.name))
        .chain(spec.consts.iter().map(|it| &it.name))
        .chain(spec.fact_sets.iter().map(|it| &it.name))
        .chain(spec.decisions.iter().map(|it| &it.name))
        .chain(spec.machines.iter().map(|it| &it.name))
        .chain(spec.records.iter().map(|it| &it.name))
        .chain(spec.sources.iter().map(|it| &it.name))
        .chain(spec.diagrams.iter().map(|it| &it.name))
        .chain(spec.settings.iter().map(|it| &it.name))
        .chain(spec.flag_sets.iter().map(|it| &it.name));
    names.map(|name| name.text.as_str()).collect()
}
