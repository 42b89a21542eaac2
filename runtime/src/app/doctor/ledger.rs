//! The ledger's invariants, found in one pass from the oldest run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;

use crate::model::{Journal, LedgerRow, RowKind};

#[derive(Default)]
pub struct Ledger {
    /// Turns are remembered by hashes, which keeps a long ledger small.
    hasher: RandomState,
    /// The writebacks that may be paid for, and their turns.
    payable: HashMap<Timestamp, u64>,
    /// Those of them that are known to have earned it.
    earned: HashSet<Timestamp>,
    paid: HashSet<Timestamp>,
    paid_turns: HashSet<u64>,
    cancelled: HashSet<Timestamp>,
    /// The runs that say of themselves that they are unspent or void.
    said_unspent: HashSet<Timestamp>,
    said_void: HashSet<Timestamp>,
    spends: HashSet<Timestamp>,
    /// Why a spend should not have been made.
    unearned: BTreeMap<Timestamp, &'static str>,
    /// What the ledger has of each governed turn, until its journal is met.
    turns: HashMap<u64, Accounted>,
}

#[derive(Default)]
struct Accounted {
    writeback: Option<Timestamp>,
    spent: bool,
}

impl Ledger {
    pub fn add(&mut self, row: &LedgerRow) {
        let (at, turn) = (row.generated_at, self.hasher.hash_one((&row.agent_id, &row.turn_instance_id)));
        self.said_unspent.extend(row.unspent.then_some(at));
        self.said_void.extend(row.voided.then_some(at));
        let key = row.turn_key.as_ref().map(|key| self.hasher.hash_one(key));
        match row.kind {
            RowKind::Writeback => {
                self.payable.extend(row.earned.unwrap_or(true).then_some((at, turn)));
                self.earned.extend(row.earned.unwrap_or(row.unspent).then_some(at));
                key.into_iter().for_each(|key| self.turns.entry(key).or_default().writeback = Some(at));
            }
            RowKind::Spend => {
                self.spends.insert(at);
                let wrong = self.pay(row, turn);
                self.unearned.extend(wrong.map(|why| (at, why)));
                key.into_iter().for_each(|key| self.turns.entry(key).or_default().spent = true);
            }
            RowKind::Void => self.cancelled.extend(row.settles.filter(|spend| self.spends.contains(spend))),
            RowKind::Poll | RowKind::Abandon => {}
        }
    }

    fn pay(&mut self, spend: &LedgerRow, turn: u64) -> Option<&'static str> {
        let Some(writeback) = spend.settles.filter(|at| self.payable.get(at) == Some(&turn)) else {
            return Some("pays for no earlier writeback of its agent and turn");
        };
        if !self.paid.insert(writeback) {
            return Some("pays for a writeback that was already paid for");
        }
        (spend.turn_instance_id.is_some() && !self.paid_turns.insert(turn)).then_some("is the second of its turn")
    }

    /// The spends that still count and should not.
    pub fn unearned(&self) -> impl Iterator<Item = (Timestamp, &'static str)> {
        self.unearned.iter().filter(|(at, _)| !self.cancelled.contains(at)).map(|(at, why)| (*at, *why))
    }

    pub fn is_unspent(&self, at: Timestamp) -> bool {
        self.earned.contains(&at) && !self.paid.contains(&at)
    }

    pub fn is_void(&self, at: Timestamp) -> bool {
        self.cancelled.contains(&at)
    }

    /// The runs that are marked unspent or void and are not, or the reverse, oldest first.
    pub fn mismarked(&self) -> Vec<Timestamp> {
        let unspent = self.earned.iter().chain(&self.said_unspent);
        let wrongly = unspent.filter(|at| self.is_unspent(**at) != self.said_unspent.contains(at));
        let mut times: Vec<_> = wrongly.chain(self.cancelled.symmetric_difference(&self.said_void)).copied().collect();
        times.sort();
        times.dedup();
        times
    }

    /// Whether a journal should say that it is written, and that it is spent.
    pub fn meet(&mut self, journal: &Journal) -> (bool, bool) {
        let Accounted { writeback, spent } = self.turns.remove(&self.hasher.hash_one(&journal.key)).unwrap_or_default();
        // `quota spend-slot` may pay for a turn without its journal's knowing.
        (writeback.is_some(), spent && journal.spent)
    }

    /// After every journal has been met: the writebacks whose turn has none.
    pub fn without_journal(&self) -> Vec<Timestamp> {
        let mut times: Vec<_> = self.turns.values().filter_map(|turn| turn.writeback).collect();
        times.sort();
        times
    }
}
