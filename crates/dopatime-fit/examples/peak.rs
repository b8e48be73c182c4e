//! Measures the peak procedure's inferences on synthetic animals.
//!
//! `peak peaks` prints how often a fit is `ok`, and `peak coverage` how often 95% intervals hold the
//! truth, which is what a very long session gives. `peak subjects` does the same for the table
//! `subjects`, with animals who differ. A second argument is the number of sessions or studies.

#[path = "../tests/fit/bouts.rs"]
mod bouts;

use dopatime_fit::peak::{Method, Shape, Trials, analyse};
use dopatime_fit::tasks::data::{Keywords, Outline};
use dopatime_fit::{
    Analysis, Detail, Effort, Estimate, FitTable, FitTask, Question, Results, Status,
};
use dopatime_math::Key;
use dopatime_runner::{Experiment, Options};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use self::bouts::{Drive, Rat};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The trials of the session that gives the truth.
const ENDLESS: u32 = 40_000;

fn peaks(sessions: u32) -> Outcome<()> {
    for drive in Drive::UNTIMED.into_iter().chain([Drive::Timed]) {
        for trials in [10, 30, 100] {
            print!("{drive:?}, {trials} trials:");
            for bout in [1.0, 3.0, 8.0, 20.0] {
                let ok = |seed| {
                    let session = Rat { drive, bout }.session(seed, trials);
                    let set = analyse(&session, &Shape::ALL, Method::default(), &Effort::minimal());
                    Ok(set?.fits.iter().map(|fit| fit.status.clone()).collect())
                };
                let all: Vec<Vec<Status>> =
                    (0..sessions).into_par_iter().map(ok).collect::<Outcome<_>>()?;
                print!("  bouts of {bout}:");
                for model in 0..Shape::ALL.len() {
                    let count = all.iter().filter(|fits| fits[model] == Status::Ok).count();
                    print!(" {:.1}%", 100.0 * count as f64 / f64::from(sessions));
                }
            }
            println!();
        }
    }
    Ok(())
}

/// Trials of the network with these `inputs` and this `memory`, at an interval of 60 steps.
fn network(inputs: f64, memory: f64, seed: u32, count: u32) -> Outcome<Trials> {
    let mut experiment = Experiment::new("peak")?;
    experiment.seed = seed.into();
    for (name, value) in
        [("interval", 60.0), ("memory", memory), ("inputs", inputs), ("trials", count.into())]
    {
        experiment.set(name, value)?;
    }
    let table = experiment.plan()?.table("responses", &Options::default())?;
    let mut trials = Trials::default();
    trials.set_interval(Some(60.0));
    for (trial, time) in table.numbers("trial").into_iter().zip(table.column("time")) {
        if trial as usize > trials.len() {
            trials.begin(180.0)?;
        }
        _ = time.number().map(|time| trials.respond(time));
    }
    Ok(trials)
}

/// Prints the percentage of the `intervals` that hold the truth that each comes with.
fn print_coverage(name: &str, intervals: impl Iterator<Item = ((f64, f64), f64)>) {
    let holds: Vec<bool> = intervals.map(|((low, high), x)| low <= x && x <= high).collect();
    let covered = holds.iter().filter(|&&holds| holds).count();
    print!(" {name} {:.0}", 100.0 * covered as f64 / holds.len() as f64);
}

fn print_estimates<'a>(
    truth: &[Estimate],
    sets: &'a [Analysis],
    find: impl Fn(&'a Analysis, &str) -> Option<&'a Estimate>,
) {
    for Estimate { name, value, .. } in truth {
        print_coverage(name, sets.iter().filter_map(|set| find(set, name)?.interval.zip(*value)));
    }
}

