//! The columns of delay choice data.

use dopatime_tasks::data::{
    Choice, Column, DataLayout, Keyword, KeywordKind, Order, Response, Variable,
};

use super::offers::check_amount;

/// A part of an offer, whose column is usually called by its keyword's name.
const fn part(name: &'static [&'static str; 1], help: &'static str) -> Variable {
    let keyword =
        Keyword { name: name[0], kind: KeywordKind::NumberOrText, placeholder: "COL|N", help };
    Variable { column: Column { keyword, usual: name }, check: check_amount }
}

const CHOICE: Keyword = Keyword {
    name: "choice",
    kind: KeywordKind::Text,
    placeholder: "COL",
    help: "The column of choices, where 1, true or large is the large reward; or with --total of counts of those (default: choice)",
};
const SMALL: Keyword = Keyword {
    name: "small",
    kind: KeywordKind::Text,
    placeholder: "VALUE",
    help: "The code for a choice of the small reward, or a column that holds it",
};
const LARGE: Keyword = Keyword {
    name: "large",
    kind: KeywordKind::Text,
    placeholder: "VALUE",
    help: "The code for a choice of the large reward, or a column that holds it. 0/1, false/true, small/large and SS/LL need none",
};

pub(super) const LAYOUT: DataLayout = DataLayout {
    variables: &[
        part(
            &["small_reward"],
            "The column of small rewards, in any unit, or the one small reward (default: small_reward)",
        ),
        part(
            &["small_delay"],
            "The column of their delays, in any unit, or the one delay (default: small_delay)",
        ),
        part(
            &["large_reward"],
            "The column of large rewards, or the one large reward (default: large_reward)",
        ),
        part(
            &["large_delay"],
            "The column of their delays, or the one delay (default: large_delay)",
        ),
    ],
    response: Response::Choice(Choice {
        column: Column { keyword: CHOICE, usual: &["choice", "large", "n_large"] },
        codes: &[["0", "1"], ["false", "true"], ["small", "large"], ["SS", "LL"]],
        naming: Some([SMALL, LARGE]),
    }),
    order: Order::Ignored,
    subjects: None,
};
