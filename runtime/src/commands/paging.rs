//! The part of a long list that a reply shows.

use loopx_generated::cli::Page;
use serde::Serialize;

use crate::screen::counted;

/// How a page of a list stands to the whole.
#[derive(Serialize)]
pub struct Paging {
    total: i64,
    /// Rows that are not on this page.
    omitted: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<i64>,
}

impl Paging {
    pub fn of(page: &Page, shown: usize, total: i64) -> Paging {
        let end = page.offset.saturating_add(shown as i64);
        Paging { total, omitted: total - shown as i64, next_offset: (end < total).then_some(end) }
    }

    /// What to say for an empty page, which may lie past the end of a list.
    pub fn nothing(&self, if_none_at_all: &str) -> String {
        match self.total {
            0 => if_none_at_all.to_owned(),
            total => format!("The list has only {}; give a smaller --offset.", counted(total, "row")),
        }
    }

    pub fn footer(&self) -> String {
        self.next_offset
            .map(|next| format!("\n{} more of {}; --offset {next} shows the next.", self.total - next, self.total))
            .unwrap_or_default()
    }
}
