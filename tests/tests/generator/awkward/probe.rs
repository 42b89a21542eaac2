//! Compiled against the crate that is generated from `spec/` beside it, and run as tests.

use std::time::Duration as Time;

use awkward::support::{Breach, Found, Outcome, Recover};
use awkward::{cli, support_ as machine, *};
use clap::{CommandFactory, Parser};
use serde_json::{Value, json};

#[test]
fn enums_keep_their_wire_names_and_columns() {
    assert_eq!(Result_::ALL.len(), 5);
    assert_eq!(Result_::Self_.to_string(), "self-made");
    assert_eq!((Result_::Ok.name(), Result_::Ok.self_()), ("a \"b\" \\ \n", Option_::Some));
    assert_eq!(Result_::Ok.as_str_(), [Time::from_secs(1), Time::from_millis(250)]);
    assert_eq!(" FINE".parse(), Ok(Result_::Ok));
    assert_eq!(serde_json::from_value::<Result_>(json!("ok")).unwrap(), Result_::Ok);
    assert_eq!(json!(Result_::Ok), json!("OK"));
    assert_eq!("x".parse::<Rule>().unwrap_err().to_string(), "must be one of continue, gen, type");
    assert_eq!((FINGERPRINT_, TYPE, WAITS[1]), ("mine", Rule::Gen, Time::from_secs(300)));
}

