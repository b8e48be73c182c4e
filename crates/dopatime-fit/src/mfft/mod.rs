//! Fits of the MFFT model to children's scores, by simulated likelihood.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::mfft::{Score, Scores, Theory};
//! use dopatime_fit::tasks::Task;
//!
//! // A synthetic child, with 100 trials at each of three lengths.
//! let scores = [(5, 50), (10, 74), (15, 71)];
//! let scores = Scores::new(scores.map(|(seconds, correct)| Score { subject: 0, seconds, correct, trials: 100 }))?;
//!
//! let theory = Theory::published("state-regulation", &Task::named("mfft")?.settings(), 1)?;
//! let gain = scores.fit(&theory, &Effort::minimal())?.value("appetite_gain").unwrap();
//! assert!((1.8..2.6).contains(&gain));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod law;
mod search;
mod theory;

use std::collections::BTreeMap;

use dopatime_runner::Options;
use dopatime_tasks::{Stopped, Task};

use self::law::Sums;
use self::search::{Search, Top};
use self::theory::{Batches, Point};
pub use self::theory::{Free, MAX_FREE, THEORIES, Theory};
use crate::effort::redrawn;
use crate::fit::{BAND_RESAMPLES, require};
use crate::stats::{Sample, Z_95};
use crate::{Detail, Effort, Fit, FitError, Fitted, MAX_RESAMPLES, Observed, Status};

/// Fewer subjects than this get likelihood intervals, as resampling them would say too little.
const FEWEST_RESAMPLED: usize = 8;
/// At each point of a search, each trial length gets at least this many simulated trials.
const SIMULATED_TRIALS: u32 = 60_000;
/// The most steps that one point of a search may take: about ten seconds.
const MAX_STEPS: f64 = 5e9;

pub(crate) fn task() -> &'static Task {
    Task::named("mfft").expect("the MFFT is a task")
}

/// One batch: a subject's consecutive trials at one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    /// Any number that tells its subject from the others.
    pub subject: u32,
    /// The length of a trial.
    pub seconds: u32,
    /// The correct answers.
    pub correct: u32,
    /// The trials.
    pub trials: u32,
}

/// The scores of subjects who are taken to share their parameters.
#[derive(Clone, Debug)]
pub struct Scores {
    batches: Vec<Batches>,
    /// For each subject, its scores with their places in `batches`.
    subjects: Vec<Vec<(usize, Sums)>>,
    sums: Vec<Sums>,
}

impl Scores {
    /// Checks the scores.
    pub fn new(scores: impl IntoIterator<Item = Score>) -> Result<Self, FitError> {
        let scores: Vec<_> = scores.into_iter().filter(|score| score.trials > 0).collect();
        require!(!scores.is_empty(), "there are no trials");
        let mut kinds = BTreeMap::<(u32, u32), u32>::new();
        for &Score { seconds, correct, trials, .. } in &scores {
            require!(correct <= trials, "there are {correct} correct answers in {trials} trials");
            *kinds.entry((seconds, trials)).or_default() += 1;
        }
        let mut batches = Vec::new();
        for (&(seconds, trials), &count) in &kinds {
            task().parameter("trial_seconds")?.check(&seconds.into())?;
            task().parameter("trials")?.check(&trials.into())?;
            let alike = kinds.range((seconds, 0)..=(seconds, u32::MAX)).count() as u32;
            let simulated =
                (SIMULATED_TRIALS / trials / alike).clamp(32, 4096).max(count.saturating_mul(4));
            batches.push(Batches {
                seconds,
                trials,
                simulated: simulated.next_multiple_of(16),
                control: false,
            });
        }
        let steps: f64 = batches
            .iter()
            .map(|b| f64::from(b.seconds) * f64::from(b.trials) * f64::from(b.simulated))
            .sum();
        require!(
            steps <= MAX_STEPS,
            "the data are too large to fit: each try would simulate {steps:.1e} seconds of trials, and may simulate {MAX_STEPS:.0e}"
        );

        let mut subjects = BTreeMap::<u32, Vec<_>>::new();
        for Score { subject, seconds, correct, trials } in scores {
            let place = batches.partition_point(|b| (b.seconds, b.trials) < (seconds, trials));
            subjects.entry(subject).or_default().push((place, Sums::of(correct, trials)));
        }
        let mut scores =
            Self { batches, subjects: subjects.into_values().collect(), sums: Vec::new() };
        scores.sums = scores.sum(scores.subjects.iter());
        Ok(scores)
    }

