//! The `todo` commands, and `approve` and `reject`.

mod add;
mod change;
mod finish;
mod list;
mod reply;

pub use add::add;
pub use change::{claim, update};
pub use finish::{answer, audit_declared_end, complete, successors, supersede};
pub use list::list;
pub use reply::TodoRow;
