use dopatime_math::Key;
use dopatime_math::lanes::VectorLevel;
use dopatime_tasks::{Appetite, AppetiteTarget, Batch, Context, Mfft, MfftParams, Model, Task};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Beta;

use crate::{Estimate, model, reference, simulate, table};

fn accuracy(model: &dyn Model, seconds: u32, subjects: u64) -> Estimate {
    Estimate::share(&simulate("mfft", model, seconds, subjects), 0, model.trials())
}

#[test]
fn every_reference_value_is_met() {
    let rows = reference("mfft");
    assert_eq!(rows.len(), 90);
    for row in rows {
        let child = model("mfft", &format!("{} trials=16000", row["settings"]));
        let ours = accuracy(&*child, row["trial_seconds"].parse().unwrap(), 64);
        // The reference has as many trials as this, and so as large an error.
        ours.agrees(Estimate { mean: row["accuracy"].parse().unwrap(), se: ours.se }, &row);
    }
}

fn softmax(values: &[f64], brittleness: f64, rng: &mut Xoshiro256PlusPlus) -> usize {
    let best = values.iter().copied().fold(f64::MIN, f64::max);
    let weights: Vec<f64> = values.iter().map(|v| (brittleness * (v - best)).exp()).collect();
    let mut left = rng.random::<f64>() * weights.iter().sum::<f64>();
    let passes = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(passes).unwrap()
}

/// One child's accuracy, second by second as the prose has it.
fn plain_accuracy(p: &MfftParams, seconds: u32, rng: &mut Xoshiro256PlusPlus) -> f64 {
    let n = p.pictures as usize;
    let exceeds = |value: f64, threshold: f64| value > threshold + 1e-6;
    let normalise = |c: &mut Vec<f64>| {
        let total: f64 = c.iter().sum();
        c.iter_mut().for_each(|c| *c /= total);
    };
    let largest = |c: &[f64]| c.iter().copied().fold(0.0, f64::max);
    let (mut dopamine, mut correct) = (p.initial_dopamine, 0);
    for trial in 0..p.warmup_trials + p.trials {
        let d: f64 = rng.sample(Beta::new(p.difficulty_alpha, p.difficulty_beta).unwrap());
        let target = rng.random_range(0..n);
        let (mut c, mut last, mut done) = (vec![1.0 / n as f64; n], None, false);
        for t in 1..=seconds {
            let mut action = 2;
            if f64::from(t) > p.start_delay && !done {
                let gap = p.dopamine_setpoint - dopamine - p.tonic_dopamine;
                let hungry = exceeds(gap, p.dopamine_tolerance);
                let sated =
                    exceeds(-gap, p.dopamine_tolerance) && p.appetite == Appetite::TwoTailed;
                let drive = if hungry || sated { p.appetite_gain * gap.abs() } else { 0.0 };
                let (bias, brittleness) = match p.appetite_target {
                    AppetiteTarget::ActionBias => (p.action_bias + drive, p.brittleness),
                    AppetiteTarget::Brittleness => (p.action_bias, p.brittleness / (1.0 + drive)),
                };
                let value = p.reward * p.discount.powi((seconds - t) as i32);
                action = softmax(&[value, p.unsystematic_value * value, bias], brittleness, rng);
            }
            if action < 2 {
                let next = last.map_or(0, |last| (last + 1) % n);
                let picture = if action == 0 { next } else { rng.random_range(0..n) };
                last = Some(picture);
                if rng.random::<f64>() * d < p.detection {
                    if picture != target {
                        c[picture] *= 1.0 - p.learning_rate;
                    } else if d <= p.glance_difficulty {
                        for (i, c) in c.iter_mut().enumerate() {
                            *c += p.learning_rate * (f64::from(i == target) - *c);
                        }
                    }
                }
                normalise(&mut c);
                done = exceeds(largest(&c), p.certainty);
            }
            if action == 2 || p.blur_on_task {
                c.iter_mut().for_each(|c| *c += p.memory_blur);
                normalise(&mut c);
            }
            dopamine *= p.dopamine_retention;
        }
        let best: Vec<usize> = (0..n).filter(|&i| c[i] == largest(&c)).collect();
        let answer = match softmax(
            &[p.reward * largest(&c), p.reward / n as f64],
            p.report_brittleness,
            rng,
        ) {
            0 => best[rng.random_range(0..best.len())],
            _ => rng.random_range(0..n),
        };
        dopamine += f64::from(answer == target);
        correct += u32::from(answer == target && trial >= p.warmup_trials);
    }
    f64::from(correct) / f64::from(p.trials)
}

