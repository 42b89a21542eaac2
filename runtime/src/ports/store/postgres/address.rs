//! A `postgres://` address, with its password kept apart. No error here repeats any part of what was typed.

use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::options::{self, Options};
use super::tls::Tls;
use crate::model::{Error, Result, failure, without_bom};
use crate::ports::{Context, PASSWORD_VARIABLE};

/// Where Debian's libpq, and then the original, look for a server if no host is named.
const USUAL_SOCKETS: &str = "/var/run/postgresql,/tmp";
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
    pub fn given(context: &Context, url: &str) -> Result<Address> {
        Address::parse(context, url, true).map_err(|why| malformed(&why))
    }

    /// An address from a file, which anyone may have written. It is whole, so no variable can send it elsewhere.
    pub fn remembered(context: &Context, url: &str) -> Result<Address> {
        Address::parse(context, url, false).map_err(|why| malformed(&why))
    }

    fn parse(context: &Context, url: &str, is_given: bool) -> Result<Address, String> {
        let Spelt { start, mut options, in_query } = Spelt::parse(url)?;
        let spells_password = options.contains_key("password");
        let defaults = options::defaults(context, &options, !is_given)?;
        // The address is remembered, and must then mean the same in any folder and environment.
        let mut shown: Vec<_> = in_query.into_iter().chain(defaults.keys().copied()).collect();
        shown.retain(|name| !["password", "service"].contains(name));
        options.extend(defaults);
        for name in ["sslrootcert", "sslcert", "sslkey", "passfile"] {
            if let Some(file) = options.get_mut(name).filter(|file| *file != "system") {
                *file = context.path(&file).to_string_lossy().into_owned();
            }
        }
        let query = shown
            .iter()
            .filter_map(|name| Some(format!("{name}={}", utf8_percent_encode(options.get(name)?, RESERVED))));
        let query = query.collect::<Vec<_>>().join("&");
        if !options.contains_key("hostaddr") {
            options.entry("host").or_insert_with(|| USUAL_SOCKETS.to_owned());
        }
        let mut config: Config =
            options::for_driver(&options)?.parse().map_err(|_| "a port or an option is not valid")?;
        let password = options.remove("password").or_else(|| context.text_in(PASSWORD_VARIABLE).filter(|_| is_given));
        if let Some(password) = password.or_else(|| filed_password(context, &config, options.remove("passfile"))) {
            config.password(password);
        }
        let tls = Tls::new(&options, context.in_home(".postgresql"))?;
        Ok(Address {
            shown: if query.is_empty() { start } else { format!("{start}?{query}") },
            spells_password,
            config,
            tls,
        })
    }
}

/// What an address itself says.
struct Spelt {
    /// As it was typed, up to the `?` and without the password.
    start: String,
    options: Options,
    in_query: Vec<&'static str>,
}

impl Spelt {
    fn parse(url: &str) -> Result<Spelt, String> {
        let Some((scheme @ ("postgres" | "postgresql"), rest)) = url.trim().split_once("://") else {
            return Err("it is neither `sqlite` nor a postgres:// address".into());
        };
        let login = rest[..rest.find(['/', '?']).unwrap_or(rest.len())].rsplit_once('@').map(|(login, _)| login);
        let rest = &rest[login.map_or(0, |login| login.len() + 1)..];
        let (user, password) = login.map_or(("", ""), |login| login.split_once(':').unwrap_or((login, "")));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        if place.contains('@') {
            return Err("it has an `@` after a `/`".into());
        }
        let (servers, database) = place.split_once('/').unwrap_or((place, ""));
        let host_and_port = |server| match str::rsplit_once(server, ':').filter(|_| !str::ends_with(server, ']')) {
            Some((host, port)) => (host.trim_matches(['[', ']']), port),
            None => (str::trim_matches(server, ['[', ']']), ""),
        };
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
        let (hosts, ports) = (hosts.join(","), ports.join(","));
        let mut pairs = vec![("user", user), ("password", password), ("host", &hosts), ("dbname", database)];
        pairs.extend((!ports.trim_matches(',').is_empty()).then_some(("port", ports.as_str())));
        let mut in_query = Vec::new();
        for option in query.split('&').filter(|option| !option.is_empty()) {
            let (name, value) = match option.split_once('=').ok_or("an option has no `=`")? {
                ("ssl", "true") => ("sslmode", "require"),
                (name, value) => (options::known(name)?, value),
            };
            pairs.push((name, value));
            in_query.extend((!in_query.contains(&name)).then_some(name));
        }
        let decoded = |(name, value): (_, &str)| (name, percent_decode_str(value).decode_utf8_lossy().into_owned());
        let options = pairs.into_iter().filter(|(_, value)| !value.is_empty()).map(decoded).collect();
        Ok(Spelt {
            start: format!("{scheme}://{user}{}{place}", if user.is_empty() { "" } else { "@" }),
            options,
            in_query,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

fn malformed(why: &str) -> Error {
    failure!(
        Usage,
        "the store's address cannot be used: {why}; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, \
         with `/`, `?` and `%` in a password as %2F, %3F and %25"
    )
}

/// From libpq's password file, whose lines are `host:port:database:user:password`, unless others may read it.
fn filed_password(context: &Context, config: &Config, named: Option<String>) -> Option<String> {
    let path =
        named.map(PathBuf::from).or_else(|| context.path_in("PGPASSFILE")).or_else(|| context.in_home(".pgpass"))?;
    path.metadata().ok().filter(|file| file.permissions().mode() & 0o077 == 0)?;
    // With more hosts, or a `hostaddr`, the password of one machine could be sent to another.
    let host = match (config.get_hosts(), config.get_hostaddrs()) {
        ([Host::Tcp(name)], []) => name,
        (hosts, []) if hosts.iter().all(|host| matches!(host, Host::Unix(_))) => "localhost",
        _ => return None,
    };
    let port = config.get_ports().first().unwrap_or(&5432).to_string();
    let user = config.get_user().map(str::to_owned).or_else(|| context.text_in("USER"))?;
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
