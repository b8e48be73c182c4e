//! The tests of `--where`.

use std::cmp::Ordering;

use super::labels::matches;
use super::number::loose;

#[derive(Clone, Debug)]
pub(super) enum Test {
    /// The cell is one of these values or, with `false`, none of them.
    Among(Vec<String>, bool),
    /// The cell is on this side of a number or, with `true`, equal to it.
    Beyond(f64, Ordering, bool),
}

impl Test {
    /// The column's name and the test, from text such as `block>2`.
    pub fn parse(text: &str) -> Result<(&str, Self), String> {
        let wrong = || {
            format!(
                "--where needs COL=VALUE, COL!=VALUE, COL<NUMBER or COL>NUMBER, but has `{text}`"
            )
        };
        let (column, rest) =
            text.split_at(text.find(['=', '!', '<', '>']).filter(|&at| at > 0).ok_or_else(wrong)?);
        let sign = ["==", "!=", "<=", ">=", "=", "<", ">"]
            .into_iter()
            .find(|sign| rest.starts_with(sign))
            .ok_or_else(wrong)?;
        let value = rest[sign.len()..].trim();
        let side = if sign.starts_with('<') { Ordering::Less } else { Ordering::Greater };
        let test = match sign {
            "=" | "==" | "!=" => Self::Among(
                value.split(',').map(|value| value.trim().into()).collect(),
                sign != "!=",
            ),
            _ => Self::Beyond(loose(value).ok_or_else(wrong)?, side, sign.len() == 2),
        };
        Ok((column.trim(), test))
    }

    /// Whether it holds of a cell. `number` reads the cell, if that is needed.
    pub fn holds<E>(
        &self,
        cell: &str,
        number: impl FnOnce() -> Result<Option<f64>, E>,
    ) -> Result<bool, E> {
        Ok(match self {
            Self::Among(values, wanted) => {
                values.iter().any(|value| matches(cell, value)) == *wanted
            }
            Self::Beyond(limit, side, or_equal) => number()?
                .is_some_and(|x| x.partial_cmp(limit) == Some(*side) || (*or_equal && x == *limit)),
        })
    }
}
