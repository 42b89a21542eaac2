//! The command line: it makes the context, calls `app`, and shows the reply. No other layer prints.

pub mod demo;
pub mod dispatch;
pub mod figures;
pub mod manual;
pub mod output;
pub mod progress;
pub mod report;
pub mod screen;
pub mod terminal;
pub mod views;
pub mod watch;
