//! How many subjects it takes to find a difference between two groups.

use dopatime_runner::{Experiment, Options, Plan};
use dopatime_tasks::{Datum, row};
use serde::{Deserialize, Serialize};

use super::measure::Measure;
use super::{FIT_WORK, Findings, Study, place, share, studies, work};
use crate::FitError;
use crate::bisection::Lapse;
use crate::fit::require;
use crate::results::labelled;
use crate::stats::{Moments, Welch, critical_t};

/// The most subjects in a group.
const MAX_SUBJECTS: u32 = 100_000;
/// So many subjects fill the lanes, and still fit in the processor's cache.
const AT_ONCE: usize = 96;

/// What [`Power`] is to find.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PowerOptions {
    /// The sizes of each group to report (default: the file's subjects)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N,...", value_delimiter = ','))]
    pub subjects: Vec<u32>,
    /// What is measured in each subject. NAME@10 is at one trial length or interval
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub measure: Option<String>,
    /// The studies to simulate (default: 1000)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub studies: Option<u32>,
    /// The level of Welch's two-sided test (default: 0.05)
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", value_parser = crate::finite, allow_negative_numbers = true))]
    pub alpha: Option<f64>,
    /// The power that the smallest sample must reach (default: 0.8)
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", value_parser = crate::finite, allow_negative_numbers = true))]
    pub target: Option<f64>,
    /// The model that a fitted measure comes from (default: accumulator for bisection, gaussian for peak)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub model: Option<String>,
    /// The lapse rate of bisection fits, or free (default: free)
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE"))]
    pub lapse: Option<String>,
}

/// The power of a comparison between an experiment's two groups.
///
/// A smaller study is the first subjects of a larger one, so one simulation gives every size.
#[derive(Debug)]
pub struct Power {
    plan: Plan,
    measure: Measure,
    sizes: Vec<u32>,
    most: u32,
    studies: u32,
    /// The studies in a piece.
    length: u32,
    alpha: f64,
    target: f64,
    /// Critical values of t, for degrees of freedom from 1.
    critical: Vec<f64>,
}

/// What some studies came to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tests {
    /// The significant ones, for each size from 1.
    significant: Vec<u64>,
    /// For each size that is reported, the undefined tests and the subjects whose measure failed.
    losses: Vec<[u64; 2]>,
    groups: [Moments; 2],
}

impl Power {
    /// Checks the question, for a run in this many shards.
    pub fn new(
        experiment: &Experiment,
        options: &PowerOptions,
        shards: u32,
    ) -> Result<Self, FitError> {
        let groups = experiment.groups().len();
        require!(
            groups == 2,
            "power compares two groups, and the experiment has {}; give it two, as in [groups.control] and [groups.adhd]",
            groups.max(1)
        );
        require!(
            !experiment.swept().contains_key("subjects"),
            "subjects cannot be swept here; list the sizes with --subjects"
        );
        let (alpha, target) = (options.alpha.unwrap_or(0.05), options.target.unwrap_or(0.8));
        require!((1e-9..=0.5).contains(&alpha), "--alpha must be from 1e-9 to 0.5, but is {alpha}");
        require!(
            alpha < target && target < 1.0,
            "--target must be above alpha and below 1, but is {target}"
        );
        let lapse = options.lapse.as_deref().map_or(Ok(Lapse::Free), str::parse)?;
        let measure = Measure::new(
            experiment.task(),
            options.measure.as_deref(),
            options.model.as_deref(),
            lapse,
        )?;

        let mut experiment = experiment.clone();
        let given = experiment.plan()?;
        if let Some((at, axis)) = measure.at.zip(experiment.task().condition) {
            let absent = given.cells().find(|cell| !cell.model.conditions().contains(&at));
            require!(
                absent.is_none(),
                "the measure is at {} {at}, which the experiment does not have throughout",
                axis.column
            );
            experiment.clear(axis.column)?.set(axis.column, at)?;
        }
        let mut sizes = if options.subjects.is_empty() {
            vec![given.cell(0).model.subjects()]
        } else {
            options.subjects.clone()
        };
        sizes.sort_unstable();
        sizes.dedup();
        let most = sizes[sizes.len() - 1];
        require!(
            sizes[0] > 1 && most <= MAX_SUBJECTS,
            "--subjects must list sizes from 2 to {MAX_SUBJECTS}, as in --subjects 10,20,40"
        );
        let (plan, studies) = (
            experiment.clear("subjects")?.set("subjects", most)?.plan()?,
            studies(options.studies, 1000)?,
        );
        let mut steps = 0.0;
        for cell in plan.cells() {
            measure.check(&cell)?;
            steps += work(&cell) + if measure.needs_fit() { FIT_WORK } else { 100.0 };
        }
        super::check_work(steps * f64::from(most) * f64::from(studies), shards)?;
        let length = (if measure.needs_fit() { 64 } else { 2048 } / most).max(1);
        let critical =
            (1..=(2 * most).min(100)).map(|freedom| critical_t(alpha, freedom.into())).collect();
        Ok(Self { plan, measure, sizes, most, studies, length, alpha, target, critical })
    }

