//! How large a spec may be. Each limit is far above real use, and past it the spec is refused at once.

/// The bytes of one `.loopx` or scenario file.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// The declarations of a whole spec.
pub const MAX_DECLARATIONS: usize = 20_000;

/// The values that the names of constants stand for, over all of their uses.
pub const MAX_COPIED_BYTES: usize = 64 << 20;

/// Brackets, `not`s and `implies` inside one another. Flat `and` and `or` chains do not count.
pub const MAX_NESTING: usize = 128;

/// The rules of one decision, and the arrows of one state. Each is checked against all before it.
pub const MAX_RULES: usize = 1_000;

/// The states of one machine.
pub const MAX_STATES: usize = 2_000;

/// The states of one machine that can all reach each other by arrows, unless they form a single ring.
pub const MAX_TANGLED_STATES: usize = 64;

/// The inequalities that are derived to decide whether some comparisons can hold together.
pub const MAX_INEQUALITIES: usize = 100_000;

/// The errors of one run, and its warnings. A last error says that more were left out.
pub const MAX_DIAGNOSTICS: usize = 500;
