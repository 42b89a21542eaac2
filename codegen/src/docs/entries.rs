//! Each kind of declaration, as the body of its section.

use loopx_dsl::model::*;

use super::{Block, Inline, Line, code, joined, prose, table};
use crate::graph;
use crate::graph::machine::call_text;
use crate::graph::picture::{Happened, Picture, Shape};

pub fn text(words: &str) -> Line {
    vec![Inline::Text(words.into())]
}

fn link(name: &Name) -> Line {
    vec![Inline::Heading(3, name.text.clone())]
}

pub fn ty(spec: &Spec, of: &Type) -> Line {
    match of {
        Type::Enum(id) => link(&spec[*id].name),
        Type::Record(id) => link(&spec[*id].name),
        Type::List(item) => [text("list of "), ty(spec, item)].concat(),
        other => text(&spec.type_text(other)),
    }
}

pub fn value(spec: &Spec, of: &Value) -> Line {
    match of {
        Value::Bool(holds) => text(if *holds { "yes" } else { "no" }),
        Value::Text(words) if !words.trim().is_empty() && spec.quoted_file(words).is_none() => code(words),
        Value::List(items) if !items.is_empty() => joined(items.iter().map(|item| value(spec, item)), ", "),
        other => code(spec.value_text(other)),
    }
}

fn condition(spec: &Spec, of: &Condition) -> Line {
    code(spec.condition_text(of))
}

/// A list of the names that have a comment.
fn comments<'a>(names: impl Iterator<Item = &'a Name>) -> Option<Block> {
    let commented = names.filter(|name| !name.doc.trim().is_empty());
    let items: Vec<_> = commented.map(|name| joined([code(&name.text), prose(&name.doc)], ": ")).collect();
    (!items.is_empty()).then_some(Block::List(items))
}

pub fn claim(spec: &Spec, lead: &str, claim: &Claim) -> Line {
    let sentence = prose(&format!("{}.", claim.name.text.trim_end_matches('.')));
    joined(
        [vec![Inline::Strong(lead.into())], sentence, prose(&claim.name.doc), condition(spec, &claim.condition)],
        " ",
    )
}

fn claims(spec: &Spec, lead: &str, all: &[Claim]) -> Option<Block> {
    (!all.is_empty()).then(|| Block::List(all.iter().map(|it| claim(spec, lead, it)).collect()))
}

pub fn enumeration(spec: &Spec, of: &Enum) -> Vec<Block> {
    let name = |variant: &Variant| {
        let own = (variant.wire != variant.name.text).then_some(&variant.name.text);
        let others = joined(own.into_iter().chain(&variant.aliases).map(code), ", ");
        if others.is_empty() {
            code(&variant.wire)
        } else {
            [code(&variant.wire), text(" ("), others, text(")")].concat()
        }
    };
    if of.columns.is_empty() && of.variants.iter().all(|variant| variant.name.doc.trim().is_empty()) {
        return vec![Block::Paragraph(
            [text("One of "), joined(of.variants.iter().map(name), ", "), text(".")].concat(),
        )];
    }
    // A wide table has no room for sentences, and its headers must be free to wrap.
    let is_wide = of.columns.len() > 3;
    let columns = of.columns.iter().map(|column| column.name.text.replace('_', if is_wide { " " } else { "_" }));
    let headers = ["Value".into(), "Meaning".into()].into_iter().chain(columns).collect();
    let rows = of.variants.iter().map(|variant| {
        let values = variant.values.iter().map(|it| value(spec, it));
        [name(variant), prose(if is_wide { "" } else { &variant.name.doc })].into_iter().chain(values).collect()
    });
    let meanings = comments(of.variants.iter().filter(|_| is_wide).map(|variant| &variant.name));
    let legend = comments(of.columns.iter().map(|column| &column.name));
    meanings.into_iter().chain([Block::Table(headers, rows.collect())]).chain(legend).collect()
}

