//! Lists of numbers in a cell.

use super::number::{Doubtful, Mark, Numbers, is_blank, without_gaps};

/// What Python, NumPy, R and MATLAB put around a list.
const BRACKETS: [(&str, &str); 5] =
    [("[", "]"), ("(", ")"), ("c(", ")"), ("{", "}"), ("array([", "])")];

/// What is between a cell's brackets, if it has them.
pub(crate) fn inside_brackets(text: &str) -> Option<&str> {
    BRACKETS.iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
}

/// An item without the comma after it, its quotation marks, or NumPy's `np.float64(...)`.
fn bare(item: &str) -> &str {
    let item = item.trim_end_matches(',').trim_matches(['\'', '"']);
    let typed = item.strip_prefix("np.").and_then(|call| call.strip_suffix(')')?.split_once('('));
    typed.map_or(item, |(_, number)| number)
}

/// Reads the lists of one column of one file.
#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    /// Whether commas have been seen to separate items with no brackets or spaces, as in `1.5,2.5`.
    has_bare_commas: bool,
    /// The first cell, such as `2,950.5`, that was taken for one number and could be two.
    taken_for_one: Option<Doubtful>,
}

impl Lists {
    /// Adds a cell's numbers to `values`, and gives its count of blanks or its first unreadable item.
    #[inline]
    pub fn parse<'a>(
        &mut self,
        numbers: &mut Numbers,
        cell: &'a str,
        line: u64,
        values: &mut Vec<f64>,
    ) -> Result<u64, &'a str> {
        let is_plain = cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
        if is_plain || without_gaps(cell).is_some() {
            values.push(numbers.parse(cell, line).ok_or(cell)?);
            return Ok(0);
        }
        let has_point = numbers.given.map_or(cell.contains('.'), |mark| mark == Mark::Point);
        if has_point && !self.has_bare_commas && Mark::Point.without_thousands(cell).is_some() {
            self.taken_for_one.get_or_insert_with(|| Doubtful { line, text: cell.into() });
            values.push(numbers.parse(cell, line).ok_or(cell)?);
            return Ok(0);
        }

        let splits_at_commas = splits_at_commas(cell, numbers.given);
        let text = inside_brackets(cell).unwrap_or(cell);
        if splits_at_commas {
            numbers.prove(Mark::Point);
            self.has_bare_commas |= text == cell && !text.contains(' ');
        }
        let separates =
            |c: char| c.is_whitespace() || c == ';' || c == '|' || (c == ',' && splits_at_commas);
        let mut blanks = 0;
        for item in text.split(separates).map(bare).filter(|item| !item.is_empty()) {
            if is_blank(item) {
                blanks += 1;
                continue;
            }
            // `12,15` alone could be two times.
            if item == text && item.contains(',') {
                numbers.suspect(Mark::Comma, item, line);
            }
            values.push(numbers.parse(item, line).ok_or(item)?);
        }
        Ok(blanks)
    }

    /// The line of a cell that could be read in two ways, and what to say of it.
    pub fn doubt(&self) -> Option<(u64, String)> {
        let Doubtful { line, text } = self.taken_for_one.as_ref()?;
        let cause = format!(
            "`{text}` may be one number or a list, as other cells are; put lists in brackets"
        );
        self.has_bare_commas.then_some((*line, cause))
    }
}

/// Whether the commas in a cell are between its items, and not inside them.
fn splits_at_commas(cell: &str, given: Option<Mark>) -> bool {
    if !cell.contains(',') || cell.contains([';', '|']) {
        return false;
    }
    match given {
        Some(mark) => mark == Mark::Point,
        None => {
            let is_spaced = cell.contains(char::is_whitespace);
            inside_brackets(cell).is_some()
                || cell.contains('.')
                || cell.contains(", ")
                || (!is_spaced && cell.matches(',').count() > 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::number::doubt;
    use super::*;

    /// The cells' numbers, or `None` if any is unreadable or in doubt.
    fn read(cells: &[&str], given: Option<Mark>, separator: u8) -> Option<Vec<f64>> {
        let mut numbers = Numbers::new(given);
        let mut lists = Lists::default();
        let mut values = Vec::new();
        for cell in cells {
            lists.parse(&mut numbers, cell, 1, &mut values).ok()?;
        }
        doubt(&[numbers], Some(separator)).or(lists.doubt()).is_none().then_some(values)
    }

    #[test]
    fn a_number_is_read_only_when_it_can_mean_one_thing() {
        assert_eq!(read(&["1,250", "0,5"], None, b';'), Some(vec![1.25, 0.5]));
        assert_eq!(read(&["1.250", "7"], None, b','), Some(vec![1.25, 7.0]));
        assert_eq!(read(&["1.250", "750", "2.5"], None, b','), Some(vec![1.25, 750.0, 2.5]));
        assert_eq!(read(&["1.250", "750"], Some(Mark::Comma), b';'), Some(vec![1250.0, 750.0]));
        assert_eq!(
            read(&["[1, 2.5]", "3;4", "5 −6", "c(7,8)", "array([9., 10.])"], None, b','),
            Some(vec![1.0, 2.5, 3.0, 4.0, 5.0, -6.0, 7.0, 8.0, 9.0, 10.0])
        );
        assert_eq!(read(&["1,5;2,5", "1,5 2,5"], None, b'\t'), Some(vec![1.5, 2.5, 1.5, 2.5]));
        let spaced = read(&["1\u{a0}234,5", "1 234,5"], None, b';');
        assert_eq!(spaced, Some(vec![1234.5, 1.0, 234.5]));
        assert_eq!(Numbers::default().parse("1 234 567", 1), Some(1_234_567.0));
        assert_eq!(Numbers::default().parse("1 23", 1), None);
        assert_eq!(read(&["1,234.5"], None, b','), Some(vec![1234.5]));
        assert_eq!(read(&["1.5,2", "1,234.5"], None, b','), Some(vec![1.5, 2.0, 1.0, 234.5]));
        assert_eq!(read(&["1.250", "750"], None, b','), None);
        for cells in [
            &["1,250", "750"][..],
            &["1.250", "7"],
            &["1.250", "0,5"],
            &["1,2,3", "12,15"],
            &["1,234.5", "1.5,2"],
            &["0.37.72"],
            &["12.345.678"],
            &["inf"],
        ] {
            assert_eq!(read(cells, None, b';'), None, "{cells:?}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_cell_gives_finite_numbers_or_an_error(cell in "[-−+0-9.,;| e\\[\\]()cNA'é]{0,12}", given in 0..3_usize) {
            let values = read(&[&cell], [None, Some(Mark::Point), Some(Mark::Comma)][given], b';');
            prop_assert!(values.into_iter().flatten().all(f64::is_finite));
        }

        #[test]
        fn a_written_list_reads_back(values in prop::collection::vec(0..99_999_u32, 2..6), between in "; ?| |\\||, ") {
            let values: Vec<f64> = values.iter().map(|&x| f64::from(x) / 100.0).collect();
            let cell = values.iter().map(f64::to_string).collect::<Vec<_>>().join(&between);
            prop_assert_eq!(read(&[&cell], None, b','), Some(values));
        }
    }
}
