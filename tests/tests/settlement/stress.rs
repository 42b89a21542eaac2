//! Real SIGKILLs at random moments. `LOOPX_TEST_ROUNDS` sets how many; `LOOPX_TEST_BINARY` names another build.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::*;

#[test]
fn random_kills_never_double_or_lose_a_spend() {
    let rounds: usize = std::env::var("LOOPX_TEST_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let mut project = Project::with_agents(&["a"]);
    project.loopx = std::env::var_os("LOOPX_TEST_BINARY").map_or(project.loopx, Into::into);
    project.ok("configure-goal --quota-window-hours 8000 --execute");
    let host = project.host("", kind("validated_completion"));
    let mut random = fastrand::Rng::with_seed(1);
    let (mut usual, mut killed, mut in_host, mut resumed) = (Duration::ZERO, 0, 0, 0);
    for round in 0..rounds {
        project.add(&format!("'Page {round}'"));
        std::fs::write(project.outside("requests"), "").unwrap();
        // The validator runs only once the result is on record, so its mark shows that no host may start again.
        let (mark, line) = (project.outside("recorded"), turn(&format!("t{round}"), &host, "touch ../recorded"));
        let _ = std::fs::remove_file(&mark);
        let began = Instant::now();
        let mut child = project.command(&line).stdout(Stdio::null()).spawn().unwrap();
        let calibrating = round % 20 == 0;
        if !calibrating {
            std::thread::sleep(usual.mul_f64(random.f64()));
            child.kill().unwrap();
        }
        killed += usize::from(child.wait().unwrap().code().is_none());
        usual = if calibrating { began.elapsed() } else { usual };

        let was_recorded = mark.exists();
        let mut again = project.attempt(&line);
        assert!(project.requests().len() <= 1, "round {round}: a plain repeat started the host again");
        resumed +=
            usize::from(again["ok"] == true && again["replayed"] == false && again["effects.host_invoked"] == false);
        if again["result_kind"] == "host_failure" {
            assert!(!was_recorded, "round {round}: a recorded result was lost");
            in_host += 1;
            again = project.attempt(&format!("{line} --retry-failed-turn"));
        }
        assert_eq!(outcome(&again), "committed validated_completion 7 -", "round {round}");
    }
    println!("{rounds} rounds: {killed} killed, {in_host} before the result was recorded, {resumed} resumed after it");
    assert!(killed > 0);
    assert_eq!(audit_ledger(&project), (rounds, rounds));
    assert_eq!(project.decide("a")["quota.spent_slots"], rounds);
    assert_eq!(project.ok("todo list --status open")["total"], 0);
}
