use dopatime_study::design::DesignResult;
use dopatime_study::runner::{Experiment, Options, Variant};
use dopatime_study::{Design, DesignFindings, DesignOptions, Study};

use crate::{experiment, names, parse};

fn add(experiment: &mut Experiment, variant: Variant, name: &str, settings: &str) {
    experiment.add(variant, name, parse(settings)).unwrap();
}

fn design(experiment: &Experiment, models: &str, studies: u32) -> DesignFindings {
    let options = DesignOptions { models: names(models), studies, ..Default::default() };
    Design::new(experiment, &options).unwrap().findings(&Options::default()).unwrap()
}

#[test]
fn peak_designs_share_the_time_and_tell_the_shapes_apart() {
    let mut experiment = experiment("peak", "subjects=3 trials=60 interval=30");
    add(&mut experiment, Variant::Design, "usual", "");
    add(&mut experiment, Variant::Design, "long", "trial_length=6");
    let found = design(&experiment, "", 10);
    assert_eq!(found.rivals, ["accumulator", "gaussian"]);
    for design in &found.rankings[0].designs {
        assert_eq!(design.schedule.time, 5400.0);
        assert_eq!(design.schedule.trials, if design.name == "long" { 30 } else { 60 });
        assert!(design.fresh.wins() > 0.75, "{design:?}");
    }
}

#[test]
fn differences_between_children_do_not_pass_for_appetite() {
    let mut experiment = experiment("mfft", "subjects=20 trials=20 detection=0.25~0.1");
    add(&mut experiment, Variant::Theory, "ability", "detection=0.15~0.1");
    add(&mut experiment, Variant::Theory, "basic-td", "action_bias=0.8~0.25");
    add(&mut experiment, Variant::Theory, "state-regulation", "appetite_gain=2~0.6");
    let credits = design(&experiment, "", 10).rankings[0].designs[0].credits();
    let [ability, basic_td, appetite] = &credits[..] else { panic!("{credits:?}") };
    // Of 20 studies each. At the true rates, of about 0.9 or more, 14 is three standard errors down.
    assert!(ability.to_rivals[2] <= 2 && basic_td.to_rivals[2] <= 2, "{credits:?}");
    assert!(basic_td.to_rivals[1] >= 14 && appetite.to_rivals[2] >= 14, "{credits:?}");
}

/// Two conditions, of which the second makes this change.
fn with_drug(mut experiment: Experiment, change: &str) -> Experiment {
    add(&mut experiment, Variant::Condition, "placebo", "");
    add(&mut experiment, Variant::Condition, "drug", change);
    experiment
}

#[test]
fn every_condition_takes_time_and_enters_the_likelihood() {
    let given = experiment("mfft", "subjects=8 trials=15 trial_seconds=10");
    // Without the drug, dopamine stays within this tolerance, so no appetite shows.
    let mut experiment = with_drug(given, "tonic_dopamine=2");
    experiment.set("dopamine_tolerance", 1.0).unwrap();
    add(&mut experiment, Variant::Theory, "weak", "appetite_gain=0.6~0.1");
    add(&mut experiment, Variant::Theory, "blurred", "memory_blur=0.008~0.001");
    add(&mut experiment, Variant::Design, "both", "");
    experiment.limit_design("placebo-only", &["placebo"]).unwrap();
    let found = design(&experiment, "", 15);
    let [both, placebo] = &found.rankings[0].designs[..] else { panic!("{found:?}") };
    assert_eq!((&*both.name, both.schedule.trials, both.schedule.time), ("both", 15, 300.0));
    assert_eq!((placebo.schedule.trials, placebo.schedule.time), (30, 300.0));
    assert_eq!(placebo.schedule.conditions, ["placebo"]);
    // Of 30 studies with an appetite, where chance has a standard error of 2.7.
    let recognised = |design: &DesignResult| design.credits()[0].to_rivals[0];
    assert!(recognised(both) >= 29 && recognised(placebo) <= 23, "{found:?}");
}

#[test]
fn a_condition_that_changes_what_a_rival_frees_has_its_effect_fitted() {
    let given = experiment("mfft", "subjects=10 trials=20 detection=0.25~0.1");
    let mut experiment = with_drug(given, "appetite_gain=0");
    add(&mut experiment, Variant::Theory, "basic-td", "action_bias=0.9~0.1");
    add(&mut experiment, Variant::Theory, "state-regulation", "appetite_gain=2.3~0.4");
    let found = design(&experiment, "", 3);
    assert_eq!(found.rankings[0].designs[0].fresh.wins(), 1.0, "{found:?}");
}

#[test]
fn bisection_fits_each_condition_its_own_curve() {
    let mut experiment = with_drug(experiment("bisection", "subjects=8 trials=200"), "inputs=2");
    add(&mut experiment, Variant::Design, "usual", "");
    let found = design(&experiment, "gaussian log-gaussian", 5);
    let usual = &found.rankings[0].designs[0];
    assert_eq!(usual.schedule.time, 2.0 * 200.0 * 350.0);
    assert!(usual.fresh.wins() >= 0.9, "{found:?}");
}

#[test]
fn a_condition_may_not_change_the_design() {
    let experiment = with_drug(experiment("mfft", ""), "trials=5");
    let error = Design::new(&experiment, &DesignOptions::default()).err().unwrap().to_string();
    assert!(error.starts_with("condition `drug` sets trials"), "{error}");
}
