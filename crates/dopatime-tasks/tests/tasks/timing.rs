use dopatime_tasks::{Bisection, BisectionParams, Model};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Normal;

use crate::{Estimate, model, reference, simulate, table};

/// The accumulator node by node: units of activation spreading over random links.
struct Network {
    links: Vec<Vec<usize>>,
    units: Vec<u32>,
    inputs: u32,
    rng: Xoshiro256PlusPlus,
}

impl Network {
    const NODES: usize = 24;

    fn new(connections: u32, inputs: u32) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let wire = |_| (0..connections).map(|_| rng.random_range(0..Self::NODES)).collect();
        Self {
            links: (0..Self::NODES).map(wire).collect(),
            units: vec![0; Self::NODES],
            inputs,
            rng,
        }
    }

    fn step(&mut self, inputs: u32, retention: f64) -> f64 {
        let mut next = vec![0; Self::NODES];
        for (links, &units) in self.links.iter().zip(&self.units) {
            let threshold = (retention / links.len() as f64 * 2f64.powi(53)) as u64;
            for &node in links {
                for _ in 0..units {
                    next[node] += u32::from(self.rng.random::<u64>() >> 11 < threshold);
                }
            }
        }
        for _ in 0..inputs {
            next[self.rng.random_range(0..Self::NODES)] += 1;
        }
        self.units = next;
        self.units.iter().sum::<u32>().into()
    }

    fn read(&mut self, steps: u32) -> f64 {
        self.units.fill(0);
        (0..steps).fold(0.0, |_, _| self.step(self.inputs, 1.0))
    }
}

#[test]
fn a_network_of_nodes_has_the_distribution_of_the_tuned_clock() {
    for (connections, inputs, steps, samples) in
        [(5, 10, 20, 4000), (2, 1, 400, 500), (50, 3, 12, 2000), (3, 200, 30, 400)]
    {
        let mut network = Network::new(connections, inputs);
        let mut plain: Vec<f64> =
            (0..samples).map(|_| network.read(steps) / f64::from(inputs)).collect();
        let settings =
            format!("connections={connections} inputs={inputs} durations={steps} trials=100000");
        let mut tuned: Vec<f64> =
            table(&*model("bisection", &settings), "trials", 0).iter().map(|row| row[2]).collect();
        plain.sort_by(f64::total_cmp);
        tuned.sort_by(f64::total_cmp);
        let cdf = |all: &[f64], x: f64| all.partition_point(|&y| y <= x) as f64 / all.len() as f64;
        let distance =
            tuned.iter().map(|&x| (cdf(&plain, x) - cdf(&tuned, x)).abs()).fold(0.0, f64::max);
        // Kolmogorov and Smirnov's 0.1% point.
        assert!(
            distance < 1.95 * (1.0 / f64::from(samples) + 1e-5).sqrt(),
            "{settings}: {distance}"
        );
    }
}

#[test]
fn a_network_of_nodes_does_the_peak_procedure_alike() {
    let settings = "connections=3 inputs=4 training_trials=12 expectancy_nodes=5 learning_rate=0.04 \
                    threshold_sd=0.1 initial_memory=5 gap_start=6 gap_steps=3 gap_retention=0.9 trials=1";
    for (extra, rate) in [("", 0.0), ("generalisation_rate=0.3 generalisation_scale=1.5", 0.3)] {
        let mut network = Network::new(3, 4);
        let subject = |_| {
            let (mut weights, mut spread) = ([4.0; 5], 0.0);
            for _ in 0..12 {
                let error = network.read(12) - weights.iter().sum::<f64>();
                spread += rate * (error.abs() - spread);
                weights.iter_mut().for_each(|weight| *weight += 0.04 * error);
            }
            let sm: f64 = weights.iter().sum();
            let window = if rate > 0.0 { 1.5 * spread } else { 0.3 * sm };
            let q = (sm - window) * network.rng.sample(Normal::new(1.0, 0.1).unwrap());
            network.read(0);
            let respond = |step: u32| {
                let gap = (7..=9).contains(&step);
                let sa = if gap { network.step(0, 0.9) } else { network.step(4, 1.0) };
                f64::from(!gap && sm - (sm - sa).max(0.0) - (sa - sm).max(0.0) > q)
            };
            (1..=36).map(respond).collect()
        };
        let plain: Vec<Vec<f64>> = (0..4000).map(subject).collect();
        let tuned = simulate("peak", &*model("peak", &format!("{settings} {extra}")), 12, 40_000);
        for step in [6, 8, 10, 12, 15, 18, 22, 28] {
            let expected = Estimate::of(plain.iter().map(|responses| responses[step - 1]));
            Estimate::share(&tuned, step - 1, 1).agrees(expected, (extra, step));
        }
    }
}

#[test]
fn a_network_of_nodes_learns_the_bisection_criterion_alike() {
    let mut network = Network::new(2, 2);
    let subject = |_| {
        let mut weights = [2.0 * 8.0 / 10.0; 10];
        for trial in 0..41 {
            let (long, sm) = (trial % 2 == 1, weights.iter().sum::<f64>());
            let sa = network.read(if long { 12 } else { 4 });
            let says_long = if (sa - sm).abs() < 1e-9 { network.rng.random() } else { sa > sm };
            if says_long != long {
                weights.iter_mut().for_each(|weight| *weight += 0.03 * (sa - sm));
            }
        }
        weights.iter().sum::<f64>() / 2.0
    };
    let plain: Vec<f64> = (0..3000).map(subject).collect();
    let rat =
        model("bisection", "connections=2 inputs=2 short=4 long=12 training_trials=41 trials=1");
    let tuned: Vec<f64> =
        simulate("bisection", &*rat, 0, 30_000).iter().map(|t| t.learnt.unwrap()).collect();
    for power in [1, 2] {
        let moment = |all: &[f64]| Estimate::of(all.iter().map(|x| (x - 7.0).powi(power)));
        moment(&tuned).agrees(moment(&plain), power);
    }
}

