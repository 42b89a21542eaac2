//! Which files make a spec, and their fingerprint. `loopxc` and the generated build script share this file.

use std::io;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 6] = ["loopx", "yaml", "yml", "md", "js", "txt"];
const MAX_DEPTH: usize = 16;
const MAX_ENTRIES: usize = 10_000;

/// Each file's name, relative to `dir` and with `/` between its parts, and its path. Sorted by name.
pub fn list(dir: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    let mut folders = vec![(String::new(), dir.to_path_buf(), 0)];
    let mut entries = 0;
    while let Some((prefix, folder, depth)) = folders.pop() {
        for entry in folder.read_dir()? {
            entries += 1;
            if entries > MAX_ENTRIES || depth > MAX_DEPTH {
                let limits = format!("it has over {MAX_ENTRIES} entries, or folders nested over {MAX_DEPTH} deep");
                return Err(io::Error::other(limits));
            }
            let entry = entry?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with('.') {
                continue;
            }
            if path.is_dir() {
                folders.push((format!("{prefix}{name}/"), path, depth + 1));
            } else if has_spec_extension(&name) {
                files.push((format!("{prefix}{name}"), path));
            }
        }
    }
    files.sort();
    Ok(files)
}

pub fn has_spec_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// A 64-bit FNV-1a hash of names and texts, the same with or without a BOM and whatever the line ends.
pub fn fingerprint<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for (name, text) in files {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        for byte in name.bytes().chain([0]).chain(text.bytes()).chain([0]) {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }
    format!("{hash:016x}")
}
