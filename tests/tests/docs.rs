//! Runs the `console` blocks of the README and the docs: each file in one shell, in an empty git repository.
//!
//! A line that starts with `$ ` is a command, and `\` or a here-document continues it. The lines below it are what it
//! prints; if there are none, anything will do. `...` stands for any lines and `[..]` for any text within a line.
//! A todo id or turn key stands for the one that is really printed, in later commands too, where its first four or
//! more digits are enough. A command must succeed unless its output has an `error:` line or ends with `[exit N]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use loopx_tests::{Project, Reply, repository};
use regex_lite::{Captures, Regex, escape};

const ID: &str = r"\b(todo_|sha256:)([0-9a-f]{6,})\b";

#[derive(Default)]
struct Example {
    line: usize,
    command: String,
    output: Vec<String>,
    exit_code: Option<i32>,
}

fn examples(page: &str) -> Vec<Example> {
    let here_document = Regex::new(r"<<'?(\w+)").unwrap();
    let (mut all, mut inside) = (Vec::<Example>::new(), false);
    let mut lines = (1..).zip(page.lines());
    while let Some((number, line)) = lines.next() {
        if line.starts_with("```") {
            inside = line == "```console";
        } else if let Some(first) = line.strip_prefix("$ ").filter(|_| inside) {
            let mut command = first.to_owned();
            let end = here_document.captures(first).map(|found| format!("\n{}", &found[1]));
            while command.ends_with('\\') || end.as_ref().is_some_and(|end| !command.ends_with(end)) {
                command = format!("{command}\n{}", lines.next().expect("the command ends").1);
            }
            all.push(Example { line: number, command, ..Example::default() });
        } else if inside {
            let example = all.last_mut().expect("a console block starts with a command");
            match line.strip_prefix("[exit ").and_then(|rest| rest.strip_suffix(']')?.parse().ok()) {
                Some(code) => example.exit_code = Some(code),
                None => example.output.push(line.trim_end().to_owned()),
            }
        }
    }
    all
}

/// The digits of each id that a page shows, with those of the real one.
#[derive(Default)]
struct Ids(BTreeMap<String, String>);

impl Ids {
    fn make_real(&self, command: &str) -> String {
        let real = |found: &Captures| match self.0.iter().find(|(shown, _)| shown.starts_with(&found[2])) {
            Some((_, real)) => format!("{}{real}", &found[1]),
            None => found[0].to_owned(),
        };
        Regex::new(r"(todo_|sha256:| )([0-9a-f]{4,})\b").unwrap().replace_all(command, real).into_owned()
    }

    /// Whether the output is as shown. It learns the ids that it meets for the first time.
    fn matches(&mut self, shown: &[String], printed: &str) -> bool {
        let (id, mut new) = (Regex::new(ID).unwrap(), Vec::new());
        let mut line_pattern = |line: &String| {
            if line.trim() == "..." {
                return r"(?:.*\n)*?".to_owned();
            }
            let learn = |found: &Captures| match self.0.get(&found[2]) {
                Some(real) => format!("{}{real}", &found[1]),
                None => {
                    new.push(found[2].to_owned());
                    format!("{}([0-9a-f]+)", &found[1])
                }
            };
            let literal = line.split("[..]").map(escape).collect::<Vec<_>>().join(".*");
            format!("{} *\n", id.replace_all(&literal, learn))
        };
        let lines = shown.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
        let pattern: String = shown[..lines].iter().map(&mut line_pattern).collect();
        let printed = format!("{}\n", printed.trim_end());
        let Some(found) = Regex::new(&format!("^{pattern}$")).unwrap().captures(&printed) else { return lines == 0 };
        self.0.extend(new.into_iter().zip(found.iter().skip(1).flatten().map(|real| real.as_str().to_owned())));
        true
    }
}

/// The first example that does not do what the page says.
fn first_failure(page: &str) -> Option<String> {
    let examples = examples(page);
    examples.first()?;
    let mut project = Project::empty().with_git();
    project.env.push(("SHELL_STATE".into(), project.outside("shell").display().to_string()));
    project.env.push(("REPOSITORY".into(), repository().display().to_string()));
    project.shell(r#": > "$SHELL_STATE""#);
    let mut ids = Ids::default();
    examples.iter().find_map(|example| {
        // The folder and the variables pass from each command to the next.
        let script = format!(
            "exec 2>&1; . \"$SHELL_STATE\"; cd \"${{LAST_FOLDER:-.}}\"; set -a\n{}\ncode=$?; LAST_FOLDER=$PWD; export -p > \"$SHELL_STATE\"; exit $code",
            ids.make_real(&example.command)
        );
        let reply = Reply::of(project.program("sh").args(["-c", &script]));
        let ended_well = match example.exit_code {
            None if example.output.iter().any(|line| line.starts_with("error")) => reply.code != Some(0),
            code => reply.code == code.or(Some(0)),
        };
        let as_shown = ids.matches(&example.output, &reply.stdout);
        (!(ended_well && as_shown)).then(|| {
            format!("{}: $ {}\n--- shown\n{}\n--- {reply:?}", example.line, example.command, example.output.join("\n"))
        })
    })
}

#[test]
fn console_examples_do_what_they_show() {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let only = std::env::var("PAGE").unwrap_or_default();
    let is_page = |path: &PathBuf| path.extension().is_some_and(|it| it == "md") && path.exists();
    let pages = docs.chain([repository().join("README.md")]).filter(is_page);
    let pages: Vec<_> = pages.filter(|path| path.to_string_lossy().contains(&only)).collect();
    assert!(!pages.is_empty());
    let check = |path: &Path| {
        first_failure(&std::fs::read_to_string(path).unwrap()).map(|failure| format!("{}:{failure}", path.display()))
    };
    let failures: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> = pages.iter().map(|path| scope.spawn(|| check(path))).collect();
        running.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_page_that_is_wrong_is_caught() {
    let run = |block: &str| first_failure(&format!("```console\n{block}\n```"));
    let right = "$ mkdir a && cd a && N=7\n$ cat > f <<'END'\ntodo_0123456789\nEND\n$ echo $N; echo x; cat ../a/f\n7\n...\n\
                 todo_abcdef\n$ echo abcd \\\n  done\n0123[..]9 done\n$ (exit 3)\n[exit 3]";
    assert_eq!(run(right), None);
    for wrong in ["$ echo a\nb", "$ echo a; echo b\na", "$ false", "$ echo 'error: x'\nerror: x", "$ true\n[exit 1]"] {
        assert!(run(wrong).is_some(), "{wrong}");
    }
}
