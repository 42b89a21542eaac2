//! One goal's rows, held against each other.

use std::hash::{BuildHasher, RandomState};

use loopx_generated::Standing;

use super::ledger::Ledger;
use crate::Result;
use crate::board::Board;
use crate::output::to_value;
use crate::phrases::Phrases;
use crate::state::{Tally, Todo};

const REPAIR: &str = "`{loopx} doctor {goal} --repair`";

#[derive(Default)]
pub struct Audit {
    pub derived: Vec<String>,
    /// Rows that disagree with the ledger.
    pub at_odds: Vec<String>,
    /// Spends, which only the owner can void.
    pub unearned: Vec<String>,
}

struct Auditor<'b> {
    board: &'b Board<'b>,
    phrases: Phrases,
    tally: Tally,
    ledger: Ledger,
    audit: Audit,
}

impl Audit {
    pub fn repairable(&self) -> bool {
        !self.derived.is_empty() || !self.at_odds.is_empty()
    }
}

pub fn audit(board: &Board) -> Result<Audit> {
    let mut auditor = Auditor {
        board,
        phrases: board.phrases(),
        tally: Tally::default(),
        ledger: Ledger::default(),
        audit: Audit::default(),
    };
    board.tx.each_agent(|_, _| Ok(()))?;
    board.tx.each_receipt(|_, _| Ok(()))?;
    auditor.todos()?;
    auditor.runs()?;
    auditor.turns()?;
    auditor.counters()?;
    Ok(auditor.audit)
}

impl Auditor<'_> {
    fn todos(&mut self) -> Result<()> {
        // The links that the todos call for, less those that are stored, as a sum of hashes.
        let (hasher, mut links) = (RandomState::new(), 0u64);
        self.board.tx.each_todo(|row| {
            let todo = row.doc;
            self.tally.todo(&todo);
            for link in todo.link_keys() {
                links = links.wrapping_add(hasher.hash_one((link.as_str(), todo.id.as_str())));
            }
            if !row.well_filed || !self.stands_right(&todo)? {
                self.stale(format!("{} is filed in the wrong queue", todo.id));
            }
            Ok(())
        })?;
        self.board.tx.each_link(|link, id| links = links.wrapping_sub(hasher.hash_one((link, id))))?;
        if links != 0 {
            self.stale("the links between todos and gates do not match the todos".to_owned());
        }
        Ok(())
    }

    /// A standing that time or a new spec has outdated is no fault, since the board sees through it.
    fn stands_right(&self, todo: &Todo) -> Result<bool> {
        let mut derived = todo.clone();
        self.board.derive(&mut derived)?;
        let outdated =
            || Ok(todo.standing != Standing::Done && self.board.todo(&todo.id)?.standing == derived.standing);
        if derived.standing == todo.standing { Ok(true) } else { outdated() }
    }

    fn runs(&mut self) -> Result<()> {
        let mut first_wrong_sum = None;
        self.board.tx.each_run(|row, spent_before| {
            self.ledger.add(&row.doc);
            if spent_before != Some(self.tally.run(&row.doc)) {
                first_wrong_sum.get_or_insert(row.doc.generated_at);
            }
            if !row.well_filed {
                self.stale(format!("the run at {} is filed wrongly", row.doc.generated_at));
            }
            Ok(())
        })?;
        if let Some(at) = first_wrong_sum {
            self.stale(format!("the running sum of spent slots is wrong at {at}"));
        }
        for (at, why) in self.ledger.unearned() {
            let void = "{loopx} quota void-slot {goal} --void-generated-at {at} --reason-summary unearned --execute";
            let void = self.phrases.clone().with("at", at.to_string()).fill(void);
            self.audit.unearned.push(format!("the spend at {at} {why}; cancel it with `{void}`"));
        }
        for at in self.ledger.mismarked() {
            self.at_odds(format!("the run at {at} disagrees with later runs on whether it is spent or void"));
        }
        Ok(())
    }

    fn turns(&mut self) -> Result<()> {
        self.board.tx.each_turn(|row, _| {
            let journal = row.doc;
            self.tally.turn(&journal);
            let name = || format!("the journal of the turn {} of {}", journal.plan.instance, journal.plan.agent);
            if self.ledger.meet(&journal) != (journal.written, journal.spent) {
                self.at_odds(format!("{} disagrees with the ledger on its writeback or spend", name()));
            }
            if !row.well_filed {
                self.stale(format!("{} is filed wrongly", name()));
            }
            Ok(())
        })?;
        for at in self.ledger.without_journal() {
            self.at_odds(format!("the writeback at {at} belongs to a turn that has no journal"));
        }
        Ok(())
    }

    fn counters(&mut self) -> Result<()> {
        let stored = self.board.tx.goal_state()?;
        let (said, counted) = (to_value(&stored), to_value(&std::mem::take(&mut self.tally).over(stored)));
        let fields = counted.as_object().into_iter().flatten();
        let wrong: Vec<_> =
            fields.filter(|(name, value)| said[name] != **value).map(|(name, _)| name.as_str()).collect();
        if !wrong.is_empty() {
            self.stale(format!("the goal's counters do not match its rows ({})", wrong.join(", ")));
        }
        Ok(())
    }

    fn stale(&mut self, problem: String) {
        self.audit.derived.push(format!("{problem}; rebuild that with {}", self.phrases.fill(REPAIR)));
    }

    fn at_odds(&mut self, problem: String) {
        let mend = "a row was lost or changed, so restore a backup, or go by the runs that are there with";
        self.audit.at_odds.push(format!("{problem}; {mend} {}", self.phrases.fill(REPAIR)));
    }
}