/// `spent + held < allowed`
pub fn comparison_text(left: &[Addend], order: Order, right: &[Addend], number: impl Fn(Number) -> String) -> String {
    let sum = |addends: &[Addend]| {
        let signed =
            addends.iter().map(|it| format!("{} {}", if it.subtracted { '-' } else { '+' }, number(it.number)));
        signed.collect::<Vec<_>>().join(" ").trim_start_matches("+ ").to_owned()
    };
    let order = match order {
        Order::Less => "<",
        Order::AtMost => "<=",
        Order::Greater => ">",
        Order::AtLeast => ">=",
    };
    format!("{} {order} {}", sum(left), sum(right))
}

pub fn facts(spec: &Spec, set: &FactSet) -> Vec<Block> {
    let includes = joined(set.includes.iter().map(|&inner| link(&spec[inner].name)), " and ");
    let includes =
        (!includes.is_empty()).then(|| Block::Paragraph([text("The facts of "), includes, text(", and:")].concat()));
    let number = |number| match number {
        Number::Fact(fact) => spec[fact].name.text.clone(),
        Number::Const(constant) => spec[constant].name.text.clone(),
        Number::Literal(literal) => literal.to_string(),
    };
    let rows = set.facts.iter().map(|&fact| {
        let what = match &spec[fact].kind {
            FactKind::Input(of) => {
                let origin = spec[fact].origin.iter().map(|origin| code(spec.origin_text(origin)));
                joined([ty(spec, of)].into_iter().chain(origin), " from ")
            }
            FactKind::Defined(definition) => condition(spec, definition),
            FactKind::Compared { left, order, right } => code(comparison_text(left, *order, right, number)),
        };
        [code(&spec[fact].name.text), what, prose(&spec[fact].name.doc)]
    });
    let facts = table(["Fact", "Is", "Meaning"], rows);
    includes.into_iter().chain([facts]).chain(claims(spec, "Assumed:", &set.assumptions)).collect()
}

pub fn source(spec: &Spec, source: &FactSource) -> Vec<Block> {
    let row = |Reading { name, has_window, ty: of }: &Reading| {
        let window = if *has_window { "(duration)" } else { "" };
        [code(format!("{}.{}{window}", source.name.text, name.text)), ty(spec, of), prose(&name.doc)]
    };
    vec![table(["Reading", "Is", "Meaning"], source.readings.iter().map(row))]
}

pub fn decision(spec: &Spec, decision: &Decision) -> Vec<Block> {
    let (from, result) = (link(&spec[decision.facts].name), ty(spec, &decision.result));
    if decision.is_condition {
        let holds = condition(spec, &decision.rules[0].condition);
        return vec![Block::Paragraph([text("Holds for "), from, text(" when "), holds, text(".")].concat())];
    }
    let about = match decision.lifecycle {
        None => [text("From "), from, text(" to "), result, text(".")].concat(),
        Some(Lifecycle { state, event }) => {
            let (state, event) = (code(&spec[state].name.text), ty(spec, spec.fact_type(event)));
            [text("Moves "), state, text(" ("), result, text(") on each "), event, text(", given "), from, text(".")]
                .concat()
        }
    };
    let blocks = [Block::Paragraph(about), Block::Picture(graph::decision::picture(spec, decision))];
    blocks.into_iter().chain(comments(decision.rules.iter().map(|rule| &rule.name))).collect()
}

