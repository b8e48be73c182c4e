//! The columns of time reproduction data.

use dopatime_tasks::data::{Column, DataLayout, Keyword, KeywordKind, Order, Response, Variable};

const TARGET: Keyword = Keyword {
    name: "target",
    kind: KeywordKind::NumberOrText,
    placeholder: "COL|N",
    help: "The column of target durations, in any unit, or the one target (default: target)",
};
const RESPONSE: Keyword = Keyword {
    name: "response",
    kind: KeywordKind::Text,
    placeholder: "COL",
    help: "The column of reproduced durations, in the targets' unit and the order of testing (default: response)",
};

pub(super) const LAYOUT: DataLayout = DataLayout {
    variables: &[Variable {
        column: Column { keyword: TARGET, usual: &["target"] },
        check: super::trials::check_target,
    }],
    response: Response::Quantity(Column { keyword: RESPONSE, usual: &["response"] }),
    order: Order::Kept,
    subjects: None,
};