/// Compares simulation with the exact curve at a dozen points, and returns that curve.
fn check_against_exact(task: &str, model: &dyn Model, condition: u32) -> Vec<f64> {
    let exact = model.predict(condition).unwrap().chances;
    let (hits, trials) = (&simulate(task, model, condition, 1)[0].hits, f64::from(model.trials()));
    assert_eq!(hits.len(), exact.len());
    for (point, &p) in exact.iter().enumerate().step_by(exact.len().div_ceil(12)) {
        // One stray hit is allowed where almost none are expected.
        let se = (p * (1.0 - p) / trials).sqrt().max(0.5 / trials);
        Estimate { mean: f64::from(hits[point]) / trials, se }
            .agrees(Estimate::exact(p), (model, point));
    }
    exact
}

#[test]
fn exact_and_simulated_curves_meet_the_reference() {
    for row in reference("peak-memory-at-interval") {
        let [interval, step] = ["interval", "step"].map(|name| row[name].parse::<u32>().unwrap());
        let rat = model("peak", &format!("memory={interval} trials=20000"));
        let (point, expected) = (step as usize - 1, row["p_respond"].parse::<f64>().unwrap());
        assert!(
            (model("peak", "").predict(interval).unwrap().chances[point] - expected).abs()
                < 1e-7_f64
        );
        let hits = simulate("peak", &*rat, interval, 1)[0].hits[point];
        let se = (expected * (1.0 - expected) / 2e4_f64).sqrt();
        Estimate::exact(f64::from(hits) / 2e4).agrees(Estimate { mean: expected, se }, row);
    }
    let exact =
        check_against_exact("bisection", &*model("bisection", "criterion=38 trials=1000000"), 0);
    for (row, p) in reference("bisection-criterion-38").iter().zip(exact) {
        assert!((p - row["p_long"].parse::<f64>().unwrap()).abs() < 1e-7);
    }
}

#[test]
fn simulation_follows_the_exact_curves_away_from_the_defaults() {
    for (interval, settings) in [
        (3000, "memory=2800 trials=3000"),
        (5, "memory=5 threshold_sd=0 trials=100000"),
        (40, "memory=40 inputs=1 connections=2 generalisation=0.6 threshold_sd=0.3 trials=50000"),
        (
            1000,
            "memory=1500 inputs=200 connections=50 generalisation=0.05 trial_length=2 trials=2000",
        ),
        (30, "memory=30 generalisation=1 trials=20000"),
        (50, "memory=50 gap_start=20 gap_steps=15 trials=50000"),
        (50, "memory=50 gap_start=20 gap_steps=15 gap_retention=0.93 trials=50000"),
        (50, "memory=50 gap_start=45 gap_steps=10 gap_retention=0 trials=50000"),
    ] {
        check_against_exact("peak", &*model("peak", settings), interval);
    }
    for settings in
        ["criterion=4.2 durations=2,3,4,5,6", "criterion=2500 inputs=1 durations=3000 trials=2000"]
    {
        check_against_exact("bisection", &*model("bisection", settings), 0);
    }
}

#[test]
fn one_connection_is_a_clock_without_noise() {
    let rat = model("peak", "connections=1 memory=20 threshold_sd=0 trials=10");
    let exact = check_against_exact("peak", &*rat, 20);
    for (step, p) in (1..).zip(exact) {
        // At steps 14 and 26 the count is right on the threshold, which is not past it.
        assert!((p - f64::from((15..=25).contains(&step))).abs() < 1e-9, "{step}");
    }
    let exact =
        check_against_exact("bisection", &*model("bisection", "connections=1 criterion=50"), 0);
    assert!(
        exact.iter().zip([0.0, 0.0, 0.0, 0.5, 1.0, 1.0, 1.0]).all(|(p, q)| (p - q).abs() < 1e-9)
    );
}

#[test]
fn a_gap_stops_the_clock_or_resets_it() {
    let curve = |settings| model("peak", settings).predict(100).unwrap().chances;
    let (plain, reset) = (curve(""), curve("gap_start=30 gap_steps=25 gap_retention=0"));
    assert!(plain.iter().zip(&reset[55..]).all(|(p, q)| (p - q).abs() < 1e-10));

    let (clock, gap) = (
        dopatime_math::Branching::new(5, 10).unwrap(),
        dopatime_math::Gap { start: 30, steps: 25, retention: 1.0 },
    );
    let means = clock.expectations(100, gap, f64::from).unwrap();
    assert!((56..=100).all(|step| (means[step - 1] - 10.0 * (step - 25) as f64).abs() < 1e-7));
}

#[test]
fn the_criterion_has_its_known_equilibria() {
    let equilibrium = |inputs| {
        Bisection::new(BisectionParams { inputs, ..Default::default() }).unwrap().equilibrium()
    };
    for (inputs, expected) in [(20, 36.2), (10, 35.9), (5, 35.2), (2, 33.7), (1, 31.9)] {
        assert!((equilibrium(inputs).unwrap() - expected).abs() < 0.051, "{inputs}");
    }
    assert!(equilibrium(200).is_err());
}
