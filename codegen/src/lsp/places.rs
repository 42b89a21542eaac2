//! An editor's way to name files and places, and ours: URIs and UTF-16 columns; paths and bytes.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn path(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let path = percent_decode_str(uri.path().as_str()).decode_utf8().ok()?;
    Some(PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path }))
}

pub fn uri(path: &Path) -> Option<Uri> {
    let path = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}

pub fn range(text: &str, start: usize, end: usize) -> Range {
    let position = |offset: usize| {
        let before = &text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position::new(before.matches('\n').count() as u32, line.encode_utf16().count() as u32)
    };
    Range::new(position(start), position(end))
}

/// A column past the end of its line means the end of that line.
pub fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let (line, mut units) = (text[start..].lines().next().unwrap_or_default(), 0);
    let is_past = |(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > position.character as usize
    };
    start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at)
}
