//! What the text means.

use loopx_dsl::model::*;

use crate::{codes, compile, resolved};

const WORDS: &str = "enum const facts decide prove lifecycle machine record open program flags command setting as \
    include assume refuse refused stay on when phase step final run gives recover repeat readback ask fail retry never \
    before at most once require required only where min max total is matches public json hidden value env group alias \
    example none r order inside nothing android true_ish settings";

#[test]
fn any_word_that_is_not_reserved_is_a_name_anywhere() {
    let template = r#"
        enum E(W: bool) { W as "w"(true), other(false) }
        enum V { W, other }
        facts F { W: bool, e: E, v: V, d = W and e.W, assume "a": W or not W, }
        facts G { W: V, event: V }
        facts H { x: bool }
        facts I { x: bool }
        decide W(H) -> V { W: x => W, rest: otherwise => other }
        decide reads(F) -> bool { W: W and v in [W] and e == W => W, rest: otherwise => d }
        lifecycle life(G) W on event {
          W: W on W when W == W => other, a: other on W => W, b: on other when W == other => W, c: W => W
        }
        prove "p" (F): W or not W
        machine M(F) {
          phase W { run W gives W, recover ask fail W: W = true retry W -> end when W -> next }
          step next { run second when W recover repeat fail v = W -> end }
          final end
          prove W before end  prove never next when W and e.W  prove W at most once
        }
        record R { W: text? max 3 only when W, other: V where other == W, require "r": W }
        program W { --flag-W: bool }
        command W { <W>: text, }
        command top {}
        command top W group "g" {}
    "#;
    for word in WORDS.split_whitespace() {
        let text = template.replace('W', word).replace("command top hidden", "command top shown");
        let spec = resolved(&text);
        let transitions = spec.decisions[2].rules.iter().filter_map(|rule| rule.transition.as_ref());
        assert_eq!(
            transitions.map(|it| (it.from.len(), it.on.len())).collect::<Vec<_>>(),
            [(1, 1), (1, 1), (0, 1), (1, 0)]
        );
        assert_eq!((spec.machines[0].states.len(), spec.machines[0].proofs.len()), (3, 3), "{word}");
    }
}

#[test]
fn conditions_bind_as_documented() {
    let spec = resolved(
        r#"enum E { x, y } facts F { a: bool, b: bool, e: E }
        prove "" (F): not e == x and a or b implies a implies not not b == false"#,
    );
    let text = spec.condition_text(&spec.proofs[0].claim.condition);
    assert_eq!(text, "e != x and a or b implies (a implies not not not b)");
}

#[test]
fn values_are_read_with_their_types() {
    let spec = resolved(
        "enum E(share: decimal, waits: [duration]) { x(one, [300ms, long]) }\n\
         const one = 1  const long = 1d  const mixed = [1, 2.5]  const none: [text] = []  const of: [E] = [x]\n\
         const lines = \"a\\\"\\\\\\n\r\nb \\\r\n    c\"  const raw = r#\"\\d\"\"#  const low = -12_000",
    );
    let values = spec.enums[0].variants[0].values.iter().chain(spec.consts[2..].iter().map(|constant| &constant.value));
    assert_eq!(
        values.map(|value| spec.value_text(value)).collect::<Vec<_>>(),
        ["1.0", "[300ms, 1d]", "[1.0, 2.5]", "[]", "[x]", r#""a\"\\\n\nb c""#, r#""\\d\"""#, "-12000"]
    );
}

#[test]
fn a_bom_crlf_and_tabs_change_nothing() {
    let spec = resolved("\u{feff}/// One.\r\n// Not this.\r\n///  Two.\r\nenum E {\r\n\t/// Three.\r\n\tx,\r\n}");
    assert_eq!((&*spec.enums[0].name.doc, &*spec.enums[0].variants[0].name.doc), ("One.\n Two.", "Three."));
}

#[test]
fn a_record_has_a_fact_for_each_field_that_conditions_see() {
    let spec = resolved("enum E { x } record R { t: text, b: bool, e: E, o: E?, l: [text max 2] public }");
    let facts = spec[spec.records[0].facts].facts.iter();
    let facts = facts.map(|&fact| format!("{}: {}", spec[fact].name.text, spec.type_text(spec.fact_type(fact))));
    assert_eq!(facts.collect::<Vec<_>>(), ["b: bool", "e: E", "o: bool", "l: bool"]);
    let list = &spec.records[0].fields[4];
    assert_eq!(
        (&list.item_limits.max, list.item_limits.public, &list.limits),
        (&Some(Value::Int(2)), true, &Limits::default())
    );
}

#[test]
fn commands_form_a_tree_in_any_order() {
    let spec = resolved("command a-b c { --long-one | --other | -l: bool } program p {} command a-b hidden alias x {}");
    let parent = &spec.program.unwrap().subcommands[0];
    assert_eq!((&*parent.name.text, parent.hidden, &*parent.aliases[0]), ("a-b", true, "x"));
    let [Flag::One(flag)] = &parent.subcommands[0].flags[..] else { panic!("one flag") };
    assert_eq!((&*flag.name.text, &*flag.flag.aliases[0], flag.flag.short), ("long_one", "other", Some('l')));
}

#[test]
fn a_fault_is_not_blamed_on_what_depends_on_it() {
    let users = r#"
        decide second(F) -> bool { r: first == y => true, s: first == x => false }
        prove "p" (F): second implies not a
        machine M(F) { phase p { -> q when first == x -> r when first == y } final q final r }"#;
    for (first, fault) in [
        ("enum E { x, y } facts F { a: bool } decide first(F) -> E { r: a => x, s: not aa => y }", "unknown-name"),
        ("enum E { x, y } facts F { a: bol } decide first(F) -> E { r: a => x, s: not a => y }", "unknown-name"),
        ("enum E { x, y } facts F { include G } decide first(F) -> E { r: a => x, s: not a => y }", "unknown-name"),
        ("enum E { x, y } facts F { a: bool } decide first(G) -> E { r: a => x, s: not a => y }", "unknown-name"),
        ("enum E { x, y } facts F { a: bool } decide first(F) -> E { r: second => x, s: a => y }", "cycle"),
        (
            "        enum E { x y }\n        facts F { a: bool } decide first(F) -> E { r: a => x, s: not a => y }",
            "syntax",
        ),
    ] {
        assert_eq!(codes(&format!("{first}{users}")), [fault], "{first}");
    }
    let gap = "enum E { x, y } facts F { a: bool } decide first(F) -> E { r: a => x }";
    assert_eq!(codes(&format!("{gap}{users}")), ["unreachable-variant", "gap"]);
}

#[test]
fn damaged_text_gets_diagnostics_and_never_a_panic() {
    let whole = crate::layout::SAMPLE;
    let (mut rng, pieces) =
        (fastrand::Rng::with_seed(1), whole.split_inclusive([' ', '\n', '(', '.', '[']).collect::<Vec<_>>());
    for _ in 0..1_000 {
        let mut damaged = pieces.clone();
        for _ in 0..rng.usize(1..4) {
            let (at, other) = (rng.usize(..damaged.len()), pieces[rng.usize(..pieces.len())]);
            damaged[at] = ["", other, other, "\"", "é", "r#\"", "}"][rng.usize(..7)];
        }
        let text = damaged.concat();
        let compiled = compile(&text);
        assert!(compiled.spec.is_some() || compiled.has_errors());
        for diagnostic in compiled.diagnostics {
            assert!(text.get(diagnostic.span.start..diagnostic.span.end).is_some(), "{text}\n{diagnostic:?}");
        }
    }
}
