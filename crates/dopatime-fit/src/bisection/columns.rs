//! The columns of bisection data.

use dopatime_tasks::data::{
    Choice, Column, DataLayout, Keyword, KeywordKind, Order, Response, Variable,
};

const fn keyword(name: &'static str, placeholder: &'static str, help: &'static str) -> Keyword {
    Keyword { name, kind: KeywordKind::Text, placeholder, help }
}

const DURATION: Keyword =
    keyword("duration", "COL", "The column of durations, in any unit (default: duration)");
const RESPONSE: Keyword = keyword(
    "response",
    "COL",
    "The column of answers, or with --total of counts of long answers (default: response)",
);
const SHORT: Keyword = keyword("short", "VALUE", "The code for short, or a column that holds it");
const LONG: Keyword = keyword(
    "long",
    "VALUE",
    "The code for long, or a column that holds it. 0/1, S/L, short/long and true/false need none",
);

pub(super) const LAYOUT: DataLayout = DataLayout {
    variables: &[Variable {
        column: Column { keyword: DURATION, usual: &["duration"] },
        check: super::counts::check_duration,
    }],
    response: Response::Choice(Choice {
        column: Column { keyword: RESPONSE, usual: &["response", "n_long"] },
        codes: &[["0", "1"], ["S", "L"], ["short", "long"], ["false", "true"]],
        naming: Some([SHORT, LONG]),
    }),
    order: Order::Ignored,
    subjects: None,
};
