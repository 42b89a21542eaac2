//! `loopx run`, with a scripted `generic-cli` host.

mod caps;
mod earned;
mod others;
mod signals;
mod steps;
mod telling;

use loopx_tests::looping::*;
use loopx_tests::{Project, Reply, eventually};
use serde_json::{Value, json};
