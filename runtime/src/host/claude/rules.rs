//! The permission rules that let Claude Code run the checks.

use loopx_generated::{CLAUDE_COMMAND_RULE, CLAUDE_LONGER_COMMAND_RULE, CLAUDE_READ_RULE};

use crate::host::Job;
use crate::process::command_line;

/// Allows each command of each check, and the required reads that lie outside the workspace.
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

/// Claude Code asks of every command in a list or pipeline whether it is allowed, less its redirections.
fn simple_commands(line: &str) -> impl Iterator<Item = &str> {
    fn before_redirection(command: &str) -> &str {
        let Some((words, _)) = command.split_once(unquoted(|_, mark| matches!(mark, '<' | '>'))) else {
            return command;
        };
        words.strip_suffix(" 1").or(words.strip_suffix(" 2")).unwrap_or(words)
    }
    let separates = |before, mark| "|;\n()".contains(mark) || mark == '&' && !matches!(before, '<' | '>');
    line.split(unquoted(separates)).map(|command| before_redirection(command).trim()).filter(|it| !it.is_empty())
}

/// To be given a shell line's characters in order. `test` sees those outside quotes, each after the one before it.
fn unquoted(test: impl Fn(char, char) -> bool) -> impl FnMut(char) -> bool {
    let (mut quote, mut escaped, mut last) = (None, false, ' ');
    move |mark| {
        let before = std::mem::replace(&mut last, mark);
        match (mark, quote) {
            _ if std::mem::take(&mut escaped) => {}
            ('\\', None | Some('"')) => escaped = true,
            ('"' | '\'', None) => quote = Some(mark),
            (_, None) => return test(before, mark),
            (_, Some(open)) => quote = quote.filter(|_| open != mark),
        }
        false
    }
}
