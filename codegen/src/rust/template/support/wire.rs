//! Reads values from JSON and holds them to their limits. No message repeats a value, which may be a secret.

use std::fmt::{self, Display, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::{Named, UnknownName, duration_of_seconds, duration_text, parse_duration, parse_name, parse_time};

const MAX_BREACHES: usize = 50;

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// Characters of trimmed text, items of a list, the value of an integer, or milliseconds.
    Min(i64),
    Max(i64),
    MinDecimal(f64),
    MaxDecimal(f64),
    /// Characters in a whole list.
    Total(usize),
    Is(&'static str),
    Matches(&'static str),
    /// The wire names of the variants that are allowed.
    OneOf(&'static [&'static str]),
    Public,
    /// The limits of each item of a list.
    Each(&'static [Limit]),
}

/// A field that is missing, unknown, of the wrong type or past a limit.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Breach {
    /// A path such as `evidence[2]`; empty for the record as a whole.
    pub field: String,
    pub problem: String,
    /// A smaller value would do.
    #[serde(skip)]
    pub is_excess: bool,
}

impl Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.field.is_empty() { f.write_str(&self.problem) } else { write!(f, "{} {}", self.field, self.problem) }
    }
}

impl std::error::Error for Breach {}

/// Walks a value and collects its breaches.
pub struct Inspector<'a> {
    path: String,
    pub(super) breaches: Vec<Breach>,
    pub(super) is_private: &'a dyn Fn(&str) -> bool,
    pub(super) trims: bool,
}

impl<'a> Inspector<'a> {
    pub(super) fn new(is_private: &'a dyn Fn(&str) -> bool) -> Self {
        Self { path: String::new(), breaches: Vec::new(), is_private, trims: true }
    }

    pub(super) fn finish<T>(self, value: T) -> Result<T, Vec<Breach>> {
        if self.breaches.is_empty() { Ok(value) } else { Err(self.breaches) }
    }

    pub(super) fn breach(&mut self, problem: impl Into<String>) {
        self.note(problem.into(), false);
    }

    fn excess(&mut self, problem: String) {
        self.note(problem, true);
    }

    fn note(&mut self, problem: String, is_excess: bool) {
        if self.breaches.len() < MAX_BREACHES {
            self.breaches.push(Breach { field: self.path.clone(), problem, is_excess });
        }
    }

    pub(super) fn in_field<T>(&mut self, name: &str, visit: impl FnOnce(&mut Self) -> T) -> T {
        let dot = if self.path.is_empty() || name.is_empty() { "" } else { "." };
        self.within(format_args!("{dot}{name}"), visit)
    }

    fn within<T>(&mut self, step: fmt::Arguments, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.path.len();
        self.path.write_fmt(step).expect("a string takes any text");
        let result = visit(self);
        self.path.truncate(outer);
        result
    }

    fn settle<T>(&mut self, read: Result<T, String>, placeholder: T) -> T {
        read.map_err(|problem| self.breach(problem)).unwrap_or(placeholder)
    }

    fn bound(&mut self, limits: &[Limit], size: i64, verb: &str, show: &dyn Fn(i64) -> String) {
        for limit in limits {
            match *limit {
                Limit::Min(min) if size < min => self.breach(format!("must {verb} at least {}", show(min))),
                Limit::Max(max) if size > max => self.excess(format!("must {verb} at most {}", show(max))),
                _ => {}
            }
        }
    }

    fn count(&mut self, limits: &[Limit], count: usize, noun: &str) {
        self.bound(limits, count as i64, "have", &|n| format!("{n} {noun}{}", if n == 1 { "" } else { "s" }));
    }

    pub fn field(&mut self, name: &str, value: &mut impl Wire, limits: &[Limit]) {
        self.in_field(name, |at| value.enforce(limits, at));
    }

    /// An empty name stands for the whole record.
    pub fn require(&mut self, name: &str, holds: bool, problem: &str) {
        if !holds {
            self.in_field(name, |at| at.breach(problem));
        }
    }

    pub fn max_bytes(&mut self, record: &impl serde::Serialize, max: usize) {
        if serde_json::to_vec(record).is_ok_and(|json| json.len() > max) {
            self.excess(format!("must be at most {max} bytes of JSON"));
        }
    }
}

/// A type that a field, flag or setting can have.
pub trait Wire: Sized {
    /// After a breach the result is a placeholder, so that reading goes on and finds the others.
    fn read(value: Value, at: &mut Inspector) -> Self;

    fn enforce(&mut self, _limits: &[Limit], _at: &mut Inspector) {}

    /// What it adds to a list's `total`.
    fn characters(&self) -> usize {
        0
    }
}

impl Wire for bool {
    fn read(value: Value, at: &mut Inspector) -> Self {
        at.settle(value.as_bool().ok_or_else(|| "must be true or false".into()), false)
    }
}

