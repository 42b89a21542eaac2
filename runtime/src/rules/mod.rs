//! What a goal allows and what comes next: gathers the spec's facts, and applies its decisions to the stored rows.
//!
//! Nothing here touches a file, a clock, a process or a terminal.

pub mod backoff;
pub mod board;
pub mod coverage;
pub mod decision;
pub mod ending;
pub mod finish;
pub mod frontier;
pub mod gates;
pub mod holds;
pub mod judges;
pub mod ledger;
pub mod lifecycle;
pub mod readings;
pub mod standing;
pub mod stored;
pub mod todos;
pub mod turn;
pub mod window;

pub use board::{Access, Board, Site};
pub use decision::cadence::{AppAutomation, Proposal};
pub use decision::{Asking, Decision, Detail};
pub use finish::Finish;
pub use frontier::Frontier;
pub use holds::{LiveHolds, Seeker};
pub use ledger::SpendRequest;
pub use lifecycle::Actor;
pub use readings::GoalReader;
pub use stored::{Stored, Storing};
pub use todos::Added;
pub use turn::accepted::Accepted;
pub use turn::attempt::AttemptEnd;
pub use turn::journals::Position;
pub use turn::recovery::Recovery;
