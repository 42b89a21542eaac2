//! Records into todos. One that loses a safeguard on the way arrives blocked.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use loopx_generated::support::{parse_duration, parse_time};
use loopx_generated::{
    DEFAULT_MATERIAL_CHANGE_RULE, Declared, IMPORTED_MONITOR_CADENCE, REOPEN_TODO, Reach, Role, Standing, TaskClass,
    TodoStatus,
};

use super::document::ARCHIVE;
use super::record::Record;
use crate::model::{
    About, Completion, DecisionScope, GateTerms, GoalEntry, Monitor, ResumeWhen, Todo, TodoId, WriteScope, clip,
    digest, is_safe_name,
};
use crate::rules::todos::split_priority;

/// Fields that only served the bookkeeping of LoopX 2.1.1, by how their names begin.
const BOOKKEEPING: [&str; 18] = [
    "schema_version",
    "done",
    "title",
    "index",
    "source_section",
    "created_by",
    "goal_bound",
    "bound_agent",
    "global_gate",
    "unblocks_todo_id",
    "completion_",
    "last_",
    "material_change",
    "consecutive_no_change",
    "monitor_effect_id",
    "replan_obligation_id",
    "validation_label",
    "watch_only",
];

/// A todo, and the safeguards that it has lost.
struct Draft {
    todo: Todo,
    lost: Vec<String>,
}

pub fn convert(
    records: Vec<Record>,
    goal: &GoalEntry,
    about: &About,
    now: Timestamp,
    notes: &mut Vec<String>,
) -> Vec<Todo> {
    let (mut drafts, mut ids, mut dropped) = (Vec::new(), HashSet::new(), BTreeSet::new());
    for (seq, mut record) in (1..).zip(records) {
        let given = record.take("todo_id");
        let mut draft = Draft::read(&mut record, goal, now);
        let todo = &mut draft.todo;
        todo.seq = seq;
        let id = given.clone().filter(|id| is_safe_name(id) && ids.insert(id.clone())).unwrap_or_else(|| {
            let id = format!("todo_{}", &digest(&[&goal.id, &todo.title, &seq.to_string()])[..12]);
            notes.extend(given.map(|given| {
                format!("The id `{}` is used twice or is unsafe, so one todo is now {id}.", clip(&given, 80))
            }));
            id
        });
        todo.id = id.into();
        dropped.extend(record.into_keys().filter(|key| !BOOKKEEPING.iter().any(|start| key.starts_with(start))));
        drafts.push(draft);
    }
    enact_decisions(&mut drafts);
    check_conditions(&mut drafts);
    if !dropped.is_empty() {
        notes.push(format!("These fields of todos stay behind: {}.", Vec::from_iter(dropped).join(", ")));
    }
    drafts.into_iter().map(|draft| draft.settle(about, notes)).collect()
}

/// A goal has ended if nothing is left and its last word was that nothing follows.
pub fn declared(todos: &[Todo]) -> Option<Declared> {
    let ends = || todos.iter().filter(|todo| todo.has_last_word());
    let at = |todo: &Todo| todo.completion.as_ref().map(|end| end.at);
    let last = ends().filter_map(at).max()?;
    let work_is_left = |todo: &Todo| todo.completion.is_none() && todo.class != TaskClass::UserAction;
    (ends().any(|todo| todo.no_followup && at(todo) == Some(last)) && !todos.iter().any(work_is_left))
        .then_some(Declared::NoFollowup)
}

