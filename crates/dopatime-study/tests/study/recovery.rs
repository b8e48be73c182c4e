use dopatime_infer::Status;
use dopatime_study::recovery::{
    Errors, ModelRecovery, ParameterRecovery, Piece, Recovered, Verdict,
};
use dopatime_study::runner::{Experiment, Options};
use dopatime_study::{Keywords, Recovery, RecoveryFindings, RecoveryOptions, Study};

use crate::{experiment, names};

fn recover(experiment: &Experiment, models: &str, resamples: u32) -> RecoveryFindings {
    let options = RecoveryOptions { models: names(models), resamples, ..Default::default() };
    run(experiment, &options)
}

fn run(experiment: &Experiment, options: &RecoveryOptions) -> RecoveryFindings {
    Recovery::new(experiment, options).unwrap().findings(&Options::default()).unwrap()
}

fn parameter<'a>(model: &'a ModelRecovery, name: &str) -> &'a ParameterRecovery {
    model.parameters.iter().find(|parameter| parameter.name == name).unwrap()
}

fn errors(model: &ModelRecovery, name: &str) -> Errors {
    parameter(model, name).errors.unwrap()
}

#[test]
fn a_tie_is_credited_to_nobody() {
    // With two durations, both curves pass through both points.
    let experiment = experiment("bisection", "subjects=20 trials=200 durations=36,46 criterion=40");
    let options = RecoveryOptions {
        models: names("gaussian logistic"),
        resamples: 0,
        settings: Keywords::default().with("lapse", 0.0),
        ..Default::default()
    };
    for model in run(&experiment, &options).models {
        assert!(model.subjects.iter().all(|subject| subject.status.counts()));
        assert_eq!((model.credits.to_rivals, model.credits.to_none), (vec![0, 0], 20));
    }
}

#[test]
fn a_constant_truth_that_is_missed_is_not_ok() {
    // Assuming that a fifth of the answers are guesses makes every curve seem steeper than it is.
    let experiment = experiment("bisection", "subjects=20 trials=300 criterion=40");
    for (lapse, resamples, expected) in [
        (0.2, 100, Verdict::IntervalsMiss),
        (0.2, 0, Verdict::Biased),
        (0.0, 100, Verdict::Ok),
        (0.0, 0, Verdict::Ok),
    ] {
        let settings = Keywords::default().with("lapse", lapse);
        let found =
            run(&experiment, &RecoveryOptions { resamples, settings, ..Default::default() });
        assert_eq!(parameter(&found.models[0], "cv").verdict, expected, "{lapse} {resamples}");
    }
}

#[test]
fn inputs_are_the_subjects_own_for_any_connections() {
    for connections in [2, 5, 50] {
        let settings =
            format!("subjects=30 trials=1000 criterion=40 inputs=8 connections={connections}");
        let found = recover(&experiment("bisection", &settings), "", 0);
        let inputs = errors(&found.models[0], "inputs");
        assert_eq!(inputs.truth.mean, 8.0);
        // The fit has the clock's limiting form, which is a few per cent off at these durations.
        assert!(inputs.differences.mean.abs() < 0.6, "{connections}: {inputs:?}");
    }
}

#[test]
fn peak_subjects_are_recovered_in_each_interval() {
    let settings = "subjects=15 trials=150 interval=30,60 generalisation=0.3~0.06";
    let found = recover(&experiment("peak", settings), "accumulator gaussian", 0);
    let places: Vec<_> = found.models.iter().map(|model| model.place.to_string()).collect();
    assert_eq!(places, ["interval 30", "interval 60", "interval 30", "interval 60"]);
    for model in &found.models {
        let time = errors(model, "peak_time");
        assert!(time.rmse < 0.05 * time.truth.mean, "{time:?}");
        assert!(model.credits.share(model.truth).value() > 0.7, "{:?}", model.credits);
    }
    assert!(errors(&found.models[1], "memory").correlation.unwrap() > 0.7);
}

#[test]
fn a_gap_delays_the_true_peak_and_the_rivals_data() {
    let plain = "subjects=10 trials=200 interval=40 memory=40";
    let gapped = format!("{plain} gap_start=5 gap_steps=15");
    let [plain, gapped] =
        [plain, &gapped].map(|settings| recover(&experiment("peak", settings), "all", 0));
    for (plain, gapped) in plain.models.iter().zip(&gapped.models) {
        let [before, after] = [plain, gapped].map(|model| errors(model, "peak_time"));
        // The count is kept through the gap, so the peak comes as much later, give or take its noise.
        assert!((after.truth.mean - before.truth.mean - 15.0).abs() < 1.0, "{after:?}");
        assert!(after.rmse < 1.5, "{after:?}");
    }
}

#[test]
fn no_model_responds_in_a_gap() {
    use dopatime_fit::planning::Source;
    use dopatime_tasks::data::Observations;

    let task = dopatime_fit::FitTask::named("peak").unwrap();
    let settings = "trials=100 interval=40 memory=40 gap_start=35 gap_steps=6";
    let plan = experiment("peak", settings).plan().unwrap();
    let cell = plan.cell(0);
    for &model in task.models {
        let source = Source { task, model: Some(model), cell: &cell };
        let sets = task.planning.simulate(&source, &cell.subject(0).unwrap(), &Options::default());
        let Observations::Times { trials, .. } = &sets.unwrap()[0].observations else { panic!() };
        let responds = |step| trials.iter().any(|(times, _)| times.contains(&f64::from(step)));
        assert!(responds(35) && responds(42) && !(36..=41).any(responds), "{model}");
    }
}

#[test]
fn a_population_helps_subjects_who_have_few_trials() {
    for (task, settings, name) in [
        ("bisection", "subjects=60 trials=8 criterion=42~4 inputs=8~2", "cv"),
        ("mfft", "subjects=60 trials=15 action_bias=0.8~0.15", "action_bias"),
    ] {
        let found = recover(&experiment(task, settings), "", 0);
        let alone = errors(&found.models[0], name);
        let together = found.models[0].errors_together(name).unwrap();
        assert_eq!(together.truth.count, 60.0);
        assert!(together.rmse < 0.85 * alone.rmse, "{task}: {together:?} {alone:?}");
        // Knowing only the population's mean would leave an error of one SD.
        assert!(together.rmse < 1.1 * together.truth.variance().sqrt(), "{task}: {together:?}");
    }
}

#[test]
fn stored_fits_of_five_parameters_are_summed_up_though_no_more_can_be_made() {
    let free = names("detection action_bias memory_blur start_delay appetite_gain");
    let options = RecoveryOptions { free, subjects: Some(1), ..Default::default() };
    let recovery = Recovery::new(&experiment("mfft", ""), &options).unwrap();
    let error = recovery.run(0, &Options::default()).unwrap_err().to_string();
    assert!(error.contains("frees 5"), "{error}");

    let stored =
        Recovered { condition: 0, estimates: Vec::new(), status: Status::Ok, credited: Some(0) };
    let found = recovery.conclude(vec![Piece::Alone(vec![stored])]).unwrap();
    assert_eq!(found.models[0].credits.to_rivals, [1]);
}
