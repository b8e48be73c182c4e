//! Tables of results, gathered a column at a time for NumPy.

use dopatime_runner::Entry;
use dopatime_tasks::Datum;
use foldhash::HashMap;
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

/// A column of results, in the narrowest type that holds its values so far.
pub(crate) enum Column {
    Whole(Vec<i64>),
    /// With NaN for no value.
    Real(Vec<f64>),
    Mixed(Mixed),
}

/// Values of any kind, each row as a place in a list.
#[derive(Default)]
pub(crate) struct Mixed {
    places: Vec<u32>,
    values: Vec<Entry>,
    place_of_text: HashMap<Box<str>, u32>,
}

impl Mixed {
    fn push(&mut self, datum: Datum) {
        let is_at = |place: &u32| self.values[*place as usize].datum() == datum;
        let known = match datum {
            Datum::Text(text) => self.place_of_text.get(text).copied(),
            _ => self.places.last().copied().filter(is_at),
        };
        let place = known.unwrap_or_else(|| {
            let place = self.values.len() as u32;
            self.values.push(datum.into());
            if let Datum::Text(text) = datum {
                self.place_of_text.insert(text.into(), place);
            }
            place
        });
        self.places.push(place);
    }
}

impl Column {
    pub fn push(&mut self, datum: Datum) {
        match (&mut *self, datum) {
            (Self::Whole(values), Datum::Whole(x)) => values.push(x),
            (Self::Real(values), Datum::Single(x)) => values.push(dopatime_io::widen(x)),
            (Self::Real(values), Datum::Empty | Datum::Whole(_) | Datum::Real(_)) => {
                values.push(datum.number().unwrap_or(f64::NAN))
            }
            (Self::Mixed(mixed), _) => mixed.push(datum),
            _ => {
                *self = self.widened_for(datum);
                self.push(datum);
            }
        }
    }

    /// The same values, in a type that can hold `datum` too.
    fn widened_for(&self, datum: Datum) -> Self {
        let mut wider = match datum {
            Datum::Text(_) | Datum::Flag(_) => Self::Mixed(Mixed::default()),
            _ => Self::Real(Vec::new()),
        };
        match self {
            Self::Whole(values) => values.iter().for_each(|&x| wider.push(x.into())),
            Self::Real(values) => {
                values.iter().for_each(|&x| wider.push((!x.is_nan()).then_some(x).into()))
            }
            Self::Mixed(_) => {}
        }
        wider
    }

    /// An array, or a pair of an array of places and a list of values.
    pub fn into_python(self, py: Python) -> PyResult<Py<PyAny>> {
        let value = |entry: &Entry| match entry.datum() {
            Datum::Text(text) => text.into_py_any(py),
            Datum::Flag(flag) => flag.into_py_any(py),
            Datum::Whole(x) => x.into_py_any(py),
            other => other.number().into_py_any(py),
        };
        match self {
            Self::Whole(values) => values.into_pyarray(py).into_py_any(py),
            Self::Real(values) => values.into_pyarray(py).into_py_any(py),
            Self::Mixed(Mixed { places, values, .. }) => {
                let values = values.iter().map(value).collect::<PyResult<Vec<_>>>()?;
                (places.into_pyarray(py), values).into_py_any(py)
            }
        }
    }
}