impl Draft {
    fn read(record: &mut Record, goal: &GoalEntry, now: Timestamp) -> Draft {
        let mut lost = Vec::new();
        let class = class(record, &mut lost);
        let text = record.take("text").unwrap_or_default();
        let (title, written) = split_priority(&text, None).unwrap_or((text, None));
        let stated = record.take("priority").and_then(|word| word.parse().ok());
        let updated_at = time(record, "updated_at").unwrap_or(now);
        let status = match record.take("status").unwrap_or_default().to_lowercase().as_str() {
            "completed" | "closed" | "archived" => TodoStatus::Done,
            word => word.parse().unwrap_or_else(|_| {
                lost.push(format!("its status was `{word}`"));
                TodoStatus::Open
            }),
        };
        let [outcomes, capabilities] =
            ["decision_scope_outcomes", "required_capabilities"].map(|key| record.take_list(key));
        let todo = Todo {
            priority: written.or(stated).unwrap_or(class.priority()),
            status,
            claimed_by: record.take("claimed_by").map(Into::into).filter(|_| class.role() == Role::Agent),
            action_kind: record.take("action_kind"),
            target_key: record.take("target_key"),
            capability_binding_ref: record.take("capability_binding_ref"),
            required_capabilities: capabilities.iter().map(|name| name.to_lowercase()).collect(),
            reason: record.take("reason"),
            note: record.take("note"),
            refused: status == TodoStatus::Blocked && outcomes.iter().any(|outcome| !outcome.starts_with("approve")),
            no_followup: record.take_flag("no_followup"),
            successor_ids: record.take_list("successor_todo_ids").into_iter().map(TodoId::from).collect(),
            ..Todo::draft(title, class, updated_at)
        };
        let mut draft = Draft { todo, lost };
        draft.read_requirements(record, goal);
        draft.read_validator(record);
        draft.read_condition(record);
        match class {
            TaskClass::UserGate => draft.read_gate(record, goal),
            TaskClass::ContinuousMonitor => draft.read_monitor(record, now),
            _ => {}
        }
        draft.read_end(record);
        draft
    }

    fn read_requirements(&mut self, record: &mut Record, goal: &GoalEntry) {
        for scope in record.take_list("required_decision_scopes") {
            match scope.parse() {
                Ok(scope) => self.todo.required_scopes.push(scope),
                Err(_) => self.lost.push(format!("it requires the decision `{scope}`, which is no scope")),
            }
        }
        for path in record.take_list("required_write_scopes") {
            let entry = WriteScope::entry(&path).ok();
            // A goal without a write scope allowed no such path, and now allows any.
            if entry.is_none() || goal.coordination.write_scope.is_empty() {
                self.lost.push(format!("it writes to `{path}`, which the goal did not allow"));
            }
            self.todo.required_write_scopes.extend(entry);
        }
        if let Some(agents) = record.take("excluded_agents") {
            self.lost.push(format!("it must not be done by {agents}"));
        }
        if let Some(repository) = record.take("task_repository") {
            self.lost.push(format!("it belongs in the repository {repository}"));
        }
        if let Some(policy) = record.take("removed_continuation_policy") {
            self.lost.push(format!("it was held under the policy `{policy}`"));
        }
    }

    fn read_validator(&mut self, record: &mut Record) {
        let (line, argv) = (record.take("validation_command"), record.take("validation_command_argv"));
        let required = record.take_flag("completion_validation_required") || line.is_some() || argv.is_some();
        let words = argv.map_or_else(|| split_words(line.as_deref()?), |argv| serde_json::from_str(&argv).ok());
        self.todo.validator = words.filter(|words| !words.is_empty());
        if required && self.todo.validator.is_none() {
            self.lost.push("its validator could not be recovered".to_owned());
        }
    }

    fn read_condition(&mut self, record: &mut Record) {
        let todo = &mut self.todo;
        let Some(condition) = record.take("resume_when").filter(|_| todo.status != TodoStatus::Done) else {
            self.lost
                .extend((todo.status == TodoStatus::Deferred).then(|| "it was deferred without a condition".into()));
            return;
        };
        todo.resume_when.extend(condition.parse::<ResumeWhen>());
        if todo.resume_when.is_empty() {
            self.lost.push(format!("it waits for `{condition}`, which this loopx cannot observe"));
        } else if todo.status == TodoStatus::Open {
            todo.status = TodoStatus::Deferred;
        }
    }

