//! pest's failures, told in the words of the language.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Rule, scan, too_deep};
use crate::diagnostic::{Code, Diagnostic, joined, suggestion};
use crate::model::Span;

const RESERVED: [&str; 8] = ["not", "and", "or", "implies", "in", "otherwise", "true", "false"];
const DECLARATION: &str = "a declaration";

pub fn explain(error: &Error<Rule>, text: &str, part: Span) -> Diagnostic {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let span = |start: usize, end: usize| Span { start: part.start + start, end: part.start + end, ..part };
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else { return too_deep(span(offset, offset)) };

    let before: Vec<_> = scan::tokens(text).take_while(|token| token.start < offset).collect();
    let previous_end = before.last().map_or(0, |token| token.end.min(offset));
    let found = found_at(&text[offset..]);
    let at_found = span(offset, offset + found.len());
    if found == "\"" && scan::quoted_length(&text[offset..]).is_none() {
        return Diagnostic::new(Code::Syntax, at_found, "this text has no closing `\"`");
    }

    let is_unclosed = found.is_empty() && positives.contains(&Rule::close_brace);
    let expected = expectations(if is_unclosed { &[Rule::close_brace] } else { positives });
    let wanted = joined(expected.clone(), "or");
    // What starts a line of its own is more likely misspelt there than missing from the line above.
    let starts_item = text[..previous_end].ends_with([',', '{', '}'])
        || positives.iter().any(|rule| matches!(rule, Rule::EOI | Rule::state | Rule::arrow));
    let could_follow = found.starts_with(|first| scan::is_letter(first) || "{}()[]-=<\"".contains(first));
    let is_missing = found.is_empty() || (text[previous_end..offset].contains('\n') && could_follow && !starts_item);
    let mut diagnostic = if is_missing {
        let after = before.last().map_or("", |token| &text[token.clone()]);
        let after = if after.contains('"') { "this text".to_owned() } else { format!("`{after}`") };
        Diagnostic::new(Code::Syntax, span(previous_end, previous_end), format!("expected {wanted} after {after}"))
            .label("missing here")
    } else {
        Diagnostic::new(Code::Syntax, at_found, format!("expected {wanted}, found `{}`", found.escape_debug()))
    };
    diagnostic.help = help(found, positives, &expected);
    match before.last() {
        Some(long) if text[long.clone()].contains('\n') => {
            diagnostic.related(span(long.start, long.start + 1), "this text spans lines; is its closing `\"` missing?")
        }
        _ => diagnostic,
    }
}

fn found_at(rest: &str) -> &str {
    let length = match rest.chars().next() {
        None => 0,
        Some(first) if scan::is_letter(first) => rest.find(|next| !scan::is_letter(next)).unwrap_or(rest.len()).min(60),
        Some(_) if ["=>", "->", "==", "!=", "&&", "||"].iter().any(|pair| rest.starts_with(pair)) => 2,
        Some(first) => first.len_utf8(),
    };
    &rest[..length]
}

fn help(found: &str, attempts: &[Rule], expected: &[String]) -> Option<String> {
    let expects = |what: &str| expected.iter().any(|known| known == what);
    match found {
        "&&" | "&" => Some("write `and`".into()),
        "||" => Some("write `or`".into()),
        "!" => Some("write `not`".into()),
        "=" if attempts.contains(&Rule::is_equal) => Some("to compare, write `==`".into()),
        _ if RESERVED.contains(&found) && expects("a name") => Some(format!("`{found}` is a reserved word")),
        _ if found.len() < 3 || !found.starts_with(scan::is_letter) => None,
        _ => {
            let mut keywords: Vec<_> = attempts.iter().flat_map(|&rule| keywords(rule)).collect();
            if expects(DECLARATION) {
                keywords.extend(scan::DECLARATION_WORDS.map(String::from));
            }
            let others = keywords.iter().map(String::as_str).filter(|&keyword| keyword != found);
            suggestion(found, others).filter(|help| help.ends_with('?') || expected == [DECLARATION])
        }
    }
}

fn keywords(rule: Rule) -> Vec<String> {
    let words = match rule {
        Rule::state => "phase step cleanup final",
        Rule::limit => "min max total is matches value env where required only public json hidden once ignored",
        Rule::option => "group example alias hidden",
        _ => return format!("{rule:?}").strip_prefix("kw_").map(String::from).into_iter().collect(),
    };
    words.split(' ').map(String::from).collect()
}

/// What was tried at the place of the error, less what would only have made the part before it longer.
fn expectations(attempts: &[Rule]) -> Vec<String> {
    use Rule::*;
    if attempts.contains(&EOI) {
        return vec![DECLARATION.to_owned()];
    }
    let extends = |tried: &Rule| {
        let in_condition = matches!(tried, dot | is_equal | is_unequal | kw_in | kw_and | kw_or | kw_implies | kw_not);
        let optional = matches!(
            tried,
            kw_as | bar | question | limit | sign | kw_then | kw_retry | kw_up | option | kw_says | kw_from
        );
        let after_item = attempts.contains(&comma) && matches!(tried, open_paren | equals | order | text);
        in_condition || optional || after_item
    };
    let needed: Vec<_> = attempts.iter().copied().filter(|tried| !extends(tried)).collect();
    let mut words: Vec<String> = Vec::new();
    for said in if needed.is_empty() { attempts } else { &needed }.iter().map(|&tried| describe(tried)) {
        if !words.contains(&said) {
            words.push(said);
        }
    }
    words.sort_by_key(|said| ["`}`", "`)`", "`]`"].contains(&said.as_str()));
    words
}

fn describe(attempt: Rule) -> String {
    use Rule::*;
    let words = match attempt {
        open_brace => "`{`",
        close_brace => "`}`",
        open_paren => "`(`",
        close_paren => "`)`",
        open_bracket => "`[`",
        close_bracket => "`]`",
        comma => "`,`",
        colon => "`:`",
        equals => "`=`",
        thin_arrow => "`->`",
        fat_arrow => "`=>`",
        order => "`<`, `<=`, `>`, `>=`",
        condition | disjunction | conjunction | negation | group | test => "a condition",
        comparison | sum | number => "a number",
        ty => "a type",
        value | cell => "a value",
        outcome => "an outcome",
        text => "text in quotes",
        state => "`phase`, `step`, `cleanup`, `final`",
        flag | long | short => "a flag",
        _ => {
            let name_in_grammar = format!("{attempt:?}");
            return name_in_grammar.strip_prefix("kw_").map_or("a name".to_owned(), |keyword| format!("`{keyword}`"));
        }
    };
    words.to_owned()
}
