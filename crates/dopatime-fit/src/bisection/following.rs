//! Simulated subjects who answer as a psychometric function says.

use std::sync::Arc;

use dopatime_runner::Changes;
use dopatime_tasks::data::Keywords;
use dopatime_tasks::{Axis, Landmark, SIMULATED_BY, Settings, Table, Task, curve, parameters};

use super::{Curve, Lapse, Shape};
use crate::following::{Answers, Following, Question};
use crate::planning::TrueValue;
use crate::{Analysis, FitError};

parameters! {
    /// The parameters of a subject who follows a psychometric function.
    CurveParams {
        /// The psychometric function.
        model: Shape = Shape::Accumulator, for design;
        /// The durations to classify, `trials` times each, in any unit. One that is listed twice comes twice as often.
        durations: Vec<f64> = vec![0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6], 1e-12 => 1e12, for design;
        /// m, the function's location, in the durations' unit. It is at or near the bisection point.
        location: f64 = 0.9, 1e-12 => 1e12;
        /// s, the function's spread as a share of its location.
        cv: f64 = 0.2, 0.0005 => 5;
        /// The share of answers that are guesses.
        lapse: f64 = 0.0, 0 => 0.9, usually 0 => 0.3;
    }
}

static TASK: Task = Task {
    name: "bisection",
    title: "Temporal bisection",
    parameters: CurveParams::DECLARED,
    condition: None,
    point: Some(Axis { column: "duration", label: "Duration (the data's unit)" }),
    measure: Axis { column: "p_long", label: "P(long)" },
    hits: "n_long",
    learnt: None,
    landmark: Some(Landmark {
        axis: Axis { column: "bisection_point", label: "Bisection point (the data's unit)" },
        read: |points| curve::rises_through(points, 0.5),
    }),
    tables: &[Table {
        name: "trials",
        about: "each trial, with 1 for the response long",
        columns: &["duration", "trial", "response", SIMULATED_BY],
        numbered: None,
    }],
    lanes: 1,
    build: |settings| Ok(Arc::new(CurveParams::from_values(settings).answers())),
    simulate: Answers::tallies,
};

impl CurveParams {
    fn curve(&self) -> Curve {
        Curve::new(self.model, self.location, self.cv, self.lapse).expect("each is in its range")
    }

    fn answers(mut self) -> Answers {
        self.durations.sort_by(f64::total_cmp);
        let curve = self.curve();
        let question = |&duration: &f64| Question {
            shown: duration.into(),
            variables: vec![duration],
            chance_of_yes: curve.p_long(duration).clamp(0.0, 1.0),
        };
        Answers {
            model: self.model.name(),
            questions: self.durations.iter().map(question).collect(),
            subjects: self.subjects,
            trials: self.trials,
        }
    }
}

pub(super) struct Curves;

impl Following for Curves {
    fn task(&self) -> Option<&'static Task> {
        Some(&TASK)
    }

    fn derived_values(&self, settings: &Settings) -> Vec<TrueValue> {
        let params = CurveParams::from_values(settings);
        TrueValue::all(Curve::estimate_names(params.model), params.curve().estimates())
    }

    fn known(&self, _: &str, _: &[&Analysis], settings: &Keywords) -> Result<Changes, FitError> {
        Ok(match super::lapse(settings)? {
            Lapse::Fixed(rate) => Changes::from([("lapse", rate.into())]),
            Lapse::Free => Changes::new(),
        })
    }
}