    /// The same scores beside those of `controls`, for the [`aic`](Self::aic) of a theory that has them.
    pub(crate) fn with_controls(mut self, controls: Self) -> Self {
        self.batches
            .extend(controls.batches.iter().map(|&batches| Batches { control: true, ..batches }));
        self.sums.extend(controls.sums);
        self
    }

    fn sum<'a>(&self, subjects: impl Iterator<Item = &'a Vec<(usize, Sums)>>) -> Vec<Sums> {
        let mut sums = vec![Sums::default(); self.batches.len()];
        subjects.flatten().for_each(|&(place, score)| sums[place].add(score));
        sums
    }

    /// At each length, the mean over trials of a share that each kind of batch has.
    fn by_length(&self, share: impl Fn(usize) -> f64) -> Vec<Observed> {
        let mut lengths = BTreeMap::<u32, (f64, f64)>::new();
        for (place, (batches, sums)) in self.batches.iter().zip(&self.sums).enumerate() {
            let (sum, trials) = (
                lengths.entry(batches.seconds).or_default(),
                sums.batches * f64::from(batches.trials),
            );
            *sum = (sum.0 + share(place) * trials, sum.1 + trials);
        }
        lengths
            .into_iter()
            .map(|(x, (sum, trials))| Observed { x: x.into(), value: sum / trials, trials })
            .collect()
    }

    /// The accuracy at each length.
    pub fn observed(&self) -> Vec<Observed> {
        self.by_length(|i| {
            self.sums[i].correct / self.sums[i].batches / f64::from(self.batches[i].trials)
        })
    }

    /// The theory's AIC at its best, with none of the further work of a [`fit`](Self::fit).
    pub fn aic(&self, theory: &Theory, options: &Options) -> Result<f64, Stopped> {
        let top = Search::new(theory, &self.batches, options).tops(&self.sums)?[0];
        Ok(2.0 * (theory.free.len() as f64 - top.value))
    }

    /// Fits a theory. Intervals come from resampling subjects or, for under eight, from the likelihood.
    pub fn fit(&self, theory: &Theory, effort: &Effort) -> Result<Fit, Stopped> {
        let (data, observed) = (&self.sums[..], self.observed());
        let names: Vec<_> = theory.free.iter().map(|free| free.parameter.name).collect();
        let trials = observed.iter().map(|length| length.trials).sum::<f64>() as u64;
        let mut fit = Fit::new(&theory.name, trials, names.len() as u32, &names);
        let mut search = Search::new(theory, &self.batches, &effort.options);
        let mut tops = search.tops(data)?;
        let best = tops[0];
        fit.log_likelihood = Some(best.value);
        fit.set(theory.free.iter().zip(best.at).map(|(free, step)| Some(free.value(step.into()))));

        let inflation = 1.0 + search.error(data);
        tops.retain(|top| top.value > best.value - 6.0);
        let tops =
            tops.into_iter().map(|top| search.coarsen(top, data)).collect::<Result<Vec<_>, _>>()?;
        let mut region = vec![best.at];
        let unidentified = |names: &[&str], reason| {
            Status::Unidentified(names.iter().map(|&name| name.into()).collect(), reason)
        };
        let hopeless = if let Some(set) = theory.confounded() {
            Some(unidentified(set, format!("no data can separate {}", set.join(", "))))
        } else if names.len() > observed.len() {
            Some(unidentified(
                &names,
                format!(
                    "{} parameters need as many trial lengths, and there are {}",
                    names.len(),
                    observed.len()
                ),
            ))
        } else {
            let (inside, whole) =
                search.region(&tops, best.value - inflation * Z_95 * Z_95 / 2.0, data)?;
            region.extend(inside);
            (!whole).then(|| {
                unidentified(&names, format!("{} trade off against each other", names.join(", ")))
            })
        };
        let span = |axis: usize| {
            region
                .iter()
                .fold((u32::MAX, 0), |(low, high), at| (low.min(at[axis]), high.max(at[axis])))
        };
        // Resampling would wander along a ridge, and simulate all the way.
        let resampled = self.subjects.len() >= FEWEST_RESAMPLED && hopeless.is_none();
        fit.status = match (status(theory, best, span), hopeless) {
            (own @ Status::Unidentified(..), Some(_)) if region.len() > 1 => own,
            (own, hopeless) => hopeless.unwrap_or(own),
        };

        let mut refits = Vec::new();
        for resample in (0..effort.resamples.min(MAX_RESAMPLES)).filter(|_| resampled) {
            effort.options.cancel.check()?;
            let data = self.sum(redrawn(&self.subjects, &mut effort.stream(resample)));
            let climbs =
                tops.iter().map(|&top| search.climb(top, &data)).collect::<Result<Vec<_>, _>>()?;
            let top = climbs
                .into_iter()
                .reduce(|a, b| if b.value > a.value { b } else { a })
                .unwrap_or(best);
            fit.resampled.push(top.value);
            refits.push(top.at);
        }

        let confident = fit.status == Status::Ok && effort.resamples > 0;
        for (axis, free) in theory.free.iter().enumerate().filter(|_| confident) {
            let half_step =
                if free.is_whole() { 0.0 } else { f64::from(tops[0].steps[axis]) / 2.0 };
            let (low, high) = match resampled {
                false => (f64::from(span(axis).0) - half_step, f64::from(span(axis).1) + half_step),
                true => {
                    // A resample's step stands for all the values that are nearer to it than to the next.
                    let spread = |(i, at): (usize, &Point)| {
                        f64::from(at[axis]) + half_step * ((i % 9) as f64 - 4.0) / 4.5
                    };
                    let sample = Sample::from_iter(refits.iter().enumerate().map(spread));
                    let Some(ends) = sample.stretched(
                        best.at[axis].into(),
                        self.subjects.len(),
                        inflation.sqrt(),
                    ) else {
                        continue;
                    };
                    if free.is_whole() { (ends.0.round(), ends.1.round()) } else { ends }
                }
            };
            let value = |step: f64| free.value(step.clamp(0.0, free.steps().into()));
            fit.estimates[axis].interval = Some((value(low), value(high)));
        }

        if effort.detail >= Detail::Curve {
            let mut curve = |at: Point| {
                search.laws(at).map(|laws| self.by_length(|i| laws[i].accuracy.clamp(0.0, 1.0)))
            };
            let others = (if resampled { &refits } else { &region })
                .iter()
                .take(BAND_RESAMPLES)
                .filter(|_| confident);
            let others = others.map(|&at| curve(at)).collect::<Result<Vec<_>, _>>()?;
            let point = |(i, length): (usize, Observed)| {
                let sample = Sample::from_iter(others.iter().map(|curve| curve[i].value));
                let band = sample
                    .interval()
                    .map(|central| if resampled { central } else { sample.central(1.0) });
                Fitted { x: length.x, value: length.value, band }
            };
            fit.curve = curve(best.at)?.into_iter().enumerate().map(point).collect();
        }
        Ok(fit)
    }
}

