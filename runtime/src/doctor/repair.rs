//! Deriving again all that can be derived. No todo, run or journal is added or removed.

use std::collections::HashSet;

use super::ledger::Ledger;
use crate::Result;
use crate::project::Project;
use crate::state::{Run, Tally};

pub fn rebuild(project: &Project, goal: &str) -> Result<()> {
    project.write(Some(goal), |board| {
        let (tx, mut tally, mut ledger) = (&board.tx, Tally::default(), Ledger::default());
        tx.each_run(|row, _| {
            ledger.add(&row.doc);
            Ok(())
        })?;
        tx.each_turn(|row, _| {
            let mut journal = row.doc;
            let said = (journal.written, journal.spent);
            (journal.written, journal.spent) = ledger.meet(&journal);
            tally.turn(&journal);
            if row.well_filed && said == (journal.written, journal.spent) {
                Ok(())
            } else {
                tx.refile_journal(&journal)
            }
        })?;
        let without_journal: HashSet<_> = ledger.without_journal().into_iter().collect();
        tx.each_run(|row, stored_sum| {
            let at = row.doc.generated_at;
            let turn_key = row.doc.turn_key.clone().filter(|_| !without_journal.contains(&at));
            let run = Run { unspent: ledger.is_unspent(at), voided: ledger.is_void(at), turn_key, ..row.doc.clone() };
            let sum = tally.run(&run);
            if row.well_filed && stored_sum == Some(sum) && run == row.doc { Ok(()) } else { tx.refile_run(&run, sum) }
        })?;
        // Standings are derived through the links, so those come first.
        tx.remove_links()?;
        tx.each_todo(|row| tx.refile_todo(&row.doc))?;
        tx.each_todo(|row| {
            let mut todo = row.doc.clone();
            board.derive(&mut todo)?;
            tally.todo(&todo);
            if todo == row.doc { Ok(()) } else { tx.put_todo(Some(&row.doc), &todo) }
        })?;
        board.state = tally.over(board.state.clone());
        Ok(())
    })?;
    project.list_todos_in_state_file(goal)
}
