//! The whole spec as a page: its diagrams, then one section for each file, then every proof.

use loopx_dsl::model::*;

use super::entries::{self, text};
use super::{Block, Document, Inline, Line, code, joined, paragraphs, prose, table};
use crate::help::summary;
use crate::{graph, walk};

/// A declaration. Neighbouring constants share a table, and neighbouring proofs a list.
enum Entry {
    Section(Vec<Block>),
    Constant([Line; 3]),
    Proof(Line),
}

struct Topic<'a> {
    file: FileId,
    title: String,
    intro: String,
    source: &'a Source,
}

/// With `folder`, the name of the spec's folder, each section links to its file. Only a sound spec's claims are proved.
pub fn document(spec: &Spec, folder: Option<&str>, is_sound: bool) -> Document {
    let mut entries = entries(spec, if is_sound { "Proved:" } else { "Claimed:" });
    let topics = topics(spec, &entries);
    let mut blocks = vec![
        Block::Paragraph(prose(
            "The runtime supplies facts. A decision turns them into a value by its first rule that matches, \
             and a machine runs effects in order. The code that runs is generated from the same text as this page.",
        )),
        table(
            ["Topic", "About"],
            topics.iter().map(|it| [vec![Inline::Heading(2, it.title.clone())], prose(&summary(&it.intro))]),
        ),
    ];
    if !is_sound {
        blocks.insert(
            0,
            Block::Paragraph(vec![Inline::Strong("This spec fails its checks. Nothing here is proved.".into())]),
        );
    }
    for diagram in &spec.diagrams {
        blocks.push(Block::Heading(2, text(&title(&diagram.name.text))));
        blocks.extend(paragraphs(&diagram.name.doc).chain([Block::Picture(graph::diagram(spec, diagram))]));
    }
    for topic in &topics {
        blocks.push(Block::Heading(2, text(&topic.title)));
        blocks.extend(paragraphs(&topic.intro));
        if let Some(folder) = folder {
            let name = format!("{folder}/{}", topic.source.name);
            blocks.push(Block::Paragraph(vec![
                Inline::Text("From ".into()),
                Inline::File { path: format!("../{name}"), text: name },
            ]));
        }
        for (_, entry) in entries.extract_if(.., |(span, _)| span.file == topic.file) {
            add(&mut blocks, entry);
        }
    }
    if is_sound {
        blocks.extend(all_proofs(spec, &topics));
    }
    let title = spec.program.as_ref().map_or("The protocol".into(), |it| format!("The {} protocol", it.name.text));
    Document { title, blocks }
}

fn add(blocks: &mut Vec<Block>, entry: Entry) {
    const CONSTANT_HEADERS: [&str; 3] = ["Constant", "Value", "Meaning"];
    match (entry, blocks.last_mut()) {
        (Entry::Section(section), _) => blocks.extend(section),
        (Entry::Constant(row), Some(Block::Table(headers, rows))) if *headers == CONSTANT_HEADERS => {
            rows.push(row.into())
        }
        (Entry::Constant(row), _) => blocks.push(table(CONSTANT_HEADERS, [row])),
        (Entry::Proof(line), Some(Block::List(items))) => items.push(line),
        (Entry::Proof(line), _) => blocks.push(Block::List(vec![line])),
    }
}

/// In source order.
fn entries(spec: &Spec, lead: &str) -> Vec<(Span, Entry)> {
    let section = |name: &Name, body: Vec<Block>| {
        let blocks = [Block::Heading(3, code(&name.text))].into_iter().chain(paragraphs(&name.doc)).chain(body);
        (name.span, Entry::Section(blocks.collect()))
    };
    let mut all = Vec::new();
    all.extend(spec.enums.iter().map(|it| section(&it.name, entries::enumeration(spec, it))));
    all.extend(walk::fact_sets(spec).map(|set| section(&spec[set].name, entries::facts(spec, &spec[set]))));
    all.extend(spec.sources.iter().map(|it| section(&it.name, entries::source(spec, it))));
    all.extend(spec.decisions.iter().map(|it| section(&it.name, entries::decision(spec, it))));
    all.extend(spec.machines.iter().map(|it| section(&it.name, entries::machine(spec, it, lead))));
    all.extend(spec.records.iter().map(|it| section(&it.name, entries::record(spec, it))));
    all.extend(spec.consts.iter().map(|Const { name, value, .. }| {
        (name.span, Entry::Constant([code(&name.text), entries::value(spec, value), prose(&name.doc)]))
    }));
    all.extend(spec.proofs.iter().map(|it| (it.claim.name.span, Entry::Proof(entries::claim(spec, lead, &it.claim)))));
    let settings = spec.settings.chunk_by(|a, b| a.name.span.file == b.name.span.file);
    all.extend(settings.map(|some| (some[0].name.span, Entry::Section(vec![entries::fields(spec, "Setting", some)]))));
    all.sort_by_key(|(span, _)| *span);
    all
}

