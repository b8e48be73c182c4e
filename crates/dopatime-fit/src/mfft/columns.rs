//! The columns of MFFT data.

use dopatime_tasks::data::{
    Choice, Column, DataError, DataLayout, Keyword, KeywordKind, Order, Response, Variable,
};

const TRIAL_SECONDS: Keyword = Keyword {
    name: "trial_seconds",
    kind: KeywordKind::NumberOrText,
    placeholder: "COL|SECONDS",
    help: "The column of trial lengths, in whole seconds; or the length of each --correct column (default: trial_seconds)",
};
const CORRECT: Keyword = Keyword {
    name: "correct",
    kind: KeywordKind::Text,
    placeholder: "COL",
    help: "The column of 0 or 1 for each trial, or with --total of counts; or a column for each length (default: correct)",
};
const CHILD: Keyword = Keyword {
    name: "child",
    kind: KeywordKind::List,
    placeholder: "COL,...",
    help: "The columns that tell children apart (default: group and subject, or the file)",
};

fn check_length(seconds: f64) -> Result<(), DataError> {
    let length = super::task().parameter("trial_seconds").expect("it is declared");
    if length.check(&seconds.into()).is_ok() {
        return Ok(());
    }
    let (least, most) = length.range;
    Err(DataError(format!("a trial's length must be whole seconds from {least} to {most}")))
}

pub(super) const LAYOUT: DataLayout = DataLayout {
    variables: &[Variable {
        column: Column { keyword: TRIAL_SECONDS, usual: &["trial_seconds"] },
        check: check_length,
    }],
    response: Response::Choice(Choice {
        column: Column { keyword: CORRECT, usual: &["correct"] },
        codes: &[["0", "1"], ["false", "true"], ["incorrect", "correct"], ["no", "yes"]],
        naming: None,
    }),
    order: Order::Kept,
    subjects: Some(Column { keyword: CHILD, usual: &["subject", "participant", "child"] }),
};
