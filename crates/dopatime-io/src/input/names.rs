//! What tables and messages call files and users' text.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::FileError;

/// The path that stands for standard input.
pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// What errors call a file.
pub(crate) fn shown(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

/// A user's text, short and safe enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    let short: String =
        text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{short}{}`", if text.chars().count() > 40 { "…" } else { "" })
}

/// The first few of some items, and how many more there are.
pub(crate) fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 10;
    let more = items.len().saturating_sub(SHOWN);
    let list = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{list} and {more} more") } else { list }
}

/// Each file's name, with as much of its path as tells it from the others.
pub(crate) fn short_names(files: &[PathBuf]) -> Result<Vec<String>, FileError> {
    if files.is_empty() {
        return Err(FileError::general("name at least one file, or - for standard input"));
    }
    let mut paths = IndexMap::<PathBuf, PathBuf>::new();
    for file in files {
        let absolute = std::path::absolute(file).map_err(FileError::system(file))?;
        let canonical = absolute.canonicalize().unwrap_or_else(|_| absolute.clone());
        if paths.insert(canonical, absolute).is_some() {
            let cause = "it is given twice, so its trials would count twice";
            return Err(FileError::new(shown(file), cause));
        }
    }
    let deepest = paths.values().map(|path| path.iter().count()).max().unwrap_or(1);
    for parts in 1..=deepest {
        let names: IndexSet<_> = paths.values().map(|path| tail(path, parts)).collect();
        if names.len() == files.len() {
            return Ok(names.into_iter().collect());
        }
    }
    Ok(files.iter().map(|file| file.display().to_string()).collect())
}

/// The last `parts` of a path.
pub(crate) fn tail(path: &Path, parts: usize) -> String {
    let all: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    all[all.len().saturating_sub(parts)..].join("/")
}
