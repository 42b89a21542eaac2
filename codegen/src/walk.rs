//! Ways through a spec that several generators take.

use loopx_dsl::model::*;

/// The `facts` blocks, without the sets that stand for records.
pub fn fact_sets(spec: &Spec) -> impl Iterator<Item = FactSetId> {
    (0..spec.fact_sets.len()).map(FactSetId).filter(|&set| spec[set].of_record.is_none())
}

/// What a decision's conditions and outcomes name, in order, with repeats.
pub fn roots(decision: &Decision) -> Vec<Root> {
    let of_rule = |rule: &Rule| {
        let given = if let Outcome::Term(term) = &rule.outcome { Some(term.root) } else { None };
        rule.condition.roots().into_iter().chain(given)
    };
    decision.rules.iter().flat_map(of_rule).collect()
}

/// The decisions declared over exactly this set, each after those that it uses.
pub fn decisions_over(spec: &Spec, set: FactSetId) -> Vec<DecisionId> {
    fn visit(spec: &Spec, root: Root, seen: &mut Vec<Root>, order: &mut Vec<DecisionId>) {
        if seen.contains(&root) {
            return;
        }
        seen.push(root);
        match root {
            Root::Decision(decision) => {
                roots(&spec[decision]).into_iter().for_each(|used| visit(spec, used, seen, order));
                order.push(decision);
            }
            Root::Fact(fact) => {
                if let FactKind::Defined(condition) = &spec[fact].kind {
                    condition.roots().into_iter().for_each(|used| visit(spec, used, seen, order));
                }
            }
            Root::Const(_) => {}
        }
    }
    let (mut seen, mut order) = (Vec::new(), Vec::new());
    for decision in (0..spec.decisions.len()).map(DecisionId).filter(|&decision| spec[decision].facts == set) {
        visit(spec, Root::Decision(decision), &mut seen, &mut order);
    }
    order.retain(|&decision| spec[decision].facts == set);
    order
}

/// A command with the words that lead to it, the program's name not among them.
pub struct Placed<'a> {
    pub words: Vec<&'a str>,
    pub command: &'a Command,
}

/// Every command below the program, each before those below it.
pub fn commands(program: &Command) -> Vec<Placed<'_>> {
    let below = program.subcommands.iter().flat_map(|command| {
        let name = command.name.text.as_str();
        let inner = commands(command).into_iter().map(move |mut placed| {
            placed.words.insert(0, name);
            placed
        });
        std::iter::once(Placed { words: vec![name], command }).chain(inner)
    });
    below.collect()
}

/// Each flag, with included sets and settings spelled out.
pub fn fields<'a>(spec: &'a Spec, flags: &'a [Flag]) -> Vec<&'a Field> {
    let spell = |flag: &'a Flag| match flag {
        Flag::One(field) => vec![&**field],
        Flag::Set(set) => fields(spec, &spec[*set].flags),
        Flag::Settings => spec.settings.iter().collect(),
    };
    flags.iter().flat_map(spell).collect()
}

pub fn states(machine: &Machine) -> impl Iterator<Item = (StateId, &State)> {
    machine.states.iter().enumerate().map(|(index, state)| (StateId(index), state))
}
