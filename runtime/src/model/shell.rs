//! Shell lines, as people write them for a check.

use super::shell_line;

pub fn shell(line: &str) -> Argv {
    vec!["sh".into(), "-c".into(), line.into()]
}

/// The command as someone would type it.
pub fn command_line(argv: &[String]) -> String {
    match argv {
        [shell, flag, line] if shell == "sh" && flag == "-c" => line.clone(),
        _ => shell_line(argv),
    }
}

/// The commands of a list or pipeline, less their redirections.
pub fn simple_commands(line: &str) -> impl Iterator<Item = &str> {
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

/// A program and its arguments.
pub type Argv = Vec<String>;