#[test]
fn a_plain_transcription_agrees_in_mean_and_spread() {
    for (seconds, settings) in [
        (15, "appetite_gain=2.3"),
        (5, "pictures=2 appetite_gain=1.5 initial_dopamine=2 detection=0.1"),
        (8, "pictures=3 certainty=0.5 glance_difficulty=0.2"),
        (20, "pictures=12 learning_rate=0.6 discount=0.93 start_delay=2.5"),
        (40, "pictures=40 memory_blur=0.001 glance_difficulty=0.05 unsystematic_value=0.9"),
        (10, "appetite_gain=4 appetite_target=brittleness appetite=one-tailed action_bias=0.4"),
        (10, "difficulty_alpha=2 difficulty_beta=3 blur_on_task=true memory_blur=0.05"),
        (10, "difficulty_alpha=1.7 reward=0.6 brittleness=3 report_brittleness=9 action_bias=-0.2"),
        (
            6,
            "appetite_gain=3 warmup_trials=4 tonic_dopamine=0.1 dopamine_retention=0.97 dopamine_setpoint=3",
        ),
        (120, "learning_rate=0.1 memory_blur=0.004 action_bias=0.8"),
        (10, "brittleness=0 report_brittleness=0"),
        (10, "brittleness=1000 report_brittleness=1000 appetite_gain=2.3 initial_dopamine=0.9"),
        (12, "certainty=1 discount=0"),
        (12, "certainty=0"),
    ] {
        let child = model("mfft", &format!("{settings} trials=20"));
        let params = (&*child as &dyn std::any::Any).downcast_ref::<Mfft>().unwrap().params();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let plain: Vec<f64> =
            (0..1500).map(|_| plain_accuracy(params, seconds, &mut rng)).collect();
        let tallies = simulate("mfft", &*child, seconds, 16_000);
        let tuned: Vec<f64> = tallies.iter().map(|tally| f64::from(tally.hits[0]) / 20.0).collect();
        let mean = Estimate::of(tuned.clone());
        mean.agrees(Estimate::of(plain.clone()), settings);
        let variance = |all: &[f64]| Estimate::of(all.iter().map(|x| (x - mean.mean).powi(2)));
        variance(&tuned).agrees(variance(&plain), settings);
    }
}

#[test]
fn extreme_settings_give_their_known_answers() {
    let sure = "brittleness=1000 report_brittleness=1000 detection=1 memory_blur=0";
    for (seconds, settings, expected) in [
        (5, "start_delay=9".into(), 1.0 / 6.0),
        (5, "learning_rate=0 pictures=4".into(), 0.25),
        (5, "detection=0 pictures=2".into(), 0.5),
        (5, sure.into(), 1.0),
        (1, format!("{sure} pictures=2"), 1.0),
        // Two looks find the match in a third of trials, and else leave four candidates.
        (2, sure.into(), 1.0 / 3.0 + 2.0 / 3.0 / 4.0),
        // Beliefs are level, so the best guess, which is still right, is given half the time.
        (3000, "memory_blur=100 detection=1 brittleness=1000".into(), 0.5 + 0.5 / 6.0),
    ] {
        let settings: String = settings;
        accuracy(&*model("mfft", &settings), seconds, 64)
            .agrees(Estimate::exact(expected), settings);
    }
}

#[test]
fn a_belief_that_only_meets_the_threshold_does_not_end_the_search() {
    for (pictures, certainty, looks) in [(6, 0.5, 5.0), (10, 0.2, 6.0), (100, 0.1, 91.0)] {
        let child = model(
            "mfft",
            &format!(
                "pictures={pictures} certainty={certainty} glance_difficulty=0 detection=1 brittleness=1000"
            ),
        );
        // The search takes a second more if it passes the match on the way.
        for row in table(&*child, "trials", 200) {
            assert_eq!(row[5], looks + f64::from(row[3] <= looks), "{row:?}");
        }
    }
}

