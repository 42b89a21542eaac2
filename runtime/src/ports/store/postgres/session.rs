//! One connection to the server, behind blocking calls that all have a deadline.
//!
//! A statement whose answer nobody needs is only queued. It travels with the next one that is waited for, and its
//! error is reported there.

use std::borrow::Cow;
use std::collections::HashMap;
use std::error::Error as _;
use std::pin::Pin;
use std::sync::{Arc, LazyLock, Weak};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use loopx_generated::support::duration_text;
use loopx_generated::{CONNECT_TIMEOUT, CUT_OFF_TIMEOUT, PING_INTERVAL, POOLER_PATIENCE};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use tokio_postgres::config::Host;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row, Statement};

use super::address::Address;
use super::tls::Tls;
use crate::ports::store::sql::Param;

/// Preparing costs a round trip, which only a statement that keeps coming back repays.
const USES_BEFORE_PREPARING: u32 = 3;
const MOST_QUEUED: usize = 256;

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().expect("the system has a descriptor to spare"));

pub enum Failure {
    /// The server cannot be reached just now.
    Gone(String),
    /// It was reached, and there is no use in trying again.
    Rejected(String),
    /// The same, for a password that is wrong or missing.
    Unknown(String),
    Statement(Box<DbError>),
}

type Answer = Pin<Box<dyn Future<Output = Result<Vec<Row>, tokio_postgres::Error>>>>;

pub struct Session {
    queued: Vec<Answer>,
    statements: HashMap<String, (u32, Option<Statement>)>,
    client: Arc<Client>,
    /// Last, so that it is dropped after all that holds the client.
    _driver: Driver,
}

/// The task that reads and writes the socket.
struct Driver(JoinHandle<Result<(), tokio_postgres::Error>>);

impl Session {
    pub fn connect(address: &Address) -> Result<Session, Failure> {
        let mut config = address.config.clone();
        config.application_name(application_name(address));
        let each = *address.config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
        config.connect_timeout(each);
        let local =
            config.get_hostaddrs().is_empty() && config.get_hosts().iter().all(|host| matches!(host, Host::Unix(_)));
        let tls = if local { &Tls::disabled() } else { &address.tls };
        let connector = tls.connector().map_err(|error| Failure::Rejected(error.to_string()))?;
        let (mut reasons, mut unknown) = (Vec::new(), false);
        for &mode in tls.attempts() {
            let patience = each.saturating_mul(config.get_hosts().len().max(config.get_hostaddrs().len()) as u32);
            match within(patience, config.ssl_mode(mode).connect(connector.clone())) {
                Ok((client, connection)) => {
                    let (client, _driver) = (Arc::new(client), Driver(RUNTIME.spawn(connection)));
                    keep_alive(Arc::downgrade(&client));
                    return Ok(Session { queued: Vec::new(), statements: HashMap::new(), client, _driver });
                }
                Err(Failure::Rejected(why)) => reasons.push(why),
                Err(Failure::Unknown(why)) => (_, unknown) = (reasons.push(why), true),
                Err(other) => return Err(other),
            }
        }
        reasons.dedup();
        let why = reasons.join("; then ");
        Err(if unknown { Failure::Unknown(why) } else { Failure::Rejected(why) })
    }

    pub fn queue_batch(&mut self, sql: &str) -> Result<(), Failure> {
        let (client, sql) = (self.client.clone(), sql.to_owned());
        self.queue_answer(Box::pin(async move { client.batch_execute(&sql).await.map(|()| Vec::new()) }))
    }

    pub fn queue(&mut self, sql: &str, params: &[Param]) -> Result<(), Failure> {
        if self.queued.len() >= MOST_QUEUED {
            self.wait()?;
        }
        let (values, types): (Vec<_>, Vec<_>) = params.iter().map(typed).unzip();
        let (client, sql) = (self.client.clone(), sql.replace('?', "$"));
        let prepared = self.prepared(&sql, &types)?;
        self.queue_answer(Box::pin(async move {
            let values = values.iter().map(Box::as_ref);
            match prepared {
                Some(statement) => client.query(&statement, &values.collect::<Vec<_>>()).await,
                None => client.query_typed(&sql, &values.zip(types).collect::<Vec<_>>()).await,
            }
        }))
    }

