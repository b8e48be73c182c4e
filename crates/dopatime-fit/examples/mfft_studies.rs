//! Simulates whole MFFT studies of children who differ, and counts how often their fits are right.
//!
//! `cargo run --release --example mfft_studies -- winners|coverage [STUDIES] [WORD]` prints a table
//! as CSV. A word picks the rows whose first two columns have it. All the data are synthetic.

use std::error::Error;
use std::sync::Arc;

use dopatime_fit::Effort;
use dopatime_fit::infer::population::{Design, Population};
use dopatime_fit::infer::{compare, lowest_aic};
use dopatime_fit::mfft::{Answer, Answers, Block, Count, THEORIES, Theory};
use dopatime_fit::runner::{Experiment, Options, Setting};
use dopatime_fit::tasks::math::Key;
use dopatime_fit::tasks::{Task, Value};
use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// A parameter's normal distribution between children.
#[derive(Clone, Copy)]
struct Varied {
    name: &'static str,
    mean: f64,
    sd: f64,
}

const LOW_ABILITY: Varied = Varied { name: "detection", mean: 0.1, sd: 0.08 };

/// What varies besides detection under each of the default [`THEORIES`].
const TRUTHS: [&[Varied]; 4] = [
    &[],
    &[Varied { name: "action_bias", mean: 0.8, sd: 0.25 }],
    &[Varied { name: "appetite_gain", mean: 2.0, sd: 0.6 }],
    &[
        Varied { name: "memory_blur", mean: 0.03, sd: 0.02 },
        Varied { name: "start_delay", mean: 2.0, sd: 1.2 },
    ],
];

#[derive(Clone, Copy)]
struct Study {
    name: &'static str,
    children: u32,
    trials: u32,
    seconds: &'static [u32],
    detection: Varied,
    /// Every SD is multiplied by this.
    spread: f64,
    /// Whether the fits see the order of trials, or only counts.
    ordered: bool,
}

const USUAL: Study = Study {
    name: "usual",
    children: 30,
    trials: 20,
    seconds: &[5, 10, 15],
    detection: Varied { name: "detection", mean: 0.25, sd: 0.1 },
    spread: 1.0,
    ordered: true,
};
const STUDIES: [Study; 12] = [
    USUAL,
    Study { name: "counts", ordered: false, ..USUAL },
    Study { name: "12 children", children: 12, ..USUAL },
    Study { name: "100 children", children: 100, ..USUAL },
    Study { name: "60 trials", trials: 60, ..USUAL },
    Study { name: "3 8 20 30 s", seconds: &[3, 8, 20, 30], ..USUAL },
    Study { name: "5 15 s", seconds: &[5, 15], trials: 30, ..USUAL },
    Study { name: "10 s alone", seconds: &[10], trials: 60, ..USUAL },
    Study { name: "low detection", detection: LOW_ABILITY, ..USUAL },
    Study { name: "low detection in 100", detection: LOW_ABILITY, children: 100, ..USUAL },
    Study { name: "alike", spread: 0.0, ..USUAL },
    Study { name: "double SDs", spread: 2.0, ..USUAL },
];

impl Study {
    fn experiment(&self, truth: &[Varied], seed: u64) -> Result<Experiment> {
        let mut experiment = Experiment::new("mfft")?;
        experiment.seed = seed;
        experiment.set("subjects", self.children)?.set("trials", self.trials)?;
        experiment.set("trial_seconds", Value::from(self.seconds))?;
        for &Varied { name, mean, sd } in truth.iter().chain([&self.detection]) {
            experiment.set(name, Setting::Normal { mean, sd: sd * self.spread })?;
        }
        Ok(experiment)
    }

    fn simulate(&self, truth: &[Varied], seed: u64) -> Result<Vec<Answers>> {
        let table = self.experiment(truth, seed)?.plan()?.table("trials", &Options::default())?;
        let mut answers = Vec::new();
        for (seconds, correct) in
            table.numbers("trial_seconds").iter().zip(table.numbers("correct"))
        {
            answers.push(Answer { seconds: *seconds as u32, correct: Some(correct == 1.0) });
        }
        let block = |trials: &[Answer]| {
            if self.ordered {
                return Block::Ordered(trials.into());
            }
            let correct = trials.iter().filter(|trial| trial.correct == Some(true)).count() as u64;
            Block::Counted(Count {
                seconds: trials[0].seconds,
                correct,
                trials: self.trials.into(),
            })
        };
        let blocks: Vec<_> = answers.chunks(self.trials as usize).map(block).collect();
        let children = blocks.chunks(self.seconds.len()).map(|own| Answers::new(own.to_vec()));
        Ok(children.collect::<std::result::Result<_, _>>()?)
    }

