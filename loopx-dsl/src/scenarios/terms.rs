//! The facts, terms and values that a scenario names.

use std::collections::{BTreeMap, HashSet};

use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Facts;
use crate::logic::{Frame, Lit, Logic};
use crate::model::*;
use crate::yaml::{Fallible, Item};

const REFUSED: &str = "refused";

/// The names that a scenario over one set of facts may use.
pub struct Vocabulary<'a> {
    spec: &'a Spec,
    pub set: FactSetId,
    roots: BTreeMap<&'a str, Root>,
}

pub struct Expectation {
    term: Term,
    /// None for a refusal.
    value: Option<Value>,
    /// Whether the term should have that value; false for `name.refused: false`.
    agrees: bool,
}

impl<'a> Vocabulary<'a> {
    pub fn new(spec: &'a Spec, set: FactSetId) -> Self {
        let (sets, facts): (HashSet<_>, _) = (spec.sets_within(set).into_iter().collect(), spec.facts_within(set));
        let decisions = (0..spec.decisions.len()).map(DecisionId).filter(|&it| sets.contains(&spec[it].facts));
        let roots = facts.iter().copied().map(Root::Fact).chain(decisions.map(Root::Decision));
        let roots = roots.map(|root| (spec.root_name(root).text.as_str(), root)).collect();
        Self { spec, set, roots }
    }

    fn root(&self, key: &Item, name: &str, what: &str) -> Fallible<Root> {
        let unknown =
            || key.unknown(name, &format!("{what} of `{}`", self.spec[self.set].name.text), self.roots.keys().copied());
        self.roots.get(name).copied().map_or_else(unknown, Ok)
    }

    pub fn facts(&self, mapping: Option<&Item>) -> Fallible<Facts> {
        let fact = |(key, value): (Item, Item)| match self.root(&key, &key.text()?, "a fact")? {
            Root::Fact(fact) => Ok((fact, self.value(&value, self.spec.fact_type(fact))?)),
            _ => key.error(Code::TypeMismatch, "a decision cannot be given; give the facts that lead to it"),
        };
        mapping.map_or(Ok(Vec::new()), Item::entries)?.into_iter().map(fact).collect()
    }

    fn value(&self, item: &Item, ty: &Type) -> Fallible<Value> {
        if let Type::List(inner) = ty {
            return item.list()?.iter().map(|item| self.value(item, inner)).collect::<Fallible<_>>().map(Value::List);
        }
        item.single_value(self.spec, ty)
    }

    pub fn expectation(&self, key: &Item, value: &Item) -> Fallible<Expectation> {
        let (spec, written) = (self.spec, key.text()?);
        let mut names = written.split('.');
        let mut term = Term::of(self.root(key, names.next().unwrap_or_default(), "a decision or fact")?);
        let may_refuse = matches!(term.root, Root::Decision(decision) if spec[decision].may_refuse());
        if *spec.term_type(&term) == Type::Int {
            return key.error(Code::TypeMismatch, "a number cannot be expected; expect a comparison over it");
        }
        if may_refuse && names.clone().eq([REFUSED]) {
            return Ok(Expectation { term, value: None, agrees: self.value(value, &Type::Bool)? == Value::Bool(true) });
        }
        for name in names {
            let &Type::Enum(of) = spec.term_type(&term) else {
                return key.error(Code::TypeMismatch, format!("`{}` has no columns", spec.term_text(&term)));
            };
            let columns = spec[of].columns.iter().zip(0..).map(|(column, at)| (&*column.name.text, ColumnId(at)));
            term.columns.push((of, key.find(name, &format!("a column of `{}`", spec[of].name.text), columns)?));
        }
        let ty = spec.term_type(&term);
        let is_refusal =
            value.value.as_str() == Some(REFUSED) && (may_refuse || spec.parse_value(REFUSED, ty).is_none());
        Ok(Expectation { value: if is_refusal { None } else { Some(self.value(value, ty)?) }, term, agrees: true })
    }
}

impl Expectation {
    pub fn root(&self) -> Root {
        self.term.root
    }

    /// Each value that the term must not have, and that it has it.
    fn wrong_cases(&self, logic: &mut Logic, frame: &mut Frame) -> Vec<(Option<Value>, Lit)> {
        let mut cases: Vec<_> =
            frame.cases(logic, &self.term).into_iter().map(|(value, lit)| (Some(value), lit)).collect();
        if let Root::Decision(decision) = self.term.root {
            cases.push((None, frame.table(logic, decision).refused));
        }
        cases.retain(|(value, _)| (*value == self.value) != self.agrees);
        cases
    }

    pub fn wrong(&self, logic: &mut Logic, frame: &mut Frame) -> Lit {
        let cases = self.wrong_cases(logic, frame);
        logic.or(cases.iter().map(|case| case.1))
    }

    /// Fails with what the term is instead, and for which of the facts that were left out.
    pub fn check(
        &self,
        logic: &mut Logic,
        frame: &mut Frame,
        given: Lit,
        failed: impl Fn(String) -> Diagnostic,
    ) -> Fallible<()> {
        let wrong = self.wrong(logic, frame);
        if !logic.possible(&[given, wrong]) {
            return Ok(());
        }
        let (spec, cases) = (frame.spec, self.wrong_cases(logic, frame));
        let text = |value: &Option<Value>| value.as_ref().map_or(REFUSED.to_owned(), |value| spec.value_text(value));
        let Some((found, witness)) = cases.iter().find_map(|(value, lit)| Some((value, logic.witness(given, *lit)?)))
        else {
            return Ok(());
        };
        let expected = if self.agrees { format!(", not {}", text(&self.value)) } else { String::new() };
        let mut notes = witness.notes(logic, frame, vec![self.term.root]);
        notes[0] = if witness.facts.is_empty() {
            "with the facts given".into()
        } else {
            format!("{}, which it leaves open", notes[0])
        };
        Err(failed(format!("{} is {}{expected}", spec.term_text(&self.term), text(found))).notes(notes).into())
    }
}
