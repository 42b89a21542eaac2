//! Fact sets: what each includes, its facts and its assumptions.

use fixedbitset::FixedBitSet;

use super::conditions::Scope;
use super::{Resolver, TypeName, every};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::*;
use crate::syntax::{Kind, Node};

impl<'a> Resolver<'a, '_> {
    pub(super) fn fact_set(&mut self, name: &Node) -> Option<FactSetId> {
        match self.report.peek(&self.types, name) {
            Some(TypeName::Facts(set)) => Some(set),
            Some(_) => self.mismatch(name.span, format!("expected a set of facts, found the type `{}`", name.text)),
            None => {
                let sets = self.types.iter().filter(|(_, (meaning, _))| matches!(meaning, TypeName::Facts(_)));
                self.report.unknown(name, "a set of facts", sets.map(|(name, _)| *name))
            }
        }
    }

    pub(super) fn declare_facts(&mut self, nodes: &[&Node<'a>]) {
        for (at, node) in nodes.iter().enumerate() {
            let facts = node.all(Kind::fact).map(|fact| self.declare_fact(fact, FactSetId(at))).collect();
            let name = self.report.name(node);
            self.spec.fact_sets.push(FactSet {
                name,
                includes: vec![],
                facts,
                assumptions: vec![],
                of_record: None,
                sources: vec![],
            });
        }
        self.includes(nodes);
    }

    fn declare_fact(&mut self, node: &Node<'a>, set: FactSetId) -> FactId {
        let id = FactId(self.spec.facts.len());
        let ty = node.find(Kind::ty).map_or(Some(Type::Bool), |ty| match self.field_type(ty)? {
            found @ (Type::Bool | Type::Int | Type::Enum(_)) => Some(found),
            _ => self.mismatch(ty.span, format!("a fact is `bool`, `int` or an enum, not `{}`", ty.text)),
        });
        if ty.is_none() {
            self.broken.untyped.insert(Root::Fact(id));
        }
        self.members.entry(node.get(Kind::name).text).or_default().push(Root::Fact(id));
        self.spec.facts.push(Fact {
            name: self.report.name(node),
            set,
            kind: FactKind::Input(ty.unwrap_or(Type::Bool)),
            origin: None,
        });
        id
    }

    fn includes(&mut self, nodes: &[&Node<'a>]) {
        let mut included = Vec::new();
        for node in nodes {
            let found = node.all(Kind::include).map(|include| (self.fact_set(include.last()), include.last().span));
            included.push(found.collect::<Vec<_>>());
        }
        let needs: Vec<Vec<_>> =
            included.iter().map(|sets| sets.iter().filter_map(|set| Some(set.0?.0)).collect()).collect();
        let names: Vec<_> = self.spec.fact_sets.iter().map(|set| &set.name).collect();
        self.within = vec![FixedBitSet::new(); nodes.len()];
        for (at, cyclic) in self.report.order(&names, &needs, "includes") {
            let (set, mut within) = (FactSetId(at), FixedBitSet::with_capacity(nodes.len()));
            within.insert(at);
            for &(inner, span) in &included[at] {
                let usable = inner.filter(|_| !cyclic);
                if usable.is_none_or(|inner| self.broken.incomplete.contains(&inner)) {
                    self.broken.incomplete.insert(set);
                    self.broken.sets.insert(set);
                }
                let Some(inner) = usable else { continue };
                if !within.is_disjoint(&self.within[inner.0]) {
                    let twice =
                        within.intersection(&self.within[inner.0]).max_by_key(|&at| self.within[at].count_ones(..));
                    let (outer, twice) = (nodes[at].get(Kind::name), nodes[twice.unwrap_or(at)].get(Kind::name));
                    self.report.error(
                        Code::DuplicateName,
                        span,
                        format!("`{}` includes `{}` twice", outer.text, twice.text),
                    );
                }
                within.union_with(&self.within[inner.0]);
                self.spec.fact_sets[at].includes.push(inner);
            }
            self.within[at] = within;
        }
    }

    /// The set that a fact is declared in or a decision is over.
    pub(super) fn home(&self, member: Root) -> Option<FactSetId> {
        match member {
            Root::Fact(fact) => Some(self.spec[fact].set),
            Root::Decision(decision) => Some(self.spec[decision].facts).filter(|set| set.0 < self.within.len()),
            Root::Const(_) => None,
        }
    }

    /// No set may see two facts, decisions or constants of one name.
    pub(super) fn check_scopes(&mut self) {
        let sets = self.spec.fact_sets.iter().enumerate();
        let including: Vec<_> = sets.filter(|(_, set)| !set.includes.is_empty()).map(|(at, _)| at).collect();
        let mut clashes = Vec::new();
        for (name, members) in &self.members {
            if let Some(&(constant, _)) = self.consts.get(name) {
                clashes.extend(members.iter().map(|&member| (Root::Const(constant), member)));
            }
            if members.len() == 1 {
                continue;
            }
            let mut homes: Vec<_> = members.iter().filter_map(|&member| Some((self.home(member)?.0, member))).collect();
            homes.sort_by_key(|(home, _)| *home);
            clashes.extend(homes.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| (pair[0].1, pair[1].1)));
            clashes.extend(including.iter().filter_map(|&set| {
                let mut seen = homes.iter().filter(|(home, _)| self.within[set].contains(*home));
                Some((seen.next()?.1, seen.next()?.1))
            }));
        }
        for (one, other) in clashes {
            self.broken.untyped.extend([one, other]);
            let (first, second) = (self.spec.root_name(one), self.spec.root_name(other));
            let message = match (one, other) {
                (Root::Decision(_), Root::Decision(_)) => continue,
                (Root::Fact(_), Root::Fact(_)) => format!("the fact `{}` is declared twice", first.text),
                _ => format!("`{}` is declared twice; facts, decisions and constants share their names", first.text),
            };
            self.report.duplicate(first.span, second.span, message);
        }
    }

    pub(super) fn define_facts(&mut self, nodes: &[&Node<'a>]) {
        for (at, node) in nodes.iter().flat_map(|set| set.all(Kind::fact)).enumerate() {
            let scope = Scope::Facts(self.spec.facts[at].set);
            let kind = match node.last().kind {
                Kind::comparison => self.comparison(node.last(), scope),
                Kind::condition => self.condition(node.last(), scope).map(FactKind::Defined),
                _ => continue,
            };
            match kind {
                Some(kind) => self.spec.facts[at].kind = kind,
                None => drop(self.broken.roots.insert(Root::Fact(FactId(at)))),
            }
        }
    }

    fn comparison(&mut self, node: &Node, scope: Scope) -> Option<FactKind> {
        let (left, right) = (self.sum(&node.children[0], scope), self.sum(node.last(), scope));
        let order = match node.get(Kind::order).text {
            "<" => Order::Less,
            "<=" => Order::AtMost,
            ">" => Order::Greater,
            _ => Order::AtLeast,
        };
        Some(FactKind::Compared { left: left?, order, right: right? })
    }

    fn sum(&mut self, node: &Node, scope: Scope) -> Option<Vec<Addend>> {
        every(node.children.iter().enumerate().step_by(2).map(|(at, part)| {
            let number = match part.kind {
                Kind::number => match self.number(part)? {
                    (_, Value::Int(literal)) => Some(Number::Literal(literal)),
                    _ => None,
                },
                _ => match self.root(part, scope)? {
                    Root::Fact(fact) if *self.spec.fact_type(fact) == Type::Int => Some(Number::Fact(fact)),
                    Root::Const(constant) if self.spec[constant].ty == Type::Int => Some(Number::Const(constant)),
                    _ => None,
                },
            };
            let number =
                number.or_else(|| self.mismatch(part.span, format!("expected `int`, found `{}`", part.text)))?;
            Some(Addend { subtracted: at > 0 && node.children[at - 1].text == "-", number })
        }))
    }

    pub(super) fn assumptions(&mut self, nodes: &[&Node<'a>]) {
        for (at, node) in nodes.iter().enumerate() {
            let scope = Scope::Facts(FactSetId(at));
            match every(node.all(Kind::assumption).map(|assumption| self.claim(assumption, scope))) {
                Some(claims) => self.spec.fact_sets[at].assumptions = claims,
                None => drop(self.broken.sets.insert(FactSetId(at))),
            }
        }
    }

    /// An assumption, a requirement or the body of a proof.
    pub(super) fn claim(&mut self, node: &Node, scope: Scope) -> Option<Claim> {
        let sentence = node.get(Kind::text);
        let (text, condition) = (self.text(sentence), self.condition(node.get(Kind::condition), scope));
        let span = Span { start: node.span.start, ..sentence.span };
        Some(Claim { name: Name { text: text?, span, doc: node.doc() }, condition: condition? })
    }

    /// Reports cycles among definitions and decisions, and marks as broken all that reads something broken.
    pub(super) fn check_root_cycles(&mut self) {
        let facts = self.spec.facts.len();
        let decisions = (0..self.spec.decisions.len()).map(|at| Root::Decision(DecisionId(at)));
        let roots: Vec<_> = (0..facts).map(|at| Root::Fact(FactId(at))).chain(decisions).collect();
        let position = |root| match root {
            Root::Fact(fact) => Some(fact.0),
            Root::Decision(decision) => Some(facts + decision.0),
            Root::Const(_) => None,
        };
        let needs: Vec<Vec<_>> =
            roots.iter().map(|&root| self.spec.reads(root).into_iter().filter_map(position).collect()).collect();
        let names: Vec<_> = roots.iter().map(|&root| self.spec.root_name(root)).collect();
        for (at, cyclic) in self.report.order(&names, &needs, "depends on") {
            if cyclic || needs[at].iter().any(|&needed| self.broken.roots.contains(&roots[needed])) {
                self.broken.roots.insert(roots[at]);
            }
        }
    }

    pub(super) fn out_of_scope<T>(&mut self, name: &Node, member: Root, set: FactSetId) -> Option<T> {
        let home = &self.spec[self.home(member)?].name.text;
        let (here, declared) = (&self.spec[set].name.text, self.spec.root_name(member).span);
        let message = format!("`{}` belongs to the facts `{home}`, which `{here}` does not include", name.text);
        let error = Diagnostic::new(Code::UnknownName, name.span, message).related(declared, "declared here");
        self.report.diagnostics.push(error);
        None
    }
}
