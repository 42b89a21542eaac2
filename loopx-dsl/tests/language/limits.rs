//! Large input is checked, and input past a limit is refused. These run on a test thread's small stack.

use std::fmt::Write;

use loopx_dsl::limits::*;
use loopx_dsl::model::FileId;

use crate::{codes, compile, source};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn nesting_has_a_limit() {
    let shapes: [fn(usize) -> String; 3] = [
        |depth| format!("{}a{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("{}a", "not ".repeat(depth)),
        |depth| format!("{}a", "a implies ".repeat(depth)),
    ];
    for shape in shapes {
        let text = |depth| format!("facts F {{ a: bool }} decide d(F) -> bool {{ r: {} => true }}", shape(depth));
        assert!(compile(&text(MAX_NESTING)).spec.is_some());
        assert!(loopx_dsl::format(FileId(0), &source(&text(MAX_NESTING))).is_ok());
        for depth in [MAX_NESTING + 1, 50_000] {
            let diagnostics = compile(&text(depth)).diagnostics;
            assert_eq!(
                diagnostics.iter().map(|it| &it.message).collect::<Vec<_>>(),
                ["nested deeper than the limit of 128 levels"]
            );
        }
    }
    assert_eq!(codes(&format!("const c = {}", "[".repeat(100_000))), ["syntax"]);
}

#[test]
fn size_has_limits() {
    assert_eq!(codes(&" ".repeat(MAX_FILE_BYTES + 1)), ["too-large"]);
    assert_eq!(codes(&lines(MAX_DECLARATIONS + 1, |at| format!("const c{at} = 1\n"))), ["too-large"]);
    assert_eq!(codes(&format!("facts F {{}} machine M(F) {{ {} }}", "final f ".repeat(MAX_STATES + 1))), ["too-large"]);
    let copies = format!("const a = \"{}\" const b = [{}]", "x".repeat(1 << 20), "a,".repeat(100_000));
    assert_eq!(codes(&copies), ["too-large"]);
    let many = codes(&"enum E {}\n".repeat(5_000));
    assert_eq!((many.len(), many[MAX_DIAGNOSTICS]), (MAX_DIAGNOSTICS + 1, "too-large"));
}

#[test]
fn a_table_has_a_limit() {
    let rules = |count| {
        format!("facts F {{}} decide d(F) -> bool {{ {} }}", lines(count, |at| format!("r{at}: true => true,")))
    };
    assert_eq!(codes(&rules(MAX_RULES))[0], "dead-rule");
    assert_eq!(codes(&rules(MAX_RULES + 1)), ["too-large"]);
    let arrows = "-> end ".repeat(MAX_RULES + 1);
    assert_eq!(codes(&format!("facts F {{}} machine M(F) {{ step s {{ {arrows} }} final end }}")), ["too-large"]);
}

#[test]
fn flat_chains_are_not_nesting() {
    let (facts, chain) = (lines(3_000, |at| format!("f{at}: bool,")), lines(3_000, |at| format!("f{at} and ")));
    let text =
        format!("facts F {{ {facts} }} decide d(F) -> bool {{ r: {chain} true => true, s: otherwise => false }}");
    assert_eq!(codes(&text), [""; 0]);
    assert_eq!(codes(&text.replace(" and ", " or ").replace("true =>", "false =>")), [""; 0]);
}

#[test]
fn long_chains_of_declarations_are_checked() {
    const LAST: usize = 3_000;
    let mut text =
        "facts S0 { a: bool, f0 = a } decide d0(S0) -> bool { r: otherwise => f0 } const c0 = true\n".to_owned();
    for (at, before) in (1..=LAST).zip(0..) {
        writeln!(text, "facts S{at} {{ include S{before}, f{at} = f{before} }} const c{at} = c{before}").unwrap();
        writeln!(text, "decide d{at}(S{at}) -> bool {{ r: d{before} => true, s: otherwise => false }}").unwrap();
    }
    writeln!(text, "prove \"p\" (S{LAST}): d{LAST} implies f{LAST} and c{LAST}").unwrap();
    assert_eq!(codes(&text), [""; 0]);
    assert_eq!(codes(&text.replace("c0 = true", "c0 = false")), ["proof-failed"]);
}

#[test]
fn a_wide_table_is_decided_exactly() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut literal = || format!("{}f{}", if rng.bool() { "not " } else { "" }, rng.usize(..60));
    let rules: Vec<_> = (0..300).map(|_| (0..6).map(|_| literal()).collect::<Vec<_>>().join(" and ")).collect();
    let rules = lines(300, |at| format!("r{at}: {} => true,\n", rules[at]));
    let all = lines(60, |at| format!("f{at} and "));
    let facts = format!("facts F {{ {} }}", lines(60, |at| format!("f{at}: bool,")));
    assert!(codes(&format!("{facts} decide d(F) -> bool {{ {rules} }}")).contains(&"gap"));
    let needle = compile(&format!("{facts} decide d(F) -> bool {{ r: not ({all} true) => true }}"));
    assert_eq!(needle.diagnostics[0].notes[0].matches("= true").count(), 60, "one case in 2^60 is found");
}

#[test]
fn a_machine_with_many_facts_and_paths_is_checked() {
    let facts = lines(200, |at| format!("f{at}: bool,"));
    let states = lines(200, |at| {
        format!(
            "phase p{at} {{ run e{at} recover readback -> s{at} when f{at} -> p{0} }} step s{at} {{ -> p{0} }}\n",
            at + 1
        )
    });
    let text = |proof| format!("facts F {{ {facts} }} machine M(F) {{ {states} final p200 prove {proof} }}");
    assert_eq!(codes(&text("p7 before p200 prove p100 at most once prove never s9 when not f9")), [""; 0]);
    assert_eq!(codes(&text("s150 before p200")), ["proof-failed"]);
}

#[test]
fn cycles_are_checked_up_to_their_limit() {
    let text = |count: usize, shortcut: &str| {
        let states = lines(count, |at| format!("step s{at} {{ {shortcut} -> s{} when a -> end }}\n", (at + 1) % count));
        format!("facts F {{ a: bool, b = not a }} machine M(F) {{ {states} final end prove never end when a and b }}")
    };
    assert_eq!(codes(&text(500, "")), ["dead-end", "vacuous-proof"]);
    assert_eq!(codes(&text(MAX_TANGLED_STATES, "-> s1 when b and a"))[..2], ["dead-end", "dead-rule"]);
    assert_eq!(codes(&text(MAX_TANGLED_STATES + 1, "-> s1 when b and a")), ["too-large"]);
}
