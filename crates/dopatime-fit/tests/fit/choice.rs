use dopatime_fit::choice::{Bias, Choices, Discounting, Offer, Shape};
use dopatime_fit::infer::Likelihood;
use dopatime_fit::infer::math::Key;
use dopatime_fit::{Effort, Status};
use rand::RngExt;

use crate::{assert_gradient, assert_scaled};

/// The chance of waiting, straight from the models' equations.
fn p_large(shape: Shape, offer: Offer, [k, brittleness, bias]: [f64; 3]) -> f64 {
    let weight = |delay: f64| match shape {
        Shape::Exponential => (-k * delay).exp(),
        Shape::Hyperbolic => 1.0 / (1.0 + k * delay),
    };
    let large = offer.large_reward * weight(offer.large_delay);
    let small = offer.small_reward * weight(offer.small_delay);
    1.0 / (1.0 + (-brittleness * (large - small - bias)).exp())
}

fn subject(number: u32, shape: Shape, values: [f64; 3], trials: u64) -> Vec<(Offer, u64, u64)> {
    let mut rng = Key::new(5).rng(number);
    let mut rows = Vec::new();
    for large_reward in [12.0, 20.0, 30.0, 50.0] {
        for large_delay in [5.0, 15.0, 30.0, 60.0, 120.0] {
            let offer = Offer { small_reward: 10.0, small_delay: 1.0, large_reward, large_delay };
            let chance = p_large(shape, offer, values);
            let large = (0..trials).filter(|_| rng.random_bool(chance)).count();
            rows.push((offer, large as u64, trials));
        }
    }
    rows
}

#[test]
fn fits_are_at_the_maximum_of_their_equations_and_near_the_truth() {
    let truth = [0.03, 0.3, 2.0];
    for shape in Shape::ALL {
        let rows = subject(0, shape, truth, 2000);
        let choices = Choices::new(rows.clone()).unwrap();
        let fit = choices.fit(shape, Bias::Free, &Effort::minimal()).unwrap();
        let found =
            ["discount_rate", "brittleness", "action_bias"].map(|name| fit.value(name).unwrap());
        let log_likelihood = |values| {
            let term = |&(offer, large, total): &(Offer, u64, u64)| {
                let chance = p_large(shape, offer, values);
                large as f64 * chance.ln() + (total - large) as f64 * (1.0 - chance).ln()
            };
            rows.iter().map(term).sum::<f64>()
        };
        assert!((fit.log_likelihood.unwrap() - log_likelihood(found)).abs() < 1e-6);
        // Twice the gain is χ² with 3 degrees of freedom, which is over 16 once in 1000 times.
        assert!((0.0..8.0).contains(&(log_likelihood(found) - log_likelihood(truth))), "{found:?}");

        let now =
            Offer { small_reward: 1.0, small_delay: 0.0, large_reward: 2.0, large_delay: 0.0 };
        let halved = Offer { large_delay: fit.value("half_life").unwrap(), ..now };
        assert!((p_large(shape, halved, [found[0], 1.0, 0.0]) - 0.5).abs() < 1e-12);

        let model = Discounting::new(shape, Bias::Free, [&choices]);
        assert_gradient(&model, [-3.0, -1.0, 0.1], &choices);
        let by_trial = model.terms([-3.0, -1.0, 0.1], &choices);
        let sum: f64 = by_trial.iter().map(|term| term.count as f64 * term.log_likelihood).sum();
        assert!((sum - model.log_likelihood([-3.0, -1.0, 0.1], &choices)).abs() < 1e-6);
    }
}

#[test]
fn estimates_follow_the_units_of_time_and_reward() {
    let effort = Effort { resamples: 40, ..Effort::default() };
    for shape in Shape::ALL {
        let fit = |time: f64, money: f64| {
            let restate = |(offer, large, total): (Offer, u64, u64)| {
                let offer = Offer {
                    small_reward: money * offer.small_reward,
                    small_delay: time * offer.small_delay,
                    large_reward: money * offer.large_reward,
                    large_delay: time * offer.large_delay,
                };
                (offer, large, total)
            };
            let rows = subject(1, shape, [0.03, 0.3, 2.0], 20).into_iter().map(restate);
            Choices::new(rows).unwrap().fit(shape, Bias::Free, &effort).unwrap()
        };
        assert_scaled(&fit(1.0, 1.0), &fit(86_400.0, 100.0), |name| match name {
            "discount_rate" => 1.0 / 86_400.0,
            "half_life" => 86_400.0,
            "brittleness" => 0.01,
            _ => 100.0,
        });
    }
}

#[test]
fn intervals_cover_the_truth() {
    for shape in Shape::ALL {
        let mut covered = 0;
        for number in 0..150 {
            let choices = Choices::new(subject(number, shape, [0.03, 0.3, 0.0], 2)).unwrap();
            let effort = Effort { resamples: 2, ..Effort::default() };
            let fit = choices.fit(shape, Bias::None, &effort).unwrap();
            let halved_at = if shape == Shape::Exponential { 2_f64.ln() } else { 1.0 };
            let covers = |name, truth| {
                let interval = fit.estimate(name).unwrap().interval;
                interval.is_some_and(|(low, high)| low < truth && truth < high)
            };
            assert_eq!(covers("discount_rate", 0.03), covers("half_life", halved_at / 0.03));
            covered += u32::from(covers("discount_rate", 0.03));
        }
        // 95% of 150 is 142.5, with an SD of 2.7.
        assert!(covered >= 134, "{shape:?} {covered}");
    }
}

#[test]
fn choices_that_give_no_rate_say_why() {
    let fit = |values, offers: usize| {
        let rows = subject(2, Shape::Hyperbolic, values, 4).into_iter().take(offers);
        Choices::new(rows).unwrap().fit(Shape::Hyperbolic, Bias::None, &Effort::minimal()).unwrap()
    };
    for (values, offers, status) in [
        ([0.0, 99.0, 0.0], 20, "all large"),
        ([0.0, 99.0, 99.0], 20, "all small"),
        ([0.03, 0.0, 0.0], 20, "random"),
        ([0.03, 1e4, 0.0], 20, "step"),
        ([0.03, 0.3, 0.0], 1, "not identified: one offer"),
    ] {
        let fit = fit(values, offers);
        assert!(fit.status.to_string().starts_with(status), "{fit:?}");
        assert!(!matches!(fit.status, Status::Unusable(_)));
        assert!(!status.starts_with("all") || fit.value("discount_rate").is_none());
    }
}
