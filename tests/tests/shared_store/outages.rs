//! Dead processes, cut-off machines, lost commits and a server that is down.

use loopx_generated::{CUT_OFF_TIMEOUT, PING_INTERVAL};

use crate::proxy::{Fault, Proxy};
use crate::*;

/// A checkout with one todo, and a second one behind a proxy.
fn near_and_far() -> (Project, Project, Proxy) {
    let (near, proxy) = (checkout(&store()).started(&["a", "b"]), Proxy::before(&store()));
    near.add("Write");
    let far = joined(&near, &proxy.url);
    (near, far, proxy)
}

fn offered_to_b(project: &Project) -> bool {
    project.decide("b")["should_run"] == true
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_live_turn_keeps_its_todo_past_the_cut_off_and_a_killed_one_frees_it() {
    let (near, far, _proxy) = near_and_far();
    let mut child = spawn(&far, &turn(&far, "a", UNTIL_RELEASED));
    await_host(&far);
    std::thread::sleep(CUT_OFF_TIMEOUT + PING_INTERVAL);
    assert!(!offered_to_b(&near));
    near.refused(&turn(&near, "a", ""), "turn_lane_in_flight");
    child.kill().unwrap();
    child.wait().unwrap();
    near.ok(&turn(&near, "b", ""));
    assert_eq!(ledger(&near), ["writeback b", "spend b"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_cut_off_machine_loses_its_todo_and_its_late_writeback_is_refused() {
    let (near, far, proxy) = near_and_far();
    let late = spawn(&far, &turn(&far, "a", UNTIL_RELEASED));
    await_host(&far);
    proxy.set(Fault::Silence);
    assert!(!offered_to_b(&near));
    std::thread::sleep(CUT_OFF_TIMEOUT + PING_INTERVAL);
    near.ok(&turn(&near, "b", ""));
    proxy.set(Fault::None);
    release_host(&far);
    let late = finish(late);
    assert_eq!((late.code, &late["receipt.failed_phase"]), (Some(1), &json!("durable_writeback")), "{late:?}");
    assert_eq!(ledger(&near), ["writeback b", "spend b"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_writer_that_falls_silent_holds_the_others_up_only_for_a_while() {
    let (near, far, proxy) = near_and_far();
    let psql = |sql: &str| Reply::of(Command::new("psql").args(["-XAtc", sql, &store()])).stdout;
    let name = format!("silent_{}", id_of(&near));
    let url = format!("{}&application_name={name}", proxy.url);
    let holding = format!(
        "SELECT 'held' FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE locktype = 'advisory' AND granted AND application_name = '{name}' AND state = 'idle in transaction'"
    );
    proxy.set(Fault::SilenceAtCommit);
    let silent = spawn(&far, &format!("todo add Lost --store {}", quote(&url)));
    eventually("it holds the write lock", || psql(&holding).contains("held"));
    assert_eq!(near.ok("todo list")["total"], 1);
    near.add("Kept");
    proxy.set(Fault::None);
    assert!(finish(silent).text("error").contains("may have been made"));
    assert_eq!(near.ok("todo list")["total"], 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_connection_lost_at_any_commit_of_a_turn_is_settled_by_readback() {
    for delivered in [false, true] {
        for skip in 0.. {
            let (near, far, proxy) = near_and_far();
            let line = turn(&far, "a", "");
            proxy.set(Fault::AtCommit { skip, delivered });
            let mut reply = far.attempt(&line);
            if proxy.set(Fault::None) != Fault::None {
                assert!(skip > 4, "a turn has more commits than this");
                break;
            }
            // Before its host has started, a call has nothing to save and says so at once.
            if far.requests().is_empty() {
                assert!(reply.text("error").contains("out of reach"), "{reply:?}");
                reply = far.ok(&format!("{line} --retry-failed-turn"));
            }
            let effects = ["host_invoked", "state_written", "quota_spent"].map(|it| reply["effects"][it] == true);
            assert_eq!(
                (reply.text("status").as_str(), effects),
                ("committed", [true; 3]),
                "{skip} {delivered}: {reply:?}"
            );
            assert_eq!((ledger(&near), far.requests().len()), (vec!["writeback a".into(), "spend a".into()], 1));
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_loop_keeps_its_hosts_result_while_the_server_is_down_and_nothing_falls_back() {
    let cluster = Cluster::new();
    let project = checkout(&cluster.url).started(&["a"]);
    project.add("Write");
    let run = spawn(
        &project,
        &format!("run --agent-id a --max-turns 1 --check true {}", completing(&project, UNTIL_RELEASED)),
    );
    await_host(&project);
    cluster.control("stop --mode immediate");
    release_host(&project);
    for line in ["status", "todo add More", "bootstrap --goal-id h --objective More", "run"] {
        project.refused(line, "is down");
    }
    checkout(&cluster.url).refused("bootstrap --objective More", "is down");
    assert!(!project.dir.join(".loopx/loopx.sqlite").exists());
    cluster.control("start");
    let run = finish(run);
    assert_eq!(
        (&run["turns"], &run["slots_spent"], run.list("completed_todo_ids").len()),
        (&json!(1), &json!(1), 1),
        "{run:?}"
    );
    assert_eq!((ledger(&project), project.requests().len()), (vec!["writeback a".into(), "spend a".into()], 1));
}

#[test]
fn a_server_that_never_answers_is_given_up() {
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let project = checkout(&format!("postgres://me@{}/db?connect_timeout=1", mute.local_addr().unwrap()));
    project.refused("bootstrap --objective Ship", "no answer in 1s");
    assert!(!project.dir.join(".loopx/registry.json").exists() && !project.dir.join(".loopx/loopx.sqlite").exists());
}
