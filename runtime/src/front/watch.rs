//! `status --watch`.

use std::io::{IsTerminal, Write};

use loopx_generated::{Format, WAIT_POLL, cli};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::output::Output;
use crate::app::status::{Overview, overview};
use crate::model::{Result, to_value};
use crate::ports::{Context, Project};

pub fn status(context: &Context, args: cli::Status) -> Result<Overview> {
    if args.watch {
        let project = Project::find(context)?;
        watch(context.globals.format, || overview(&project, args.of_goal.goal_id.as_deref()))?;
    }
    crate::app::status::status(context, args)
}

/// Redraws a terminal, and gives a pipe a new reply for each change, until nobody reads any more.
fn watch(format: Format, look: impl Fn() -> Result<Overview>) -> Result<()> {
    const CLEAR: &str = "\x1b[H\x1b[2J";
    let mut stdout = std::io::stdout();
    let redraws = format == Format::Markdown && stdout.is_terminal();
    let parting = match format {
        Format::Markdown if redraws => CLEAR,
        Format::Json => "",
        _ => "---\n",
    };
    let pause = Timespec::try_from(WAIT_POLL).expect("the spec's pause is short");
    let mut shown = String::new();
    loop {
        let overview = look()?;
        let facts = to_value(&overview).to_string();
        let text = Output::of(format, Ok(overview)).stdout;
        // A terminal also follows the ages of things.
        let present = if redraws { text.clone() } else { facts };
        if present != shown && write!(stdout, "{parting}{text}").is_err() {
            return Ok(());
        }
        shown = present;
        if poll(&mut [PollFd::new(&stdout, PollFlags::empty())], Some(&pause)).is_ok_and(|hung_up| hung_up > 0) {
            return Ok(());
        }
    }
}