    /// The median child's value of a parameter, as far as that has any effect.
    fn typical(&self, truth: &[Varied], name: &str) -> Result<f64> {
        let many = Self { children: 20_000, trials: 1, seconds: &[1], ..*self };
        let table = many.experiment(truth, 0)?.plan()?.table("subjects", &Options::default())?;
        let mut values = table.numbers(name);
        if name == "start_delay" {
            // Only whole seconds count, so the median would jump.
            return Ok(values.iter().map(|delay| delay.floor()).sum::<f64>() / values.len() as f64);
        }
        values.sort_by(f64::total_cmp);
        Ok(values[values.len() / 2])
    }
}

fn fit(theory: &Theory, children: &[Answers], effort: &Effort) -> Result<Population> {
    Ok(theory.population(children, Arc::new(Design::one_group(children.len())?), effort)?)
}

fn effort(seed: u64) -> Effort<'static> {
    Effort { key: Key::new(seed), ..Effort::default() }
}

fn percent(outcomes: impl ExactSizeIterator<Item = bool>) -> String {
    let all = outcomes.len() as f64;
    format!("{:.1}", 100.0 * outcomes.filter(|&holds| holds).count() as f64 / all)
}

/// What one study concludes. Each field is a place among the theories.
struct Conclusion {
    lowest: Option<usize>,
    lowest_of_the_papers: Option<usize>,
    winner: Option<usize>,
}

/// The test of fit is left out, as it can only take a winner away.
fn winners(study: &Study, truth: usize, theories: &[Theory], seeds: u64) -> Result<Vec<String>> {
    let conclude = |seed| {
        let children = study.simulate(TRUTHS[truth], seed)?;
        let effort = effort(seed);
        let mut rivals = Vec::new();
        for theory in theories {
            let mut rival = fit(theory, &children, &effort)?.rival(&effort)?;
            rival.is_untestable = theory.doubt_among(theories, study.seconds.len()).is_some();
            rivals.push(rival);
        }
        let aics: Vec<_> = rivals.iter().map(|rival| rival.aic()).collect();
        Ok(Conclusion {
            lowest: lowest_aic(&aics),
            lowest_of_the_papers: lowest_aic(&aics[1..]).map(|place| place + 1),
            winner: compare(&rivals).iter().position(|standing| standing.winner),
        })
    };
    let all: Vec<_> = (1..=seeds).into_par_iter().map(conclude).collect::<Result<_>>()?;
    let shares = [
        percent(all.iter().map(|one| one.lowest == Some(truth))),
        percent(all.iter().map(|one| one.lowest_of_the_papers == Some(truth))),
        percent(all.iter().map(|one| one.winner == Some(truth))),
        percent(all.iter().map(|one| one.winner.is_some_and(|winner| winner != truth))),
    ];
    Ok(vec![shares.join(",")])
}

/// To save time, the sampler makes only its first attempt.
fn coverage(study: &Study, truth: usize, theories: &[Theory], seeds: u64) -> Result<Vec<String>> {
    let estimate = |seed| {
        let effort = Effort { draws: 500, ..effort(seed) };
        let population = fit(&theories[truth], &study.simulate(TRUTHS[truth], seed)?, &effort)?;
        Ok(population.posterior_unless(&effort, || Ok(true))?.typical(0).summary())
    };
    let all: Vec<_> = (1..=seeds).into_par_iter().map(estimate).collect::<Result<_>>()?;
    let mut rows = Vec::new();
    for (place, free) in theories[truth].free().iter().enumerate() {
        let typical = study.typical(TRUTHS[truth], free.name())?;
        let estimates = || all.iter().map(|estimates| &estimates[place]);
        let mean = estimates().filter_map(|estimate| estimate.value).sum::<f64>() / seeds as f64;
        let holds = |(low, high)| low <= typical && typical <= high;
        let covered = percent(estimates().map(|estimate| estimate.interval.is_some_and(holds)));
        rows.push(format!("{},{typical:.3},{mean:.3},{covered}", free.name()));
    }
    Ok(rows)
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let of_coverage = arguments.next().is_some_and(|table| table == "coverage");
    let seeds = arguments.next().map_or(Ok(200), |studies| studies.parse())?;
    let word = arguments.next().unwrap_or_default();

    let settings = Task::named("mfft")?.settings();
    let mut theories = Vec::new();
    for named in &THEORIES[..TRUTHS.len()] {
        theories.push(Theory::published(
            named.name,
            &settings,
            dopatime_fit::runner::DEFAULT_SEED,
        )?);
    }
    if of_coverage {
        println!("study,truth,parameter,typical,mean_estimate,coverage");
    } else {
        println!("study,truth,lowest_aic,lowest_of_three,right_winner,wrong_winner");
    }
    let measure = if of_coverage { coverage } else { winners };
    for study in &STUDIES {
        for (truth, theory) in theories.iter().enumerate() {
            let labels = format!("{},{}", study.name, theory.name);
            if labels.contains(&word) {
                for row in measure(study, truth, &theories, seeds)? {
                    println!("{labels},{row}");
                }
            }
        }
    }
    Ok(())
}
