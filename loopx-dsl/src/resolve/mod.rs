//! Syntax trees to the model: each name is looked up once and becomes a typed id.
//!
//! A function here returns `None` when it has reported a fault, or when it met something that was reported before.
//! What has a fault stays in the model as a placeholder and is listed in [`Broken`], so that the rest is still checked.

mod catalogues;
mod commands;
mod conditions;
mod decisions;
mod diagrams;
mod effects;
mod enums;
mod facts;
mod fields;
mod machines;
mod names;
mod readings;
mod texts;
mod values;

use std::collections::{BTreeMap, HashSet};

use catalogues::Catalogue;
use fixedbitset::FixedBitSet;

pub use names::{Definition, Index};
use names::{Names, Report};

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::limits::MAX_DECLARATIONS;
use crate::model::*;
use crate::syntax::{Kind, Node, Parsed};

pub(crate) struct Resolved {
    pub spec: Spec,
    /// Whether all of the text parsed and resolved.
    pub is_whole: bool,
    pub broken: Broken,
    pub index: Index,
}

/// The placeholders in a spec that did not wholly resolve. Broken proofs and machines are left out instead.
#[derive(Default)]
pub(crate) struct Broken {
    pub roots: HashSet<Root>,
    /// Sets that lack an assumption or an included set.
    pub sets: HashSet<FactSetId>,
    /// Enums whose columns cannot be read.
    tables: HashSet<EnumId>,
    /// Facts, decisions and constants of unknown type.
    untyped: HashSet<Root>,
    /// Sets in which a name that is not found may have been meant to be included.
    incomplete: HashSet<FactSetId>,
}

#[derive(Clone, Copy)]
enum TypeName {
    Enum(EnumId),
    Record(RecordId),
    Facts(FactSetId),
    Params(ParamSetId),
}

struct Resolver<'a, 'd> {
    spec: Spec,
    broken: Broken,
    report: Report<'a, 'd>,
    types: Names<'a, TypeName>,
    variants: Vec<Names<'a, VariantId>>,
    consts: Names<'a, ConstId>,
    settings: Names<'a, SettingId>,
    /// Each with its position.
    machine_names: Names<'a, usize>,
    /// Every fact and decision of a name; a set sees those of the sets within it.
    members: BTreeMap<&'a str, Vec<Root>>,
    within: Vec<FixedBitSet>,
    refusing: HashSet<DecisionId>,
    copied_bytes: usize,
}

pub(crate) fn resolve(files: &[Source], parsed: &Parsed, diagnostics: &mut Diagnostics) -> Resolved {
    let (mut declarations, unparsed) = (&parsed.declarations[..], parsed.unparsed_names.iter().copied().collect());
    if let Some(extra) = declarations.get(MAX_DECLARATIONS) {
        let message = format!("the spec has more than the limit of {MAX_DECLARATIONS} declarations");
        diagnostics.push(Diagnostic::new(Code::TooLarge, extra.children[0].span, message));
        declarations = &[];
    }
    let of = |kinds: &[Kind]| declarations.iter().filter(|node| kinds.contains(&node.kind)).collect::<Vec<_>>();
    let (enums, sets, records) = (of(&[Kind::enumeration]), of(&[Kind::fact_set]), of(&[Kind::record]));
    let decisions = of(&[Kind::decision, Kind::lifecycle]);
    let read = |node: &&Node| Catalogue::read(files, node)?.map_err(|error| diagnostics.push(*error)).ok();
    let catalogues: Vec<_> = enums.iter().map(read).collect();

    let mut resolver = Resolver {
        spec: Spec { files: files.to_vec(), ..Spec::default() },
        broken: Broken::default(),
        report: Report { diagnostics, unparsed, index: Index::default() },
        types: Names::new(),
        variants: Vec::new(),
        consts: Names::new(),
        settings: Names::new(),
        machine_names: of(&[Kind::machine])
            .iter()
            .map(|node| node.get(Kind::name))
            .zip(0..)
            .map(|(name, at)| (name.text, (at, name.span)))
            .collect(),
        members: BTreeMap::new(),
        within: Vec::new(),
        refusing: HashSet::new(),
        copied_bytes: 0,
    };
    resolver.declare_types(declarations);
    resolver.param_sets(&of(&[Kind::param_set]));
    resolver.declare_variants(&enums, &catalogues);
    resolver.constants(&of(&[Kind::constant]));
    resolver.columns(&enums, &catalogues);
    resolver.declare_facts(&sets);
    resolver.declare_decisions(&decisions);
    resolver.check_scopes();
    resolver.define_facts(&sets);
    resolver.rules(&decisions);
    resolver.assumptions(&sets);
    resolver.check_root_cycles();
    resolver.proofs(&of(&[Kind::proof]));
    resolver.records(&records);
    resolver.settings(&of(&[Kind::setting]));
    resolver.readings(&of(&[Kind::source]), &sets);
    resolver.machines(&of(&[Kind::machine]));
    resolver.commands(&of(&[Kind::flag_set]), &of(&[Kind::program]), &of(&[Kind::command]));
    resolver.diagrams(&of(&[Kind::diagram]), &[decisions, of(&[Kind::machine])].concat());
    let is_whole = resolver.report.diagnostics.errors() == 0;
    Resolved { spec: resolver.spec, is_whole, broken: resolver.broken, index: resolver.report.index }
}

impl<'a> Resolver<'a, '_> {
    fn declare_types(&mut self, declarations: &[Node<'a>]) {
        let (mut enums, mut records, mut sets, mut params) = (0.., 0.., 0.., 0..);
        for node in declarations {
            let meaning = match node.kind {
                Kind::enumeration => enums.next().map(|at| TypeName::Enum(EnumId(at))),
                Kind::record => records.next().map(|at| TypeName::Record(RecordId(at))),
                Kind::fact_set => sets.next().map(|at| TypeName::Facts(FactSetId(at))),
                Kind::param_set => params.next().map(|at| TypeName::Params(ParamSetId(at))),
                _ => None,
            };
            let Some(meaning) = meaning else { continue };
            let name = node.get(Kind::name);
            if values::built_in(name.text).is_some() {
                self.report.error(Code::DuplicateName, name.span, format!("`{}` is a built-in type", name.text));
            }
            self.report.declare(&mut self.types, name, meaning, "type");
        }
    }

    fn mismatch<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report.error(Code::TypeMismatch, span, message);
        None
    }
}

/// Like collecting into an `Option`, but it goes on after a `None`, so that each item's faults are reported.
fn every<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}
