//! This process as a command's caller: its folder, environment, streams and signals.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use loopx_generated::cli::Globals;
use signal_hook::SigId;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::low_level::{pipe, unregister};

use super::progress::Progress;
use crate::model::{AtPath, Event, Result};
use crate::ports::process::supervisor::is_ignored;
use crate::ports::{Caller, Cancel, Context, Project};

#[derive(Default)]
struct Terminal {
    progress: Mutex<Progress>,
    cancel: OnceLock<Cancel>,
    caught: OnceLock<Vec<SigId>>,
}

impl Context {
    pub fn of_process(globals: Globals) -> Result<Context> {
        let folder = std::env::current_dir().cannot("find", Path::new("the current folder"))?;
        let terminal = Arc::new(Terminal::default());
        let context = Context::new(globals, folder, std::env::vars_os(), terminal.clone())?;
        terminal.cancel.get_or_init(|| context.cancel.clone());
        Ok(Context { home: std::env::home_dir(), ..context })
    }
}

impl Project {
    /// The one that a command with these flags would mean in this process.
    pub fn open(globals: &Globals) -> Result<Project> {
        Project::find(&Context::of_process(globals.clone())?)
    }
}

impl Caller for Terminal {
    fn hear(&self, event: Event) {
        let mut progress = self.progress.lock().expect("a panic ends the process");
        progress.hear(event);
        if let (Event::Cancellable, Some(cancel)) = (event, self.cancel.get()) {
            // Under `nohup` a hangup stays ignored.
            let signals = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&it| it != SIGHUP || !is_ignored(it));
            let catch = |signal| {
                let caught = cancel.trigger().and_then(|trigger| pipe::register(signal, trigger));
                caught.inspect_err(|why| progress.hear(Event::Warning(&format!("cannot catch a signal: {why}")))).ok()
            };
            self.caught.get_or_init(|| signals.filter_map(catch).collect());
        }
    }

    fn input(&self) -> Box<dyn Read> {
        Box::new(io::stdin())
    }

    fn output(&self) -> Box<dyn Write> {
        Box::new(io::stdout().lock())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.caught.take().into_iter().flatten().for_each(|signal| _ = unregister(signal));
    }
}