#[test]
fn decisions_name_their_rule_and_explain_the_others() {
    let mut inner = Duration { self_: false, r#match: i64::MAX, super_: i64::MAX };
    assert_eq!(inner.rule().unwrap_err().rule.name, "no");
    inner.self_ = true;
    assert_eq!(inner.check().unwrap_err().assumption, "a \"self\" <i>never</i> overflows");
    inner.super_ = i64::MIN;
    let facts = Vec_ { duration_: inner, duration: Result_::Err, name: Option_::None };
    assert_eq!(facts.check(), Ok(()));
    let explained = facts.explain();
    assert_eq!(explained.iter().map(|it| it.decision).collect::<Vec<_>>(), ["rule", "clone", "to_string"]);
    let misses: Vec<_> = explained[0].passed_over.iter().map(|miss| (miss.rule.name, miss.because)).collect();
    assert_eq!((explained[0].value.as_str(), &misses[..]), ("type", &[("fn", "facts"), ("no", "check")][..]));
    let rule = explained[0].rule;
    let line = include_str!("spec/names.loopx").lines().nth(rule.line as usize - 1).unwrap();
    assert_eq!((rule.file, line.trim()), ("names.loopx", "rest: not self or not facts => type,"));
    let flat = json!({"self": true, "match": i64::MAX, "super": i64::MIN, "duration": "err", "name": "none"});
    assert_eq!(json!(facts), flat);
    assert_eq!(serde_json::from_value::<Vec_>(flat).unwrap(), facts);
}

fn breaches(value: Value) -> Vec<String> {
    let found = String_::from_json(value, &|text| text.contains("KEY")).unwrap_err();
    found.iter().map(Breach::to_string).collect()
}

#[test]
fn a_record_trims_fills_and_writes_back() {
    let given = json!({
        "schema": " v1\n", "self": "TYPE", "type": " héllo ", "fields": null, "at": "2027-01-02 10:00", "count": 2.0,
        "waits": [1.5, "30m"], "inner": [{"note": "a ", "extra": 1}],
    });
    let record = String_::from_json(given, &|_| false).unwrap();
    let written = json!({
        "schema": String_::SCHEMA_, "self": "type", "type": "héllo", "at": "2027-01-02T10:00:00Z", "waits": [1.5, 1800],
        "share": 0.5, "count": 2, "inner": [{"note": "a"}], "label": "none",
    });
    assert_eq!(json!(record), written);
    assert_eq!(serde_json::from_value::<String_>(written).unwrap(), record);
}

#[test]
fn a_wrong_shape_is_named_and_never_repeated() {
    let given = json!({"self": "KEY", "type": 7, "inner": [{"note": "a"}, "KEY", {}], "extra": 1, "KEY": 1, "at": "KEY"});
    let mut found = breaches(given);
    found.sort();
    let expected = [
        "at must be a date or time, such as 2027-01-31 or 2027-01-31T09:30:00Z",
        "extra is not a known field",
        "has a field that is not known",
        "inner[1] must be a JSON object",
        "inner[2].note is required",
        "schema is required",
        "self must be one of continue, gen, type",
        "type must be text",
    ];
    assert_eq!(found, expected);
    assert_eq!(breaches(json!("KEY")), ["must be a JSON object"]);
}

#[test]
fn every_limit_is_enforced() {
    let cases = [
        (json!({"schema": "v2"}), "schema must be \"v1\""),
        (json!({"self": "gen"}), "self must be one of continue, type"),
        (json!({"type": "123456"}), "type must have at most 5 characters"),
        (json!({"type": "KEY"}), "type must not hold private material"),
        (json!({"self": "type", "type": " "}), "type is required when self == type"),
        (json!({"self": "type", "type": "a", "fields": ["a"]}), "fields is allowed only when self == continue"),
        (json!({"label": "mine"}), "label is allowed only when self == type"),
        (json!({"fields": ["a", "b", "c"]}), "fields must have at most 2 items"),
        (json!({"fields": ["abc", "def"]}), "fields must have at most 5 characters in all"),
        (json!({"fields": ["a", " "]}), "fields[1] must have at least 1 character"),
        (json!({"waits": ["61m"]}), "waits[0] must be at most 1h"),
        (json!({"share": 1.5}), "share must be at most 1"),
        (json!({"count": -2, "at": "2027-01-02"}), "count must be at least -1"),
        (json!({"count": 1}), "breaks the rule: a count needs a time"),
        (json!({"id": "a1"}), "id must match [a-z]+|[0-9]+"),
        (json!({"inner": [{"note": "long"}]}), "inner[0].note must have at most 3 characters"),
        (json!({"where": "x".repeat(String_::MAX_BYTES)}), "must be at most 600 bytes of JSON"),
    ];
    for (change, expected) in cases {
        let mut given = json!({"schema": "v1", "self": "continue"});
        given.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        assert_eq!(breaches(given), [expected]);
    }
}

#[test]
fn settings_overlay_clear_and_leave_other_keys_alone() {
    #[derive(serde::Deserialize)]
    struct Stored {
        #[serde(flatten)]
        settings: Settings,
        #[serde(flatten)]
        others: serde_json::Map<String, Value>,
    }
    let Stored { mut settings, others } = serde_json::from_value(json!({"overlay": "x", "mine": 1})).unwrap();
    assert_eq!(json!(others), json!({"mine": 1}));
    assert_eq!((settings.clear_(), settings.loud(), settings.tags()), (Time::from_secs(90), true, vec!["a".into()]));
    settings.overlay(&Settings { clear_: Some(Time::from_secs(5)), ..Settings::default() });
    assert_eq!(json!(settings), json!({"overlay": "x", "clear": 5}));
    assert!(settings.clear("--overlay") && !settings.clear("nothing"));
    assert_eq!(json!(settings), json!({"clear": 5}));
}

fn parse(line: &str) -> Result<cli::Cli, clap::Error> {
    cli::Cli::try_parse_from(["awkward"].into_iter().chain(line.split(' ')))
}

#[test]
fn flags_are_parsed_to_their_types() {
    cli::Cli::command().debug_assert();
    let line = "--format err type m -t zz --words -x --n -5 --format SELF-MADE --each 1 --each 2 --argv [\"a\"] \
                --loud no --clear 1m --self me --command --kind Continue --inner {\"note\":\"n\"}";
    let parsed = parse(line).unwrap();
    assert_eq!(parsed.globals.format, Result_::Self_);
    let Some(cli::Command::TypeMatch(args)) = parsed.command else { panic!("another command") };
    assert_eq!((args.text.as_str(), args.n, args.each, args.argv), ("-x", -5, vec![1, 2], Some(vec!["a".into()])));
    assert_eq!((args.command.self_.as_deref(), args.command_, args.kind), (Some("me"), true, Some(Rule::Continue)));
    assert_eq!(json!(args.settings), json!({"clear": 60, "loud": false}));

    let parsed = parse("--format err cli one a b").unwrap();
    assert_eq!(parsed.globals.format, Result_::Err);
    let Some(cli::Command::Cli_(args)) = parsed.command else { panic!("another command") };
    assert_eq!((args.first.as_str(), args.rest.len()), ("one", 2));
    assert_eq!(parse("--format err type m -t x").unwrap().globals.format, Result_::Err);
    assert!(parse("--format ok").unwrap().command.is_none());
}

#[test]
fn a_flag_past_its_limit_is_a_usage_error() {
    let cases = [
        ("--text 12345", "'--text <TEXT>': must have at most 4 characters"),
        ("--n 6", "must be at most 5"),
        ("--n 1.5", "must be a whole number"),
        ("--share NaN", "must be a finite number"),
        ("--kind gen", "must be one of continue, type"),
        ("--kind x", "must be one of continue, type"),
        ("--each -1", "must be at least 0"),
        ("--each 1 --each 2 --each 3", "'--each' must have at most 2 items"),
        ("--argv []", "must have at least 1 item"),
        ("--argv [1]", "[0] must be text"),
        ("--argv a", "must be JSON"),
        ("--clear 2h", "must be at most 1h"),
        ("--at 01/02/2027", "is ambiguous"),
    ];
    for (flags, expected) in cases {
        let error = parse(&format!("type match --text x {flags}")).unwrap_err();
        assert!(error.exit_code() == 2 && error.to_string().contains(expected), "{flags}: {error}");
    }
    assert_eq!(parse("type match").unwrap_err().exit_code(), 2);
    assert_eq!(parse("type").unwrap_err().exit_code(), 2);
}

#[test]
fn help_groups_commands_and_hides_secrets() {
    let top = parse("--help").unwrap_err().to_string();
    let listed = "Last declared:\n  cli   Takes words.\n\nFirst declared:\n  type  Holds others.\n\nOptions:\n";
    assert!(top.starts_with("A program.\n\nUsage: awkward") && top.contains(listed), "{top}");
    let own = parse("type match --help").unwrap_err().to_string();
    assert!(own.starts_with("Does the {thing}.\n\nAt length.\n"), "{own}");
    assert!(own.ends_with("Examples:\n  awkward type match --text x\n"), "{own}");
    assert!(own.contains("[default: 90s]") && own.contains("AWKWARD_SECRET") && !own.contains("hunter2"), "{own}");

    let parsed = parse("type match -t x").unwrap();
    let Some(cli::Command::TypeMatch(args)) = parsed.command else { panic!("another command") };
    assert_eq!((args.command.secret.as_deref(), parsed.globals.home), (Some("hunter2"), None));
}

#[derive(Default)]
struct Log(Vec<Option<Time>>);

impl machine::Effects for Log {
    type Error = ();

    fn r#type(&mut self, _: &Option<String>, wait: Time) -> Result<Outcome<machine::TypeGives>, ()> {
        self.0.push(Some(wait));
        Ok(Outcome::Done(machine::TypeGives { kind: Rule::Continue }))
    }

    fn drop(&mut self, wait: &Option<Time>) -> Result<Outcome<(), machine::DropFailure>, ()> {
        self.0.push(*wait);
        Ok(Outcome::Failed(machine::DropFailure::Self_, String::new()))
    }

    fn probe_drop(&mut self, _: &Option<Time>) -> Result<Found, ()> {
        Ok(Found::Unknown("lost".into()))
    }
}

