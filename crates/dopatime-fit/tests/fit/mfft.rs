use dopatime_fit::mfft::{Free, Score, Scores, THEORIES, Theory};
use dopatime_fit::{Effort, Status};
use dopatime_runner::{Experiment, Options};
use dopatime_tasks::Task;

fn scores(seed: u64, subjects: u32, trials: u32, truth: &[(&str, f64)]) -> Scores {
    let mut experiment = Experiment::new("mfft").unwrap();
    experiment.set("subjects", subjects).unwrap().set("trials", trials).unwrap().seed = seed;
    truth.iter().for_each(|&(name, value)| _ = experiment.set(name, value).unwrap());
    let table = experiment.plan().unwrap().table("subjects", &Options::default()).unwrap();
    let [subject, seconds, correct] =
        ["subject", "trial_seconds", "correct"].map(|name| table.numbers(name));
    let score = |i: usize| Score {
        subject: subject[i] as u32,
        seconds: seconds[i] as u32,
        correct: correct[i] as u32,
        trials,
    };
    Scores::new((0..subject.len()).map(score)).unwrap()
}

fn theory(name: &str) -> Theory {
    Theory::published(name, &Task::named("mfft").unwrap().settings(), 1).unwrap()
}

#[test]
fn each_theory_recovers_its_values_and_wins_on_its_own_data() {
    let theories = THEORIES.map(|(name, _)| theory(name));
    for (own, (_, truth)) in THEORIES.into_iter().enumerate() {
        let data = scores(1, 60, 50, truth);
        let fits = theories.each_ref().map(|theory| {
            data.fit(theory, &Effort { resamples: 200, ..Effort::default() }).unwrap()
        });
        assert!(fits.iter().all(|fit| fit.aic() >= fits[own].aic()));
        for &(name, value) in truth {
            let estimate = fits[own].estimate(name).unwrap();
            let (low, high) = estimate.interval.unwrap();
            // Within four standard errors, which is the interval's width.
            assert!(
                (estimate.value.unwrap() - value).abs() <= high - low && high - low < 0.3 * value,
                "{estimate:?}"
            );
        }
    }
}

#[test]
fn intervals_cover_though_appetite_links_trials() {
    let theory = theory("state-regulation");
    for (subjects, trials) in [(12, 20), (1, 200)] {
        let interval = |seed| {
            scores(seed, subjects, trials, &[("appetite_gain", 2.3)])
                .fit(&theory, &Effort { resamples: 200, ..Effort::default() })
                .unwrap()
                .estimates[0]
                .interval
        };
        let covered =
            (0..300).filter_map(interval).filter(|&(low, high)| low <= 2.3 && 2.3 <= high).count();
        // The standard error is 4.5 about the 93% that is measured, and this allows four.
        assert!((261..298).contains(&covered), "{subjects}: {covered}");
    }
}

#[test]
fn what_the_data_cannot_identify_is_said() {
    let settings = Task::named("mfft").unwrap().settings();
    let data = scores(1, 10, 20, &[]);
    // Without appetite, dopamine has no effect.
    for names in [
        &["reward", "brittleness", "report_brittleness"][..],
        &["dopamine_setpoint"],
        &["memory_blur", "dopamine_retention"],
    ] {
        let free = names.iter().map(|name| Free::parse(name).unwrap()).collect();
        let fit = data
            .fit(
                &Theory::new("free", free, &settings, 1).unwrap(),
                &Effort { resamples: 20, ..Effort::default() },
            )
            .unwrap();
        assert!(fit.status.to_string().starts_with("not identified"), "{names:?}: {}", fit.status);
        assert!(fit.estimates.iter().all(|estimate| estimate.interval.is_none()));
    }
    let fit =
        scores(1, 100, 50, &[]).fit(&theory("cognitive-deficit"), &Effort::minimal()).unwrap();
    assert_eq!(fit.status, Status::Floor("start_delay".into()));
}
