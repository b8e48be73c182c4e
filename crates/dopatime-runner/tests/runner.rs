//! Keys, shards, tables and standard errors.

use dopatime_math::lanes::VectorLevel;
use dopatime_runner::{Experiment, MAX_WORK, Options, Setting, Shard, Table, Totals, sweep_values};
use dopatime_tasks::{Cancel, Datum, Stopped, TASKS, Task};

fn experiment(task: &str, settings: &str) -> Experiment {
    let mut experiment = Experiment::new(task).unwrap();
    for (name, value) in settings.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        experiment.set(name, value.to_owned()).unwrap();
    }
    experiment
}

fn table(experiment: &Experiment, name: &str) -> Table {
    experiment.plan().unwrap().table(name, &Options::default()).unwrap()
}

/// Two groups, one with subjects who differ, and a sweep that includes lone subjects.
fn mixed(task: &Task) -> Experiment {
    let mut experiment = experiment(task.name, "trials=70");
    let usual = |p: &'static dopatime_tasks::Parameter| {
        Some((p.name, p.default().number().filter(|&x| x > 0.0 && p.can_vary())?))
    };
    let (name, mean) = task.parameters.iter().find_map(usual).unwrap();
    experiment.group("a").unwrap().sweep("subjects", [1, 19]).unwrap();
    experiment.set_in_group("b", name, Setting::Normal { mean, sd: mean / 5.0 }).unwrap();
    experiment
}

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (mean, (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt())
}

#[test]
fn threads_levels_and_shards_change_nothing() {
    let long =
        [experiment("peak", "interval=30 trials=200000"), experiment("mfft", "trials=1000000")];
    for experiment in TASKS.iter().map(|task| mixed(task)).chain(long) {
        let plan = experiment.plan().unwrap();
        let expected = plan.curves(&Options::default()).unwrap();
        for (threads, level) in (1..).zip(VectorLevel::available()) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let options = Options { level, ..Options::default() };
            assert_eq!(pool.install(|| plan.curves(&options)).unwrap(), expected);
        }
        for count in [3, 50] {
            let (mut totals, mut curves) = (Totals::new(&plan), Vec::new());
            for shard in (1..=count).map(|number| Shard::new(number, count).unwrap()) {
                let add = |sums| {
                    curves.extend(totals.add(sums).unwrap().map(|(_, points)| points));
                    Ok(())
                };
                plan.sums(shard, &Options::default(), add).unwrap();
            }
            totals.finish().unwrap();
            assert_eq!(curves, expected);
        }
    }
}

#[test]
fn more_subjects_groups_or_values_leave_the_others_as_they_were() {
    let mut small = experiment("mfft", "subjects=3 trials=50 trial_seconds=10");
    small.set_in_group("b", "appetite_gain", Setting::Normal { mean: 2.0, sd: 0.5 }).unwrap();
    let mut large = experiment("mfft", "subjects=20 trials=50 trial_seconds=5,10");
    large
        .group("a")
        .unwrap()
        .set_in_group("b", "appetite_gain", Setting::Normal { mean: 2.0, sd: 0.5 })
        .unwrap();
    small.sweep("memory_blur", [0.02]).unwrap();
    large.sweep("memory_blur", [0.0, 0.02]).unwrap();
    let (small, large) = (table(&small, "subjects"), table(&large, "subjects"));
    assert_eq!(small.rows().len(), 3);
    assert!(small.rows().all(|row| large.rows().any(|other| other == row)));
}

#[test]
fn every_table_shows_the_same_draws() {
    for (task, name, column) in [
        ("mfft", "trials", "correct"),
        ("choice-delay", "trials", "large"),
        ("peak", "trials", "responses"),
        ("bisection", "trials", "response"),
    ] {
        let task = Task::named(task).unwrap();
        let mut experiment = mixed(task);
        experiment.sweep("subjects", [19]).unwrap();
        let sum = |name, column| table(&experiment, name).numbers(column).iter().sum::<f64>();
        let hits = sum("subjects", task.hits);
        assert_eq!(sum(name, column), hits);
        assert!((sum("summary", task.measure.column) * 19.0 * 70.0 - hits).abs() < 1e-6);
        if task.name == "peak" {
            assert_eq!(table(&experiment, "responses").numbers("time").len() as f64, hits);
        }
    }
}

#[test]
fn standard_errors_are_the_spread_over_seeds() {
    for (task, settings, point) in [
        ("mfft", "trial_seconds=15 appetite_gain=2.3", 0),
        ("mfft", "trial_seconds=15 appetite_gain=2.3 trials=20", 0),
        ("mfft", "trial_seconds=5 appetite_gain=2.3 trials=300", 0),
        ("mfft", "trial_seconds=15 appetite_gain=2.3 trials=100 subjects=5", 0),
        ("mfft", "trial_seconds=5 trials=500", 0),
        ("choice-delay", "commit=false large_delay=8 brittleness=4 trials=1000", 0),
        ("bisection", "trials=1000", 2),
        ("peak", "interval=20 trials=1000", 14),
        ("peak", "interval=20 trials=1000", 19),
        ("peak", "interval=20 trials=1000 memory=20", 14),
        ("time-reproduction", "targets=4,8 trials=100", 0),
        ("time-reproduction", "targets=4,8 trials=1000 memory_rate=0.2", 1),
        ("time-reproduction", "targets=4,8 trials=50 memory_rate=0.2 subjects=4", 1),
    ] {
        let mut experiment = experiment(task, settings);
        let run = |seed| {
            experiment.seed = seed;
            let point = experiment.plan().unwrap().curves(&Options::default()).unwrap()[0][point];
            (point.value, point.se * point.se)
        };
        let (values, variances): (Vec<f64>, Vec<f64>) = (0..600).map(run).unzip();
        let ratio = mean_and_sd(&variances).0.sqrt() / mean_and_sd(&values).1;
        // The spread over 600 seeds is itself uncertain by 3%.
        assert!((0.87..1.13).contains(&ratio), "{task} {settings}: {ratio}");
    }
}

