//! One goal's rows, held against each other, and deriving again all that can be derived.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use loopx_generated::{REPAIR_GOAL, Standing, VOID_UNEARNED};

use super::ledger::Ledger;
use crate::model::{GoalId, LedgerRow, Result, Tally, Todo, given, to_value};
use crate::ports::{GoalTx, Project};
use crate::rules::{Access, Board, Stored, Storing, standing, todos};

#[derive(Default)]
pub struct RowFaults {
    pub derived: Vec<String>,
    /// Rows that disagree with the ledger.
    pub at_odds: Vec<String>,
    /// Spends, which only the owner can void.
    pub unearned: Vec<String>,
}

struct Auditor<'b> {
    board: &'b Board<'b>,
    rows: &'b GoalTx<'b>,

    tally: Tally,
    ledger: Ledger,
    audit: RowFaults,
}

pub fn audit(board: &Board, rows: &GoalTx) -> Result<RowFaults> {
    let (tally, ledger, audit) = Default::default();
    let mut auditor = Auditor { board, rows, tally, ledger, audit };
    rows.each_agent(|_, _| Ok(()))?;
    rows.each_receipt(|_, _| Ok(()))?;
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
        self.rows.each_todo(|filed| {
            let todo = filed.doc;
            self.tally.todo(&todo);
            for link in todo.link_keys() {
                links = links.wrapping_add(hasher.hash_one((link.as_str(), &*todo.id)));
            }
            if !filed.well_filed || !self.stands_right(&todo)? {
                self.stale(format!("{} is filed in the wrong queue", todo.id));
            }
            Ok(())
        })?;
        self.rows.each_link(|link, id| links = links.wrapping_sub(hasher.hash_one((link, id))))?;
        if links != 0 {
            self.stale("the links between todos and gates do not match the todos".to_owned());
        }
        Ok(())
    }

    /// A standing that time or a new spec has outdated is no fault, since the board sees through it.
    fn stands_right(&self, todo: &Todo) -> Result<bool> {
        let mut derived = todo.clone();
        standing::derive(self.board, &mut derived)?;
        let outdated =
            || Ok(todo.standing != Standing::Done && todos::get(self.board, &todo.id)?.standing == derived.standing);
        if derived.standing == todo.standing { Ok(true) } else { outdated() }
    }

    fn runs(&mut self) -> Result<()> {
        let mut first_wrong_sum = None;
        self.rows.each_ledger_row(|filed, spent_before| {
            self.ledger.add(&filed.doc);
            if spent_before != Some(self.tally.row(&filed.doc)) {
                first_wrong_sum.get_or_insert(filed.doc.generated_at);
            }
            if !filed.well_filed {
                self.stale(format!("the run at {} is filed wrongly", filed.doc.generated_at));
            }
            Ok(())
        })?;
        if let Some(at) = first_wrong_sum {
            self.stale(format!("the running sum of spent slots is wrong at {at}"));
        }
        for (at, why) in self.ledger.unearned() {
            let void =
                VOID_UNEARNED.fill(&given!(AboutSpend { about_goal: self.board.about().goal(), spent_at: [at] }));
            self.audit.unearned.push(format!("the spend at {at} {why}; cancel it with `{void}`"));
        }
        for at in self.ledger.mismarked() {
            self.at_odds(format!("the run at {at} disagrees with later runs on whether it is spent or void"));
        }
        Ok(())
    }

    fn turns(&mut self) -> Result<()> {
        self.rows.each_turn(|filed, _| {
            let journal = filed.doc;
            self.tally.turn(&journal);
            let name = || format!("the journal of the turn {} of {}", journal.plan.instance, journal.plan.agent);
            if self.ledger.meet(&journal) != (journal.written, journal.spent) {
                self.at_odds(format!("{} disagrees with the ledger on its writeback or spend", name()));
            }
            if !filed.well_filed {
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
        let stored = self.rows.goal_state()?;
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
        let repair = REPAIR_GOAL.fill(&self.board.about().goal());
        self.audit.derived.push(format!("{problem}; rebuild that with `{repair}`"));
    }

    fn at_odds(&mut self, problem: String) {
        let mend = "a row was lost or changed, so restore a backup, or go by the runs that are there with";
        self.audit.at_odds.push(format!("{problem}; {mend} `{}`", REPAIR_GOAL.fill(&self.board.about().goal())));
    }
}

/// No todo, ledger row or journal is added or removed.
pub fn rebuild(project: &Project, goal: &GoalId) -> Result<()> {
    project.transact_on_rows(Some(goal), Access::Write, |board, tx| {
        let (mut tally, mut ledger) = (Tally::default(), Ledger::default());
        tx.each_ledger_row(|filed, _| {
            ledger.add(&filed.doc);
            Ok(())
        })?;
        tx.each_turn(|filed, _| {
            let mut journal = filed.doc;
            let said = (journal.written, journal.spent);
            (journal.written, journal.spent) = ledger.meet(&journal);
            tally.turn(&journal);
            if filed.well_filed && said == (journal.written, journal.spent) {
                Ok(())
            } else {
                tx.refile_journal(&journal)
            }
        })?;
        let without_journal: HashSet<_> = ledger.without_journal().into_iter().collect();
        tx.each_ledger_row(|filed, stored_sum| {
            let at = filed.doc.generated_at;
            let turn_key = filed.doc.turn_key.clone().filter(|_| !without_journal.contains(&at));
            let row =
                LedgerRow { unspent: ledger.is_unspent(at), voided: ledger.is_void(at), turn_key, ..filed.doc.clone() };
            let sum = tally.row(&row);
            if filed.well_filed && stored_sum == Some(sum) && row == filed.doc {
                Ok(())
            } else {
                tx.refile_row(&row, sum)
            }
        })?;
        // Standings are derived through the links, so those come first.
        tx.remove_links()?;
        tx.each_todo(|filed| tx.refile_todo(&filed.doc))?;
        tx.each_todo(|filed| {
            let mut todo = filed.doc.clone();
            standing::derive(board, &mut todo)?;
            tally.todo(&todo);
            if todo == filed.doc { Ok(()) } else { tx.put_todo(Some(&filed.doc), &todo) }
        })?;
        board.state = tally.over(board.state.clone());
        Ok(())
    })?;
    project.list_todos_in_state_file(goal)
}