    /// What is unclear about a gate makes it hold more, never less.
    fn read_gate(&mut self, record: &mut Record, goal: &GoalEntry) {
        let global = record.take_flag("global_gate");
        let blocks_agent =
            record.take("blocks_agent").map(Into::into).filter(|agent| !global && goal.agents().contains(agent));
        let scope: Option<DecisionScope> = record.take("decision_scope").and_then(|scope| scope.parse().ok());
        let (global, todo_id) = (blocks_agent.is_none(), record.take("unblocks_todo_id").map(TodoId::from));
        let widest = GateTerms { reach: Reach::Goal, blocks_agent, scope, todo_id, turn: None };
        self.todo.gate =
            Some(widest.clone().reaching(global, false, goal.agents().len()).map_or(widest, |it| it.value));
    }

    fn read_monitor(&mut self, record: &mut Record, now: Timestamp) {
        let cadence =
            record.take("cadence").and_then(|cadence| parse_duration(&cadence).ok()).filter(|it| !it.is_zero());
        let expiry = record.take("expires_at").map(|expiry| parse_time(&expiry));
        if cadence.is_none() || matches!(expiry, Some(Err(_))) {
            self.lost.push("its cadence or expiry cannot be read".to_owned());
        }
        self.todo.monitor = Some(Monitor {
            cadence: cadence.unwrap_or(IMPORTED_MONITOR_CADENCE),
            next_due_at: time(record, "next_due_at").unwrap_or(now),
            expires_at: expiry.and_then(Result::ok),
            watch_only: record.take_flag("watch_only"),
            handle: self.todo.target_key.clone().unwrap_or_else(|| self.todo.title.clone()),
            material_change_rule: DEFAULT_MATERIAL_CHANGE_RULE.to_owned(),
            last_result_hash: record.take("result_hash"),
        });
    }

    fn read_end(&mut self, record: &mut Record) {
        let (todo, archived) = (&mut self.todo, record.take("archive_state").is_some_and(|state| state == ARCHIVE));
        if todo.status != TodoStatus::Done {
            self.lost.extend(archived.then(|| "it was archived unfinished".to_owned()));
            return;
        }
        let superseded_by = record.take("superseded_by").map(Into::into);
        let end = Completion {
            workspace: None,
            at: time(record, "completed_at").unwrap_or(todo.updated_at),
            by: record.take("last_actor_agent_id").map(Into::into).filter(|_| todo.class.role() == Role::Agent),
            shell: None,
            request: String::new(),
            evidence: record.take("evidence"),
            outcome: record.take("decision_outcome").and_then(|outcome| outcome.parse().ok()),
            superseded: superseded_by.is_some() || todo.note.as_deref() == Some("superseded"),
            superseded_by,
        };
        // A gate that was closed without an answer must not count as a lasting approval.
        if let Some(gate) = todo.gate.as_mut().filter(|_| end.outcome.is_none() && !end.superseded) {
            gate.scope = None;
        }
        (todo.standing, todo.completion) = (Standing::Done, Some(end));
    }

    fn settle(self, about: &About, notes: &mut Vec<String>) -> Todo {
        let Draft { mut todo, lost } = self;
        if lost.is_empty() || todo.completion.is_some() {
            return todo;
        }
        let (id, why) = (&todo.id, lost.join("; "));
        if todo.class.role() == Role::User {
            notes.push(format!("{id} is open now, though {why}."));
            (todo.status, todo.resume_when) = (TodoStatus::Open, Vec::new());
            return todo;
        }
        let waited = todo.resume_when.pop().map(|condition| format!("it waited for {condition}"));
        let reasons: Vec<_> = [Some(why.clone()), waited, todo.reason.take()].into_iter().flatten().collect();
        let release = REOPEN_TODO.fill(&about.todo(Some(id)));
        notes.push(format!("{id} comes blocked, because {why}. Once that is seen to, release it with `{release}`."));
        (todo.status, todo.refused, todo.reason) = (TodoStatus::Blocked, false, Some(reasons.join("; ")));
        todo
    }
}

