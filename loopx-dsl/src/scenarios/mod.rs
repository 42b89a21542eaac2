//! Examples in YAML that the spec must agree with. A fact that an example leaves out is free: what it expects must
//! hold for every value.

mod machine;
mod terms;

use std::collections::BTreeMap;

use terms::Vocabulary;

use crate::check::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Facts;
use crate::logic::{Lit, TRUE};
use crate::model::*;
use crate::yaml::{Document, Fallible, Item};

impl Source {
    pub fn is_scenarios(&self) -> bool {
        let in_folder = self.name.rsplit('/').skip(1).any(|folder| folder == "scenarios");
        self.yaml_stem().is_some_and(|stem| in_folder || stem.ends_with(".scenarios")) && !self.is_defaults()
    }

    /// Whether it gives facts the values that they have in scenarios which say nothing else.
    pub fn is_defaults(&self) -> bool {
        self.yaml_stem().is_some_and(|stem| stem.ends_with(".defaults"))
    }

    fn yaml_stem(&self) -> Option<&str> {
        self.name.strip_suffix(".yaml").or_else(|| self.name.strip_suffix(".yml"))
    }
}

/// The YAML of each of `files` that is wanted.
pub(crate) fn read(files: &[Source], wanted: fn(&Source) -> bool) -> Vec<Fallible<Document<'_>>> {
    let found = files.iter().enumerate().filter(|(_, source)| wanted(source));
    found.map(|(at, source)| Document::read(FileId(at), source)).collect()
}

/// What the scenarios over a set of facts, or over one that includes it, start from.
pub(crate) type Defaults = BTreeMap<FactSetId, Facts>;

fn fact_set(spec: &Spec, name: &Item) -> Fallible<FactSetId> {
    let sets = spec.fact_sets.iter().zip(0..).filter(|(set, _)| set.of_record.is_none());
    name.find(&name.text()?, "a set of facts", sets.map(|(set, at)| (&*set.name.text, FactSetId(at))))
}

struct Scenario<'y> {
    name: String,
    /// The assumptions and the given facts.
    given: Lit,
    expect: Vec<(Item<'y>, Item<'y>)>,
    fails: Option<Item<'y>>,
    crashes_in: Option<Item<'y>>,
}

impl Scenario<'_> {
    fn failed(&self, at: &Item, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(Code::ScenarioFailed, at.span(), format!("the scenario {:?} fails: {what}", self.name))
    }
}

