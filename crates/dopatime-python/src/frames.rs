//! NumPy's arrays and users' data frames, on their way into Rust.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use dopatime_io::data::{Frame, Frames, Series};
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::prelude::*;

/// A NumPy array's values, row by row.
pub(crate) struct Array<T>(pub Vec<T>);

impl<T: Element + Copy> FromPyObject<'_, '_> for Array<T> {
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
enum FrameColumn {
    Whole(Array<i64>),
    Real(Array<f64>),
    Single(Array<f32>),
    Text(Array<i64>, Vec<String>),
}

impl From<FrameColumn> for Series {
    fn from(column: FrameColumn) -> Self {
        match column {
            FrameColumn::Whole(Array(values)) => Self::Whole(values),
            FrameColumn::Real(Array(values)) => Self::Real(values),
            FrameColumn::Single(Array(values)) => {
                Self::Real(values.into_iter().map(dopatime_io::widen).collect())
            }
            FrameColumn::Text(Array(places), texts) => Self::Text(places, texts),
        }
    }
}

/// A `dopatime._frames.Frame`, which converts a column only when a reader asks for it.
struct PythonFrame {
    names: Vec<String>,
    frame: Py<PyAny>,
}

impl Frame for PythonFrame {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn column(&self, place: usize) -> Result<Series, String> {
        Python::attach(|py| {
            let column = self.frame.bind(py).call_method1("column", (place,));
            let column = column.and_then(|column| column.extract::<FrameColumn>());
            let name = &self.names[place];
            column.map(Into::into).map_err(|error| format!("column `{name}`: {}", error.value(py)))
        })
    }
}

/// A dictionary of frames, by the names that they stand in for.
#[derive(Clone)]
pub(crate) struct PythonFrames(pub Frames);

impl FromPyObject<'_, '_> for PythonFrames {
    type Error = PyErr;

    fn extract(dictionary: Borrowed<PyAny>) -> PyResult<Self> {
        let mut frames = Frames::new();
        for (name, frame) in dictionary.extract::<HashMap<PathBuf, Bound<PyAny>>>()? {
            let names = frame.getattr("names")?.extract()?;
            frames.insert(name, Arc::new(PythonFrame { names, frame: frame.unbind() }));
        }
        Ok(Self(frames))
    }
}
