//! Ways through a spec that several generators take.

use loopx_dsl::model::*;

/// The `facts` blocks, without the sets that stand for records.
pub fn fact_sets(spec: &Spec) -> impl Iterator<Item = FactSetId> {
    (0..spec.fact_sets.len()).map(FactSetId).filter(|&set| spec[set].of_record.is_none())
}

/// The decisions declared over exactly this set, each after those that it uses.
pub fn decisions_over(spec: &Spec, set: FactSetId) -> Vec<DecisionId> {
    let is_own = |decision: &DecisionId| spec[*decision].facts == set;
    let needed = spec.needs((0..spec.decisions.len()).map(DecisionId).filter(is_own).map(Root::Decision));
    let decision = |root| if let Root::Decision(decision) = root { Some(decision) } else { None };
    needed.into_iter().filter_map(decision).filter(is_own).collect()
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

/// Whether one of the [`fields`] came from `include settings`.
pub fn is_setting(spec: &Spec, field: &Field) -> bool {
    spec.settings.as_ptr_range().contains(&std::ptr::from_ref(field))
}
