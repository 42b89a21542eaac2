//! A pooler in transaction mode hands a connection's settings and locks to other clients, so it is refused.

use loopx_generated::POOLER_PATIENCE;

use super::address::Address;
use super::session::{Failure, Session};

const BACKEND: &str = "SELECT pg_backend_pid(), current_setting('application_name')";

/// To be asked before the session has set anything, which would stay behind in the pool.
pub fn shares_sessions(session: &mut Session, address: &Address) -> Result<bool, Failure> {
    let backend = |session: &mut Session, patience| -> Result<Option<(i32, String)>, Failure> {
        session.queue(BACKEND, &[])?;
        Ok(session.wait_at_most(patience)?.first().map(|row| (row.get(0), row.get(1))))
    };
    // A server has the name from the connection's start. A pooler made that connection itself, and set the name later.
    session.queue_batch("BEGIN; SET LOCAL application_name TO DEFAULT")?;
    let own = backend(session, None)?;
    session.queue_batch("ROLLBACK")?;
    if own.as_ref().is_some_and(|(_, name)| name == super::session::application_name(address)) {
        return Ok(false);
    }
    session.wait()?;
    // In session mode no other client is given this backend, and none takes it away. A full pool says as much.
    let Ok(mut rival) = Session::connect(address) else { return Ok(false) };
    let Ok(theirs) = rival.queue_batch("BEGIN").and_then(|()| backend(&mut rival, Some(POOLER_PATIENCE))) else {
        return Ok(false);
    };
    let id = |backend: &Option<(i32, String)>| backend.as_ref().map(|(id, _)| *id);
    let shares = id(&theirs) == id(&own) || id(&backend(session, None)?) != id(&own);
    rival.queue_batch("ROLLBACK").and_then(|()| rival.wait()).map(|_| shares)
}
