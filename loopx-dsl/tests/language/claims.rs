//! Whether one version of a claim implies another.

use loopx_dsl::compare::newly_allowed;

/// What `new` allows and `old` does not. Every claim given here is proved.
fn allowed(old: &str, new: &str) -> Option<String> {
    let [old, new] = [old, new].map(|claim| {
        let compiled = crate::compile(&format!(
            "enum Mode(pays: bool, acts: bool) {{ work(true, true), rest(false, false) }}
             facts F {{ n: int, stopped: bool, some = n > 0, many = n > 5, free = many and not stopped }}
             decide mode(F) -> Mode {{ go: free => work, no: otherwise => rest }}
             decide start(F) -> Mode {{ no: stopped => refuse \"stopped\", go: otherwise => mode }}
             decide paid(F) = mode.pays
             prove \"p\" (F): {claim}"
        ));
        assert!(!compiled.has_errors(), "{claim}");
        compiled.spec.unwrap()
    });
    let [old, new] = [&old, &new].map(|spec| (spec, spec.proofs[0].facts, &spec.proofs[0].claim.condition));
    let facts = newly_allowed(old, new)?;
    Some(facts.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_claim_that_is_reworded_or_stronger_allows_nothing_new() {
    assert_eq!(allowed("paid implies free", "mode.pays implies many and not stopped"), None);
    assert_eq!(allowed("paid implies some", "paid implies many"), None);
    assert_eq!(allowed("stopped implies start != work", "stopped implies start.refused"), None);
    assert_eq!(allowed("many implies some", "some or not many"), None);
}

#[test]
fn a_weaker_claim_shows_what_it_lets_through() {
    assert_eq!(allowed("paid implies many", "paid implies some").unwrap(), "n=1 mode.pays=true");
    assert_eq!(
        allowed("stopped implies start.refused", "stopped implies start != work").unwrap(),
        "stopped=true start=rest"
    );
    assert_eq!(allowed("mode.pays implies mode.acts", "true").unwrap(), "mode.pays=true mode.acts=false");
    assert_eq!(allowed("many implies some", "true").unwrap(), "many=true some=false");
}