#[test]
fn drawn_parameters_are_truncated_normals() {
    let mut experiment = experiment("mfft", "subjects=20000 trials=1 trial_seconds=1");
    experiment.set("appetite_gain", Setting::Normal { mean: 0.0, sd: 2.0 }).unwrap();
    experiment.set("pictures", Setting::Normal { mean: 6.0, sd: 1.0 }).unwrap();
    let subjects = table(&experiment, "subjects");
    // A half-normal has the mean σ√(2/π), here with a standard error of 0.0085.
    let half_normal = 2.0 * (2.0 / std::f64::consts::PI).sqrt();
    assert!((mean_and_sd(&subjects.numbers("appetite_gain")).0 - half_normal).abs() < 0.034);
    assert!(subjects.numbers("pictures").iter().all(|n| n.fract() == 0.0));

    experiment.set("subjects", 50).unwrap();
    let widest = table(&experiment, "subjects").numbers("pictures").into_iter().fold(0.0, f64::max);
    let steps = table(&experiment, "steps");
    assert_eq!(steps.columns.last().unwrap(), &format!("belief_{widest}"));
    assert!(steps.column(steps.columns.last().unwrap()).any(|belief| belief == Datum::Empty));
}

#[test]
fn impossible_plans_are_refused_with_their_place_or_size() {
    let error = |experiment: &Experiment| experiment.plan().unwrap_err().to_string();
    let mut drawn = experiment("peak", "subjects=100");
    drawn.set_in_group("g", "learning_rate", Setting::Normal { mean: 0.09, sd: 0.02 }).unwrap();
    assert!(error(&drawn).starts_with("for group `g`, subject "), "{}", error(&drawn));

    let mut wide = experiment("mfft", "");
    for name in ["reward", "detection", "certainty"] {
        wide.sweep(name, sweep_values(wide.task().parameter(name).unwrap(), "0:1:1000").unwrap())
            .unwrap();
    }
    assert!(error(&wide).contains("1000000000 cells"));
    assert!(experiment("peak", "subjects=1e8 trials=1e9").work().unwrap() > MAX_WORK);
}

#[test]
fn an_unknown_table_is_an_error() {
    let plan = experiment("bisection", "").plan().unwrap();
    let error = plan.table("trails", &Options::default()).unwrap_err().to_string();
    assert!(error.contains("did you mean `trials`"), "{error}");
}

#[test]
fn a_quantity_has_the_ratio_and_cv_of_its_trials() {
    let experiment = experiment("time-reproduction", "targets=100 subjects=40 trials=500");
    let responses = table(&experiment, "trials").numbers("response");
    let by_subject: Vec<_> = responses.chunks(500).map(mean_and_sd).collect();
    let close = |a: f64, b: f64| (a - b).abs() < 1e-12;

    let subjects = table(&experiment, "subjects");
    let (mean, sd) = by_subject[3];
    assert!(close(subjects.numbers("ratio")[3], mean / 100.0));
    assert!(close(subjects.numbers("cv")[3], sd / mean));

    let summary = table(&experiment, "summary");
    assert_eq!(summary.columns, ["target", "ratio", "se", "cv"]);
    let [ratio, se, cv] = ["ratio", "se", "cv"].map(|column| summary.numbers(column)[0]);
    let (mean, between) = mean_and_sd(&subjects.numbers("ratio"));
    let within = (by_subject.iter().map(|(_, sd)| sd * sd).sum::<f64>() / 40.0).sqrt();
    assert!(close(ratio, mean) && close(se, between / 40_f64.sqrt()));
    assert!(close(cv, within / (100.0 * mean)));
    // The reference values are rounded, and 20,000 trials have a standard error of 0.002.
    assert!((ratio - 1.02).abs() < 0.013 && (cv - 0.28).abs() < 0.013, "{ratio} {cv}");
}

#[test]
fn progress_adds_up_and_can_stop_the_run() {
    use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
    for task in TASKS {
        let (plan, told) =
            (experiment(task.name, "subjects=3 trials=2000").plan().unwrap(), AtomicU64::new(0));
        let progress = |work| {
            told.fetch_add(work, Relaxed);
        };
        plan.curves(&Options { progress: &progress, ..Options::default() }).unwrap();
        assert_eq!(told.into_inner(), plan.work(Shard::WHOLE), "{task:?}");

        let endless = experiment(task.name, "trials=1e9").plan().unwrap();
        let stop = AtomicBool::new(false);
        let progress = |_| stop.store(true, Relaxed);
        let options =
            Options { progress: &progress, cancel: Cancel::when(&stop), ..Options::default() };
        assert_eq!(endless.curves(&options), Err(Stopped));
    }
}

#[test]
fn one_cell_alone_has_its_own_group_and_swept_values() {
    let mut whole = experiment("mfft", "trials=5");
    whole.group("a").unwrap().group("b").unwrap().sweep("start_delay", [0, 3]).unwrap();
    let plan = whole.plan().unwrap();
    let last = plan.cell(3);

    let alone = whole.only(&last).plan().unwrap();
    assert_eq!(alone.cell_count(), 1);
    assert_eq!((alone.cell(0).group, alone.cell(0).settings), (Some("b"), last.settings.clone()));
    assert_eq!(whole.at_swept(&last).plan().unwrap().cell_count(), 2);
}
