//! The world outside: the store, the project folder, the workspace, processes and hosts.

pub mod check;
pub mod context;
pub mod files;
pub mod host;
pub mod locate;
pub mod privacy;
pub mod process;
pub mod project;
pub mod store;
pub mod workspace;

pub use check::Verdict;
pub use context::{
    Caller, Cancel, Clock, Context, PASSWORD_VARIABLE, STORE_VARIABLE, TURN_KEY_VARIABLE, TURN_REGISTRY_VARIABLE,
};
pub use host::job::Job;
pub use locate::STATE_FOLDER;
pub use process::{Exit, Input, Ran, Surroundings};
pub use project::Project;
pub use project::index::Synced;
pub use project::place::Place;
pub use project::seal::UnconfirmedEdit;
pub use project::sharing::Invitation;
pub use store::postgres::address::Address;
pub use store::registry::Seal;
pub use store::{GoalTx, Lane, Store, Tx, Workload};
pub use workspace::Watch;
pub use workspace::git::HeadCommit;
pub use workspace::snapshot::Snapshot;
