//! The MFFT's likelihood against the simulator, and fits of one child.

use dopatime_fit::infer::{Likelihood, SingleFit};
use dopatime_fit::mfft::{
    Answer, Answers, Block, Child, Count, Free, Score, Scores, THEORIES, Theory,
};
use dopatime_fit::{Effort, Status};
use dopatime_math::Key;
use dopatime_runner::{Experiment, Options};
use dopatime_tasks::data::Observation;
use dopatime_tasks::{Context, Mfft, MfftParams, Settings, Task};

fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_whitespace().map(|pair| pair.split_once('=').unwrap())
}

fn settings(fixed: &str) -> Settings {
    let mut settings = Task::named("mfft").unwrap().settings();
    assignments(fixed).for_each(|(name, value)| settings.set(name, value.to_owned()).unwrap());
    settings
}

fn theory(free: &[&str], fixed: &str) -> Theory {
    let free = free.iter().map(|name| Free::parse(name).unwrap()).collect();
    Theory::new("free", free, &settings(fixed), 1).unwrap()
}

fn published(name: &str) -> Theory {
    Theory::published(name, &settings(""), 1).unwrap()
}

fn simulate(given: &str, table: &str) -> dopatime_runner::Table {
    let mut experiment = Experiment::new("mfft").unwrap();
    assignments(given)
        .for_each(|(name, value)| _ = experiment.set(name, value.to_owned()).unwrap());
    experiment.plan().unwrap().table(table, &Options::default()).unwrap()
}

/// The simulator's blocks, of so many `trials`.
fn blocks(given: &str, trials: usize) -> Vec<Vec<Answer>> {
    let table = simulate(&format!("{given} trials={trials}"), "trials");
    let rows = table.numbers("trial_seconds").into_iter().zip(table.numbers("correct"));
    let answer =
        |(seconds, correct)| Answer { seconds: seconds as u32, correct: Some(correct == 1.0) };
    rows.map(answer).collect::<Vec<_>>().chunks(trials).map(Vec::from).collect()
}

fn counted(block: &[Answer]) -> Block {
    let correct = block.iter().filter(|answer| answer.correct == Some(true)).count() as u64;
    Block::Counted(Count { seconds: block[0].seconds, correct, trials: block.len() as u64 })
}

fn child(theory: &Theory, blocks: impl IntoIterator<Item = Block>) -> Child {
    Child::new(theory, Answers::new(blocks).unwrap(), &Effort::minimal()).unwrap()
}

fn chance<const N: usize>(theory: &Theory, at: [f64; N], block: Block) -> f64 {
    theory.likelihood().unwrap().log_likelihood(at, &child(theory, [block])).exp()
}

/// Half the sum of the differences between the chances of some outcomes and their simulated shares.
fn distance(chances: &[f64], outcomes: impl ExactSizeIterator<Item = usize>) -> f64 {
    assert!((chances.iter().sum::<f64>() - 1.0).abs() < 0.005, "{chances:?}");
    let mut differences = chances.to_vec();
    let share = 1.0 / outcomes.len() as f64;
    outcomes.for_each(|outcome| differences[outcome] -= share);
    differences.iter().map(|difference| difference.abs()).sum::<f64>() / 2.0
}

/// Compares every pattern of five answers, of which those that are `hidden` are missing.
fn check_patterns<const N: usize>(free: [(&str, f64); N], fixed: &str, hidden: &[usize]) {
    let theory = theory(&free.map(|(name, _)| name), fixed);
    let truth = free.map(|(name, value)| format!("{name}={value}")).join(" ");
    let simulated = blocks(&format!("{fixed} {truth} subjects=30000"), 5);
    let shown: Vec<usize> = (0..5).filter(|trial| !hidden.contains(trial)).collect();
    let pattern_chance = |pattern: usize| {
        let answer = |trial| {
            let bit = shown.iter().position(|&shown| shown == trial);
            Answer { correct: bit.map(|bit| pattern >> bit & 1 == 1), ..simulated[0][0] }
        };
        chance(&theory, free.map(|(_, value)| value), Block::Ordered((0..5).map(answer).collect()))
    };
    let chances: Vec<_> = (0..1 << shown.len()).map(pattern_chance).collect();
    let pattern = |block: &Vec<Answer>| {
        let bit =
            |(bit, &trial): (usize, &usize)| usize::from(block[trial].correct.unwrap()) << bit;
        shown.iter().enumerate().map(bit).sum()
    };
    let distance = distance(&chances, simulated.iter().map(pattern));
    // Sampling alone gives about 0.4·√(32/30000) = 0.013, and the table's own error adds as much.
    assert!(distance < 0.03, "{truth} {fixed}: {distance}");
}

