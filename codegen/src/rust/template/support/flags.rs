//! Flags that are held to their limits while the command line is parsed.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, StyledStr, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, Error};

use super::{Inspector, Limit, Named, UnknownName, Wire};
use super::{allowed_names, parse_duration, parse_name, parse_time, sentence};

/// Help lists the global flags after a command's own, and before `--help`, whose place is 999.
const GLOBALS_ORDER: usize = 900;

/// A struct with one field for each of its flags.
pub trait Flags: Sized {
    fn declare_flags(command: Command) -> Command;

    fn take_flags(matches: &mut ArgMatches) -> Result<Self, Error>;
}

/// Makes [`Flags`] into [`clap::Args`].
macro_rules! args {
    ($name:ident) => {
        impl clap::Args for $name {
            fn augment_args(command: clap::Command) -> clap::Command {
                <Self as $crate::support::Flags>::declare_flags(command)
            }

            fn augment_args_for_update(command: clap::Command) -> clap::Command {
                <Self as $crate::support::Flags>::declare_flags(command)
            }
        }

        impl clap::FromArgMatches for $name {
            fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
                $crate::support::Flags::take_flags(&mut matches.clone())
            }

            fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
                <Self as clap::FromArgMatches>::from_arg_matches(matches).map(|parsed| *self = parsed)
            }
        }
    };
}

pub(crate) use args;

/// A type that one word of a command line can spell.
pub trait Word: Wire + Clone + Send + Sync + 'static {
    fn parse_word(word: &OsStr) -> Result<Self, String>;

    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

fn utf8(word: &OsStr) -> Result<&str, String> {
    word.to_str().ok_or_else(|| "must be UTF-8".into())
}

impl Word for bool {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        match utf8(word)?.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err("must be true or false".into()),
        }
    }
}

impl Word for i64 {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        utf8(word)?.trim().parse().map_err(|_| "must be a whole number".into())
    }
}

impl Word for f64 {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        utf8(word)?.trim().parse().map_err(|_| "must be a number, such as 0.5".into())
    }
}

impl Word for String {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        utf8(word).map(String::from)
    }
}

impl Word for PathBuf {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        if word.is_empty() { Err("must not be empty".into()) } else { Ok(word.into()) }
    }
}

impl Word for Duration {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        parse_duration(utf8(word)?)
    }
}

impl Word for jiff::Timestamp {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        parse_time(utf8(word)?)
    }
}

impl<T: Named + Send + Sync> Word for T {
    fn parse_word(word: &OsStr) -> Result<Self, String> {
        parse_name(utf8(word)?).map_err(|unknown| unknown.to_string())
    }

    fn choices() -> Vec<&'static str> {
        T::VARIANTS.iter().map(|value| value.wire_name()).collect()
    }
}

#[derive(Clone)]
struct Parser<T> {
    parse: fn(&OsStr) -> Result<T, String>,
    choices: fn() -> Vec<&'static str>,
    limits: &'static [Limit],
}

impl<T: Wire + Clone + Send + Sync + 'static> TypedValueParser for Parser<T> {
    type Value = T;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, word: &OsStr) -> Result<T, Error> {
        let allowed = allowed_names(self.limits).map(|names| UnknownName { names: names.to_vec() });
        (self.parse)(word)
            .map_err(|problem| allowed.map_or(problem, |names| names.to_string()))
            .and_then(|value| limited(value, self.limits))
            .map_err(|problem| invalid(command, arg, &problem))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let names = allowed_names(self.limits).map_or_else(self.choices, <[_]>::to_vec);
        if names.is_empty() { None } else { Some(Box::new(names.into_iter().map(PossibleValue::new))) }
    }
}

fn invalid(command: &Command, arg: Option<&Arg>, problem: &str) -> Error {
    let flag = arg.map(Arg::to_string).unwrap_or_default();
    let variable = arg.and_then(Arg::get_env).map(|name| format!(" (or ${})", name.display())).unwrap_or_default();
    command.clone().error(ErrorKind::ValueValidation, format!("invalid value for '{flag}'{variable}: {problem}"))
}

fn limited<T: Wire>(mut value: T, limits: &[Limit]) -> Result<T, String> {
    let mut at = Inspector::new(&|_| false);
    at.trims = false;
    value.enforce(limits, &mut at);
    at.finish(value).map_err(|breaches| sentence(&breaches))
}

fn parse_json<T: Wire>(word: &OsStr) -> Result<T, String> {
    let json = serde_json::from_str(utf8(word)?).map_err(|error| format!("must be JSON ({error})"))?;
    let mut at = Inspector::new(&|_| false);
    let value = T::read(json, &mut at);
    at.finish(value).map_err(|breaches| sentence(&breaches))
}

