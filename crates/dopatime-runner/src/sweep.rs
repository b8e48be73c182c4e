//! The text form of a sweep.

use dopatime_tasks::{Kind, Parameter, Value};

use crate::{ExperimentError, MAX_CELLS, rounded};

/// The values that `A,B,C` or `FROM:TO:COUNT` stands for in a sweep of `parameter`.
///
/// ```
/// use dopatime_runner::sweep_values;
/// use dopatime_runner::tasks::{Task, Value};
///
/// let blur = Task::named("mfft")?.parameter("memory_blur")?;
/// assert_eq!(sweep_values(blur, "0:0.3:4")?, [0.0, 0.1, 0.2, 0.3].map(Value::Number));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn sweep_values(parameter: &Parameter, text: &str) -> Result<Vec<Value>, ExperimentError> {
    let name = parameter.name;
    let refuse = |cause: &str| {
        let text: String = text.chars().take(60).collect();
        ExperimentError::Design(format!("the sweep of {name}, `{}`, {cause}", text.escape_debug()))
    };
    if !text.contains(':') {
        let items =
            text.trim().trim_start_matches('[').trim_end_matches(']').split(',').map(str::trim);
        let padded = |item: &str| matches!(item.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if items.clone().skip(1).any(padded) {
            return Err(refuse("seems to have a decimal comma; write decimals with a point"));
        }
        return items.map(|item| Ok(parameter.check(&item.to_owned().into())?)).collect();
    }
    let numbers: Option<Vec<f64>> = text.split(':').map(|part| part.trim().parse().ok()).collect();
    let Some(&[from, to, count]) = numbers.as_deref() else {
        return Err(refuse("must be A,B,C or FROM:TO:COUNT"));
    };
    if !(2.0..=MAX_CELLS as f64).contains(&count) || count.fract() != 0.0 {
        return Err(refuse(&format!(
            "has {} values, and must have from 2 to {MAX_CELLS}",
            Value::Number(count)
        )));
    }
    parameter.check(&from.into())?;
    parameter.check(&to.into())?;
    let value = |index: u32| {
        let share = f64::from(index) / (count - 1.0);
        // Twelve digits, so that a tenth of 0.3 is 0.03 and not 0.029999999999999995.
        let x = rounded(from * (1.0 - share) + to * share, 12);
        let x = if x.abs() < 1e-12 * (to - from).abs() {
            0.0
        } else {
            x.clamp(from.min(to), from.max(to))
        };
        if matches!(parameter.kind, Kind::Whole | Kind::List) && x.fract() != 0.0 {
            return Err(refuse(&format!("reaches {x}, but {name} is a whole number")));
        }
        Ok(x.into())
    };
    (0..count as u32).map(value).collect()
}
