//! An address means what it means to `psql`.

use crate::*;

fn with_env(url: &str, env: &[(&str, &str)]) -> Project {
    let mut project = checkout(url);
    project.env.extend(env.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    project
}

#[test]
#[ignore = "needs PostgreSQL"]
fn variables_fill_in_what_an_address_leaves_out_and_are_remembered_with_it() {
    let port = port();
    let server = [("PGHOST", "127.0.0.1"), ("PGPORT", &port), ("PGUSER", "loopx"), ("PGDATABASE", "loopx")];
    let mut project = with_env("postgres://", &[&server[..], &[("PGPASSWORD", PASSWORD)]].concat()).started(&["a"]);
    project.shell(&format!("umask 077; echo '*:*:*:*:{PASSWORD}' > ~/.pgpass"));
    project.env = vec![("PGHOST".into(), "/no-such-folder".into()), ("PGDATABASE".into(), "another".into())];
    project.add("Write");

    with_env(&store(), &[("PGPORT", "1"), ("PGUSER", "nobody")]).started(&[]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_service_file_names_a_server() {
    let project = checkout("postgres://?service=work");
    let service = format!("[work]\r\nhost=127.0.0.1\r\nport={}\r\nuser=loopx\r\npassword={PASSWORD}\r\n", port());
    std::fs::write(project.home.join(".pg_service.conf"), service).unwrap();
    project.started(&["a"]).shell("! grep -r sesame .loopx");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_options_that_psql_takes_are_taken() {
    let without_port = store().replace(&format!(":{}", port()), "");
    for options in [
        "keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000",
        "gssencmode=disable&client_encoding=UTF8&connect_timeout=3",
        "target_session_attrs=primary&application_name=nightly",
    ] {
        let project = checkout(&format!("{without_port}?port={}&{options}", port())).started(&[]);
        project.shell(r#"psql --no-psqlrc "$LOOPX_STORE" -c 'SELECT 1'"#);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_safeguard_that_is_asked_for_is_kept_or_refused_and_never_ignored() {
    for (variable, value, cause) in [
        ("PGCHANNELBINDING", "require", "channel binding"),
        ("PGTARGETSESSIONATTRS", "standby", "read only"),
        ("PGGSSENCMODE", "require", "gssencmode"),
        ("PGREQUIREAUTH", "gss", "require_auth"),
    ] {
        with_env(&store(), &[(variable, value)]).refused("bootstrap --objective Ship", cause);
    }
}
