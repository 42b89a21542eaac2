//! `/loopx`: the packets, the task bodies, the skills and the commands over every project.

mod global;
mod packets;
mod skills;
