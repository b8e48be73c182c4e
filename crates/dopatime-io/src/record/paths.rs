//! Paths that still lead to the data after a move, and do not tell whose home they were in.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// Stands for the user's home folder.
const HOME: &str = "~";

/// Whether a source of data is a file, and not standard input or a data frame.
pub(super) fn is_path(name: &str) -> bool {
    name != "-" && !name.starts_with("<data frame")
}

/// An absolute path through no links, so that `..` means what it seems to. The last name stays as
/// it is, because a data file's name can be a label.
pub(super) fn physical(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    match (absolute.parent().map(Path::canonicalize), absolute.file_name()) {
        (Some(Ok(folder)), Some(name)) => folder.join(name),
        _ => absolute,
    }
}

fn home() -> Option<PathBuf> {
    std::env::home_dir()?.canonicalize().ok()
}

/// The way to `file` from `folder`, both of which are physical.
pub(super) fn portable(file: &Path, folder: &Path) -> PathBuf {
    // From outside the home folder, the way in would spell out its name.
    let home = home().filter(|home| !folder.starts_with(home));
    let way = match home.and_then(|home| file.strip_prefix(home).ok()) {
        Some(within_home) => Path::new(HOME).join(within_home),
        None => match pathdiff::diff_paths(file, folder) {
            Some(way) if way.starts_with(HOME) => Path::new(".").join(way),
            Some(way) => way,
            None => file.into(),
        },
    };
    way.to_string_lossy().replace(MAIN_SEPARATOR, "/").into()
}

/// Where a `stored` path leads from the physical `folder`.
pub(super) fn resolve(stored: &Path, folder: &Path) -> PathBuf {
    if let Ok(within_home) = stored.strip_prefix(HOME)
        && let Some(home) = home()
    {
        return home.join(within_home);
    }
    if stored.is_absolute() {
        return stored.into();
    }
    let mut path = folder.to_owned();
    for step in stored.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            name => path.push(name),
        }
    }
    path
}
