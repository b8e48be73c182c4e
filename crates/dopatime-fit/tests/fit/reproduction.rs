use std::f64::consts::{PI, TAU};

use dopatime_fit::infer::Likelihood;
use dopatime_fit::infer::math::Key;
use dopatime_fit::reproduction::{LogNormal, Reproductions, Shape};
use dopatime_fit::{Effort, FitTask, Status};
use dopatime_tasks::data::{Observation, Observations};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::assert_gradient;

/// The trials of an observer with a gain of 0.9, a cv of 0.15 and a sensory cv of 0.4.
fn observer(subject: u32, count: usize) -> Vec<(f64, f64)> {
    let mut rng = Key::new(7).rng(subject);
    let weight = 0.32 / (0.32 + 0.16);
    let trial = |_| {
        let target: f64 = [1.0, 2.0, 4.0][rng.random_range(0..3)];
        let reading = target.ln() + 0.4 * rng.sample::<f64, _>(StandardNormal);
        let estimate = weight * reading + (1.0 - weight) * 2_f64.ln();
        (target, 0.9 * (estimate + 0.15 * rng.sample::<f64, _>(StandardNormal)).exp())
    };
    (0..count).map(trial).collect()
}

/// The log-likelihood, straight from the models' equations.
fn transcription(shape: Shape, trials: &[(f64, f64)], [gain, cv, own, lapse]: [f64; 4]) -> f64 {
    let n = trials.len() as f64;
    let mu = trials.iter().map(|(t, _)| t.ln()).sum::<f64>() / n;
    let v = trials.iter().map(|(t, _)| (t.ln() - mu).powi(2)).sum::<f64>() / n;
    let (mut memory, mut noise, mut sum) = (0.0, 0.0, 0.0);
    for (index, &(t, r)) in trials.iter().enumerate() {
        let a = if index == 0 { 1.0 } else { own };
        memory += a * (t - memory);
        noise = (1.0 - a) * (1.0 - a) * noise + a * a * t * t;
        let w = v / (v + own * own);
        let (mean, variance) = match shape {
            Shape::Scalar => (t.ln(), cv * cv),
            Shape::Observer => (w * t.ln() + (1.0 - w) * mu, cv * cv + (w * own).powi(2)),
            Shape::Accumulator => {
                let variance = (1.0 + cv * cv * (1.0 + noise / (memory * memory))).ln();
                (memory.ln() - variance / 2.0, variance)
            }
        };
        if r > 0.0 {
            let miss = r.ln() - gain.ln() - mean;
            let normal = (-miss * miss / (2.0 * variance)).exp() / (TAU * variance).sqrt();
            let cauchy = 1.0 / (PI * (1.0 + (r.ln() - mu).powi(2)));
            sum += (((1.0 - lapse) * normal + lapse * cauchy) / r).ln();
        }
    }
    sum
}

#[test]
fn likelihoods_are_their_equations() {
    let mut trials = observer(0, 2000);
    trials[3].1 = 0.0;
    trials[9].1 = 500.0;
    let data = Reproductions::new(trials.clone()).unwrap();
    for shape in Shape::ALL {
        let own = if shape == Shape::Observer { 0.4_f64.ln() } else { 0.4 };
        let at = [0.8_f64.ln(), 0.3_f64.ln(), own, 0.05];
        let model = LogNormal::new(shape);
        let expected = transcription(shape, &trials, [0.8, 0.3, 0.4, 0.05]);
        assert!((model.log_likelihood(at, &data) - expected).abs() < 1e-8, "{shape:?}");
        let by_trial: f64 = model.terms(at, &data).iter().map(|term| term.log_likelihood).sum();
        assert!((by_trial - expected).abs() < 1e-8, "{shape:?}");
        assert_gradient(&model, at, &data);
    }
}

#[test]
fn a_wild_response_is_a_lapse_and_moves_no_other_estimate() {
    let mut trials = observer(1, 120);
    let mut fit = |response: f64, shape| {
        trials[60].1 = response;
        Reproductions::new(trials.clone()).unwrap().fit(shape, &Effort::minimal()).unwrap()
    };
    for shape in Shape::ALL {
        let (without, with) = (fit(0.0, shape), fit(27_000.0, shape));
        assert_eq!(with.status, Status::Ok);
        for (without, with) in without.estimates.iter().zip(&with.estimates) {
            let change = (with.value.unwrap() - without.value.unwrap()).abs();
            // Once lapses are known to happen, other far responses count a little less.
            assert!(
                change < if with.name == "lapse" { 0.03 } else { 0.015 },
                "{without:?} {with:?}"
            );
        }
    }
}