#[test]
fn patterns_of_answers_are_as_likely_as_the_simulator_makes_them() {
    let appetite = [("appetite_gain", 2.3), ("detection", 0.21)];
    check_patterns(appetite, "trial_seconds=10", &[]);
    check_patterns(appetite, "trial_seconds=5 initial_dopamine=0.8", &[1, 3]);
    check_patterns(appetite, "trial_seconds=15 warmup_trials=10", &[2]);
    check_patterns([("action_bias", 0.93), ("detection", 0.07)], "trial_seconds=5", &[0]);
    check_patterns([("memory_blur", 0.03), ("start_delay", 3.0)], "trial_seconds=15", &[]);
    let paths = [("dopamine_retention", 0.83), ("initial_dopamine", 1.7)];
    check_patterns(paths, "trial_seconds=7 appetite_gain=2", &[]);
}

#[test]
fn counts_are_as_likely_as_the_simulator_makes_them() {
    for (trials, fixed) in [
        (20, "trial_seconds=5"),
        (20, "trial_seconds=10 warmup_trials=3"),
        (150, "trial_seconds=15"),
    ] {
        let theory = theory(&["appetite_gain"], fixed);
        let given = format!("{fixed} appetite_gain=2.3 subjects=30000 trials={trials}");
        let simulated = simulate(&given, "subjects");
        let seconds = simulated.numbers("trial_seconds")[0] as u32;
        let count = |correct| Block::Counted(Count { seconds, correct, trials });
        let chances: Vec<_> = (0..=trials).map(|k| chance(&theory, [2.3], count(k))).collect();
        let distance = distance(&chances, simulated.numbers("correct").iter().map(|&k| k as usize));
        // As above. Matched moments, for the longest, miss the skew.
        assert!(distance < 0.04, "{given}: {distance}");
    }
}

#[test]
fn interleaved_lengths_are_one_chain_and_blocks_start_afresh() {
    let row = |(seconds, correct): (u32, bool)| Observation {
        variables: [seconds.into()].into_iter().collect(),
        response: Some(u8::from(correct).into()),
        trials: 1,
        session: 0,
    };
    let truth = Mfft::new(MfftParams { appetite_gain: 2.3, ..Default::default() }).unwrap();
    let plain = |trials: &[(u32, bool)]| {
        let mut dopamine = 0.0;
        let mut sum = 0.0;
        for &(seconds, correct) in trials {
            let context = Context::default();
            let q =
                truth.chance_correct(seconds, dopamine, 1 << 16, Key::new(9), &context).unwrap();
            sum += if correct { q } else { 1.0 - q }.ln();
            dopamine = dopamine * 0.9_f64.powi(seconds as i32) + f64::from(u8::from(correct));
        }
        sum
    };
    let theory = theory(&["appetite_gain"], "");
    let ours = |trials: &[(u32, bool)]| {
        let answers = Answers::from_rows(&trials.iter().copied().map(row).collect::<Vec<_>>());
        let child = Child::new(&theory, answers.unwrap(), &Effort::minimal()).unwrap();
        theory.likelihood().unwrap().log_likelihood([2.3], &child)
    };
    let mixed = [(5, true), (10, true), (5, false), (15, true), (10, true), (15, true)];
    let blocked = [(5, false), (5, true), (10, true), (10, true), (15, true), (15, true)];
    // Each chance is good to about 2%, and starting afresh would change a term by over 1.
    assert!((ours(&mixed) - plain(&mixed)).abs() < 0.1);
    assert!((ours(&blocked) - blocked.chunks(2).map(plain).sum::<f64>()).abs() < 0.1);
}

#[test]
fn a_warm_up_that_is_summed_over_does_not_bias_the_gain() {
    let simulated = blocks("appetite_gain=2.3 warmup_trials=10 subjects=300", 20);
    let ordered = Answers::new(simulated.iter().cloned().map(Block::Ordered)).unwrap();
    let counts = Answers::new(simulated.iter().map(|block| counted(block))).unwrap();
    let told = theory(&["appetite_gain"], "warmup_trials=10");
    let untold = theory(&["appetite_gain"], "");
    for answers in [ordered, counts] {
        let gain =
            |theory| answers.fit(theory, &Effort::minimal()).unwrap().estimates[0].value.unwrap();
        // The standard error is 0.025.
        assert!((gain(&told) - 2.3).abs() < 0.09, "{}", gain(&told));
        assert!(gain(&untold) < gain(&told) - 0.12, "{}", gain(&untold));
    }
}

