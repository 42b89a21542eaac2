//! The `todo` commands, and `approve`, `reject` and `answer`.

mod add;
mod change;
mod finish;
mod list;
mod reply;

pub use add::add;
pub use change::{claim, update};
pub use finish::{answer, answer_in_words, audit_declared_end, complete, successors, supersede};
pub use list::list;
pub use reply::TodoRow;
