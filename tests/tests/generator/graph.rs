//! Diagrams and generated pages say what the spec says, legibly, and keep its text as text.

use loopx_tests::repository;

use crate::project::{Project, Run, loopxc_in};

pub const PAYMENT: &str = "
    facts Order { accepted: bool, gift: bool, ok: bool }
    machine Payment(Order) {
      phase look { run inspect gives accepted recover repeat -> charge when accepted -> declined }
      phase charge { run pay recover readback fail ok = false -> wrap when gift -> ship }
      step wrap { run wrap recover readback fail ok = false -> ship }
      phase ship { run send recover repeat -> shipped }
      final shipped
      final declined
      prove charge at most once
      prove wrap at most once
    }";

/// The left, top, right and bottom of each text, and what it says.
fn texts(svg: &str) -> Vec<([i32; 4], String)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let text = |node: roxmltree::Node| {
        let mut corner = ["x", "y"].map(|name| node.attribute(name).unwrap().parse::<i32>().unwrap());
        for moved in node.ancestors().filter_map(|group| group.attribute("transform")) {
            let (x, y) = moved.trim_start_matches("translate(").trim_end_matches(')').split_once(' ').unwrap();
            corner = [corner[0] + x.parse::<i32>().unwrap(), corner[1] + y.parse::<i32>().unwrap()];
        }
        let words: String = node.descendants().filter(|it| it.is_text()).filter_map(|it| it.text()).collect();
        ([corner[0], corner[1] - 11, corner[0] + 8 * words.chars().count() as i32, corner[1] + 4], words)
    };
    document.descendants().filter(|node| node.has_tag_name("text")).map(text).collect()
}

#[track_caller]
fn assert_legible(svg: &str, source: &str) {
    let all = texts(svg);
    assert!(all.len() > 3, "{svg}");
    for (at, (one, words)) in all.iter().enumerate() {
        assert!(one[0] >= 0 && one[1] >= 0, "{words:?} lies outside\n{source}");
        for (other, more) in &all[..at] {
            let apart = one[2] <= other[0] || other[2] <= one[0] || one[3] <= other[1] || other[3] <= one[1];
            assert!(apart, "{words:?} overlaps {more:?}\n{source}");
        }
    }
}

#[test]
fn no_labels_overlap_in_the_project() {
    assert_legible(&loopxc_in(repository(), "graph --format svg").succeeds(), "");
}

/// Its checks may fail, which does not stop it from being drawn.
fn random_spec(random: &mut fastrand::Rng) -> String {
    let guards =
        ["", "when a", "when not a or a_much_longer_name", "when a and a_much_longer_name and not b or b and a"];
    let names: Vec<_> = (0..random.usize(2..9)).map(|at| format!("s{at}{}", "x".repeat(random.usize(..20)))).collect();
    let mut states = String::new();
    let mut rules = String::new();
    for name in &names {
        let mut pick = || (&names[random.usize(..names.len())], guards[random.usize(..guards.len())]);
        let (arrows, (target, guard)) = ([pick(), pick(), pick()], pick());
        let arrows: String =
            arrows[random.usize(..3)..].iter().map(|(to, guard)| format!("-> {to} {guard} ")).collect();
        let failures = ["", "fail a = true", "fail one: a = true fail two: b = false"][random.usize(..3)];
        let role = ["phase", "step"][random.usize(..2)];
        states += &format!("{role} {name} {{ run do_{name} recover repeat {failures} {arrows} -> end }}\n");
        states += &if random.bool() { format!("prove {name} at most once\n") } else { String::new() };
        rules += &format!("r{name}: {} on go {guard} => {target},\n", if random.bool() { name } else { "" });
    }
    format!(
        "enum S {{ {} }} enum E {{ go, stop }} facts F {{ a: bool, b: bool, a_much_longer_name: bool, s: S, e: E }}
         machine M(F) {{ {states} final end }} lifecycle life(F) s on e {{ {rules} }}",
        names.join(", ")
    )
}

#[test]
fn no_labels_overlap_in_random_machines_and_lifecycles() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..30 {
        let spec = random_spec(&mut random);
        assert_legible(&Project::new(&spec).loopxc("graph --format svg").succeeds(), &spec);
    }
}

#[test]
fn a_machine_shows_guards_failures_and_what_has_happened() {
    let project = Project::new(PAYMENT);
    let mermaid = project.loopxc("graph --name payment --format mermaid").succeeds();
    assert!(mermaid.starts_with("stateDiagram-v2\n"));
    for line in ["[*] --> look", "look --> charge: when accepted", "look --> declined: otherwise", "shipped --> [*]"] {
        assert!(mermaid.contains(&format!("  {line}\n")), "{line}\n{mermaid}");
    }
    project.loopxc("build").succeeds();
    let endings = "| A run ends | charge | wrap |\n|---|---|---|\n\
                   | `charge` fails: `ok = false` | failed | no |\n\
                   | `wrap` fails: `ok = false` | **done** | failed |\n\
                   | at `shipped` | **done** | on some paths |\n\
                   | at `declined` | no | no |\n";
    let page = project.read("docs/protocol.md");
    assert!(page.contains(endings) && page.contains("](diagrams/payment.svg)"), "{page}");
    assert!(page.contains("| [Payment](#payment) | `charge` takes effect at most once, whatever crashes |"), "{page}");
    let drawn: Vec<_> = texts(&project.read("docs/diagrams/payment.svg")).into_iter().map(|(_, words)| words).collect();
    let states: Vec<_> =
        drawn.iter().filter(|it| ["look", "declined", "ship", "shipped"].contains(&it.as_str())).collect();
    assert_eq!(states, ["look", "declined", "ship", "shipped"]);

    project.write("spec/main.loopx", &PAYMENT.replace("Payment", "Sale"));
    assert!(project.loopxc("build --check").fails(1).contains("docs/protocol.md"));
    assert!(project.loopxc("build").succeeds().contains("removed docs/diagrams/payment.svg"));
}

