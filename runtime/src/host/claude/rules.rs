//! The permission rules that let Claude Code run the checks.

use loopx_generated::{CLAUDE_COMMAND_RULE, CLAUDE_LONGER_COMMAND_RULE, CLAUDE_READ_RULE};

use crate::host::Job;
use crate::process::{command_line, simple_commands};

/// Claude Code asks of every command in a list whether it is allowed. This allows those of each check, and
/// the required reads that lie outside the workspace.
pub fn rules(job: &Job) -> Vec<String> {
    let literal = |text: &str| {
        ['\\', '(', ')', '*'].iter().fold(text.to_owned(), |text, mark| text.replace(*mark, &format!("\\{mark}")))
    };
    let mut rules = Vec::new();
    for line in job.checks.iter().map(|argv| command_line(argv)) {
        for command in simple_commands(&line).map(literal) {
            rules.push(CLAUDE_COMMAND_RULE.replace("{command}", &command));
            // More arguments let it run one test. After the bare `sh` of `cat checks | sh` they would let it run anything.
            if command.contains(' ') || command == line {
                rules.push(CLAUDE_LONGER_COMMAND_RULE.replace("{command}", &command));
            }
        }
    }
    let outside = job.request.turn_envelope.required_reads.iter().filter(|read| read.path.starts_with('/'));
    rules.extend(outside.map(|read| CLAUDE_READ_RULE.replace("{path}", &literal(&read.path))));
    rules
}
