//! libpq's connection options, and where it takes them from: the address, then a service file, then variables.
//!
//! The driver reads most of them, but no variable and no service file, and names or counts a few otherwise.

use std::collections::BTreeMap;

use crate::model::without_bom;
use crate::ports::Context;

/// By their names in libpq.
pub type Options = BTreeMap<&'static str, String>;

enum Use {
    /// The driver reads it.
    Driver,
    /// loopx reads it, or it changes nothing that loopx does.
    Own,
    /// With any other value it asks for a safeguard that loopx lacks.
    Only(&'static [&'static str]),
}

/// Each with the variable that stands in for it, if it has one.
const KNOWN: &[(&str, &str, Use)] = &[
    ("host", "PGHOST", Use::Driver),
    ("hostaddr", "PGHOSTADDR", Use::Driver),
    ("port", "PGPORT", Use::Driver),
    ("user", "PGUSER", Use::Driver),
    ("dbname", "PGDATABASE", Use::Driver),
    ("options", "PGOPTIONS", Use::Driver),
    ("application_name", "PGAPPNAME", Use::Driver),
    ("connect_timeout", "PGCONNECT_TIMEOUT", Use::Driver),
    ("channel_binding", "PGCHANNELBINDING", Use::Driver),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", Use::Driver),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS", Use::Driver),
    ("keepalives", "", Use::Driver),
    ("keepalives_idle", "", Use::Driver),
    ("keepalives_interval", "", Use::Driver),
    ("keepalives_count", "", Use::Driver),
    ("tcp_user_timeout", "", Use::Driver),
    ("password", "", Use::Own),
    ("passfile", "", Use::Own),
    ("service", "PGSERVICE", Use::Own),
    ("sslmode", "PGSSLMODE", Use::Own),
    ("sslrootcert", "PGSSLROOTCERT", Use::Own),
    ("sslcert", "PGSSLCERT", Use::Own),
    ("sslkey", "PGSSLKEY", Use::Own),
    ("fallback_application_name", "", Use::Own),
    ("client_encoding", "", Use::Own),
    ("sslcompression", "", Use::Own),
    ("sslsni", "", Use::Own),
    ("krbsrvname", "", Use::Own),
    ("gssencmode", "PGGSSENCMODE", Use::Only(&["disable", "prefer"])),
    ("sslnegotiation", "PGSSLNEGOTIATION", Use::Only(&["postgres"])),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", Use::Only(&["TLSv1", "TLSv1.1", "TLSv1.2"])),
    ("sslcrl", "PGSSLCRL", Use::Only(&[])),
    ("sslcrldir", "PGSSLCRLDIR", Use::Only(&[])),
    ("sslpassword", "", Use::Only(&[])),
    ("requirepeer", "PGREQUIREPEER", Use::Only(&[])),
    ("require_auth", "PGREQUIREAUTH", Use::Only(&[])),
];

/// The error does not repeat the name, which may be a piece of a password.
pub fn known(name: &str) -> Result<&'static str, String> {
    let found = KNOWN.iter().map(|(known, ..)| *known).find(|known| *known == name);
    found.ok_or_else(|| "it has an option that is none of libpq's".to_owned())
}

/// What the environment gives for the options that `spelt` lacks. With `safeguards_only`, nothing that names a server.
pub fn defaults(context: &Context, spelt: &Options, safeguards_only: bool) -> Result<Options, String> {
    let counts = |name: &str| !safeguards_only || name.starts_with("ssl") || name == "channel_binding";
    let set = KNOWN.iter().filter(|(name, from, _)| counts(name) && !from.is_empty());
    let mut defaults: Options = set.filter_map(|(name, from, _)| Some((*name, context.text_in(from)?))).collect();
    let usual = defaults.remove("service");
    if let Some(service) = spelt.get("service").or(usual.as_ref()) {
        defaults.extend(of_service(context, service)?);
    }
    defaults.retain(|name, _| !spelt.contains_key(name));
    Ok(defaults)
}

fn of_service(context: &Context, service: &str) -> Result<Options, String> {
    let own = context.path_in("PGSERVICEFILE").or_else(|| context.in_home(".pg_service.conf"));
    let systems = context.path_in("PGSYSCONFDIR").map(|folder| folder.join("pg_service.conf"));
    for text in own.into_iter().chain(systems).filter_map(|path| std::fs::read_to_string(path).ok()) {
        let mut lines = without_bom(&text).lines().map(str::trim).filter(|line| !line.starts_with('#'));
        if lines.any(|line| line == format!("[{service}]")) {
            let pairs = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
            return pairs.map(|(name, value)| Ok((known(name.trim())?, value.trim().to_owned()))).collect();
        }
    }
    Err("its service is not in ~/.pg_service.conf or the file that PGSERVICEFILE names".to_owned())
}

/// The options as the driver reads them.
pub fn for_driver(options: &Options) -> Result<String, String> {
    let mut line = String::new();
    for (name, _, usage) in KNOWN {
        let Some(value) = options.get(name) else { continue };
        let (name, value) = match (usage, *name, value.as_str()) {
            (Use::Only(values), _, value) if !values.contains(&value) => {
                return Err(format!("loopx cannot keep the option {name}; leave it out, and unset its variable"));
            }
            (Use::Own | Use::Only(_), ..) => continue,
            (_, "target_session_attrs", "primary") => (*name, "read-write".to_owned()),
            (_, "target_session_attrs", "standby") => (*name, "read-only".to_owned()),
            (_, "target_session_attrs", "prefer-standby") => (*name, "any".to_owned()),
            (_, "keepalives_count", _) => ("keepalives_retries", value.clone()),
            // libpq counts milliseconds, and the driver seconds.
            (_, "tcp_user_timeout", _) => {
                (*name, value.parse().map_or(value.clone(), |ms: u64| ms.div_ceil(1000).to_string()))
            }
            _ => (*name, value.clone()),
        };
        line += &format!("{name}='{}' ", value.replace('\\', "\\\\").replace('\'', "\\'"));
    }
    Ok(line)
}
