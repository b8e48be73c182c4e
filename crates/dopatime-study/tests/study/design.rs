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
