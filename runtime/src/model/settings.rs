//! A goal's settings, some of which belong to its host.

use loopx_generated::{Host, Metering, SETTINGS_OF_ONE_HOST, Settings};

use super::{Result, failure, given, listed};

/// The host that a call or the goal names. It is never guessed.
pub fn host(settings: &Settings) -> Result<Host> {
    settings.host.ok_or_else(|| failure!(Refused, "name the host with --host: {}", listed(Host::ALL)))
}

/// Refuses settings with a cap that their host cannot report against.
pub fn check_caps(settings: &Settings) -> Result<()> {
    let Some(host) = settings.host else { return Ok(()) };
    let verdict = Metering { host, has_cost_cap: settings.max_cost_usd.is_some() }.caps_hold();
    Ok(verdict.map(drop).map_err(|refusal| refusal.fill(&given!(AboutHost { host_name: host })))?)
}

/// Refuses settings that no loop could run under.
pub fn check_for_loop(settings: &Settings) -> Result<()> {
    host(settings).and(check_caps(settings))
}

/// Lays new settings over stored ones. What was set for one host is never handed to another.
pub fn overlay(settings: &mut Settings, new: &Settings) {
    if settings.host.zip(new.host).is_some_and(|(old, new)| old != new) {
        for name in SETTINGS_OF_ONE_HOST {
            settings.clear(name);
        }
    }
    settings.overlay(new);
}

/// Leaves what is the goal's, whoever does the work.
pub fn forget_host(settings: &mut Settings) {
    (settings.host, settings.host_command_json) = (None, None);
    SETTINGS_OF_ONE_HOST.iter().for_each(|name| _ = settings.clear(name));
}

/// What [`forget_host`] takes.
pub fn of_host(all: &Settings) -> Settings {
    let mut own = all.clone();
    let is_the_hosts = |name: &&&str| SETTINGS_OF_ONE_HOST.contains(name);
    Settings::NAMES.iter().filter(|name| !is_the_hosts(name)).for_each(|name| _ = own.clear(name));
    Settings { host: all.host, host_command_json: all.host_command_json.clone(), ..own }
}