impl<'a> Checker<'a, '_> {
    /// None if they have a fault, which would only make scenarios fail too.
    pub(crate) fn defaults(&mut self) -> Option<Defaults> {
        let (spec, errors, mut defaults) = (self.spec, self.diagnostics.errors(), Defaults::new());
        for file in read(&spec.files, Source::is_defaults) {
            let Some(document) = self.keep(file) else { continue };
            for (name, facts) in self.keep(document.root().entries()).unwrap_or_default() {
                let outcome = fact_set(spec, &name).and_then(|set| {
                    match defaults.insert(set, Vocabulary::new(spec, set).facts(Some(&facts))?) {
                        Some(_) => name.error(Code::DuplicateName, "another file gives the defaults of these facts"),
                        None => Ok(()),
                    }
                });
                self.keep(outcome);
            }
        }
        (self.diagnostics.errors() == errors).then_some(defaults)
    }

    /// A file holds one suite, or a list of them.
    pub(crate) fn scenarios(&mut self, file: Fallible<Document>, shared: &Defaults) {
        let Some(document) = self.keep(file) else { return };
        let root = document.root();
        let suites = if root.value.is_sequence() { root.list() } else { Ok(vec![root]) };
        for suite in self.keep(suites).unwrap_or_default() {
            if !self.diagnostics.is_full() {
                let outcome = self.suite(suite, shared);
                self.keep(outcome);
            }
        }
    }

    fn keep<T>(&mut self, outcome: Fallible<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    fn suite(&mut self, root: Item, shared: &Defaults) -> Fallible<()> {
        let spec = self.spec;
        let [facts, machine, defaults, scenarios] = root.fields(["facts", "machine", "defaults", "scenarios"])?;
        let (set, machine) = match (facts, machine) {
            (Some(name), None) => (fact_set(spec, &name)?, None),
            (None, Some(name)) => {
                let machine =
                    name.find(&name.text()?, "a machine", spec.machines.iter().map(|it| (&*it.name.text, it)))?;
                (machine.facts, Some(machine))
            }
            _ => return root.error(Code::Syntax, "expected either `facts: Name` or `machine: Name`"),
        };
        let Some(scenarios) = scenarios else { return root.error(Code::Syntax, "expected a list of `scenarios`") };
        let words = Vocabulary::new(spec, set);
        // A set holds more sets than any that it includes, so the outer one has the last word.
        let mut sets = spec.sets_within(set);
        sets.sort_by_cached_key(|&inner| spec.sets_within(inner).len());
        let inherited = sets.iter().filter_map(|inner| shared.get(inner)).cloned();
        let defaults: Facts = inherited.chain([words.facts(defaults.as_ref())?]).flatten().collect();
        if !self.turn_to(set) {
            return Ok(());
        }
        // All are read before any is run, while the solver holds no more than the assumptions.
        let mut read = Vec::new();
        for item in scenarios.list()? {
            if !self.diagnostics.is_full() {
                let scenario = self.scenario(&item, &words, &defaults, machine.is_some());
                read.extend(self.keep(scenario));
            }
        }
        let subject = machine.map(|machine| self.subject(machine));
        for scenario in &read {
            match &subject {
                _ if self.diagnostics.is_full() => break,
                None => self.run_decisions(&words, scenario),
                Some(subject) => {
                    let outcome = self.run_machine(subject, &words, scenario);
                    self.keep(outcome);
                }
            }
        }
        Ok(())
    }

    fn scenario<'y>(
        &mut self,
        item: &Item<'y>,
        words: &Vocabulary,
        defaults: &Facts,
        of_machine: bool,
    ) -> Fallible<Scenario<'y>> {
        let [name, given, expect, fails, crashes_in] =
            item.fields(["name", "given", "expect", "fails", "crashes_in"])?;
        let Some(name) = name else { return item.error(Code::Syntax, "a scenario needs a `name`") };
        if let Some(extra) = fails.as_ref().or(crashes_in.as_ref()).filter(|_| !of_machine) {
            return extra.error(Code::Syntax, "only a machine can fail or crash");
        }
        let expect = expect.map(|expect| expect.entries()).transpose()?.unwrap_or_default();
        if expect.is_empty() {
            return name.error(Code::Syntax, "a scenario needs something to `expect`");
        }
        let own = words.facts(given.as_ref())?;
        let (facts, assumed) = (self.given(defaults, &own), self.frame.assumed(&mut self.logic, words.set));
        let scenario =
            Scenario { name: name.text()?, given: self.logic.and([assumed, facts]), expect, fails, crashes_in };
        if !self.logic.possible(&[scenario.given]) {
            let error = scenario.failed(&name, "its facts cannot hold together");
            return Err(self.blame_assumptions(error, words.set, &[facts]).into());
        }
        Ok(scenario)
    }

    /// That the facts have the values given. A scenario's own numbers and comparisons outrank the defaults that they
    /// contradict.
    fn given(&mut self, defaults: &Facts, own: &Facts) -> Lit {
        let (spec, logic) = (self.spec, &mut self.logic);
        let (mut parts, mut own_numeric, mut usual_numeric) = (Vec::new(), Vec::new(), Vec::new());
        for (fact, value) in own.iter().chain(defaults.iter().filter(|(fact, _)| !own.contains_key(fact))) {
            let list = match spec[*fact].kind {
                FactKind::Input(Type::Int) | FactKind::Compared { .. } if own.contains_key(fact) => &mut own_numeric,
                FactKind::Input(Type::Int) | FactKind::Compared { .. } => &mut usual_numeric,
                _ => &mut parts,
            };
            list.push(self.frame.has(logic, *fact, value));
        }
        while !own_numeric.is_empty()
            && !logic.possible(&[&own_numeric[..], &usual_numeric].concat())
            && logic.possible(&own_numeric)
            && logic.possible(&usual_numeric)
        {
            for at in logic.conflict(&own_numeric, &usual_numeric, usual_numeric.len()) {
                usual_numeric[at] = TRUE;
            }
        }
        logic.and([parts, own_numeric, usual_numeric].concat())
    }

    fn run_decisions(&mut self, words: &Vocabulary, scenario: &Scenario) {
        let mut expectations = Vec::new();
        for (key, value) in &scenario.expect {
            let Some(expected) = self.keep(words.expectation(key, value)) else { continue };
            let decided = self.frame.decided(&mut self.logic, [expected.root()]);
            let wrong = expected.wrong(&mut self.logic, &mut self.frame);
            expectations.push((key, expected, decided, self.logic.and([decided, wrong])));
        }
        // One search settles a scenario that holds.
        let any_wrong = self.logic.or(expectations.iter().map(|&(.., wrong)| wrong));
        if !self.logic.possible(&[scenario.given, any_wrong]) {
            return;
        }
        for (key, expected, decided, _) in expectations {
            let given = self.logic.and([scenario.given, decided]);
            let outcome = expected.check(&mut self.logic, &mut self.frame, given, |what| scenario.failed(key, what));
            self.keep(outcome);
        }
    }
}
