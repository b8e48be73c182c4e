//! Vectorised functions, for other inference tools. Python broadcasts their arguments.

use dopatime_fit::bisection::{Counts, Curve, Shape};
use dopatime_math::Branching;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::frames::Array;
use crate::pool::{self, Speed, raise};

/// The chance of each count from 0, after so many `steps`.
#[pyfunction]
pub(crate) fn accumulator_law(
    py: Python<'_>,
    steps: u32,
    inputs: u32,
    connections: u32,
) -> PyResult<Bound<'_, PyArray1<f64>>> {
    let law = pool::run(py, Speed::default(), move |_| {
        Ok(Branching::new(connections, inputs)?.law(steps)?)
    });
    Ok(PyArray1::from_slice(py, law?.probabilities()))
}

/// The log-likelihood of the counts under each row of `curves`: location, CV and lapse.
#[pyfunction]
pub(crate) fn bisection_log_likelihood<'py>(
    py: Python<'py>,
    model: &str,
    durations: Array<f64>,
    counts: Array<u64>,
    curves: Array<f64>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let shape = Shape::named(model).map_err(raise)?;
    let (Array(durations), Array(counts), Array(curves)) = (durations, counts, curves);
    let (pairs, _) = counts.as_chunks();
    let rows =
        durations.iter().zip(pairs).map(|(&duration, &[long, total])| (duration, long, total));
    let counts = Counts::new(rows).map_err(raise)?;
    let (triples, _) = curves.as_chunks();
    let curve = |&[location, cv, lapse]: &[f64; 3]| Curve::new(shape, location, cv, lapse);
    let curves = triples.iter().map(curve).collect::<Result<Vec<_>, _>>().map_err(raise)?;
    // An optimiser asks for one at a time, which takes less time than waking a thread.
    if let [curve] = curves[..] {
        return Ok(vec![py.detach(|| curve.log_likelihood(&counts))].into_pyarray(py));
    }
    let values = pool::run(py, Speed::default(), move |options| {
        let value = |curve: &Curve| options.cancel.check().map(|()| curve.log_likelihood(&counts));
        Ok(curves.par_iter().map(value).collect::<Result<Vec<_>, _>>()?)
    });
    Ok(values?.into_pyarray(py))
}
