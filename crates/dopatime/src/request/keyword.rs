//! The values of the keywords that a task's fit declares.

use dopatime_tasks::data::{Given, KeywordKind};

use super::finite;

/// A word as it was typed, as the kind of value that its keyword takes.
pub(crate) fn read_keyword(kind: KeywordKind, text: &str) -> Result<Given, &'static str> {
    Ok(match kind {
        KeywordKind::Text => text.into(),
        KeywordKind::Number => finite(text)?.into(),
        KeywordKind::NumberOrText => finite(text).map_or(text.into(), Given::Number),
        KeywordKind::List => Given::List(text.split(',').map(Into::into).collect()),
        KeywordKind::Assignments => Given::List(vec![text.into()]),
    })
}