/// Judges a fit by the `span` of steps, along each parameter, that the data do not rule out.
fn status(theory: &Theory, best: Top, span: impl Fn(usize) -> (u32, u32)) -> Status {
    let (mut names, mut reasons, mut bound) = (Vec::new(), Vec::new(), None);
    for (axis, free) in theory.free.iter().enumerate() {
        let (name, (low, high), at) = (free.parameter.name, span(axis), best.at[axis]);
        let reached = [(low == 0).then_some(0), (high == free.steps()).then_some(high)];
        let cut_short = reached.into_iter().flatten().find(|&end| !free.truly_ends_at(end));
        let reason = match cut_short {
            _ if reached.iter().all(Option::is_some) => Some(format!("any {name}")),
            Some(end) if end != at => {
                Some(format!("{name} to be {} or beyond", free.value(end.into())))
            }
            _ => None,
        };
        names.extend(reason.as_ref().map(|_| name.to_owned()));
        reasons.extend(reason);
        if at == free.steps() || cut_short == Some(at) {
            bound = Some(Status::on_bound(name));
        } else if at == 0 {
            bound.get_or_insert_with(|| Status::Floor(name.into()));
        }
    }
    match names.is_empty() {
        true => bound.unwrap_or(Status::Ok),
        false => Status::Unidentified(names, format!("the data allow {}", reasons.join(", and "))),
    }
}
