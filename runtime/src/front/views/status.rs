//! The status as a person reads it.

use std::time::Duration;

use clap::builder::styling::Style;
use jiff::Timestamp;
use loopx_generated::{Party, Tone};
use serde::Serialize;

use crate::app::status::goal::{GoalView, News, OpenTurn};
use crate::app::status::{Item, Overview};
use crate::front::figures::{ago, counted, dollars, grouped, local, roughly, spoken};
use crate::front::output::Reply;
use crate::front::screen::{BAD, BOLD, COMMAND, Cell, DIM, GOOD, PLAIN, Screen, WARN};
use crate::model::{clip, time};
use crate::ports::Invitation;

const BAR_CELLS: i64 = 20;
/// Enough of a question or an objective to know it by, and few enough for one screen.
const PARAGRAPH_BYTES: usize = 320;

#[derive(Serialize)]
pub struct Welcome;

impl Reply for Welcome {
    fn on_screen(&self, screen: Screen) -> String {
        let ways = [
            ("Watch it work, with no model and no network:", "loopx demo"),
            ("Give a goal to your agent:", r#"loopx run "Make the tests pass" --host claude-code"#),
            ("See every command:", "loopx --help"),
        ];
        let about = "LoopX keeps a coding agent at a goal, checks each turn's work, and stops when it needs you. \
                     This folder has no LoopX project yet.";
        let ways = ways.map(|(what, command)| format!("\n{what}\n  {}\n", screen.paint(COMMAND, command)));
        screen.paragraph(0, PLAIN, about) + &ways.concat()
    }
}

impl Reply for Overview {
    fn on_screen(&self, screen: Screen) -> String {
        let several = self.summary.registered_goals > 1;
        let draw = |item: &Item| match item {
            Item::Read(goal) => {
                let at_rest = goal.stopped || goal.waiting_on == Party::Nobody;
                let view = View { goal, screen, now: self.now };
                if several && at_rest && goal.open_turns.is_empty() { view.head() + &view.next() } else { view.whole() }
            }
            Item::Unread { goal_id, reason, .. } => {
                let state = screen.paint(BAD, "needs repair");
                format!("{}  {state}\n{}", screen.paint(BOLD, goal_id), screen.paragraph(2, PLAIN, reason))
            }
        };
        let goals: Vec<_> = self.attention_queue.items.iter().chain(&self.stopped.items).map(draw).collect();
        if goals.is_empty() {
            return "This project has no goal; create one with `loopx bootstrap --objective 'Your goal'`".to_owned();
        }
        let notices = [self.unconfirmed_edit.as_ref().map(|it| it.line()), self.shared.as_ref().map(Invitation::line)];
        goals.into_iter().chain(notices.into_iter().flatten()).collect::<Vec<_>>().join("\n")
    }
}

pub struct View<'a> {
    goal: &'a GoalView,
    screen: Screen,
    now: Timestamp,
}

