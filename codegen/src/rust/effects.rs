//! The trait of a machine's effects, and the calls that its states make to it.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::machine::Table;
use super::names::{Ident, Scope, each};
use super::print::doc;

struct Signature<'a> {
    effect: &'a Effect,
    method: Ident,
    /// For an effect that may be read back.
    probe: Option<Ident>,
    gives: Option<(Ident, Vec<Ident>)>,
    failures: Option<(Ident, Vec<Ident>)>,
    /// For each parameter, whether every state passes a setting that has a default.
    always_set: Vec<bool>,
    /// Its declaration's comment, or else that of the first state that runs it.
    about: &'a str,
}

impl Table<'_> {
    pub fn effects(&self) -> TokenStream {
        let (facts, signatures) = (&self.facts, self.signatures());
        let types = signatures.iter().map(|signature| self.types(signature));
        let methods = signatures.iter().map(|signature| self.method(signature));
        let perform = self.by_state(|_, state| match &state.run {
            Some(run) => self.perform(run, &signatures[run.effect.0]),
            None => quote!(support::Outcome::Done(())),
        });
        let read_back = self.by_state(|_, state| {
            let probed = state.run.as_ref().and_then(|run| self.read_back(run, &signatures[run.effect.0]));
            probed.unwrap_or(quote!(support::Found::Absent))
        });
        quote! {
            #(#types)*

            #[doc = " What the runtime does for the machine. An `Err` leaves the run open, as a crash does."]
            pub trait Effects {
                type Error;
                #(#methods)*
            }

            impl State {
                #[doc = " Runs its effect, if the guard holds, and stores what that gives in `facts`."]
                #[doc = " A failure is `None` in a state that has no `fail`. It is pending while a wait has no answer."]
                pub fn perform<E: Effects>(
                    self,
                    effects: &mut E,
                    settings: &crate::Settings,
                    facts: &mut #facts,
                ) -> Result<std::task::Poll<support::Outcome<(), Option<Failure>>>, E::Error> {
                    if !self.runs_effect(facts) {
                        return Ok(std::task::Poll::Ready(support::Outcome::Done(())));
                    }
                    let outcome = #perform;
                    Ok(std::task::Poll::Ready(outcome))
                }

                #[doc = " Asks the probe of a state that recovers by `readback`, and stores what its effect gave in `facts`."]
                #[doc = " Any other state's effect is absent."]
                pub fn read_back<E: Effects>(
                    self,
                    effects: &mut E,
                    settings: &crate::Settings,
                    facts: &mut #facts,
                ) -> Result<support::Found, E::Error> {
                    if !self.runs_effect(facts) {
                        return Ok(support::Found::Absent);
                    }
                    let found = #read_back;
                    Ok(found)
                }
            }
        }
    }

    fn signatures(&self) -> Vec<Signature<'_>> {
        let spec = self.cx.spec;
        let (mut types, mut methods) = (Scope::new(&["Failure"]), Scope::new(&[]));
        let signatures = self.machine.effects.iter().enumerate().map(|(index, effect)| {
            let runs = self.machine.states.iter().filter_map(|state| Some((state, state.run.as_ref()?)));
            let users: Vec<_> = runs.filter(|(_, run)| run.effect.0 == index).collect();
            let has_default = |at: usize| users.iter().all(|(_, run)| spec[run.arguments[at]].default.is_some());
            let mut named = |suffix: &str, members: Vec<Ident>| {
                (!members.is_empty()).then(|| (types.camel(&format!("{}_{suffix}", effect.name.text)), members))
            };
            Signature {
                effect,
                method: methods.snake(&effect.name.text),
                probe: (effect.recoveries.contains(&Recover::Readback) && !effect.waits)
                    .then(|| methods.snake(&format!("probe_{}", effect.name.text))),
                gives: named("gives", each(&effect.gives, Scope::new(&[]), |s, &fact| s.snake(&spec[fact].name.text))),
                failures: named("failure", each(&effect.failure_names, Scope::new(&[]), |s, name| s.camel(&name.text))),
                always_set: (0..effect.parameters.len()).map(has_default).collect(),
                about: users
                    .first()
                    .filter(|_| effect.name.doc.is_empty())
                    .map_or(&effect.name.doc, |it| &it.0.name.doc),
            }
        });
        signatures.collect()
    }

    fn types(&self, Signature { effect, gives, failures, .. }: &Signature) -> TokenStream {
        let mut items = TokenStream::new();
        if let Some((name, fields)) = gives {
            let about = doc(&format!("What `{}` gives.", effect.name.text));
            let fields = effect.gives.iter().zip(fields).map(|(&fact, field)| self.cx.input_field(fact, field));
            items.extend(quote! {
                #about
                #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
                pub struct #name { #(#fields),* }
            });
        }
        if let Some((name, variants)) = failures {
            let about = doc(&format!("How `{}` fails.", effect.name.text));
            let docs = effect.failure_names.iter().map(|name| doc(&name.doc));
            items.extend(
                quote!(#about #[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum #name { #(#docs #variants),* }),
            );
        }
        items
    }

    fn method(&self, signature: &Signature) -> TokenStream {
        let (about, method) = (doc(signature.about), &signature.method);
        if signature.effect.waits {
            return quote! {
                #about
                #[doc = " Puts the question, unless this visit to the state has, and says whether the answer was yes."]
                fn #method(&mut self, question: &str) -> Result<std::task::Poll<bool>, Self::Error>;
            };
        }
        let mut scope = Scope::new(&[]);
        let parameters: Vec<_> = signature
            .effect
            .parameters
            .iter()
            .zip(&signature.always_set)
            .map(|(&setting, &always_set)| {
                let setting = &self.cx.spec[setting];
                let (name, ty) = (scope.snake(&setting.name.text), self.cx.field_type(setting, !always_set));
                if always_set { quote!(#name: #ty) } else { quote!(#name: &#ty) }
            })
            .collect();
        let outcome = match (&signature.gives, &signature.failures) {
            (None, None) => quote!(support::Outcome),
            (Some((gives, _)), None) => quote!(support::Outcome<#gives>),
            (None, Some((failure, _))) => quote!(support::Outcome<(), #failure>),
            (Some((gives, _)), Some((failure, _))) => quote!(support::Outcome<#gives, #failure>),
        };
        let probe = signature.probe.iter().map(|probe| {
            let about = doc(&format!("Whether `{}` has taken place in the present state.", signature.effect.name.text));
            let found = signature.gives.as_ref().map_or(quote!(support::Found), |(it, _)| quote!(support::Found<#it>));
            quote!(#about fn #probe(&mut self, #(#parameters),*) -> Result<#found, Self::Error>;)
        });
        quote!(#about fn #method(&mut self, #(#parameters),*) -> Result<#outcome, Self::Error>; #(#probe)*)
    }

    fn call(&self, method: &Ident, run: &Run, signature: &Signature) -> TokenStream {
        let arguments = run.arguments.iter().zip(&signature.always_set).map(|(setting, always_set)| {
            let name = &self.cx.names.settings[setting.0];
            match (always_set, &self.cx.spec[*setting].default) {
                (true, _) => quote!(settings.#name()),
                (false, Some(_)) => quote!(&Some(settings.#name())),
                (false, None) => quote!(&settings.#name),
            }
        });
        quote!(E::#method(effects, #(#arguments),*)?)
    }

    /// The match arm for the variant `done`, which stores what it holds in the facts.
    fn store_given(&self, done: TokenStream, signature: &Signature) -> TokenStream {
        let Some((_, fields)) = &signature.gives else { return quote!(#done(()) => #done(()),) };
        let reader = self.reader(quote!(facts));
        let targets = signature.effect.gives.iter().map(|&fact| reader.fact(fact));
        quote!(#done(given) => { #(#targets = given.#fields;)* #done(()) })
    }

    fn read_back(&self, run: &Run, signature: &Signature) -> Option<TokenStream> {
        let probe = signature.probe.as_ref().filter(|_| run.recover == Recover::Readback)?;
        let (call, done) =
            (self.call(probe, run, signature), self.store_given(quote!(support::Found::Done), signature));
        Some(quote!(match #call {
            #done
            support::Found::Absent => support::Found::Absent,
            support::Found::Unknown(why) => support::Found::Unknown(why),
        }))
    }

    fn perform(&self, run: &Run, signature: &Signature) -> TokenStream {
        if let Some(question) = &run.question {
            let (method, answer) = (&signature.method, self.reader(quote!(facts)).fact(run.gives[0]));
            return quote!(match E::#method(effects, #question)? {
                std::task::Poll::Ready(yes) => { #answer = yes; support::Outcome::Done(()) }
                std::task::Poll::Pending => return Ok(std::task::Poll::Pending),
            });
        }
        let done = self.store_given(quote!(support::Outcome::Done), signature);
        let failed = |pattern: TokenStream, position: Option<usize>| {
            let failure = match position.map(syn::Index::from) {
                Some(at) => quote!(Some(self.failures()[#at])),
                None => quote!(None),
            };
            quote!(support::Outcome::Failed(#pattern, why) => support::Outcome::Failed(#failure, why),)
        };
        let failures = match &signature.failures {
            None => failed(quote!(()), (!run.failures.is_empty()).then_some(0)),
            Some((ty, variants)) => {
                let arms = variants.iter().zip(&signature.effect.failure_names).map(|(variant, name)| {
                    let is_it = |failure: &Failure| failure.name.as_ref().is_some_and(|own| own.text == name.text);
                    failed(quote!(#ty::#variant), run.failures.iter().position(is_it))
                });
                arms.collect()
            }
        };
        let call = self.call(&signature.method, run, signature);
        quote!(match #call { #done #failures })
    }
}