#[test]
fn the_unit_of_time_changes_no_estimate() {
    let effort = Effort { resamples: 40, ..Effort::default() };
    let fit = |unit: f64, shape| {
        let trials = observer(2, 90).into_iter().map(|(t, r)| (unit * t, unit * r));
        Reproductions::new(trials).unwrap().fit(shape, &effort).unwrap()
    };
    for shape in Shape::ALL {
        let (seconds, ms) = (fit(1.0, shape), fit(1000.0, shape));
        crate::assert_scaled(&seconds, &ms, |_| 1.0);
        let fall = seconds.log_likelihood.unwrap() - ms.log_likelihood.unwrap();
        assert!((fall - 90.0 * 1000_f64.ln()).abs() < 1e-6);
    }
}

#[test]
fn an_observer_is_recovered_and_beats_the_accumulator() {
    let data = Reproductions::new(observer(3, 6000)).unwrap();
    let [accumulator, own, scalar] =
        Shape::ALL.map(|shape| data.fit(shape, &Effort::minimal()).unwrap());
    // Each tolerance is about four standard errors.
    for (name, truth, tolerance) in
        [("gain", 0.9, 0.02), ("sensory_cv", 0.4, 0.025), ("cv", 0.15, 0.025)]
    {
        assert!((own.value(name).unwrap() - truth).abs() < tolerance, "{own:?}");
    }
    assert!(own.aic() < accumulator.aic() && accumulator.aic() < scalar.aic());
}

#[test]
fn data_that_cannot_be_fitted_say_why() {
    let status = |shape, change: fn((f64, f64)) -> (f64, f64), count| {
        let data = Reproductions::new(observer(4, count).into_iter().map(change)).unwrap();
        data.fit(shape, &Effort::minimal()).unwrap().status.to_string()
    };
    assert_eq!(status(Shape::Scalar, |(t, r)| (1.0, r / t), 40), "ok");
    assert!(status(Shape::Observer, |(t, r)| (1.0, r / t), 40).contains("one target"));
    assert!(status(Shape::Accumulator, |(t, r)| (1.0, r / t), 40).contains("one target"));
    assert!(status(Shape::Scalar, |(t, r)| (t, 1000.0 * r), 40).starts_with("other unit"));
    assert!(status(Shape::Scalar, |(t, _)| (t, t), 40).starts_with("on a bound: cv"));
    assert!(status(Shape::Scalar, |(t, r)| (t, -r), 40).starts_with("no trials"));
    assert!(status(Shape::Scalar, |trial| trial, 3).starts_with("too few"));
    assert!(Reproductions::new([(0.0, 1.0)]).is_err());
}

#[test]
fn memory_starts_afresh_in_each_session() {
    // Each session has the same targets, so that both have the μ and v of the whole.
    let mut first = observer(5, 21);
    let mut second: Vec<_> = first.iter().rev().copied().collect();
    for trials in [&mut first, &mut second] {
        let (mut memory, _) = trials[0];
        for (target, response) in trials {
            memory += 0.5 * (*target - memory);
            *response = memory * (*response / *target).powf(0.3);
        }
    }
    let mut rows = Vec::new();
    for (session, trials) in [(0, &first), (1, &second)] {
        rows.extend(trials.iter().map(|&(target, response)| Observation {
            variables: [target].into_iter().collect(),
            response: Some(response),
            trials: 1,
            session,
        }));
    }
    let task = FitTask::named("time-reproduction").unwrap();
    let fitter = task.fitter(&["accumulator".into()], &Default::default(), 1).unwrap();
    let fit = fitter.analyse(&Observations::Rows(rows), &Effort::minimal()).unwrap().fits.remove(0);

    let best = ["gain", "cv", "memory_rate", "lapse"].map(|name| fit.value(name).unwrap());
    let both = |rate: f64| {
        let [gain, cv, _, lapse] = best;
        let session = |trials| transcription(Shape::Accumulator, trials, [gain, cv, rate, lapse]);
        session(&first) + session(&second)
    };
    let rate = fit.value("memory_rate").unwrap();
    assert!((fit.log_likelihood.unwrap() - both(rate)).abs() < 1e-8);
    assert!(both(rate - 1e-4).max(both(rate + 1e-4)) < both(rate));
}
