//! What a theory predicts of a child with given values of its parameters.

use std::cell::RefCell;
use std::collections::BTreeMap;

use dopatime_infer::Term;
use dopatime_math::{Stopped, Stream, logistic};
use foldhash::HashMap;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::answers::{Answer, Answers, Block, Count, Tally};
use super::count::{CountLaw, EXACT_TRIALS};
use super::dopamine::{Dynamics, Level};
use super::forward::{Forward, Known, Points, SETTLED};
use super::table::{ChanceTable, Length};
use super::tabulation::long_counts;
use crate::Effort;

/// A child `at` one point of a theory's parameters, who is tested as in some real `answers`.
pub(super) struct Prediction<'a, const N: usize> {
    table: &'a ChanceTable,
    at: [f64; N],
    answers: &'a Answers,
    dynamics: Dynamics,
    effort: Effort<'static>,
    chances: RefCell<HashMap<(Length, Level), f64>>,
}

impl<const N: usize> Points for Prediction<'_, N> {
    fn len(&self) -> usize {
        1
    }

    fn dynamics(&self) -> Dynamics {
        self.dynamics
    }

    fn chances(&self, length: Length, level: Level) -> Result<Vec<f64>, Stopped> {
        Ok(vec![self.chance(length, level)?])
    }
}

impl<'a, const N: usize> Prediction<'a, N> {
    pub fn new(table: &'a ChanceTable, at: [f64; N], answers: &'a Answers) -> Self {
        let dynamics = table.dynamics(&at);
        Self {
            table,
            at,
            answers,
            dynamics,
            effort: Effort::minimal(),
            chances: RefCell::default(),
        }
    }

    /// q.
    fn chance(&self, length: Length, level: Level) -> Result<f64, Stopped> {
        if let Some(&known) = self.chances.borrow().get(&(length, level)) {
            return Ok(known);
        }
        let mut log_odds = 0.0;
        for (simulated, share) in level.simulated() {
            let spline = self.table.log_odds(length, simulated, &self.effort)?;
            log_odds += share * spline.near(self.at).value();
        }
        let chance = logistic(log_odds);
        self.chances.borrow_mut().insert((length, level), chance);
        Ok(chance)
    }

    fn count_law(&self, count: Count) -> Result<CountLaw, Stopped> {
        let length = self.answers.length(count.seconds);
        if count.trials > EXACT_TRIALS {
            return Ok(long_counts(self.table, length, &self.effort)?.at(self.at));
        }
        Ok(CountLaw::at(self, Forward::start(length, self)?, length, count.trials)?.remove(0))
    }

    /// The log-likelihood of each trial, given those before it.
    pub fn terms(&self) -> Result<Vec<Term>, Stopped> {
        let weight = self.answers.weight();
        let mut terms = Vec::new();
        for block in &self.answers.blocks {
            match block {
                Block::Ordered(trials) => {
                    let mut forward = Forward::start(self.answers.length(trials[0].seconds), self)?;
                    for trial in trials {
                        let length = self.answers.length(trial.seconds);
                        forward = forward.after(length, trial.correct.into(), self)?;
                        let log_likelihood = weight * forward.normalise()[0].ln();
                        terms.extend(trial.correct.map(|_| Term { log_likelihood, count: 1 }));
                    }
                }
                Block::Counted(count) => terms.extend(self.count_terms(count.useful())?),
            }
        }
        Ok(terms)
    }

    /// A count's log-likelihood, shared among its correct answers and its errors as a binomial with
    /// its variance would share it.
    fn count_terms(&self, count: Count) -> Result<[Term; 2], Stopped> {
        let Count { correct, trials, .. } = count;
        let law = self.count_law(count)?;
        let moments = law.moments(trials);
        let accuracy = moments.accuracy(trials);
        let advantage = (accuracy / (1.0 - accuracy)).ln() / moments.dispersion(trials);
        let whole = CountLaw::log_likelihood(correct, trials)(&law);
        let of_error = (whole - correct as f64 * advantage) / trials as f64;
        Ok([
            Term { log_likelihood: of_error + advantage, count: correct },
            Term { log_likelihood: of_error, count: trials - correct },
        ])
    }

    /// The expected correct answers at each length.
    pub fn by_length(&self) -> Result<BTreeMap<u32, Tally>, Stopped> {
        let mut lengths = BTreeMap::<u32, Tally>::new();
        for block in &self.answers.blocks {
            match *block {
                Block::Ordered(ref trials) => {
                    let mut forward = Forward::start(self.answers.length(trials[0].seconds), self)?;
                    for trial in trials {
                        let length = self.answers.length(trial.seconds);
                        if trial.correct.is_some() {
                            let chance =
                                forward.after(length, Known::Answer(true), self)?.total()[0];
                            lengths.entry(trial.seconds).or_default().add(chance, 1.0);
                        }
                        forward = forward.after(length, Known::Nothing, self)?;
                    }
                }
                Block::Counted(count @ Count { seconds, trials, .. }) => {
                    let mean = self.count_law(count)?.moments(trials).mean;
                    lengths.entry(seconds).or_default().add(mean, trials as f64);
                }
            }
        }
        Ok(lengths)
    }

    /// Further answers, which are missing where the real ones are.
    pub fn generate(&self, rng: &mut Stream) -> Result<Answers, Stopped> {
        let mut blocks = self.answers.blocks.clone();
        for block in &mut blocks {
            match block {
                Block::Ordered(trials) => {
                    let mut dopamine = self.warm_up(trials[0].seconds, rng)?;
                    for Answer { seconds, correct } in trials {
                        let drawn = self.answer(*seconds, &mut dopamine, rng)?;
                        *correct = correct.map(|_| drawn);
                    }
                }
                Block::Counted(count) if count.trials <= EXACT_TRIALS => {
                    let mut dopamine = self.warm_up(count.seconds, rng)?;
                    count.correct = 0;
                    for _ in 0..count.trials {
                        count.correct +=
                            u64::from(self.answer(count.seconds, &mut dopamine, rng)?);
                    }
                }
                Block::Counted(count) => {
                    let moments = self.count_law(*count)?.moments(count.trials);
                    let deviation = moments.variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
                    count.correct = ((moments.mean + deviation).round() as u64).min(count.trials);
                }
            }
        }
        Ok(Answers { blocks, lengths: self.answers.lengths })
    }

    /// Draws the dopamine at a block's first scored trial.
    fn warm_up(&self, seconds: u32, rng: &mut Stream) -> Result<f64, Stopped> {
        let mut dopamine = self.dynamics.initial;
        for _ in 0..self.dynamics.warmup_trials.min(SETTLED) {
            self.answer(seconds, &mut dopamine, rng)?;
        }
        Ok(dopamine)
    }

    /// Draws whether an answer is correct, and moves `dopamine` on.
    fn answer(&self, seconds: u32, dopamine: &mut f64, rng: &mut Stream) -> Result<bool, Stopped> {
        let chance = self.chance(self.answers.length(seconds), Level::nearest(*dopamine))?;
        let correct = f64::from(rng.random::<f32>()) < chance;
        *dopamine = self.dynamics.after(*dopamine, seconds, correct);
        Ok(correct)
    }
}