/// The files that the diagrams lead through come first, then those with machines or decisions, with those of one
/// folder together. Files of commands have their own page.
fn topics<'a>(spec: &'a Spec, entries: &[(Span, Entry)]) -> Vec<Topic<'a>> {
    let commands = spec
        .program
        .iter()
        .flat_map(|program| walk::commands(program).into_iter().map(|it| it.command).chain([program]));
    let of_commands: Vec<_> = commands.map(|command| command.name.span.file).collect();
    let drawn = spec.diagrams.iter().flat_map(|diagram| &diagram.parts).map(|part| part.name(spec));
    let leading = drawn.chain(spec.machines.iter().map(|it| &it.name)).chain(spec.decisions.iter().map(|it| &it.name));
    let leading = leading.map(|name| name.span);
    let others = entries.iter().map(|(span, _)| *span).filter(|span| !of_commands.contains(&span.file));
    let certain =
        spec.records.iter().map(|record| record.name.span).chain(spec.proofs.iter().map(|it| it.claim.name.span));
    let mut topics: Vec<Topic> = Vec::new();
    for Span { file, .. } in leading.chain(others).chain(certain) {
        if topics.iter().all(|topic| topic.file != file) {
            let source = &spec[file];
            topics.push(Topic { file, title: title(&source.name), intro: opening_comment(&source.text), source });
        }
    }
    let folder = |topic: &Topic<'a>| topic.source.name.rsplit_once('/').map(|(folder, _)| folder);
    let folders: Vec<_> = topics.iter().map(folder).collect();
    topics.sort_by_cached_key(|topic| folders.iter().position(|&first| first == folder(topic)));
    topics
}

fn title(file_name: &str) -> String {
    let words = file_name.trim_end_matches(".loopx").replace(['-', '_'], " ").replace('/', ": ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn opening_comment(source: &str) -> String {
    let lines = source.trim_start_matches('\u{feff}').trim_start().lines().map(str::trim);
    let comments = lines.map_while(|line| line.strip_prefix("//").filter(|rest| !rest.starts_with('/')));
    comments.map(str::trim).collect::<Vec<_>>().join("\n")
}

fn all_proofs(spec: &Spec, topics: &[Topic]) -> Vec<Block> {
    let mut rows = Vec::new();
    for topic in topics {
        for machine in spec.machines.iter().filter(|machine| machine.name.span.file == topic.file) {
            let about = vec![Inline::Heading(3, machine.name.text.clone())];
            rows.extend(
                machine.proofs.iter().map(|it| [about.clone(), entries::property(spec, machine, &it.property)]),
            );
        }
        for proof in spec.proofs.iter().filter(|proof| proof.claim.name.span.file == topic.file) {
            rows.push([vec![Inline::Heading(3, spec[proof.facts].name.text.clone())], prose(&proof.claim.name.text)]);
        }
    }
    let always = "`loopxc check` proves each of these for every value of the facts that meets the assumptions.";
    let besides = "It also proves that every decision has a rule for all such facts, that every rule can fire, \
                   and that no run skips a phase or gets stuck.";
    let intro = Block::Paragraph(joined([prose(always), prose(besides)], " "));
    if rows.is_empty() {
        Vec::new()
    } else {
        vec![Block::Heading(2, text("Proofs")), intro, table(["About", "Claim"], rows)]
    }
}
