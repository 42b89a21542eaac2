//! Through PgBouncer.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use crate::*;

struct Pooler {
    process: Child,
    url: String,
    _folder: TempDir,
}

impl Pooler {
    fn start(mode: &str, size: usize) -> Pooler {
        let (folder, server) = (tempfile::tempdir().unwrap(), port());
        let own = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = format!(
            "[databases]\nloopx = host=127.0.0.1 port={server}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {own}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n\
             pool_mode = {mode}\ndefault_pool_size = {size}\n"
        );
        std::fs::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o755)).unwrap();
        std::fs::write(folder.path().join("settings"), settings).unwrap();
        std::fs::write(folder.path().join("users"), format!("\"loopx\" \"{PASSWORD}\"\n")).unwrap();
        let mut command = Command::new("/usr/sbin/pgbouncer");
        // It refuses to run as root.
        command.args(["--user", "postgres"].iter().filter(|_| rustix::process::geteuid().is_root()));
        let process = command.args(["--quiet", "settings"]).current_dir(&folder).spawn().unwrap();
        eventually("the pooler listens", || TcpStream::connect(("127.0.0.1", own)).is_ok());
        Pooler { process, url: store().replace(&format!(":{server}/"), &format!(":{own}/")), _folder: folder }
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn transaction_mode_is_refused_at_connection() {
    for size in [1, 2, 20] {
        let pooler = Pooler::start("transaction", size);
        for _ in 0..3 {
            checkout(&pooler.url).refused("bootstrap --objective Ship", "session mode");
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn session_mode_keeps_two_projects_apart() {
    let pooler = Pooler::start("session", 20);
    let [slow, quick] = ["slow", "quick"].map(|agent| checkout(&pooler.url).started(&[agent]));
    [&slow, &quick].into_iter().for_each(|project| drop(project.add("Write")));
    let waiting = spawn(&slow, &turn(&slow, "slow", UNTIL_RELEASED));
    await_host(&slow);
    quick.ok(&turn(&quick, "quick", ""));
    release_host(&slow);
    assert_eq!(finish(waiting)["status"], "committed");
    assert_eq!([ledger(&slow), ledger(&quick)], [["writeback slow", "spend slow"], ["writeback quick", "spend quick"]]);
}
