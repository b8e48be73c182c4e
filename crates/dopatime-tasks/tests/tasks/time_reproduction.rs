use rand::seq::SliceRandom;
use rand_distr::{Binomial, Distribution};

use dopatime_math::Key;

use crate::{Estimate, model, simulate, table};

const TARGETS: [u32; 3] = [8, 15, 30];
const ROUNDS: usize = 30;

/// One subject's responses to each target, straight from the description of the task.
fn transcription(subject: u32, inputs: u64, connections: u64, rate: f64) -> [Vec<f64>; 3] {
    let mut rng = Key::new(99).rng(subject);
    let mut order_rng = Key::new(98).rng(subject);
    let mut tick = |count: u64| {
        let spread = Binomial::new(connections * count, 1.0 / connections as f64).unwrap();
        spread.sample(&mut rng) + inputs
    };
    let mut responses = [const { Vec::new() }; 3];
    let mut last_memory = None;
    for _ in 0..ROUNDS {
        let mut order = [0, 1, 2];
        order.shuffle(&mut order_rng);
        for index in order {
            let reading = (0..TARGETS[index]).fold(0, |count, _| tick(count)) as f64;
            let memory = last_memory.map_or(reading, |m: f64| m + rate * (reading - m));
            last_memory = Some(memory);
            let (mut count, mut steps) = (0, 0.0);
            while (count as f64) < memory {
                count = tick(count);
                steps += 1.0;
            }
            responses[index].push(steps);
        }
    }
    responses
}

#[test]
fn responses_agree_with_a_plain_transcription() {
    for (inputs, connections, rate) in [(10, 5, 1.0), (3, 2, 0.4), (1, 5, 0.1), (4, 1, 0.5)] {
        let settings = format!(
            "targets=8,15,30 trials={ROUNDS} inputs={inputs} connections={connections} memory_rate={rate}"
        );
        let tuned = simulate("time-reproduction", &*model("time-reproduction", &settings), 0, 2000);
        let plain: Vec<_> = (0..400).map(|i| transcription(i, inputs, connections, rate)).collect();
        for index in 0..TARGETS.len() {
            let sums = || tuned.iter().map(|tally| tally.quantities[index]);
            let plain_sum = |power| {
                Estimate::of(plain.iter().map(|own| own[index].iter().map(|r| r.powi(power)).sum()))
            };
            Estimate::of(sums().map(|sums| sums.total as f64)).agrees(plain_sum(1), &settings);
            Estimate::of(sums().map(|sums| sums.squares as f64)).agrees(plain_sum(2), &settings);
        }
    }
}

#[test]
fn the_table_of_trials_follows_the_memory_rule_and_adds_up_to_the_tally() {
    let subject = model("time-reproduction", "targets=8,15,30 trials=150 memory_rate=0.3");
    let trials = table(&*subject, "trials", 0);
    let mut totals = [0.0; 3];
    let mut expected = trials[0][2];
    for (number, trial) in (1..).zip(&trials) {
        let [trial, target, reading, memory, response] = trial[..] else { panic!("{trial:?}") };
        expected += 0.3 * (reading - expected);
        assert!(trial == f64::from(number) && (memory - expected).abs() < 1e-9);
        totals[TARGETS.iter().position(|&t| f64::from(t) == target).unwrap()] += response;
    }
    let tally = &simulate("time-reproduction", &*subject, 0, 1)[0];
    assert_eq!(tally.totals().map(|total| total as f64).collect::<Vec<_>>(), totals);
    assert!(tally.quantities.iter().all(|sums| sums.count == 150));
}

#[test]
fn a_clock_without_noise_reproduces_each_target() {
    let subject = model("time-reproduction", "connections=1 trials=70");
    assert!(table(&*subject, "trials", 0).iter().all(|trial| trial[4] == trial[1]));
}