/// An owner's todo of no known class is taken for a gate.
fn class(record: &mut Record, lost: &mut Vec<String>) -> TaskClass {
    let for_owner = record.take("role").is_some_and(|role| role == Role::User.as_str());
    let word = record.take("task_class");
    match word.as_deref().map(str::parse::<TaskClass>) {
        Some(Ok(class)) if !for_owner || class.role() == Role::User => class,
        _ if for_owner => TaskClass::UserGate,
        None if record.get("cadence").is_some() => TaskClass::ContinuousMonitor,
        _ => {
            lost.extend(word.map(|word| format!("its class was `{word}`")));
            TaskClass::AdvancementTask
        }
    }
}

fn time(record: &mut Record, key: &str) -> Option<Timestamp> {
    parse_time(&record.take(key)?).ok()
}

/// LoopX 2.1.1 splits a validator into words and starts no shell, so `#`, `$` and the backquote are plain to it.
fn split_words(line: &str) -> Option<Vec<String>> {
    const MASKS: [(char, char); 3] = [('#', '\u{fdd0}'), ('$', '\u{fdd1}'), ('`', '\u{fdd2}')];
    let swap = |text: &str, masks: [(char, char); 3]| -> String {
        text.chars().map(|c| masks.iter().find(|(from, _)| *from == c).map_or(c, |(_, to)| *to)).collect()
    };
    let words = shlex::split(&swap(line, MASKS))?;
    Some(words.iter().map(|word| swap(word, MASKS.map(|(plain, mask)| (mask, plain)))).collect())
}

/// LoopX 2.1.1 has already acted on a todo that its gate names. Here an outcome also acts by scope: on the todos that
/// have not changed since, and, if it is a lasting approval, on all.
fn enact_decisions(drafts: &mut [Draft]) {
    let mut decided: HashMap<_, Vec<_>> = HashMap::new();
    for Draft { todo, .. } in drafts.iter() {
        if let Some((scope, end)) = todo.gate.as_ref().and_then(|gate| gate.scope.clone()).zip(todo.completion.as_ref())
        {
            let decision = (end.at, !todo.satisfies_followers(), todo.id.clone(), scope.clone());
            decided.entry((scope.kind, scope.key)).or_default().push(decision);
        }
    }
    for Draft { todo, .. } in drafts.iter_mut().filter(|draft| draft.todo.completion.is_none()) {
        for required in todo.required_scopes.clone() {
            let on = |key: &str| decided.get(&(required.kind, key.to_owned())).into_iter().flatten();
            let covering = on(&required.key).chain(on(DecisionScope::ANY_KEY)).filter(|it| it.3.covers(&required));
            let Some((at, refused, gate, scope)) = covering.max_by_key(|it| (it.0, it.1)) else { continue };
            let unchanged = todo.updated_at <= *at;
            if !refused && (unchanged || scope.granularity.lasting()) {
                todo.approved_scopes.push(required);
            } else if *refused && unchanged {
                (todo.status, todo.refused, todo.resume_when) = (TodoStatus::Blocked, true, Vec::new());
                todo.reason.get_or_insert_with(|| format!("the owner did not approve {gate}"));
            }
        }
    }
}

fn check_conditions(drafts: &mut [Draft]) {
    let may_come = |todo: &&Todo| todo.completion.is_none() || todo.satisfies_followers();
    let awaitable: HashSet<_> =
        drafts.iter().map(|draft| &draft.todo).filter(may_come).map(|it| it.id.clone()).collect();
    for Draft { todo, lost } in drafts {
        if todo.awaited().any(|id| !awaitable.contains(id)) {
            lost.push("the todo that it waits for is missing, superseded or refused".to_owned());
        }
    }
}