impl Wire for i64 {
    fn read(value: Value, at: &mut Inspector) -> Self {
        let exact = |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
        let whole = value.as_i64().or_else(|| value.as_f64().filter(exact).map(|number| number as i64));
        at.settle(whole.ok_or_else(|| "must be a whole number".into()), 0)
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        at.bound(limits, *self, "be", &|number| number.to_string());
    }
}

impl Wire for f64 {
    fn read(value: Value, at: &mut Inspector) -> Self {
        at.settle(value.as_f64().ok_or_else(|| "must be a number".into()), 0.0)
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        if !self.is_finite() {
            return at.breach("must be a finite number");
        }
        for limit in limits {
            match *limit {
                Limit::MinDecimal(min) if *self < min => at.breach(format!("must be at least {min}")),
                Limit::MaxDecimal(max) if *self > max => at.excess(format!("must be at most {max}")),
                _ => {}
            }
        }
    }
}

impl Wire for String {
    fn read(value: Value, at: &mut Inspector) -> Self {
        match value {
            Value::String(text) => text,
            _ => at.settle(Err("must be text".into()), String::new()),
        }
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        if at.trims && self.trim().len() < self.len() {
            *self = self.trim().into();
        }
        at.count(limits, self.characters(), "character");
        for limit in limits {
            match *limit {
                Limit::Is(only) if self != only => at.breach(format!("must be {only:?}")),
                Limit::Matches(pattern) if !matches_whole(pattern, self) => at.breach(format!("must match {pattern}")),
                Limit::Public if (at.is_private)(self) => at.breach("must not hold private material"),
                _ => {}
            }
        }
    }

    fn characters(&self) -> usize {
        self.trim().chars().count()
    }
}

fn matches_whole(pattern: &str, text: &str) -> bool {
    regex_lite::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|whole| whole.is_match(text))
}

impl Wire for PathBuf {
    fn read(value: Value, at: &mut Inspector) -> Self {
        String::read(value, at).into()
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        self.to_string_lossy().into_owned().enforce(limits, at);
    }

    fn characters(&self) -> usize {
        self.to_string_lossy().chars().count()
    }
}

impl Wire for Duration {
    fn read(value: Value, at: &mut Inspector) -> Self {
        let text = || parse_duration(value.as_str().unwrap_or_default());
        at.settle(value.as_f64().map_or_else(text, duration_of_seconds), Duration::ZERO)
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        let millis = self.as_millis().try_into().unwrap_or(i64::MAX);
        at.bound(limits, millis, "be", &|millis| duration_text(Duration::from_millis(millis.unsigned_abs())));
    }
}

impl Wire for jiff::Timestamp {
    fn read(value: Value, at: &mut Inspector) -> Self {
        at.settle(parse_time(value.as_str().unwrap_or_default()), Self::UNIX_EPOCH)
    }
}

impl<T: Named> Wire for T {
    fn read(value: Value, at: &mut Inspector) -> Self {
        let named = parse_name(value.as_str().unwrap_or_default());
        at.settle(named.map_err(|unknown| unknown.to_string()), T::VARIANTS[0])
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        if let Some(names) = allowed_names(limits).filter(|names| !names.contains(&self.wire_name())) {
            at.breach(UnknownName { names: names.to_vec() }.to_string());
        }
    }
}

pub(super) fn allowed_names(limits: &[Limit]) -> Option<&'static [&'static str]> {
    limits.iter().find_map(|limit| if let Limit::OneOf(names) = limit { Some(*names) } else { None })
}

impl<T: Wire> Wire for Option<T> {
    fn read(value: Value, at: &mut Inspector) -> Self {
        (!value.is_null()).then(|| T::read(value, at))
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        if let Some(value) = self {
            value.enforce(limits, at);
        }
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn read(value: Value, at: &mut Inspector) -> Self {
        let Value::Array(items) = value else { return at.settle(Err("must be a list".into()), Vec::new()) };
        let read = |(index, item)| at.within(format_args!("[{index}]"), |at| T::read(item, at));
        items.into_iter().enumerate().map(read).collect()
    }

    fn enforce(&mut self, limits: &[Limit], at: &mut Inspector) {
        at.count(limits, self.len(), "item");
        let mut each: &[Limit] = &[];
        for limit in limits {
            match *limit {
                Limit::Each(limits) => each = limits,
                Limit::Total(max) if self.characters() > max => {
                    at.excess(format!("must have at most {max} characters in all"));
                }
                _ => {}
            }
        }
        for (index, item) in self.iter_mut().enumerate() {
            at.within(format_args!("[{index}]"), |at| item.enforce(each, at));
        }
    }

    fn characters(&self) -> usize {
        self.iter().map(T::characters).sum()
    }
}
