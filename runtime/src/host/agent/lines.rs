//! Splits a stream into lines, holding at most one of bounded length.

use std::ops::ControlFlow;

use loopx_generated::EVENT_MAX_BYTES;

#[derive(Default)]
pub struct Lines {
    line: Vec<u8>,
    too_long: bool,
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], mut hear: impl FnMut(&[u8]) -> ControlFlow<()>) -> ControlFlow<()> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.too_long |= self.line.len() + piece.len() > EVENT_MAX_BYTES as usize;
            if !self.too_long {
                self.line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                let Lines { line, too_long } = std::mem::take(self);
                if !too_long {
                    hear(&line)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
