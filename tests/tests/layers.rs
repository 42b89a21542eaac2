//! The runtime's shape, read from its sources: layers with one direction, no cycles, and one type for one name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::graphmap::DiGraphMap;
use syn::visit::Visit;

const LAYERS: [&str; 6] = ["model", "rules", "ports", "engine", "app", "front"];

/// What only `front` may name, and what only `ports` and the layers after it may.
const THE_PROCESS: &str = "env::var env::var_os env::vars env::vars_os env::args env::args_os env::current_dir \
    env::home_dir path::absolute io::stdin io::stdout io::stderr process::exit print println eprint eprintln";
const THE_WORLD: &str = "std::fs std::process std::thread std::net Instant::now SystemTime::now Timestamp::now";

#[derive(Default)]
struct Module {
    name: Vec<String>,
    /// Every path that it names, as it is written.
    paths: Vec<Vec<String>>,
    reexports: Vec<Vec<String>>,
    public_types: Vec<String>,
}

impl Module {
    fn parse(name: &str, source: &str) -> Module {
        let mut module = Module { name: name.split('/').map(str::to_owned).collect(), ..Module::default() };
        module.visit_file(&syn::parse_file(source).unwrap());
        module
    }

    /// From the crate's root, if the path leads into the crate.
    fn absolute(&self, path: &[String]) -> Option<Vec<String>> {
        let ups = path.iter().take_while(|part| *part == "super").count();
        match path[0].as_str() {
            "crate" => Some(path[1..].to_vec()),
            "self" => Some([&self.name, &path[1..]].concat()),
            "super" => Some([&self.name[..self.name.len() - ups], &path[ups..]].concat()),
            _ => None,
        }
    }
}

fn leaves(tree: &syn::UseTree) -> Vec<Vec<String>> {
    match tree {
        syn::UseTree::Path(it) => {
            leaves(&it.tree).iter().map(|rest| [&[it.ident.to_string()], &rest[..]].concat()).collect()
        }
        syn::UseTree::Name(it) => vec![vec![it.ident.to_string()]],
        syn::UseTree::Rename(it) => vec![vec![it.ident.to_string()]],
        syn::UseTree::Glob(_) => vec![vec!["*".to_owned()]],
        syn::UseTree::Group(it) => it.items.iter().flat_map(leaves).collect(),
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        let is_public = |visibility: &_| !matches!(visibility, syn::Visibility::Inherited);
        match item {
            syn::Item::Use(it) if is_public(&it.vis) => self.reexports.extend(leaves(&it.tree)),
            syn::Item::Use(it) => self.paths.extend(leaves(&it.tree)),
            syn::Item::Struct(it) if is_public(&it.vis) => self.public_types.push(it.ident.to_string()),
            syn::Item::Enum(it) if is_public(&it.vis) => self.public_types.push(it.ident.to_string()),
            syn::Item::Trait(it) if is_public(&it.vis) => self.public_types.push(it.ident.to_string()),
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

fn modules(folder: &str) -> Vec<Module> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let parse = |path: &Path| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().strip_suffix(".rs")?.trim_end_matches("/mod");
        Some(Module::parse(name, &std::fs::read_to_string(path).unwrap()))
    };
    files.filter_map(|path| parse(&path)).filter(|module| !["lib", "main"].contains(&&*module.name[0])).collect()
}

fn faults(modules: &[Module]) -> BTreeSet<String> {
    let layer = |path: &[String]| LAYERS.iter().position(|layer| path.first().is_some_and(|it| it == layer));
    let mut origins = BTreeMap::new();
    for Module { name, reexports, .. } in modules {
        let inner = reexports.iter().filter(|path| !["super", "crate"].contains(&&*path[0]));
        origins.extend(inner.map(|path| ([&name[..], &path[path.len() - 1..]].concat(), [&name[..], path].concat())));
    }
    let names: BTreeSet<_> = modules.iter().map(|module| &module.name[..]).collect();
    let (mut faults, mut uses) = (BTreeSet::new(), DiGraphMap::<_, ()>::new());
    for module in modules {
        let (name, own) = (module.name.join("/"), layer(&module.name));
        faults.extend(own.is_none().then(|| format!("{name} is in no layer")));
        for path in module.paths.iter().chain(&module.reexports) {
            let written = format!("::{}::", path.join("::"));
            let barred = [(THE_PROCESS, 5), (THE_WORLD, 2)].into_iter().filter(|&(_, first)| own < Some(first));
            let barred = barred.flat_map(|(words, _)| words.split_whitespace()).chain(["*"]);
            faults.extend(
                barred.filter(|it| written.contains(&format!("::{it}::"))).map(|it| format!("{name} names {it}")),
            );
            let Some(target) = module.absolute(path) else { continue };
            let target = origins.get(&target).unwrap_or(&target);
            faults.extend((layer(target) > own).then(|| format!("{name} uses {}", target[0])));
            // The two modules that part the paths lie side by side.
            let depth = module.name.iter().zip(target).take_while(|(one, other)| one == other).count() + 1;
            if let (Some(from), Some(to)) = (module.name.get(..depth), target.get(..depth).and_then(|it| names.get(it)))
            {
                uses.add_edge(from, *to, ());
            }
        }
    }
    for cycle in petgraph::algo::tarjan_scc(&uses).into_iter().filter(|group| group.len() > 1) {
        faults.insert(format!("a cycle: {:?}", BTreeSet::from_iter(cycle.iter().map(|name| name.join("/")))));
    }
    faults
}

#[test]
fn the_runtime_keeps_its_layers() {
    assert_eq!(faults(&modules("runtime/src")), BTreeSet::new());
}

#[test]
fn each_kind_of_fault_is_seen() {
    let modules = [
        ("model/text", "use crate::front::note; use serde::*;"),
        ("rules/todos", "fn f() { std::fs::read(\"x\"); }"),
        ("ports", "pub use project::Project;"),
        ("ports/project", "use super::store::sql::Tx; fn f() { println!(); }"),
        ("ports/store", ""),
        ("ports/store/sql", "use crate::ports::Project; fn f() { std::env::var(\"X\"); }"),
        ("misc", ""),
    ];
    let found = faults(&modules.map(|(name, source)| Module::parse(name, source)));
    let expected = [
        r#"a cycle: {"ports/project", "ports/store"}"#,
        "misc is in no layer",
        "model/text names *",
        "model/text uses front",
        "ports/project names println",
        "ports/store/sql names env::var",
        "rules/todos names std::fs",
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn no_two_public_types_share_a_name() {
    let (runtime, generated) = (modules("runtime/src"), modules("generated/src"));
    let protocol = generated.iter().filter(|module| ["enums", "facts", "records"].contains(&&*module.name[0]));
    let mut homes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for module in runtime.iter().chain(protocol) {
        module.public_types.iter().for_each(|name| homes.entry(name).or_default().push(module.name.join("/")));
    }
    assert!(homes.contains_key(&"Board".to_owned()) && homes.contains_key(&"Mode".to_owned()));
    homes.retain(|_, homes| homes.len() > 1);
    assert_eq!(homes, BTreeMap::new());
}
