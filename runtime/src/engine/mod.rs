//! Walks the settlement machine for one turn, and turn after turn for the loop.

pub mod closeout;
pub mod looping;
pub mod turn;

pub use looping::LoopOptions;
pub use looping::stop::Halt;
pub use turn::{Call, EffectsDone, Taken, Validator, Which};
