//! Simulated subjects of the timing tasks, as a laboratory's analysis meets them.

use dopatime_runner::{Cell, Options, Subject};
use dopatime_tasks::{Batch, Context, Stopped};
use rand::RngExt;
use rand_distr::Binomial;

use crate::bisection::{self, Counts, Curve, Lapse};
use crate::peak::{self, Bins, Trials};
use crate::{Effort, Fit, FitError};

/// A model of one timing task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Timing {
    Bisection(bisection::Shape, Lapse),
    Peak(peak::Shape),
}

/// One subject in one condition.
pub(super) enum Data {
    Bisection(Counts),
    Peak(Trials),
}

/// Values by the names of a fit's estimates.
pub(super) type Truth = Vec<(&'static str, f64)>;

impl Timing {
    /// The models of a task, with the default first, if it is a timing task.
    pub fn all(task: &str, lapse: Lapse) -> Vec<Self> {
        match task {
            "bisection" => bisection::Shape::ALL.map(|shape| Self::Bisection(shape, lapse)).into(),
            "peak" => peak::Shape::ALL.map(Self::Peak).into(),
            _ => Vec::new(),
        }
    }

    pub fn named(task: &str, name: &str, lapse: Lapse) -> Result<Self, FitError> {
        Ok(match task {
            "peak" => Self::Peak(peak::Shape::named(name)?),
            _ => Self::Bisection(bisection::Shape::named(name)?, lapse),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bisection(shape, _) => shape.name(),
            Self::Peak(shape) => shape.name(),
        }
    }

    /// The accumulator network itself, on this model's task.
    pub fn network(self) -> Self {
        match self {
            Self::Bisection(_, lapse) => Self::Bisection(bisection::Shape::Accumulator, lapse),
            Self::Peak(_) => Self::Peak(peak::Shape::Accumulator),
        }
    }

    pub fn fit(self, data: &Data, effort: &Effort) -> Result<Fit, FitError> {
        match (self, data) {
            (Self::Bisection(shape, lapse), Data::Bisection(counts)) => {
                counts.fit(shape, lapse, effort)
            }
            (Self::Peak(shape), Data::Peak(trials)) => {
                Ok(Bins::new(trials, None)?.fit(shape, effort)?)
            }
            _ => unreachable!("a model is given its own task's data"),
        }
    }

    /// A subject's data under this model, with the true values of what a fit estimates.
    ///
    /// The accumulator's come from the network. Any other model's come from its curve that has the
    /// network's landmarks, so that rivals differ in shape alone.
    pub fn observe(
        self,
        cell: &Cell,
        subject: &Subject,
        condition: u32,
        options: &Options,
    ) -> Result<(Data, Truth), FitError> {
        let quiet = options.unreported();
        let (model, batch) =
            (&*subject.model, Batch::whole(&*subject.model, subject.key, condition));
        let value = |name| subject.value(name, &cell.settings).unwrap_or(0.0);
        let cv = ((1.0 - value("connections").recip()) / (2.0 * value("inputs"))).sqrt();
        let scored = if self == self.network() && matches!(self, Self::Bisection(..)) {
            model.trials()
        } else {
            0
        };
        let simulate = |context: &Context| {
            cell.settings.task().simulate(&[Batch { trials: 0..scored, ..batch.clone() }], context)
        };
        let tally = quiet.with_context(simulate)?.remove(0);
        let (learnt, key) =
            (tally.learnt.unwrap_or(0.0), subject.key.with(condition.into()).named("rival"));
        let shapeless = || {
            FitError::Invalid(format!(
                "the {} model's data need a clock with noise, and a memory and a generalisation above 0",
                self.name()
            ))
        };

        match self {
            Self::Bisection(shape, _) => {
                let curve = Curve::new(bisection::Shape::Accumulator, learnt, cv, 0.0)
                    .ok()
                    .and_then(|curve| curve.like(shape));
                let (trials, durations) =
                    (u64::from(model.trials()), (0..model.points(0)).map(|i| model.point(i)));
                let long: Vec<u64> = match curve {
                    _ if scored > 0 => tally.hits.into_iter().map(u64::from).collect(),
                    None => return Err(shapeless()),
                    Some(curve) => {
                        let law = |steps: u32| {
                            Binomial::new(trials, curve.p_long(steps.into()).clamp(0.0, 1.0))
                                .expect("it is a chance")
                        };
                        durations.clone().map(|steps| key.rng(steps).sample(law(steps))).collect()
                    }
                };
                let counts = Counts::new(
                    durations.zip(long).map(|(steps, long)| (steps.into(), long, trials)),
                )?;
                Ok((Data::Bisection(counts), curve.map(|curve| curve.truth()).unwrap_or_default()))
            }
            Self::Peak(shape) => {
                let g =
                    if value("generalisation_rate") > 0.0 { 0.0 } else { value("generalisation") };
                let landmarks = peak::accumulator_landmarks(learnt, cv, g);
                let mut truth = Vec::from_iter(
                    landmarks
                        .iter()
                        .flat_map(|&[time, width, _]| [("peak_time", time), ("width", width)]),
                );
                if shape == peak::Shape::Accumulator {
                    truth.splice(
                        0..0,
                        [("memory", learnt), ("cv", cv)]
                            .into_iter()
                            .chain((g > 0.0).then_some(("generalisation", g))),
                    );
                    return Ok((
                        Data::Peak(quiet.with_context(|context| responses(&batch, context))?),
                        truth,
                    ));
                }
                let ([time, width, height], length) =
                    (landmarks.ok_or_else(shapeless)?, model.points(condition) as u32);
                let chance = |step: u32| {
                    (
                        f64::from(step),
                        height * 0.5_f64.powf((2.0 * (f64::from(step) - time) / width).powi(2)),
                    )
                };
                let (chances, mut trials) =
                    (Vec::from_iter((1..=length).map(chance)), Trials::default());
                for mut rng in (0..model.trials()).map(|trial| key.rng(trial)) {
                    trials.begin(length.into())?;
                    chances
                        .iter()
                        .filter(|(_, chance)| rng.random::<f64>() < *chance)
                        .for_each(|&(step, _)| _ = trials.respond(step));
                }
                Ok((Data::Peak(trials), truth))
            }
        }
    }
}

fn responses(batch: &Batch, context: &Context) -> Result<Trials, Stopped> {
    let (mut trials, mut last) = (Trials::default(), None);
    batch.model.trace("responses", batch, context, &mut |row| {
        let [_, trial, length, time] = [0, 1, 2, 3].map(|column| row[column].number());
        if std::mem::replace(&mut last, trial) != trial {
            trials.begin(length.unwrap_or(1.0)).expect("a trial has a step");
        }
        _ = time.map(|time| trials.respond(time));
        Ok(())
    })?;
    Ok(trials)
}