    fn pairs(&self) -> usize {
        self.plan.cell_count() / 2
    }

    fn is_significant(&self, test: Welch) -> bool {
        // Most tests are settled by the critical values on either side, without a p-value.
        let whole = (test.freedom as usize).clamp(1, self.critical.len());
        let enough = test.t.abs() > self.critical[whole - 1];
        enough
            || (self.critical.get(whole).is_none_or(|&next| test.t.abs() > next)
                && test.p() < self.alpha)
    }

    /// The size from which power stays at the target, and the answer in words.
    fn answer(&self, tests: &Tests, effect: Option<f64>) -> (Option<u32>, String) {
        let short = tests
            .significant
            .iter()
            .rposition(|&count| (count as f64) < self.target * f64::from(self.studies));
        let smallest =
            Some(short.map_or(2, |last| last as u32 + 2)).filter(|&size| size <= self.most);
        let (target, [first, second]) = (self.target, &tests.groups);
        let answer = match (smallest, Welch::new(first, second).zip(effect)) {
            (Some(size), _) => format!("power reaches {target} with {size} subjects in each group"),
            (None, None) if first.count.min(second.count) < 2.0 => {
                "the measure fails in nearly every subject of a group, so nothing can be tested"
                    .into()
            }
            (None, None) => {
                "the measure does not vary between subjects, so nothing can be tested".into()
            }
            (None, Some((test, _))) if test.t.abs() < 3.5 => {
                format!(
                    "the groups do not measurably differ in {} simulated subjects, so no practical sample reaches a power of {target}",
                    first.count + second.count
                )
            }
            (None, Some((_, effect))) => {
                let kept = (first.count + second.count)
                    / (2.0 * f64::from(self.most) * f64::from(self.studies));
                let z = critical_t(self.alpha, 1e5) - critical_t(2.0 * target, 1e5);
                let size = ((2.0 * (z / effect).powi(2) + 1.0) / kept)
                    .ceil()
                    .max(f64::from(self.most + 1));
                format!(
                    "power does not reach {target} with {} subjects in each group; the effect size suggests about {size}",
                    self.most
                )
            }
        };
        (smallest, answer)
    }
}

impl Study for Power {
    type Piece = Tests;
    const TABLES: &[&str] = &["power", "samples"];