#[test]
fn a_machine_performs_its_effects_and_maps_their_failures() {
    use std::task::Poll::Ready;

    use machine::State::*;
    let door = Door { state: awkward::State::Node, event: Option_::Some, locked: false };
    let mut facts = machine::Start { done: false, early: false, door }.into_facts();
    let (mut log, settings) = (Log::default(), Settings::default());
    assert_eq!((machine::State::START, machine::State::PHASES), (Start, &[Start, Note][..]));
    assert_eq!(Start.perform(&mut log, &settings, &mut facts), Ok(Ready(Outcome::Done(()))));
    assert_eq!((Start.next(&facts), Start.successors()), (Some(Self_), &[Self_, Note][..]));
    assert_eq!(Self_.perform(&mut log, &settings, &mut facts), Ok(Ready(Outcome::Done(()))));

    facts.given.early = true;
    for (state, retry, done) in [(Self_, Start, false), (Note, Note, true)] {
        let Ok(Ready(Outcome::Failed(Some(failure), _))) = state.perform(&mut log, &settings, &mut facts) else { panic!() };
        assert_eq!((failure.name, failure.retry, failure.outcome(facts).done), (Some("self"), retry, done));
    }
    assert_eq!(log.0, [Some(Time::from_secs(90)), Some(Time::from_secs(90)), None]);
    assert_eq!((Note.next(&facts), End.next(&facts), End.is_final()), (Some(machine::State::State), None, true));
    assert_eq!((Start.recover(), End.recover()), (Some(Recover::Ask), None));

    let found = [Self_, Note].map(|state| state.read_back(&mut log, &settings, &mut facts));
    assert_eq!(found, [Ok(Found::Unknown("lost".into())), Ok(Found::Absent)]);
}
