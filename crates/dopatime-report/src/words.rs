//! Numbers, names and lists as people write them.

use dopatime_fit::Unit;
use dopatime_tasks::Parameter;

/// A name from code, such as `appetite_gain`, as words.
pub(crate) fn in_words(name: &str) -> String {
    let word = |word| match word {
        "sd" => "SD",
        "cv" => "CV",
        word => word,
    };
    Vec::from_iter(name.split('_').map(word)).join(" ")
}

/// Some `text` with a capital first letter.
pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first: String = letters.by_ref().take(1).flat_map(char::to_uppercase).collect();
    first + letters.as_str()
}

/// A note or an answer as a sentence.
pub(crate) fn sentence(note: &str) -> String {
    capitalised(note) + "."
}

/// An axis's label, from some `words` and a `unit`, which may be empty.
pub(crate) fn axis_label(words: &str, unit: &str) -> String {
    let words = capitalised(words);
    if unit.is_empty() { words } else { format!("{words} ({unit})") }
}

/// "trial length 5 s", from a `value` on an axis with the `label` "Trial length (s)".
pub(crate) fn at_value(label: &str, value: impl std::fmt::Display) -> String {
    let (words, unit) = label.split_once(" (").unwrap_or((label, ""));
    // What follows a comma, and a unit of several words, only explain the axis.
    let words = words.split(',').next().unwrap_or(words).to_lowercase();
    let unit = if unit.contains(' ') { "" } else { unit.trim_end_matches(')') };
    format!("{words} {value} {unit}").trim_end().into()
}

/// A `unit` as text, given that of the data's times. There is none if it is not known.
pub(crate) fn known_unit(unit: Unit, time_unit: Option<&str>) -> Option<String> {
    match (unit, time_unit) {
        (Unit::Fixed(unit), _) | (Unit::Time, Some(unit)) => Some(unit.into()),
        (Unit::PerTime, Some(unit)) => Some(format!("per {unit}")),
        (Unit::None | Unit::Time | Unit::PerTime, _) => None,
    }
}

/// The same for an axis, which says what kind of unit it is even if it cannot say which.
pub(crate) fn axis_unit(unit: Unit, time_unit: Option<&str>) -> String {
    let unknown = match unit {
        Unit::Time => "time units",
        Unit::PerTime => "per time unit",
        Unit::None | Unit::Fixed(_) => "",
    };
    known_unit(unit, time_unit).unwrap_or(unknown.into())
}

/// The label of a simulated `parameter`'s axis.
pub(crate) fn parameter_label(parameter: &Parameter) -> String {
    axis_label(&in_words(parameter.name), parameter.unit)
}

/// "a", "a and b", or "a, b and c".
pub(crate) fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// "1 subject" or "2 subjects".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A share as a percentage. It is rounded down, so that one just under a threshold is seen to be.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

/// The decimal places that give a number of this `size` so many significant `digits`.
fn places(size: f64, digits: i32) -> i32 {
    if size > 0.0 { digits - 1 - size.log10().floor() as i32 } else { 0 }
}

fn rounded(value: f64, places: i32) -> String {
    let text = if value == 0.0 {
        "0".into()
    } else if (-6..=7).contains(&places) {
        format!("{value:.*}", places.max(0) as usize)
    } else {
        format!("{value:.2e}")
    };
    text.replace('-', "−")
}

/// A number to three significant digits.
pub(crate) fn number(value: f64) -> String {
    rounded(value, places(value.abs(), 3))
}

/// "2.73 s (2.47 to 3.00)", where " s" is the `unit`. There are enough digits to show the interval's
/// width, and on which side of 0 its ends are.
pub(crate) fn with_interval(value: f64, interval: Option<(f64, f64)>, unit: &str) -> String {
    let Some((low, high)) = interval else { return number(value) + unit };
    let usual = places(low.abs().max(high.abs()), 3);
    let needed = places(high - low, 2).max(places(low.abs().min(high.abs()), 1));
    let places = needed.clamp(usual, usual + 2);
    let [value, low, high] = [value, low, high].map(|own| rounded(own, places));
    format!("{value}{unit} ({low} to {high})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_keeps_the_digits_that_matter() {
        assert_eq!(with_interval(2.7312, Some((2.468, 2.996)), " s"), "2.73 s (2.47 to 3.00)");
        assert_eq!(with_interval(512.34, Some((511.9, 512.8)), ""), "512.34 (511.90 to 512.80)");
        assert_eq!(with_interval(-0.8, Some((-1.61, -0.004)), ""), "−0.800 (−1.610 to −0.004)");
        assert_eq!(with_interval(0.01, Some((0.0, 0.123)), ""), "0.010 (0 to 0.123)");
        assert_eq!(with_interval(3.2e-9, None, ""), "3.20e−9");
        assert_eq!(percent(0.9496), "94.9%");
    }
}