impl View<'_> {
    fn whole(&self) -> String {
        let GoalView { open_turns, open_turns_omitted, recent, .. } = self.goal;
        let turns = |running| {
            open_turns.iter().filter(|turn| turn.running == running).map(|it| self.turn(it)).collect::<String>()
        };
        let lately = self.screen.grid(2, recent.iter().map(|event| self.event(event)));
        let sections = [
            ("Needs you", self.needs()),
            ("Running", turns(true)),
            ("Unsettled", turns(false) + &more(*open_turns_omitted)),
            ("Lately", lately),
        ];
        let sections = sections.iter().filter(|(_, body)| !body.is_empty());
        let sections = sections.map(|(title, body)| format!("\n{}\n{body}", self.screen.paint(BOLD, title)));
        format!("{}\n{}{}{}", self.head(), self.figures(), sections.collect::<String>(), self.next())
    }

    fn head(&self) -> String {
        let (goal, screen) = (self.goal, self.screen);
        let (style, state) = (style_of(goal.headline.tone()), goal.headline.words());
        let why = if goal.health.is_empty() || goal.stopped { &goal.reason } else { goal.mode.reason() };
        let (name, state) = (screen.paint(BOLD, &goal.goal_id), screen.paint(style.bold(), state));
        format!("{name}  {state} {}\n{}", screen.paint(DIM, &format!("({why})")), self.words(0, &goal.objective))
    }

    fn figures(&self) -> String {
        let GoalView { todos, quota, usage, .. } = self.goal;
        let filled = todos.done * BAR_CELLS / todos.total().max(1);
        let mut progress = format!("{} of {} done", grouped(todos.done), grouped(todos.total()));
        for (count, status) in [(todos.blocked, "blocked"), (todos.deferred, "deferred")] {
            progress.extend((count > 0).then(|| format!(", {} {status}", grouped(count))));
        }
        let progress = match todos.total() {
            0 => "none yet".to_owned(),
            _ => format!("{}{} {progress}", "█".repeat(filled as usize), "░".repeat((BAR_CELLS - filled) as usize)),
        };
        let (spent, allowed) = (grouped(quota.spent_slots), grouped(quota.allowed_slots));
        let cap = self.goal.max_cost_usd.map(|cap| format!(" of {}", dollars(cap))).unwrap_or_default();
        let turns = counted(self.goal.turns, "turn");
        let cost = match usage.unreported {
            all if all == usage.attempts => format!("not reported by the host, in {turns}"),
            some => {
                let guessed =
                    if some > 0 { format!(" ({} estimated)", counted(some, "attempt")) } else { String::new() };
                // Some hosts report tokens alone.
                let usd =
                    (usage.cost_usd > 0.0 || !cap.is_empty()).then(|| format!("{}{cap} and ", dollars(usage.cost_usd)));
                format!("{}{} in {turns}{guessed}", usd.unwrap_or_default(), counted(usage.tokens, "token"))
            }
        };
        let wake = |at| {
            let left = Duration::from_secs(time::between(self.now, at).as_secs().div_ceil(60) * 60);
            format!("in {}, at {}", roughly(left), local(at, "%F %R %Z"))
        };
        let sleeping = self.goal.live_agents > 0 && !self.goal.open_turns.iter().any(|turn| turn.running);
        let rows = [
            ("Todos", Some(progress)),
            ("Next", self.goal.next_todo.as_ref().map(|text| clip(text, PARAGRAPH_BYTES).into_owned())),
            ("Slots", Some(format!("{spent} of {allowed} spent in the last {}h", quota.window_hours))),
            ("Cost", Some(cost).filter(|_| usage.attempts > 0)),
            ("Wake", self.goal.wake_at.map(wake)),
            ("Loop", sleeping.then(|| "alive, and between turns".to_owned())),
        ];
        self.screen.grid(2, rows.into_iter().filter_map(|(name, text)| Some([(DIM, name.to_owned()), (PLAIN, text?)])))
    }

    fn needs(&self) -> String {
        let goal = self.goal;
        // A finding's message holds its command, so it is not wrapped.
        let mut text: String =
            goal.health.iter().map(|it| format!("  {}\n", self.screen.paint(BAD, &it.message))).collect();
        if let Some(stall) = &goal.stalled {
            let cause = stall.cause.as_ref().map(|cause| format!("; in the last, {cause}")).unwrap_or_default();
            text +=
                &self.words(2, &format!("{} made no progress in {} turns{cause}", stall.agent_id, stall.idle_turns));
            text += &self.command(&stall.command);
        }
        for question in &goal.questions {
            text += &(self.words(2, &question.text) + &self.command(&question.command));
            text.extend(question.answer_command.iter().map(|command| self.command(command)));
        }
        text + &more(goal.questions_omitted)
    }

    fn turn(&self, turn: &OpenTurn) -> String {
        let OpenTurn { agent_id, phase, .. } = turn;
        let place = match turn.started_at.map(|at| ago(at, self.now)) {
            Some(when) if turn.running => format!("{agent_id} is in {phase}, in a turn begun {when}"),
            Some(when) if turn.waiting => format!("{agent_id} waits at {phase}, in a turn begun {when}"),
            Some(when) => format!("{agent_id} broke off at {phase}, in a turn begun {when}"),
            None => format!("{agent_id} has an {phase} tick, and may still be at it"),
        };
        let work = turn.work.as_ref().map(|work| format!(": {work}")).unwrap_or_default();
        self.words(2, &(place + &work)) + &turn.command.as_ref().map(|it| self.command(it)).unwrap_or_default()
    }

    fn event(&self, event: &News) -> [Cell; 4] {
        [
            (DIM, ago(event.at, self.now)),
            (PLAIN, event.agent_id.as_deref().unwrap_or_default().to_owned()),
            (if event.failed { BAD } else { GOOD }, spoken(event.what.trim_start_matches("validated_"))),
            (PLAIN, clip(event.text.as_deref().unwrap_or_default(), PARAGRAPH_BYTES).into_owned()),
        ]
    }

    fn next(&self) -> String {
        let line = |command: &String| format!("\nTo go on: {}\n", self.screen.paint(COMMAND, command));
        self.goal.next_command.as_ref().map(line).unwrap_or_default()
    }

    fn words(&self, indent: usize, text: &str) -> String {
        self.screen.paragraph(indent, PLAIN, &clip(text, PARAGRAPH_BYTES))
    }

    fn command(&self, command: &str) -> String {
        format!("    {}\n", self.screen.paint(COMMAND, command))
    }
}

fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Good => GOOD,
        Tone::Warn => WARN,
        Tone::Bad => BAD,
        Tone::Calm => PLAIN,
        Tone::Quiet => DIM,
    }
}

fn more(omitted: Option<i64>) -> String {
    omitted.map(|more| format!("  and {} more\n", grouped(more))).unwrap_or_default()
}