#[test]
fn a_chain_cut_into_lanes_is_the_same_chain() {
    // The second child's dopamine never forgets, so every guess at it is wrong.
    for settings in
        ["appetite_gain=2.3 warmup_trials=3", "appetite_gain=0.01 dopamine_retention=0.9999"]
    {
        let child = model("mfft", &format!("{settings} trials=9001"));
        let by_trial: f64 = table(&*child, "trials", 7).iter().map(|row| row[7]).sum();
        let batch = Batch { alone: true, ..Batch::whole(&*child, Key::new(1).with(0), 7) };
        let run = |copies| {
            Task::named("mfft").unwrap().simulate(&vec![batch.clone(); copies], &Context::default())
        };
        let (in_parts, side_by_side) = (run(1).unwrap(), run(16).unwrap());
        assert_eq!(f64::from(in_parts[0].hits[0]), by_trial);
        assert_eq!(in_parts[0], side_by_side[0]);
    }
}

#[test]
fn steps_end_where_their_trials_do() {
    let child = model("mfft", "appetite_gain=2.3 pictures=4 trials=200 warmup_trials=2");
    let (trials, steps) = (table(&*child, "trials", 12), table(&*child, "steps", 12));
    assert_eq!(steps.len(), 200 * 12);
    for (pair, seconds) in trials.windows(2).zip(steps.chunks(12)) {
        let (beliefs, dopamine) = (&seconds[11][8..], seconds[11][7]);
        assert!((beliefs.iter().sum::<f64>() - 1.0).abs() < 1e-5);
        assert!((beliefs[pair[0][3] as usize - 1] - pair[0][6]).abs() < 1e-5);
        assert!((dopamine + pair[0][7] - pair[1][4]).abs() < 1e-5);
    }
}

#[test]
fn the_chance_of_a_correct_answer_is_that_of_a_plain_first_trial_at_any_width() {
    const TRIALS: u32 = 40_000;
    for (seconds, settings) in [
        (10, "appetite_gain=2.3 initial_dopamine=0.375"),
        (5, "appetite_gain=4 initial_dopamine=1.4 pictures=3 start_delay=1"),
        (15, "difficulty_alpha=2 difficulty_beta=3 memory_blur=0.03 discount=0.95"),
    ] {
        let child = model("mfft", &format!("{settings} trials=1"));
        let child = (&*child as &dyn std::any::Any).downcast_ref::<Mfft>().unwrap();
        let chance = |level| {
            let context = Context { level, ..Context::default() };
            let dopamine = child.params().initial_dopamine;
            child.chance_correct(seconds, dopamine, TRIALS, Key::new(1), &context).unwrap()
        };
        let ours = chance(VectorLevel::SCALAR);
        assert!(VectorLevel::available().all(|level| chance(level) == ours));

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let plain = (0..TRIALS).map(|_| plain_accuracy(child.params(), seconds, &mut rng));
        let se = 0.35 / f64::from(TRIALS).sqrt();
        Estimate { mean: ours, se }.agrees(Estimate::of(plain.collect::<Vec<_>>()), settings);
    }
}

#[test]
fn children_who_are_simulated_together_have_the_chances_that_they_have_alone() {
    let child = |(appetite_gain, detection)| {
        let params =
            MfftParams { appetite_gain, detection, start_delay: 2.0, ..Default::default() };
        Mfft::new(params).unwrap()
    };
    let values =
        [(2.0, 0.6), (2.0, 0.0), (2.0, 0.1), (2.0, 0.5), (2.0, 1.0), (9.0, 0.2), (9.0, 0.7)];
    let children = values.map(child);
    let key = Key::new(1);
    let alone =
        |child: &Mfft| child.chance_correct(20, 1.8, 512, key, &Context::default()).unwrap();
    for level in VectorLevel::available() {
        let context = Context { level, ..Context::default() };
        let together = Mfft::chances_correct(&children, 20, 1.8, 512, key, &context).unwrap();
        assert_eq!(together, children.each_ref().map(alone));
    }
}