/// `<name>`
pub fn positional<T: Word>(name: &'static str, limits: &'static [Limit]) -> Arg {
    Arg::new(name).value_parser(Parser { parse: T::parse_word, choices: T::choices, limits })
}

/// `--name VALUE`, where the value may start with a dash.
pub fn flag<T: Word>(name: &'static str, limits: &'static [Limit]) -> Arg {
    positional::<T>(name, limits).long(name).allow_hyphen_values(true)
}

/// `<name>`, as JSON.
pub fn json_positional<T: Wire + Clone + Send + Sync + 'static>(name: &'static str, limits: &'static [Limit]) -> Arg {
    Arg::new(name).value_parser(Parser { parse: parse_json::<T>, choices: Vec::new, limits })
}

/// `--name JSON`
pub fn json_flag<T: Wire + Clone + Send + Sync + 'static>(name: &'static str, limits: &'static [Limit]) -> Arg {
    json_positional::<T>(name, limits).long(name).allow_hyphen_values(true)
}

/// `--name`
pub fn switch(name: &'static str) -> Arg {
    positional::<bool>(name, &[]).long(name).action(ArgAction::SetTrue)
}

/// `--name` or `--name false`, for a `bool` that is not simply false when left out.
pub fn toggle(name: &'static str) -> Arg {
    positional::<bool>(name, &[]).long(name).num_args(0..=1).default_missing_value("true")
}

/// Lets a variable set the flag too. An empty variable counts as unset, and help never shows its value.
pub fn with_env(variable: &'static str, arg: Arg) -> Arg {
    match std::env::var_os(variable) {
        Some(value) if value.is_empty() => arg,
        _ => arg.env(variable).hide_env_values(true),
    }
}

pub fn required<T>(value: Option<T>, name: &str) -> Result<T, Error> {
    value.ok_or_else(|| Error::raw(ErrorKind::MissingRequiredArgument, format!("'--{name}' is required")))
}

/// Every value of a flag that repeats, held to the limits of the whole list.
pub fn repeated<T: Word>(matches: &mut ArgMatches, name: &str, limits: &[Limit]) -> Result<Option<Vec<T>>, Error> {
    let values = matches.remove_many(name).map(|values| limited(values.collect(), limits));
    values.transpose().map_err(|problem| Error::raw(ErrorKind::ValueValidation, format!("'--{name}' {problem}")))
}

/// The value of a flag that may not be given two different ones.
pub fn single<T: PartialEq + Clone + Send + Sync + 'static>(
    matches: &mut ArgMatches,
    name: &str,
) -> Result<Option<T>, Error> {
    let mut values = matches.remove_many::<T>(name).into_iter().flatten();
    let first = values.next();
    if values.any(|other| Some(other) != first) {
        return Err(Error::raw(ErrorKind::ArgumentConflict, format!("'--{name}' takes one value; give it once")));
    }
    Ok(first)
}

/// Lists commands, each with its summary, under headings of their own.
pub fn with_groups(command: Command, groups: &[(&str, &[(&str, &str)])]) -> Command {
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let width = groups.iter().flat_map(|(_, rows)| *rows).map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut list = String::new();
    for (heading, rows) in groups {
        list += &format!("{header}{heading}:{header:#}\n");
        for (name, summary) in *rows {
            let summary = summary.replace('\n', &format!("\n  {:width$}  ", ""));
            list += &format!("  {literal}{name:width$}{literal:#}  {summary}\n");
        }
        list += "\n";
    }
    let usage = "{about-with-newline}\n{usage-heading} {usage}\n\n";
    let template = format!("{usage}{{before-help}}{header}Options:{header:#}\n{{options}}{{after-help}}");
    command.before_help(list.trim_end().to_owned()).help_template(template)
}

pub fn examples(lines: &[&str]) -> StyledStr {
    let header = *clap::builder::Styles::default().get_header();
    format!("{header}Examples:{header:#}\n  {}", lines.join("\n").replace('\n', "\n  ")).into()
}

/// Adds flags that are accepted before or after any command.
pub fn with_globals<T: Flags>(command: Command) -> Command {
    T::declare_flags(command).mut_args(|arg| arg.global(true).required(false).display_order(GLOBALS_ORDER))
}

/// A command's name and aliases, and what builds it.
pub type Listed = (&'static [&'static str], fn() -> Command);

/// Adds the commands that any of the words names.
pub fn with_named(command: Command, listed: &[Listed], words: &[OsString]) -> Command {
    let named = listed.iter().filter(|(names, _)| names.iter().any(|name| words.iter().any(|word| word == name)));
    command.subcommands(named.map(|(_, build)| build()))
}

/// Moves to the matches of the innermost command, and gives the words that led there.
pub fn descend(matches: &mut ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.remove_subcommand() {
        words.push(word);
        *matches = inner;
    }
    words
}
