//! Rows that name their columns, and columns that have defaults.

use crate::{compile, resolved};

fn table(row: &str) -> String {
    format!("const slow = 5m enum Host(title: text, resumes: bool = false, pause: duration = slow) {{ {row} }}")
}

#[test]
fn a_row_gives_values_by_position_by_name_or_by_default() {
    for (row, expected) in [
        (r#"a("A", true, 1s)"#, [r#""A""#, "true", "1s"]),
        (r#"a(pause: 1s, title: "A", resumes: true)"#, [r#""A""#, "true", "1s"]),
        (r#"a("A", pause: 1s)"#, [r#""A""#, "false", "1s"]),
        (r#"a("A")"#, [r#""A""#, "false", "5m"]),
    ] {
        let spec = resolved(&table(row));
        let values: Vec<_> = spec.enums[0].variants[0].values.iter().map(|value| spec.value_text(value)).collect();
        assert_eq!(values, expected, "{row}");
    }
}

#[test]
fn each_fault_of_a_row_is_reported_once_where_it_stands() {
    for (text, place, message) in [
        (table(r#"a(titel: "A")"#), "titel", "`titel` is not a column\ndid you mean `title`?"),
        (table(r#"a("A", title: "B")"#), r#"title: "B""#, "the column `title` is given twice"),
        (table(r#"a("A", pause: 1s, pause: 2s)"#), "pause: 2s", "the column `pause` is given twice"),
        (table("a(resumes: true)"), "a", "`a` has no `title`"),
        (table(r#"a(title: "A", true)"#), "true", "a value that follows a named one needs its column's name too"),
        (table(r#"a("A", resumes: 3)"#), "3", "expected `bool`, found `int`"),
        ("enum E(wide: bool = 3) { a, b }".to_owned(), "3", "expected `bool`, found `int`"),
    ] {
        let found = compile(&text).diagnostics;
        let [only] = &found[..] else { panic!("{text}\n{found:#?}") };
        assert_eq!((&text[only.span.start..only.span.end], &*only.full_message()), (place, message));
    }
}