pub fn property(spec: &Spec, machine: &Machine, property: &Property) -> Line {
    let name = |state: &StateId| &machine.states[state.0].name.text;
    prose(&match property {
        Property::Before(first, then) => {
            format!("no run enters `{}` unless `{}` has really run", name(then), name(first))
        }
        Property::FailImplies(holds) => format!("every failure ends with `{}`", spec.condition_text(holds)),
        Property::Never(state, when) => {
            format!("no run completes `{}` and ends with `{}`", name(state), spec.condition_text(when))
        }
        Property::Always { state, after, when } => {
            let after = after.iter().map(|after| format!(" that has run `{}`", name(after))).collect::<String>();
            let when = (*when != Condition::Always(true)).then(|| format!(" with `{}`", spec.condition_text(when)));
            format!("no run{after} reaches a final{} without `{}`", when.unwrap_or_default(), name(state))
        }
        Property::AtMostOnce(state) => {
            let asks = machine.states[state.0].run.as_ref().is_some_and(|run| run.recover == Recover::Ask);
            let unless = if asks { ", unless a retry is requested" } else { "" };
            format!("`{}` takes effect at most once, whatever crashes{unless}", name(state))
        }
    })
}

pub fn machine(spec: &Spec, machine: &Machine, lead: &str) -> Vec<Block> {
    let picture = graph::machine::picture(spec, machine);
    let rows =
        machine.states.iter().zip(&picture.nodes).enumerate().filter(|(_, (state, _))| state.role != StateRole::Final);
    let rows = rows.map(|(at, (state, node))| {
        let arrows = picture.edges.iter().filter(|edge| edge.from == at);
        let arrows = arrows.map(|edge| joined([code(&picture.nodes[edge.to].title), prose(&edge.label)], " "));
        let effect = state.run.iter().flat_map(|run| {
            let guard = (run.guard != Condition::Always(true)).then(|| condition(spec, &run.guard));
            let question = run.question.iter().flat_map(|it| text(&format!(", and waits for the answer to {it:?}")));
            joined(
                [code(call_text(spec, machine, run)).into_iter().chain(question).collect()].into_iter().chain(guard),
                " when ",
            )
        });
        let number = if let Shape::Phase(number) = node.shape { prose(&number.to_string()) } else { Vec::new() };
        let recover = state.run.iter().flat_map(|run| text(run.recover.word())).collect();
        [number, code(&node.title), effect.collect(), recover, joined(arrows, "; "), prose(&state.name.doc)]
    });
    let states = table(["Phase", "State", "Runs", "After a crash", "Then", "Meaning"], rows);
    let how = prose(
        ". Each state runs its effect, records a checkpoint and takes its first arrow that matches. After a crash, \
         `repeat` runs the effect again, `readback` runs it only if it is absent, and `ask` stops until a retry is requested.",
    );
    let proved = machine.proofs.iter().map(|proof| {
        let sentence = [property(spec, machine, &proof.property), text(".")].concat();
        joined([vec![Inline::Strong(lead.into())], sentence, prose(&proof.doc)], " ")
    });
    let about = Block::Paragraph([text("A machine over "), link(&spec[machine.facts].name), how].concat());
    let endings = endings(&picture);
    let blocks = [about, Block::Picture(picture), states].into_iter().chain(effects(machine));
    blocks.chain([endings, Block::List(proved.collect())]).collect()
}

fn effects(machine: &Machine) -> Option<Block> {
    let rows = machine.effects.iter().map(|effect| {
        let after = effect.after.iter().map(|earlier| code(&machine.effects[earlier.0].name.text));
        let ways = joined(effect.recoveries.iter().map(|way| text(way.word())), " or ");
        let ways = if effect.waits { text("goes on waiting") } else { ways };
        [code(&effect.name.text), joined(after, ", "), ways, prose(&effect.name.doc)]
    });
    machine.effects.first()?.is_declared.then(|| table(["Effect", "Only after", "After a crash", "Meaning"], rows))
}