    fn pieces(&self) -> u64 {
        self.pairs() as u64 * u64::from(self.studies.div_ceil(self.length))
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Tests, FitError> {
        let each = u64::from(self.studies.div_ceil(self.length));
        let (pair, first) = ((piece / each) as usize, (piece % each) as u32 * self.length);
        let values = |index: usize| {
            let (mut cell, mut subjects, mut values) =
                (self.plan.cell(index), Vec::new(), Vec::new());
            let end = self.studies.min(first + self.length);
            for study in first..end {
                cell.enrol("power", study.into());
                cell.subjects(0..self.most)
                    .try_for_each(|subject| subject.map(|subject| subjects.push(subject)))?;
                if subjects.len() >= AT_ONCE || study + 1 == end {
                    values.extend(self.measure.take(&cell, &subjects, options)?);
                    subjects.clear();
                }
            }
            Ok::<_, FitError>(values)
        };
        let (first, second, most) =
            (values(pair)?, values(pair + self.pairs())?, self.most as usize);

        let mut tests = Tests {
            significant: vec![0; most],
            losses: vec![[0; 2]; self.sizes.len()],
            ..Tests::default()
        };
        for (first, second) in first.chunks(most).zip(second.chunks(most)) {
            let mut groups = [Moments::default(); 2];
            for (size, values) in (1..).zip(first.iter().zip(second)) {
                groups
                    .iter_mut()
                    .zip([values.0, values.1])
                    .for_each(|(group, value)| value.iter().for_each(|&x| group.push(x)));
                let test = Welch::new(&groups[0], &groups[1]);
                tests.significant[size as usize - 1] +=
                    u64::from(test.is_some_and(|test| self.is_significant(test)));
                if let Ok(reported) = self.sizes.binary_search(&size) {
                    tests.losses[reported][0] += u64::from(test.is_none());
                    tests.losses[reported][1] +=
                        u64::from(2 * size) - (groups[0].count + groups[1].count) as u64;
                }
            }
            tests.groups.iter_mut().zip(groups).for_each(|(all, group)| all.merge(group));
        }
        Ok(tests)
    }

    fn conclude(&self, pieces: Vec<Tests>) -> Findings {
        let labels: Vec<String> =
            self.plan.experiment().swept().keys().map(|&name| name.into()).collect();
        let own = [
            "subjects",
            "power",
            "se",
            "effect_size",
            "smallest_sample",
            "failed_subjects",
            "undefined_tests",
            "studies",
        ];
        let mut power = labelled("power", &labels, own);
        let own = [
            "first",
            "second",
            "first_mean",
            "second_mean",
            "first_sd",
            "second_sd",
            "effect_size",
            "smallest_sample",
            "answer",
        ];
        let (mut samples, mut answers) = (labelled("samples", &labels, own), Vec::new());
        for (pair, pieces) in pieces.chunks(self.studies.div_ceil(self.length) as usize).enumerate()
        {
            let mut all = Tests {
                significant: vec![0; self.most as usize],
                losses: vec![[0; 2]; self.sizes.len()],
                ..Tests::default()
            };
            for piece in pieces {
                let counts = all.significant.iter_mut().zip(&piece.significant);
                counts
                    .chain(
                        all.losses.as_flattened_mut().iter_mut().zip(piece.losses.as_flattened()),
                    )
                    .for_each(|(sum, more)| *sum += more);
                all.groups.iter_mut().zip(piece.groups).for_each(|(sum, more)| sum.merge(more));
            }
            let [first, second] = all.groups;
            let effect = Welch::new(&first, &second).map(|_| {
                (second.mean - first.mean) / first.variance().midpoint(second.variance()).sqrt()
            });
            let (smallest, answer) = self.answer(&all, effect);
            let cell = self.plan.cell(pair);
            let start: Vec<Datum> = cell.labels().skip(1).collect();
            for (&size, [undefined, failed]) in self.sizes.iter().zip(&all.losses) {
                let [share, se] = share(all.significant[size as usize - 1], self.studies.into());
                power.push(start.iter().copied().chain(row![
                    size,
                    share,
                    se,
                    effect,
                    smallest,
                    *failed as i64,
                    *undefined as i64,
                    self.studies
                ]));
            }
            let names = self.plan.experiment().groups().keys().map(|name| Datum::Text(name));
            let means =
                all.groups.map(|group| Datum::from((group.count > 0.0).then_some(group.mean)));
            let sds = all
                .groups
                .map(|group| Datum::from((group.count > 1.0).then(|| group.variance().sqrt())));
            samples.push(
                start
                    .iter()
                    .copied()
                    .chain(names)
                    .chain(means)
                    .chain(sds)
                    .chain(row![effect, smallest, &*answer]),
            );
            let failed = 1.0
                - (first.count + second.count)
                    / (2.0 * f64::from(self.most) * f64::from(self.studies));
            let failed = if failed > 0.0 {
                format!(
                    " (the measure fails in {:.1}% of subjects, who are left out of the tests)",
                    100.0 * failed
                )
            } else {
                String::new()
            };
            answers.push(format!("{}{answer}{failed}", place(&labels, &start)));
        }
        Findings { tables: vec![power, samples], labels, answers }
    }
}