const LIGHTS: &str = r#"
    enum Load { empty, light, heavy }
    enum Light(go: bool) { red(false), green(true), broken(false) }
    enum Act { drive, wait, honk }
    facts Road { cars: int, late: bool, none = cars < 1, many = cars > 9, jam = cars > 20 }
    decide load(Road) -> Load { a: none => empty, b: many => heavy, c: otherwise => light }
    decide light(Road) -> Light { a: jam => red, b: otherwise => green }
    decide act(Road) -> Act { a: light.go => drive, b: late => honk, c: otherwise => wait }
"#;

fn arrows(diagram: &str) -> Vec<String> {
    let mermaid = Project::new(&format!("{PAYMENT}{LIGHTS}{diagram}")).loopxc("graph --name d").succeeds();
    assert!(!mermaid.contains("broken"), "no facts give it: {mermaid}");
    mermaid.lines().filter(|line| line.contains("-->")).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn values_are_joined_only_if_some_facts_give_both() {
    let expected = [
        "load_heavy --> light_red",
        "load_empty --> light_green",
        "load_light --> light_green",
        "load_heavy --> light_green",
        "light_green --> act_drive",
        "light_red --> act_wait",
        "light_red --> act_honk",
    ];
    assert_eq!(arrows("diagram d(Road) = load -> light -> act"), expected);
}

#[test]
fn a_flow_tells_reading_from_following_and_shows_loose_ends() {
    let expected = [
        "[*] --> light",
        "light --> act",
        "act --> light: wait",
        "act --> Payment: drive",
        "act --> act_honk",
        "Payment --> light: then",
    ];
    assert_eq!(arrows("diagram d { light -> act, act.drive -> Payment -> light, act.wait -> light }"), expected);
}

#[test]
fn a_diagram_names_only_what_the_spec_has() {
    for (diagram, fault) in [
        ("diagram d { light -> akt }", "did you mean `act`?"),
        ("diagram d { act.drife -> light }", "`drife` is not an outcome of `act`"),
        ("diagram d { light -> act.drive }", "only the start of an arrow names an outcome"),
        ("diagram d(Road) = late -> act", "expected a decision, found `late`"),
        ("diagram d(Road) = act -> light -> act", "`act` is named twice"),
        ("diagram act { light -> act }", "the name `act` is declared twice"),
    ] {
        let said = Project::new(&format!("{LIGHTS}{diagram}")).loopxc("check").fails(1);
        assert!(said.contains(fault), "{said}");
    }
}

#[test]
fn text_stays_text() {
    let project = Project::awkward();
    let svg = project.loopxc("graph --name rule --format svg").succeeds();
    assert!(texts(&svg).iter().any(|(_, words)| words.starts_with("refuse: too <much>; \"really\" | {so}")), "{svg}");
    let html = project.loopxc("graph --format html").succeeds();
    assert!(html.contains("&lt;script&gt;alert(1)") && html.contains("<svg"));
    for markup in ["<script", "<b>", "<locked>", "<i>", "src=", "url(", "href=\"http"] {
        assert!(!html.contains(markup), "{markup}");
    }
    project.loopxc("build").succeeds();
    let page = project.read("docs/protocol.md");
    assert!(
        page.contains(r#"\*/ "quotes" \<b\>tags\</b\> {braces} \\ | `ticks` \[links\](x) \&amp; --\> end"#),
        "{page}"
    );
    assert!(page.contains(r"| [Door](#door) | a \<locked\> door \| stays \*/ shut |"), "{page}");
}

#[test]
fn the_reference_lists_what_help_shows() {
    let project = Project::awkward();
    project.loopxc("build").succeeds();
    let page = project.read("docs/cli.md");
    assert!(page.contains("| `--text TEXT`, `--words`, `-t` |  | **required**; 1 to 4 characters |"), "{page}");
    assert!(page.contains("### `awkward type match`") && !page.contains("awkward help"), "{page}");
}

#[test]
fn nothing_is_called_proved_when_a_check_fails() {
    assert!(Project::new(PAYMENT).loopxc("graph --format html").succeeds().contains("Proved:"));
    let unsound = Project::new(&PAYMENT.replace("pay recover readback", "pay recover repeat"));
    let html = unsound.loopxc("graph --format html").succeeds();
    assert!(html.contains("This spec fails its checks") && !html.contains("Proved:"));
}

#[test]
fn a_wrong_name_or_spec_is_named() {
    let project = Project::new(PAYMENT);
    assert!(project.loopxc("graph --name Paymnt").fails(2).contains("did you mean `Payment`?"));
    project.write("spec/main.loopx", "facts {");
    assert!(project.loopxc("graph").fails(1).contains("main.loopx:1"));
}
