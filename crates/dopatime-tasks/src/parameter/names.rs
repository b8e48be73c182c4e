//! Names as people type them.

use std::fmt;

/// Whether two names are the same but for letter case, outer spaces, and `-` or a space for `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    let plain = |c: char| match c {
        '-' => '_',
        _ if c.is_whitespace() => '_',
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    a.trim().chars().map(plain).eq(b.trim().chars().map(plain))
}

/// A name that is none of those allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    what: String,
    found: String,
    nearest: Option<String>,
    allowed: Vec<String>,
}

impl std::error::Error for UnknownName {}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no {} `{}`", self.what, self.found.escape_debug())?;
        if let Some(nearest) = &self.nearest {
            write!(f, "; did you mean `{nearest}`?")?;
        }
        let shown = self.allowed.len().min(40);
        let more = if shown < self.allowed.len() { ", …" } else { "" };
        match shown {
            0 => Ok(()),
            _ => write!(f, " (choose from {}{more})", self.allowed[..shown].join(", ")),
        }
    }
}

/// The position of `name` among those `allowed`, or an error that offers the nearest.
///
/// `what` says what kind of thing is named, as in "mfft parameter".
pub fn find_name<'a>(
    what: impl fmt::Display,
    name: &str,
    allowed: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, UnknownName> {
    let exact = allowed.clone().position(|allowed| allowed == name);
    exact.or_else(|| allowed.clone().position(|allowed| same_name(allowed, name))).ok_or_else(
        || {
            let found: String = name.chars().take(60).collect();
            let typed = found.trim().to_lowercase();
            let likeness = |allowed: &str| {
                let allowed = allowed.to_lowercase();
                let part = typed.len() > 2 && allowed.contains(&typed);
                strsim::normalized_damerau_levenshtein(&allowed, &typed)
                    + if part { 0.4 } else { 0.0 }
            };
            let nearest = allowed.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            UnknownName {
                what: what.to_string(),
                nearest: nearest.filter(|nearest| likeness(nearest) > 0.3).map(Into::into),
                allowed: allowed.map(Into::into).collect(),
                found,
            }
        },
    )
}
