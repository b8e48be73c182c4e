use dopatime_study::power::SampleSize;
use dopatime_study::runner::{Experiment, Options};
use dopatime_study::{Findings, Power, PowerFindings, PowerOptions, Study, StudyError};

use crate::{experiment, parse};

fn two_groups(task: &str, both: &str, second: &str) -> Experiment {
    let mut experiment = experiment(task, both);
    experiment.group("a").unwrap().group("b").unwrap();
    for (name, setting) in parse(second) {
        experiment.set_in_group("b", name, setting).unwrap();
    }
    experiment
}

fn power(experiment: &Experiment, studies: u32) -> PowerFindings {
    let options = PowerOptions { studies, ..PowerOptions::default() };
    Power::new(experiment, &options).unwrap().findings(&Options::default()).unwrap()
}

#[test]
fn too_few_studies_are_not_taken_for_a_hopeless_question() {
    // The effect size is about 0.28, which needs some 205 subjects in each group.
    let mut small =
        two_groups("bisection", "subjects=12 trials=20 criterion=42~5", "criterion=43.5~5");
    small.seed = 1;
    let few = power(&small, 20);
    assert!(matches!(few.comparisons[0].sample_size, SampleSize::AtLeast(..205.0)));
    assert!(few.answers()[0].starts_with("more studies are needed"), "{:?}", few.answers());

    // With 7200 subjects the effect size has a standard error of 0.024, or 17% of the sample.
    let more = power(&small, 300).comparisons[0].sample_size;
    assert!(matches!(more, SampleSize::About(130.0..360.0)), "{more:?}");
}

#[test]
fn a_quantity_is_measured_in_its_own_unit() {
    let both = "subjects=10 trials=20 targets=10,40 connections=1";
    let findings = power(&two_groups("time-reproduction", both, "memory_rate=0.3"), 20);
    let [exact, pulled] = &findings.comparisons[0].groups;
    assert!((exact.measure.mean - 1.0).abs() < 1e-12 && pulled.measure.mean > 1.2);
    assert_eq!(findings.comparisons[0].sizes[0].power.value(), 1.0);
}

#[test]
fn pieces_of_another_question_are_refused() {
    let experiment = two_groups("mfft", "trials=5", "");
    let question = |size| {
        let options = PowerOptions { subjects: vec![size], studies: 5, ..PowerOptions::default() };
        Power::new(&experiment, &options).unwrap()
    };
    let piece = question(4).run(0, &Options::default()).unwrap();
    assert!(question(4).conclude(vec![piece.clone()]).is_ok());
    assert!(matches!(question(5).conclude(vec![piece]), Err(StudyError::ForeignPieces)));
    assert!(matches!(question(4).conclude(Vec::new()), Err(StudyError::ForeignPieces)));
}
