//! Measures how often a population's 95% intervals hold the truth, in synthetic bisection studies.
//!
//! Its argument is the number of studies of each design.

use std::sync::Arc;

use dopatime_fit::bisection::{Counts, Curve, Lapse, MAX_LAPSE, Psychometric, Shape};
use dopatime_fit::infer::population::{Column, Design, Population, Role};
use dopatime_fit::{Effort, Estimate, Status};
use dopatime_math::rand::RngExt;
use dopatime_math::rand_distr::{Binomial, StandardNormal};
use dopatime_math::{Key, Stream, logistic};
use rayon::prelude::*;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const DURATIONS: [f64; 7] = [200.0, 300.0, 400.0, 500.0, 600.0, 700.0, 800.0];
const TRIALS: u64 = 20;
/// The typical subject at the first level, as ln `location`, ln `cv` and the logit of `lapse`.
const TYPICAL: [f64; 3] = [6.05, -1.5, -2.0];
const BETWEEN: [f64; 3] = [0.15, 0.35, 0.8];
const WITHIN: [f64; 3] = [0.05, 0.12, 0.3];
const CHECKED: [&str; 2] = ["location", "cv"];

/// A study with one factor of two levels.
struct Study {
    name: &'static str,
    /// The subjects at each level.
    subjects: [usize; 2],
    /// Whether the same subjects have both.
    paired: bool,
    /// What the second level adds to ln `location` and to ln `cv`.
    effect: f64,
    /// At each level, what the SDs are multiplied by.
    spread: [f64; 2],
}

const STUDIES: [Study; 6] = [
    Study {
        name: "12, within subjects",
        subjects: [12, 12],
        paired: true,
        effect: 0.1,
        spread: [1.0; 2],
    },
    Study {
        name: "40, within subjects",
        subjects: [40, 40],
        paired: true,
        effect: 0.1,
        spread: [1.0; 2],
    },
    Study {
        name: "12, within subjects, no effect",
        subjects: [12, 12],
        paired: true,
        effect: 0.0,
        spread: [1.0; 2],
    },
    Study {
        name: "groups of 28 and 12, the smaller twice as varied",
        subjects: [28, 12],
        paired: false,
        effect: 0.1,
        spread: [0.75, 1.5],
    },
    Study {
        name: "groups of 8 and 4, no effect",
        subjects: [8, 4],
        paired: false,
        effect: 0.0,
        spread: [1.0; 2],
    },
    Study {
        name: "12 who are all alike, no effect",
        subjects: [12, 12],
        paired: true,
        effect: 0.0,
        spread: [0.0; 2],
    },
];

fn answers([location, cv, lapse]: [f64; 3], rng: &mut Stream) -> Outcome<Counts> {
    let curve =
        Curve::new(Shape::LogGaussian, location.exp(), cv.exp(), MAX_LAPSE * logistic(lapse))?;
    let mut rows = Vec::new();
    for duration in DURATIONS {
        rows.push((duration, rng.sample(Binomial::new(TRIALS, curve.p_long(duration))?), TRIALS));
    }
    Ok(Counts::new(rows)?)
}

/// For each of [`CHECKED`], whether the second group's interval and the contrast's hold the truth.
struct Covered {
    intervals: Vec<bool>,
    converged: bool,
}

impl Study {
    fn run(&self, key: Key) -> Outcome<Covered> {
        let mut subjects = Vec::new();
        let mut levels = Vec::new();
        let mut cells = Vec::new();
        for level in 0..2 {
            for number in 0..self.subjects[level] {
                let subject = if self.paired { number } else { 1000 * level + number };
                let mut own = key.named("subject").rng(subject as u32);
                let mut rng = key.named("cell").rng(cells.len() as u32);
                let linked = std::array::from_fn(|k| {
                    let deviation = BETWEEN[k] * own.sample::<f64, _>(StandardNormal)
                        + WITHIN[k] * rng.sample::<f64, _>(StandardNormal);
                    let effect = if level == 1 && k < 2 { self.effect } else { 0.0 };
                    TYPICAL[k] + effect + self.spread[level] * deviation
                });
                cells.push(answers(linked, &mut rng)?);
                subjects.push(subject);
                levels.push(["first", "second"][level]);
            }
        }

        let factor = Column { name: "level", role: Role::Factor(Vec::new()), values: levels };
        let design = Arc::new(Design::new(&subjects, &[factor], None)?);
        let model = Psychometric::new(Shape::LogGaussian, Lapse::Free, &cells)?;
        let effort = Effort { key, ..Effort::default() };
        let posterior = Population::fit(model, cells, design, &effort)?.posterior(&effort)?;
        let second = posterior.typical(1);
        let group = second.summary();
        let contrast = second.less(&posterior.typical(0));

        let mut intervals = Vec::new();
        for (name, first) in CHECKED.into_iter().zip(TYPICAL) {
            let holds = |estimates: &[Estimate], truth: f64| {
                let interval = estimates
                    .iter()
                    .find(|estimate| estimate.name == name)
                    .and_then(|own| own.interval);
                interval.is_some_and(|(low, high)| (low..=high).contains(&truth))
            };
            let second = (first + self.effect).exp();
            intervals.extend([holds(&group, second), holds(&contrast, second - first.exp())]);
        }
        Ok(Covered { intervals, converged: posterior.status == Status::Ok })
    }
}

fn main() -> Outcome<()> {
    let count: u64 = std::env::args().nth(1).map_or(Ok(400), |text| text.parse())?;
    println!("| subjects | `location`: group | contrast | `cv`: group | contrast | converged |");
    for study in STUDIES {
        let run = |number| study.run(Key::new(number).named(study.name));
        let outcomes: Vec<Covered> = (0..count).into_par_iter().map(run).collect::<Outcome<_>>()?;
        let percent = |holds: &dyn Fn(&Covered) -> bool| {
            100.0 * outcomes.iter().filter(|outcome| holds(outcome)).count() as f64 / count as f64
        };
        print!("| {} |", study.name);
        for place in 0..2 * CHECKED.len() {
            print!(" {:.1} |", percent(&|outcome| outcome.intervals[place]));
        }
        println!(" {:.1} |", percent(&|outcome| outcome.converged));
    }
    Ok(())
}