fn coverage(
    case: &str,
    sessions: u32,
    session: impl Fn(u32, u32) -> Outcome<Trials> + Sync,
) -> Outcome<()> {
    let analysis = |seed: u32, trials, resamples| {
        let key = Key::new(seed.into());
        let effort = Effort { key, resamples, detail: Detail::Curve, ..Effort::default() };
        Outcome::Ok(analyse(&session(seed, trials)?, &Shape::ALL, Method::default(), &effort)?)
    };
    let truth = analysis(u32::MAX, ENDLESS, 0)?;
    for trials in [20, 100] {
        let sets = (0..sessions).into_par_iter().map(|seed| analysis(seed, trials, 100));
        let sets: Vec<Analysis> = sets.collect::<Outcome<_>>()?;
        print!("{case}, {trials} trials\n  measures:");
        print_estimates(&truth.measures.estimates, &sets, |set, name| set.measures.estimate(name));
        for (model, fit) in truth.fits.iter().enumerate() {
            print!("\n  {}:", fit.model);
            print_estimates(&fit.estimates, &sets, |set, name| set.fits[model].estimate(name));
            let points = sets.iter().flat_map(|set| set.fits[model].curve.iter().zip(&fit.curve));
            print_coverage("band", points.filter_map(|(own, long)| Some((own.band?, long.value))));
        }
        println!();
    }
    Ok(())
}

/// The table `subjects` of a study of some `animals`.
fn subjects_table(animals: Vec<Analysis>, effort: &Effort) -> Outcome<dopatime_runner::Table> {
    let task = FitTask::named("peak")?;
    let fitter = task.fitter(&[], &Keywords::default(), 0)?;
    let outline =
        Outline { columns: vec!["animal".into()], subject: Some(0), ..Outline::default() };
    let results = Results::new(task, fitter, outline, animals, &Question::default())?;
    Ok(results.table(FitTable::Subjects, effort)?)
}

/// Each study draws ten animals from a colony of networks, whose memories and clocks differ.
fn subjects(studies: u32) -> Outcome<()> {
    const COLONY: u32 = 40;
    let analysis = |animal: u32, seed: u32, trials, resamples| {
        let rng = &mut Key::new(1).rng(animal);
        let mut factor = |sd: f64| (sd * rng.sample::<f64, _>(StandardNormal)).exp();
        let session = network((10.0 * factor(0.4)).round(), 60.0 * factor(0.12), seed, trials)?;
        let effort = Effort { key: Key::new(seed.into()), resamples, ..Effort::default() };
        let found = analyse(&session, &Shape::ALL, Method::default(), &effort)?;
        Outcome::Ok(Analysis { labels: vec![animal.to_string()], ..found })
    };
    let long = (0..COLONY).into_par_iter().map(|animal| analysis(animal, u32::MAX, ENDLESS / 4, 0));
    let truths: Vec<Analysis> = long.collect::<Outcome<_>>()?;

    for trials in [20, 100] {
        let mut found = indexmap::IndexMap::<String, Vec<_>>::new();
        for study in 0..studies {
            let animals = (10 * study..10 * study + 10).into_par_iter();
            let animals = animals.map(|seed| analysis(seed % COLONY, seed, trials, 100));
            let effort = Effort { key: Key::new(study.into()), ..Effort::default() };
            let table = subjects_table(animals.collect::<Outcome<_>>()?, &effort)?;
            for (index, row) in table.rows().enumerate() {
                let truth = &truths[(10 * study as usize + index / 2) % COLONY as usize];
                let fit = &truth.fits[index % 2];
                for Estimate { name, value, .. } in
                    fit.estimates.iter().chain(&truth.measures.estimates)
                {
                    let Some(place) = table.columns.iter().position(|own| own == name) else {
                        continue;
                    };
                    let interval =
                        row[place + 1].datum().number().zip(row[place + 2].datum().number());
                    let is_measure = truth.measures.estimate(name).is_some();
                    let key =
                        if is_measure { name.to_string() } else { format!("{} {name}", fit.model) };
                    found.entry(key).or_default().extend(interval.zip(*value));
                }
            }
        }
        print!("{trials} trials:");
        for (name, intervals) in found {
            print_coverage(&name, intervals.into_iter());
        }
        println!();
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let sessions = arguments.get(2).map_or(Ok(300), |count| count.parse())?;
    match arguments.get(1).map(String::as_str) {
        Some("peaks") => peaks(sessions),
        Some("coverage") => {
            let rat = Rat { drive: Drive::Timed, bout: 3.0 };
            coverage("bouts of 3", sessions, |seed, count| Ok(rat.session(seed, count)))?;
            coverage("10 inputs", sessions, |seed, count| network(10.0, 60.0, seed, count))?;
            coverage("5 inputs", sessions, |seed, count| network(5.0, 60.0, seed, count))
        }
        Some("subjects") => subjects(sessions),
        _ => Err("the first argument must be peaks, coverage or subjects".into()),
    }
}
