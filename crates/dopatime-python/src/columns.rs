//! Tables between Python and Rust, a column at a time.

use dopatime_io::data::{Frames, Series};
use dopatime_runner::Entry;
use dopatime_tasks::Datum;
use foldhash::HashMap;
use numpy::{Element, IntoPyArray, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

/// A NumPy array's values, row by row.
pub(crate) struct Values<T>(pub Vec<T>);

impl<T: Element + Copy> FromPyObject<'_, '_> for Values<T> {
    type Error = PyErr;

    fn extract(array: Borrowed<PyAny>) -> PyResult<Self> {
        let array = array.cast::<PyArrayDyn<T>>()?;
        // Arrays that Dask has sent, and fields of records, are not aligned as Rust needs.
        let arguments = (array, array.py().None(), ["C_CONTIGUOUS", "ALIGNED"]);
        let array = array.py().import("numpy")?.call_method1("require", arguments)?;
        Ok(Self(array.extract::<PyReadonlyArrayDyn<T>>()?.as_slice()?.to_vec()))
    }
}

/// A column of a data frame.
#[derive(FromPyObject)]
pub(crate) enum Given {
    Whole(Values<i64>),
    Real(Values<f64>),
    Text(Values<i64>, Vec<String>),
}

pub(crate) type GivenFrames = Vec<(String, Vec<(String, Given)>)>;

pub(crate) fn frames(given: GivenFrames) -> Frames {
    let series = |(name, column): (String, Given)| match column {
        Given::Whole(values) => (name, Series::Whole(values.0)),
        Given::Real(values) => (name, Series::Real(values.0)),
        Given::Text(places, texts) => (name, Series::Text(places.0, texts)),
    };
    given
        .into_iter()
        .map(|(name, columns)| (name, columns.into_iter().map(series).collect()))
        .collect()
}

/// A column of results, in the narrowest type that holds its values so far.
#[derive(Clone)]
pub(crate) enum Column {
    Whole(Vec<i64>),
    /// With NaN for no value.
    Real(Vec<f64>),
    /// Places in a list of values, and the places of the texts among those.
    Listed(Vec<u32>, Vec<Entry>, HashMap<Box<str>, u32>),
}

impl Column {
    pub fn push(&mut self, datum: Datum) {
        match (&mut *self, datum) {
            (Self::Whole(values), Datum::Whole(x)) => values.push(x),
            (Self::Real(values), Datum::Single(x)) => values.push(dopatime_io::widen(x)),
            (Self::Real(values), Datum::Empty | Datum::Whole(_) | Datum::Real(_)) => {
                values.push(datum.number().unwrap_or(f64::NAN))
            }
            (Self::Listed(places, values, texts), _) => {
                let known = match datum {
                    Datum::Text(text) => texts.get(text).copied(),
                    _ => places
                        .last()
                        .copied()
                        .filter(|&last| values[last as usize].datum() == datum),
                };
                places.push(known.unwrap_or(values.len() as u32));
                if known.is_none() {
                    texts.extend(if let Datum::Text(text) = datum {
                        Some((text.into(), values.len() as u32))
                    } else {
                        None
                    });
                    values.push(datum.into());
                }
            }
            (narrow, _) => {
                let mut wider = match datum {
                    Datum::Text(_) | Datum::Flag(_) => {
                        Self::Listed(Vec::new(), Vec::new(), HashMap::default())
                    }
                    _ => Self::Real(Vec::new()),
                };
                match narrow {
                    Self::Whole(values) => values.iter().for_each(|&x| wider.push(x.into())),
                    Self::Real(values) => {
                        values.iter().for_each(|&x| wider.push((!x.is_nan()).then_some(x).into()))
                    }
                    Self::Listed(..) => {}
                }
                wider.push(datum);
                *self = wider;
            }
        }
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
            Self::Listed(places, values, _) => {
                (places.into_pyarray(py), values.iter().map(value).collect::<PyResult<Vec<_>>>()?)
                    .into_py_any(py)
            }
        }
    }
}
