//! Numbers, and lists of them in a cell, with either decimal mark.

use serde::{Deserialize, Serialize};

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// 1.5
    Point,
    /// 1,5
    Comma,
}

impl Mark {
    fn sign(self) -> char {
        ['.', ','][self as usize]
    }

    fn other(self) -> Self {
        [Self::Comma, Self::Point][self as usize]
    }
}

/// Whether a cell says that it has no value.
pub(crate) fn is_blank(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_digit())
        && ["", "na", "n/a", "nan", "none", "null", "#n/a", "<na>", ".", "[]"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
}

fn plain(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| x.is_finite())
}

/// A number with either mark, for uses in which a thousands mark would do no harm.
pub(crate) fn loose(text: &str) -> Option<f64> {
    plain(text).or_else(|| text.contains(',').then(|| plain(&text.replace(',', ".")))?)
}

/// Whether `mark` could be separating thousands in these digits.
fn grouped(digits: &str, mark: Mark) -> bool {
    let mut groups = digits.trim_start_matches(['-', '+']).split(mark.sign());
    let first = groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    first && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Reads one file's numbers.
///
/// `1,250` is taken for a decimal, and [`doubt`](Self::doubt) says at the end if the file's other
/// numbers do not bear that out.
#[derive(Debug, Default)]
pub(super) struct Numbers {
    given: Option<Mark>,
    separator: Option<u8>,
    /// For each mark, whether it has been seen where it could only be a decimal mark.
    proven: [bool; 2],
    /// For each mark, the first line and number in which it could be something else.
    unproven: [Option<(u64, String)>; 2],
}

impl Numbers {
    pub fn new(given: Option<Mark>, separator: Option<u8>) -> Self {
        Self { given, separator, ..Self::default() }
    }

    fn suspect(&mut self, mark: Mark, text: &str, line: u64) {
        self.unproven[mark as usize].get_or_insert_with(|| (line, text.into()));
    }

    /// A number that is only digits and a point.
    #[inline(always)]
    pub fn simple(&mut self, text: &str, line: u64) -> Option<f64> {
        let (mut whole, mut point) = (0_u64, false);
        for byte in text.bytes() {
            match byte {
                b'0'..=b'9' => whole = whole.wrapping_mul(10).wrapping_add((byte - b'0').into()),
                b'.' => point = true,
                _ => return None,
            }
        }
        match point {
            false if (1..16).contains(&text.len()) => Some(whole as i64 as f64),
            true if self.given.is_none()
                && self.proven == [true, false]
                && self.unproven[0].is_some() =>
            {
                plain(text)
            }
            _ => self.marked(text, line),
        }
    }

    #[inline]
    pub fn parse(&mut self, text: &str, line: u64) -> Option<f64> {
        self.simple(text, line).or_else(|| self.marked(text, line))
    }

    fn marked(&mut self, text: &str, line: u64) -> Option<f64> {
        if let Some(size) = text.strip_prefix('−').filter(|size| !size.starts_with(['−', '-', '+']))
        {
            return self.parse(size, line).map(|x| -x);
        }
        let Some(last) = text.bytes().rposition(|byte| byte == b'.' || byte == b',') else {
            return plain(text);
        };
        let found = if text.as_bytes()[last] == b'.' { Mark::Point } else { Mark::Comma };
        // A workbook's and a data frame's own numbers are spelt with a point, whatever the country.
        let native = found == Mark::Point && self.separator.is_none();
        let mark = self.given.filter(|_| !native).unwrap_or(found);
        let whole = text.split(mark.sign()).next().unwrap_or(text);
        if whole.contains(mark.other().sign()) {
            let ungrouped = whole.replace(mark.other().sign(), "")
                + &text[whole.len()..].replace(mark.sign(), ".");
            self.proven[mark as usize] = true;
            return plain(&ungrouped).filter(|_| grouped(whole, mark.other()));
        }
        let value = if mark == Mark::Point { plain(text) } else { loose(text) }?;
        match text.len() - last == 4 && grouped(text, mark) {
            _ if native => {}
            true => self.suspect(mark, text, line),
            false => self.proven[mark as usize] = true,
        }
        Some(value)
    }

    /// Adds a cell's numbers to `values`, and gives its count of blanks or its first unreadable item.
    pub fn list<'a>(
        &mut self,
        text: &'a str,
        line: u64,
        values: &mut Vec<f64>,
    ) -> Result<u64, &'a str> {
        if let Some(value) = self.simple(text, line) {
            values.push(value);
            return Ok(0);
        }
        let brackets = [("[", "]"), ("(", ")"), ("c(", ")"), ("{", "}")];
        let inside =
            brackets.iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
        let (text, mut blanks) = (inside.unwrap_or(text), 0);
        let spaced = text.trim().contains(char::is_whitespace);
        let by_commas = text.contains(',')
            && !text.contains([';', '|'])
            && match self.given {
                Some(mark) => mark == Mark::Point || text.contains(", "),
                None => {
                    inside.is_some()
                        || text.contains('.')
                        || text.contains(", ")
                        || (!spaced && text.matches(',').count() > 1)
                }
            };
        let commas_inside = self.given == Some(Mark::Comma) || !by_commas;
        self.proven[Mark::Point as usize] |= !commas_inside;
        let separates =
            |c: char| c.is_whitespace() || c == ';' || c == '|' || (c == ',' && !commas_inside);
        for item in text
            .split(separates)
            .map(|item| item.trim_end_matches(',').trim_matches(['\'', '"']))
            .filter(|item| !item.is_empty())
        {
            if is_blank(item) {
                blanks += 1;
                continue;
            }
            // `12,15` alone could be two times.
            if item == text && item.contains(',') {
                self.suspect(Mark::Comma, item, line);
            }
            values.push(self.parse(item, line).ok_or(item)?);
        }
        Ok(blanks)
    }

    /// The line of a number that could be read in two ways, and what to say of it.
    pub fn doubt(&self) -> Option<(u64, String)> {
        [Mark::Comma, Mark::Point].into_iter().filter(|_| self.given.is_none()).find_map(|mark| {
            let (line, text) = self.unproven[mark as usize].as_ref()?;
            let usual = mark == Mark::Point && self.separator != Some(b';');
            let settled = (usual || self.proven[mark as usize]) && !self.proven[mark.other() as usize];
            let sign = mark.sign();
            (!settled).then(|| (*line, format!("the `{sign}` in `{text}` may be a decimal mark or a separator; say which the file has with --decimal point or --decimal comma")))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// The cells' numbers, or `None` if any is unreadable or in doubt.
    fn read(cells: &[&str], given: Option<Mark>, separator: u8) -> Option<Vec<f64>> {
        let (mut numbers, mut values) = (Numbers::new(given, Some(separator)), Vec::new());
        cells.iter().try_for_each(|cell| numbers.list(cell, 1, &mut values).map(drop)).ok()?;
        numbers.doubt().is_none().then_some(values)
    }

    #[test]
    fn a_number_is_read_only_when_it_can_mean_one_thing() {
        assert_eq!(read(&["1,250", "0,5"], None, b';'), Some(vec![1.25, 0.5]));
        assert_eq!(read(&["1.250", "750"], None, b','), Some(vec![1.25, 750.0]));
        assert_eq!(read(&["1.250", "750"], Some(Mark::Comma), b';'), Some(vec![1250.0, 750.0]));
        assert_eq!(
            read(&["[1, 2.5]", "3;4", "5 −6", "c(7,8)"], None, b','),
            Some(vec![1.0, 2.5, 3.0, 4.0, 5.0, -6.0, 7.0, 8.0])
        );
        assert_eq!(read(&["1,5;2,5", "1,5 2,5"], None, b'\t'), Some(vec![1.5, 2.5, 1.5, 2.5]));
        assert_eq!(Numbers::default().parse("1,234.5", 1), Some(1234.5));
        for cells in [
            &["1,250", "750"][..],
            &["1.250", "750"],
            &["1.250", "0,5"],
            &["1,2,3", "12,15"],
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
