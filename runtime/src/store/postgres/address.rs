//! A `postgres://` address, with its password kept apart. No error here repeats any part of what was typed.

use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::tls::Tls;
use crate::text::{flat, without_bom};
use crate::{Error, Result};

pub const PASSWORD_VARIABLE: &str = "PGPASSWORD";
/// libpq's options for TLS, each with the variable that stands in for it.
const TLS_OPTIONS: [(&str, &str); 4] =
    [("sslmode", "PGSSLMODE"), ("sslrootcert", "PGSSLROOTCERT"), ("sslcert", "PGSSLCERT"), ("sslkey", "PGSSLKEY")];
const OTHER_OPTIONS: &[&str] = &[
    "host",
    "hostaddr",
    "port",
    "user",
    "dbname",
    "options",
    "application_name",
    "connect_timeout",
    "channel_binding",
    "target_session_attrs",
];
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'&').add(b'@');

/// It is shown without its password.
#[derive(Clone)]
pub struct Address {
    shown: String,
    /// It was written with a password.
    pub spells_password: bool,
    pub(super) config: Config,
    pub(super) tls: Tls,
}

impl Address {
    /// An address that the user has just given. Only such a one is trusted with `PGPASSWORD`.
    pub fn given(url: &str) -> Result<Address> {
        Address::parse(url, variable(PASSWORD_VARIABLE))
    }

    /// An address from a file, which anyone may have written.
    pub fn remembered(url: &str) -> Result<Address> {
        Address::parse(url, None)
    }

    fn parse(url: &str, other_password: Option<String>) -> Result<Address> {
        let Some((scheme @ ("postgres" | "postgresql"), rest)) = url.trim().split_once("://") else {
            return Err(malformed("it is neither `sqlite` nor a postgres:// address"));
        };
        let (user, mut password, rest) = match rest[..rest.find(['/', '?']).unwrap_or(rest.len())].rsplit_once('@') {
            Some((login, _)) => {
                let (user, password) = login.split_once(':').unwrap_or((login, ""));
                (if user.is_empty() { String::new() } else { format!("{user}@") }, password, &rest[login.len() + 1..])
            }
            None => (String::new(), "", rest),
        };
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        if place.contains('@') {
            return Err(malformed("it has an `@` after a `/`"));
        }
        let (mut options, mut tls) = (Vec::new(), TLS_OPTIONS.map(|(_, name)| variable(name)));
        for option in query.split('&').filter(|option| !option.is_empty()) {
            let (key, value) = option.split_once('=').ok_or_else(|| malformed("an option has no `=`"))?;
            match TLS_OPTIONS.iter().position(|(name, _)| *name == key) {
                Some(at) => tls[at] = Some(percent_decode_str(value).decode_utf8_lossy().into_owned()),
                None if key == "password" => password = value,
                None if OTHER_OPTIONS.contains(&key) => options.push(format!("{key}={}", value.replace('@', "%40"))),
                None => {
                    let known = [&TLS_OPTIONS.map(|(name, _)| name), OTHER_OPTIONS].concat().join(", ");
                    return Err(malformed(&format!("it has an option other than password, {known}")));
                }
            }
        }
        let joined = |options: &[String]| {
            format!("{scheme}://{user}{place}{}{}", if options.is_empty() { "" } else { "?" }, options.join("&"))
        };
        let mut config: Config = joined(&options).parse().map_err(|_| malformed("a port or an option is not valid"))?;
        if config.get_hosts().is_empty() {
            return Err(malformed("it names no host, and no socket folder such as ?host=/var/run/postgresql"));
        }
        // The address is remembered, and must then mean the same in any folder and environment.
        for file in tls[1..].iter_mut().flatten().filter(|file| *file != "system") {
            *file = std::path::absolute(&file).map_or(file.clone(), |path| path.to_string_lossy().into_owned());
        }
        for ((name, _), value) in TLS_OPTIONS.iter().zip(&tls) {
            options.extend(value.iter().map(|value| format!("{name}={}", utf8_percent_encode(value, RESERVED))));
        }
        if !password.is_empty() {
            config.password(percent_decode_str(password).collect::<Vec<_>>());
        } else if let Some(password) = other_password.or_else(|| filed_password(&config)) {
            config.password(password);
        }
        let [mode, roots, certificate, key] = tls;
        let tls = Tls::new(mode.as_deref(), roots, certificate, key).map_err(malformed)?;
        Ok(Address { shown: joined(&options), spells_password: !password.is_empty(), config, tls })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

fn malformed(why: &str) -> Error {
    Error::Usage(format!(
        "the store's address cannot be used: {why}; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, \
         with `/`, `?` and `%` in a password as %2F, %3F and %25"
    ))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// From libpq's password file, whose lines are `host:port:database:user:password`, unless others may read it.
fn filed_password(config: &Config) -> Option<String> {
    let path = variable("PGPASSFILE").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pgpass")))?;
    path.metadata().ok().filter(|file| file.permissions().mode() & 0o077 == 0)?;
    // With more hosts, or a `hostaddr`, the password of one machine could be sent to another.
    let host = match (config.get_hosts(), config.get_hostaddrs()) {
        ([Host::Tcp(name)], []) => name,
        ([Host::Unix(_)], []) => "localhost",
        _ => return None,
    };
    let port = config.get_ports().first().unwrap_or(&5432).to_string();
    let user = config.get_user().map(str::to_owned).or_else(|| variable("USER"))?;
    let wanted = [host, &port, config.get_dbname().unwrap_or(&user), &user];
    let text = std::fs::read_to_string(path).ok()?;
    without_bom(&text).lines().filter(|line| !line.starts_with('#')).map(fields).find_map(|fields| {
        let matches = fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(wanted.len()).filter(|_| matches)
    })
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(letters.next().unwrap_or('\\')),
            letter => field.push(letter),
        }
    }
    fields.push(field);
    fields
}

/// A message without the addresses among the process's arguments, which it may quote, made flat, if they were misplaced.
pub fn without_addresses(message: &str) -> String {
    std::env::args_os().fold(message.to_owned(), |message, word| {
        let word = flat(&word.to_string_lossy());
        let login = word.split_once("://").filter(|(_, rest)| rest.contains('@'));
        match login.or(word.split_once("password=")) {
            Some((_, secret)) if !secret.is_empty() => message.replace(secret, "…"),
            _ => message,
        }
    })
}