/// Each way for a run to end, and which milestones it has passed.
fn endings(picture: &Picture) -> Block {
    let row = |ending: Line, happened: &[Happened]| {
        let cells = happened.iter().map(|&it| match it {
            Happened::No => text("no"),
            Happened::Yes => vec![Inline::Strong(it.words().into())],
            _ => text(it.words()),
        });
        [ending].into_iter().chain(cells).collect()
    };
    let mut rows: Vec<Vec<Line>> = Vec::new();
    for node in &picture.nodes {
        rows.extend((node.shape == Shape::Final).then(|| row(prose(&format!("at `{}`", node.title)), &node.happened)));
        for exit in &node.exits {
            let name = exit.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            let retry = exit.retry.as_ref().map(|state| format!("; a retry enters `{state}`")).unwrap_or_default();
            let cleanup = exit.cleanup.as_ref().map(|state| format!(", after `{state}`")).unwrap_or_default();
            let unasked =
                (exit.unasked_retries > 0).then(|| format!("; retried unasked, up to {}×", exit.unasked_retries));
            let (state, outcome, unasked) = (&node.title, &exit.outcome, unasked.unwrap_or_default());
            rows.push(row(
                prose(&format!("`{state}` fails{name}: `{outcome}`{cleanup}{retry}{unasked}")),
                &exit.happened,
            ));
        }
    }
    Block::Table(["A run ends".to_owned()].into_iter().chain(picture.milestones.iter().cloned()).collect(), rows)
}

pub fn record(spec: &Spec, record: &Record) -> Vec<Block> {
    let size = record.max_bytes.map(|max| format!(" of at most {max} bytes")).unwrap_or_default();
    let about = format!("A JSON object{size}. Unknown fields are {}.", if record.open { "ignored" } else { "refused" });
    let blocks = [Block::Paragraph(text(&about)), fields(spec, "Field", &record.fields)];
    blocks.into_iter().chain(claims(spec, "Required:", &record.requirements)).collect()
}

pub fn fields(spec: &Spec, noun: &str, fields: &[Field]) -> Block {
    let rows = fields.iter().map(|field| {
        let presence = match (&field.default, &field.required_when) {
            (_, Some(when)) => [text("required when "), condition(spec, when)].concat(),
            (Some(default), _) => [text("default "), value(spec, default)].concat(),
            _ if field.optional => text("optional"),
            _ => Vec::new(),
        };
        let only =
            field.only_when.iter().flat_map(|when| [text("only when "), condition(spec, when)].concat()).collect();
        let rules = joined([presence, only, field_limits(spec, field)], "; ");
        [code(&field.name.text), ty(spec, &field.ty), rules, prose(&field.name.doc)]
    });
    table([noun, "Type", "Limits", "Meaning"], rows)
}

pub fn field_limits(spec: &Spec, field: &Field) -> Line {
    let each = if let Type::List(item) = &field.ty { limits(spec, &field.item_limits, item) } else { Vec::new() };
    let each = if each.is_empty() { each } else { [text("each: "), each].concat() };
    joined([limits(spec, &field.limits, &field.ty), each], "; ")
}

fn limits(spec: &Spec, limits: &Limits, of: &Type) -> Line {
    let unit = match of {
        Type::Text | Type::Path => " characters",
        Type::List(_) => " items",
        _ => "",
    };
    let range = match (&limits.min, &limits.max) {
        (Some(Value::Int(1)), None) if !unit.is_empty() => "not empty".into(),
        (Some(min), Some(max)) => format!("{} to {}{unit}", spec.value_text(min), spec.value_text(max)),
        (Some(min), None) => format!("at least {}{unit}", spec.value_text(min)),
        (None, Some(max)) => format!("at most {}{unit}", spec.value_text(max)),
        (None, None) => String::new(),
    };
    let variants = match (&limits.variants, of) {
        (Some(variants), Type::Enum(of)) => {
            [text("one of "), joined(variants.iter().map(|&it| code(&spec.variant(*of, it).wire)), ", ")].concat()
        }
        _ => Vec::new(),
    };
    let parts = [
        Some(prose(&range)),
        limits.total.map(|total| text(&format!("{total} characters in all"))),
        limits.is.as_ref().map(|only| [text("always "), code(only)].concat()),
        limits.matches.as_ref().map(|pattern| [text("matches "), code(pattern)].concat()),
        Some(variants),
        limits.public.then(|| text("nothing private")),
    ];
    joined(parts.into_iter().flatten(), ", ")
}
