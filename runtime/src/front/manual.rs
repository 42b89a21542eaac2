//! Shell completions and manual pages, from the tree that parses the command line.

use std::path::PathBuf;

use clap::{Command, CommandFactory};
use clap_mangen::roff::{Roff, roman};
use loopx_generated::Shell;
use loopx_generated::cli::{self, Cli};
use serde::Serialize;

use super::output::Reply;
use crate::model::{AtPath, Result, refuse};
use crate::ports::Context;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Manual {
    Printed { text: String },
    Written { folder: PathBuf, pages: usize },
}

/// A command's flags are declared only once it is typed, or the whole tree is built.
fn tree() -> Command {
    let mut tree = Cli::command().disable_help_subcommand(true);
    tree.build();
    tree
}

pub fn completions(_: &Context, args: cli::Completions) -> Result<Manual> {
    let shell = match args.shell {
        Shell::Bash => clap_complete::Shell::Bash,
        Shell::Zsh => clap_complete::Shell::Zsh,
        Shell::Fish => clap_complete::Shell::Fish,
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut tree(), "loopx", &mut script);
    Ok(Manual::Printed { text: String::from_utf8_lossy(&script).into_owned() })
}

pub fn man(context: &Context, args: cli::Man) -> Result<Manual> {
    let tree = tree();
    let mut command = &tree;
    for word in &args.command {
        let Some(inner) = command.find_subcommand(word) else {
            refuse!("there is no command `{}`; `loopx --help` lists them", args.command.join(" "));
        };
        command = inner;
    }
    let Some(folder) = args.dir else { return Ok(Manual::Printed { text: page(command) }) };
    std::fs::create_dir_all(context.path(&folder)).cannot("create", &folder)?;
    let (mut left, mut pages) = (vec![command], 0);
    while let Some(command) = left.pop() {
        let path = folder.join(clap_mangen::Man::new(command.clone()).get_filename());
        std::fs::write(context.path(&path), page(command)).cannot("write", &path)?;
        left.extend(command.get_subcommands().filter(|inner| !inner.is_hide_set()));
        pages += 1;
    }
    Ok(Manual::Written { folder, pages })
}

/// The examples get a section of their own, in which no line is filled or hyphenated.
fn page(command: &Command) -> String {
    let man = clap_mangen::Man::new(command.clone().after_help(None));
    let mut text = Vec::new();
    let source = concat!("loopx ", env!("CARGO_PKG_VERSION"));
    man.source(source).manual("LoopX Manual").render(&mut text).expect("memory can be written");
    let mut examples = Roff::new();
    if let Some(help) = command.get_after_help() {
        examples.control("SH", ["EXAMPLES"]).control("nf", []);
        for line in help.to_string().lines().skip(1) {
            examples.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
        }
        examples.control("fi", []);
    }
    // A flag that is hyphenated cannot be searched for.
    let unbroken = ".nr HY 0\n.nh\n.ds AD l\n.ad l\n.SH NAME";
    String::from_utf8_lossy(&text).replacen(".SH NAME", unbroken, 1) + &examples.render()
}

impl Reply for Manual {
    fn markdown(&self) -> String {
        match self {
            Manual::Printed { text } => text.clone(),
            Manual::Written { folder, pages } => format!("Wrote {pages} manual pages to {}", folder.display()),
        }
    }
}