#[test]
fn each_theory_recovers_its_values_and_no_rival_fits_its_data_better() {
    let theories: Vec<_> = THEORIES[..4].iter().map(|theory| published(theory.name)).collect();
    for (own, named) in THEORIES[..4].iter().enumerate() {
        let truth = named.changes.iter().map(|(name, value)| format!("{name}={value} "));
        let simulated = blocks(&(truth.collect::<String>() + "subjects=60"), 50);
        let answers = Answers::new(simulated.into_iter().map(Block::Ordered)).unwrap();
        let fit = |theory| answers.fit(theory, &Effort::default()).unwrap();
        let fits: Vec<_> = theories.iter().map(fit).collect();
        // A rival with two more parameters gains over 5.2 by chance once in a hundred times.
        let beaten = fits[own].aic().unwrap() - 5.2;
        assert!(fits.iter().all(|fit| fit.aic().unwrap() > beaten), "{}", named.name);
        for &(name, value) in named.changes.iter().chain(&[("detection", 0.25)]) {
            let estimate = fits[own].estimate(name).unwrap();
            let (low, high) = estimate.interval.unwrap();
            // Within four standard errors, which is the interval's width.
            let miss = (estimate.value.unwrap() - value).abs();
            assert!(miss <= high - low && high - low < 0.5 * value, "{estimate:?}");
        }
    }
}

#[test]
fn terms_curves_and_generated_data_agree_with_the_likelihood() {
    let theory = theory(&["appetite_gain"], "warmup_trials=2");
    let likelihood = theory.likelihood().unwrap();
    let mut ordered = blocks("appetite_gain=2.3 trial_seconds=10", 20).remove(0);
    ordered[7].correct = None;
    let count = |seconds, correct, trials| Block::Counted(Count { seconds, correct, trials });
    let real = child(&theory, [Block::Ordered(ordered), count(5, 13, 20), count(15, 70, 100)]);

    let terms = likelihood.terms([2.3], &real);
    let sum: f64 = terms.iter().map(|term| term.log_likelihood * term.count as f64).sum();
    assert_eq!(terms.iter().map(|term| term.count).sum::<u64>(), 139);
    // The terms do not round dopamine to one level, as the table does.
    assert!((sum - likelihood.log_likelihood([2.3], &real)).abs() < 0.1);

    let generate = likelihood.generator([2.3], &real);
    let generated: Vec<_> = (0..4000).map(|i| generate(&mut Key::new(1).rng(i))).collect();
    let curve = likelihood.curve([2.3], &real);
    let summaries = likelihood.summaries(&generated.iter().collect::<Vec<_>>());
    for (summary, seconds) in summaries.iter().zip([5.0, 10.0, 15.0]) {
        // A child's accuracy has an SD of up to 0.2, so the standard error is 0.003.
        assert!((summary.value.unwrap() - curve(seconds)).abs() < 0.012, "{summary:?}");
    }
    let [.., spread, after_error] = &summaries[..] else { unreachable!() };
    assert!(after_error.value.unwrap() < curve(10.0) - 0.1 && spread.value.unwrap() > 0.03);
    assert!(likelihood.log_likelihood([2.3], &generated[0]).is_finite());
}

#[test]
fn a_control_has_the_likelihood_of_its_own_settings_at_any_appetite() {
    let theory = published("state-regulation");
    let controls = theory.for_controls(&["detection"], &settings("")).unwrap();
    let answers = || blocks("", 20).into_iter().map(Block::Ordered);
    let ability = published("ability");
    let expected = ability.likelihood().unwrap().log_likelihood([0.3], &child(&ability, answers()));
    let control = child(&controls, answers());
    for gain in [0.0, 2.3, 12.0] {
        let (value, [by_gain, _]) = theory.likelihood().unwrap().gradient([gain, 0.3], &control);
        assert!((value - expected).abs() < 1e-3 && by_gain.abs() < 1e-9, "{value} {expected}");
    }
    assert!(theory.is_like(&published("state-regulation")) && !theory.is_like(&controls));
}

