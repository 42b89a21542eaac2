//! A machine's states, with its transition and recovery tables.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Context;
use super::conditions::Reader;
use super::enums::{Member, match_self, named_enum};
use super::names::{Ident, Scope, each};
use super::print::comment;
use super::values::Storage;
use crate::walk;

pub struct Table<'a> {
    pub cx: &'a Context<'a>,
    pub machine: &'a Machine,
    pub states: Vec<Ident>,
    /// The type of the machine's facts.
    pub facts: TokenStream,
}

impl Context<'_> {
    pub fn machine(&self, machine: &Machine) -> TokenStream {
        let scope = Scope::new(&["ALL", "CAN_WAIT", "PHASES", "START"]);
        let states = each(&machine.states, scope, |scope, state| scope.camel(&state.name.text));
        let table = Table { cx: self, machine, states, facts: self.root(&self.names.fact_sets[&machine.facts]) };
        [table.state_enum(), table.failure(), table.start(), table.effects()].into_iter().collect()
    }

    /// A trait with an item for each machine, so that a program which would not run one does not compile.
    pub fn runners(&self) -> TokenStream {
        let mut scope = Scope::new(&[]);
        let items = self.spec.machines.iter().zip(&self.names.machines).map(|(machine, module)| {
            let name = scope.camel(&format!("{}_effects", machine.name.text));
            quote!(type #name: #module::Effects;)
        });
        quote! {
            #[doc = " What performs the effects of each machine. A program implements it, so that none is left unrun."]
            pub trait RunsEveryMachine { #(#items)* }
        }
    }
}

impl Table<'_> {
    pub fn reader(&self, receiver: TokenStream) -> Reader<'_> {
        Reader::new(self.cx, self.machine.facts, receiver)
    }

    pub fn by_state(&self, value: impl Fn(StateId, &State) -> TokenStream) -> TokenStream {
        match_self(walk::states(self.machine).map(|(id, state)| (self.states[id.0].clone(), value(id, state))))
    }

    fn with_role(&self, role: StateRole) -> Vec<&Ident> {
        walk::states(self.machine).filter(|(_, state)| state.role == role).map(|(id, _)| &self.states[id.0]).collect()
    }

    fn state_enum(&self) -> TokenStream {
        let Self { machine, states, facts, .. } = self;
        let members = machine.states.iter().zip(states);
        let members: Vec<_> = members
            .map(|(State { name, .. }, ident)| Member { ident, doc: &name.doc, wire: &name.text, aliases: &[] })
            .collect();
        let (start, phases, finals) = (&states[0], self.with_role(StateRole::Phase), self.with_role(StateRole::Final));
        let recover = self.by_state(|_, state| match &state.run {
            Some(run) => {
                let how = format_ident!("{}", format!("{:?}", run.recover));
                quote!(Some(support::Recover::#how))
            }
            None => quote!(None),
        });
        let next = self.by_state(|_, state| self.next(state));
        let runs_effect = self.by_state(|_, state| {
            let mut reader = self.reader(quote!(facts));
            let holds = reader.condition(state.run.as_ref().map_or(&Condition::Always(false), |run| &run.guard));
            block(reader.bindings(), holds)
        });
        let failures = self.by_state(|id, state| {
            let listed = state.run.iter().flat_map(|run| &run.failures).map(|failure| {
                let (state, retry, name) = (&states[id.0], &states[failure.retry.0], failure_name(failure));
                let cleanup = failure.cleanup.map(|it| &states[it.0]).map_or(quote!(None), |it| quote!(Some(Self::#it)));
                let times = proc_macro2::Literal::i64_unsuffixed(failure.unasked_retries);
                quote!(Failure { state: Self::#state, name: #name, cleanup: #cleanup, retry: Self::#retry, unasked_retries: #times })
            });
            quote!(&[#(#listed),*])
        });
        let successors = self.by_state(|_, state| {
            let first = |&(at, arrow): &(usize, &Arrow)| state.arrows[..at].iter().all(|other| other.to != arrow.to);
            let targets = state.arrows.iter().enumerate().filter(first).map(|(_, arrow)| &states[arrow.to.0]);
            quote!(&[#(Self::#targets),*])
        });
        let gives = self.by_state(|_, state| {
            let names = state.run.iter().flat_map(|run| &run.gives).map(|&fact| &self.cx.spec[fact].name.text);
            quote!(&[#(#names),*])
        });
        let result = self.result();
        let can_wait = self.machine.states.iter().flat_map(|state| &state.run).any(|run| run.question.is_some());
        let methods = quote! {
            pub const CAN_WAIT: bool = #can_wait;
            pub const START: Self = Self::#start;
            pub const PHASES: &[Self] = &[#(Self::#phases),*];

            pub fn is_phase(self) -> bool { Self::PHASES.contains(&self) }

            pub fn is_final(self) -> bool { [#(Self::#finals),*].contains(&self) }

            #result

            #[doc = " The names of the facts that it gives."]
            pub const fn gives(self) -> &'static [&'static str] { #gives }

            #[doc = " What to do after a crash inside it; `None` if it has no effect."]
            pub const fn recover(self) -> Option<support::Recover> { #recover }

            #[doc = " Where its first matching arrow leads; `None` at a final, or for facts that fail their `check`."]
            pub fn next(self, facts: &#facts) -> Option<Self> { #next }

            #[doc = " Whether it has an effect whose guard holds."]
            pub fn runs_effect(self, facts: &#facts) -> bool { #runs_effect }

            pub const fn failures(self) -> &'static [Failure] { #failures }

            #[doc = " Everywhere that its arrows lead."]
            pub const fn successors(self) -> &'static [Self] { #successors }
        };
        named_enum(&Ident::fixed("State"), &machine.name.doc, &members, methods)
    }

    fn result(&self) -> Option<TokenStream> {
        let ty = Type::Enum(self.machine.result?);
        let result = self.by_state(|_, state| {
            let value = state.result.as_ref().map(|value| self.cx.value(value, &ty, Storage::Owned));
            value.map_or(quote!(None), |value| quote!(Some(#value)))
        });
        let ty = self.cx.ty(&ty, Storage::Owned);
        Some(quote! {
            #[doc = " How a run ends here; `None` unless it is a final."]
            pub const fn result(self) -> Option<#ty> { #result }
        })
    }

    fn next(&self, state: &State) -> TokenStream {
        let mut reader = self.reader(quote!(facts));
        let (mut tests, mut last) = (TokenStream::new(), quote!(None));
        for arrow in &state.arrows {
            let to = &self.states[arrow.to.0];
            if arrow.guard == Condition::Always(true) {
                last = quote!(Some(Self::#to));
                break;
            }
            let (file, line) = self.cx.spec.place(arrow.span);
            let (place, holds) = (comment(&format!("{file}:{line}")), reader.condition(&arrow.guard));
            tests.extend(quote!(#place if #holds { return Some(Self::#to); }));
        }
        block([reader.bindings(), tests].into_iter().collect(), last)
    }

    fn failure(&self) -> TokenStream {
        let (facts, reader) = (&self.facts, self.reader(quote!(facts)));
        let mut arms = Vec::new();
        for (id, state) in walk::states(self.machine) {
            for failure in state.run.iter().flat_map(|run| &run.failures) {
                let (state, name, fact) = (&self.states[id.0], failure_name(failure), reader.fact(failure.fact));
                let value = self.cx.value(&failure.value, self.cx.spec.fact_type(failure.fact), Storage::Owned);
                arms.push(quote!((State::#state, #name) => #fact = #value));
            }
        }
        quote! {
            #[doc = " One way in which a state's effect fails."]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[non_exhaustive]
            pub struct Failure {
                pub state: State,
                pub name: Option<&'static str>,
                #[doc = " The state to run before the failure stands."]
                pub cleanup: Option<State>,
                #[doc = " The state that a retry enters."]
                pub retry: State,
                #[doc = " How often in one run it is retried without a request."]
                pub unasked_retries: i64,
            }

            impl Failure {
                #[doc = " The facts with which a run ends that fails so."]
                pub fn outcome(self, mut facts: #facts) -> #facts {
                    match (self.state, self.name) { #(#arms,)* _ => {} }
                    facts
                }
            }
        }
    }

    fn start(&self) -> TokenStream {
        let (mut fields, facts) = (Vec::new(), &self.facts);
        let built = self.build(self.machine.facts, &mut Scope::new(&[]), &mut fields);
        quote! {
            #[doc = " The facts that no effect gives."]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
            pub struct Start { #(#fields),* }

            impl Start {
                #[doc = " Each fact that is yet to be given holds a placeholder, which the checker proved is never read."]
                pub fn into_facts(self) -> #facts { #built }
            }
        }
    }

    /// Builds a set from `Start`, and adds the fields that it needs there.
    fn build(&self, set: FactSetId, scope: &mut Scope, fields: &mut Vec<TokenStream>) -> TokenStream {
        let (cx, spec) = (self.cx, self.cx.spec);
        let is_given = |fact: &FactId| self.machine.given().any(|given| given == *fact);
        let mut values = Vec::new();
        for fact in cx.inputs(set) {
            let value = match spec.fact_type(fact) {
                _ if !is_given(&fact) => {
                    let field = scope.snake(&spec[fact].name.text);
                    fields.push(cx.input_field(fact, &field));
                    quote!(self.#field)
                }
                Type::Enum(of) => cx.variant(*of, VariantId(0)),
                Type::Bool => quote!(false),
                _ => quote!(0),
            };
            let name = &cx.names.facts[&fact];
            values.push(quote!(#name: #value));
        }
        for (inner, name) in cx.includes(set) {
            let value = if spec.facts_within(inner).iter().any(is_given) {
                self.build(inner, scope, fields)
            } else {
                let (field, ty) = (scope.snake(&spec[inner].name.text), cx.root(&cx.names.fact_sets[&inner]));
                fields.push(quote!(#[serde(flatten)] pub #field: #ty));
                quote!(self.#field)
            };
            values.push(quote!(#name: #value));
        }
        let ty = cx.root(&cx.names.fact_sets[&set]);
        quote!(#ty { #(#values),* })
    }
}

fn block(statements: TokenStream, value: TokenStream) -> TokenStream {
    if statements.is_empty() { value } else { quote!({ #statements #value }) }
}

fn failure_name(failure: &Failure) -> TokenStream {
    match &failure.name {
        Some(Name { text, .. }) => quote!(Some(#text)),
        None => quote!(None),
    }
}
