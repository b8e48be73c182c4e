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