#[test]
fn what_the_data_cannot_identify_is_said() {
    let answers =
        Answers::new(blocks("subjects=10", 20).iter().map(|block| counted(block))).unwrap();
    for names in [
        &["reward", "brittleness", "report_brittleness"][..],
        &["dopamine_setpoint"],
        &["memory_blur", "dopamine_retention"],
        &["action_bias"],
    ] {
        let fit = answers.fit(&theory(names, ""), &Effort::default()).unwrap();
        assert!(fit.status.to_string().starts_with("not identified"), "{names:?}: {}", fit.status);
        assert!(fit.estimates.iter().all(|estimate| estimate.interval.is_none()));
    }
    let keen = Answers::new(blocks("detection=0.5", 500).into_iter().map(Block::Ordered)).unwrap();
    let fit = keen.fit(&theory(&["start_delay"], ""), &Effort::minimal()).unwrap();
    assert_eq!(fit.status, Status::Floor("start_delay".into()));
}

#[test]
fn every_parameter_can_be_freed_and_extreme_data_have_finite_fits() {
    let count = |seconds, correct, trials| Block::Counted(Count { seconds, correct, trials });
    let extreme = [count(1, 0, 3), count(1000, 583_000_000, 1_000_000_000), count(2, 50, 50)];
    let answers = Answers::new(extreme).unwrap();
    for parameter in Task::named("mfft").unwrap().parameters.iter().filter(|p| p.can_vary()) {
        let (least, most) = parameter.range;
        for free in [parameter.name.into(), format!("{}={least}:{most}", parameter.name)] {
            let fit = answers.fit(&theory(&[&free], ""), &Effort::default()).unwrap();
            assert!(fit.log_likelihood.unwrap().is_finite(), "{free}");
            assert!((least..=most).contains(&fit.estimates[0].value.unwrap()), "{free}");
        }
    }
}

#[test]
fn the_scores_of_several_children_are_a_population() {
    // Half are able and half are not, which one child's likelihood could hardly allow.
    let correct = |subject: u32| if subject.is_multiple_of(2) { [17, 19, 19] } else { [9, 11, 12] };
    let scores = (0..20).flat_map(|subject| {
        let score = move |(seconds, correct)| Score { subject, seconds, correct, trials: 20 };
        [5, 10, 15].into_iter().zip(correct(subject)).map(score)
    });
    let all: Vec<_> = scores.collect();
    let scores = Scores::new(all.clone()).unwrap();
    let ability = published("ability");
    let fit = scores.fit(&ability, &Effort::minimal()).unwrap();
    assert_eq!((fit.parameters, fit.trials), (2, 1200));
    assert!((0.04..0.3).contains(&fit.value("detection").unwrap()));
    let as_one = Scores::new(all.iter().map(|&score| Score { subject: 0, ..score })).unwrap();
    assert!(
        fit.aic().unwrap()
            < as_one.fit(&ability, &Effort::minimal()).unwrap().aic().unwrap() - 50.0
    );
}

#[test]
fn long_openings_after_a_warm_up_have_the_likelihood_of_the_plain_recursion() {
    let theory = theory(&["appetite_gain"], "warmup_trials=10");
    let likelihood = theory.likelihood().unwrap();
    let given = "appetite_gain=2 warmup_trials=10 trial_seconds=2,3,6 subjects=10";
    for (number, mut block) in blocks(given, 45).into_iter().enumerate() {
        block.iter_mut().skip(number).step_by(20).for_each(|answer| answer.correct = None);
        let child = child(&theory, [Block::Ordered(block)]);
        let terms = likelihood.terms([2.0], &child);
        let plain: f64 = terms.iter().map(|term| term.log_likelihood).sum();
        // The two round dopamine differently, which moves each of 43 terms by about 0.01.
        let ours = likelihood.log_likelihood([2.0], &child);
        assert!((ours - plain).abs() < 0.3, "{number}: {ours} {plain}");
    }
}

#[test]
fn best_values_alone_still_say_that_one_child_cannot_identify_them() {
    let theory = published("ability");
    let answers = Answers::new(blocks("", 6).into_iter().map(Block::Ordered)).unwrap();
    let effort = Effort::minimal();
    let design = dopatime_fit::infer::population::Design::one_group(1).unwrap();
    let population = theory.population(&[answers], design.into(), &effort).unwrap();
    let doubt = population.posterior(&effort).unwrap().doubt_of(0);
    assert!(matches!(doubt, Some(Status::Unidentified(..))), "{doubt:?}");
}