    /// Waits for all that is queued, and gives the rows of the last.
    pub fn wait(&mut self) -> Result<Vec<Row>, Failure> {
        self.wait_at_most(None)
    }

    /// By default, as long as a server may be silent.
    pub fn wait_at_most(&mut self, patience: Option<Duration>) -> Result<Vec<Row>, Failure> {
        let answers = std::mem::take(&mut self.queued);
        answers.into_iter().try_fold(Vec::new(), |_, answer| within(patience.unwrap_or(CUT_OFF_TIMEOUT), answer))
    }

    /// Sends what is queued, and wants no answer to any of it.
    pub fn send(&mut self) {
        self.queued.clear();
        RUNTIME.block_on(tokio::task::yield_now());
    }

    /// The first poll hands the request to the connection, so requests leave in the order of these calls.
    fn queue_answer(&mut self, mut answer: Answer) -> Result<(), Failure> {
        match answer.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => self.queued.push(answer),
            Poll::Ready(rows) => self.queued.push(Box::pin(std::future::ready(Ok(rows?)))),
        }
        Ok(())
    }

    fn prepared(&mut self, sql: &str, types: &[Type]) -> Result<Option<Statement>, Failure> {
        let (uses, statement) = self.statements.entry(sql.to_owned()).or_default();
        if statement.is_some() || *uses < USES_BEFORE_PREPARING {
            *uses = uses.saturating_add(1);
            return Ok(statement.clone());
        }
        self.wait()?;
        let statement = within(CUT_OFF_TIMEOUT, self.client.prepare_typed(sql, types))?;
        self.statements.insert(sql.to_owned(), (0, Some(statement.clone())));
        Ok(Some(statement))
    }
}

pub fn application_name(address: &Address) -> &str {
    address.config.get_application_name().unwrap_or("loopx")
}

impl Drop for Driver {
    /// Says goodbye, so that the server logs no broken connection.
    fn drop(&mut self) {
        let _ = RUNTIME.block_on(async { tokio::time::timeout(Duration::from_millis(50), &mut self.0).await });
        self.0.abort();
    }
}

/// The server hangs up on a silent client. TCP's own keepalives would be answered by a proxy, or for a stopped process.
fn keep_alive(client: Weak<Client>) {
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(PING_INTERVAL);
            let Some(client) = client.upgrade() else { return };
            // The next statement finds out whether the connection is lost.
            let _ = within(PING_INTERVAL, client.check_connection());
        }
    });
}

fn within<T>(patience: Duration, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T, Failure> {
    let done = RUNTIME.block_on(async { tokio::time::timeout(patience, work).await });
    Ok(done.map_err(|_| Failure::Gone(format!("no answer in {}", duration_text(patience))))??)
}

fn typed(param: &Param) -> (Box<dyn ToSql + Sync>, Type) {
    match *param {
        Param::Int(number) => (Box::new(number), Type::INT8),
        Param::Text(text) => (Box::new(text.map(|text| without_nul(text).into_owned())), Type::TEXT),
    }
}

/// PostgreSQL's text cannot hold NUL. This keeps keys distinct and in order; JSON has neither character.
fn without_nul(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte <= 1) {
        text.replace('\u{1}', "\u{1}\u{2}").replace('\0', "\u{1}\u{1}").into()
    } else {
        text.into()
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Failure {
        if let Some(said) = error.as_db_error() {
            let passing = [SqlState::TOO_MANY_CONNECTIONS, SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT];
            // The classes of a failed connection and of a server that is stopping or starting.
            let gone =
                passing.contains(said.code()) || ["08", "57P"].iter().any(|it| said.code().code().starts_with(it));
            return match said.parsed_severity() {
                Some(Severity::Error) => Failure::Statement(Box::new(said.clone())),
                _ if gone => Failure::Gone(said.message().to_owned()),
                _ if *said.code() == SqlState::INVALID_PASSWORD => Failure::Unknown(said.message().to_owned()),
                _ => Failure::Rejected(said.message().to_owned()),
            };
        }
        let why = error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}"));
        // rustls reports a certificate that it rejects as invalid data.
        let io = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>());
        let gone = error.is_closed() || io.is_some_and(|io| io.kind() != std::io::ErrorKind::InvalidData);
        if gone { Failure::Gone(why) } else { Failure::Rejected(why) }
    }
}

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
    if own.as_ref().is_some_and(|(_, name)| name == application_name(address)) {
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
