//! Whatever the data, a fit ends, and its numbers are finite and in order.

use dopatime_fit::bisection::{self, Counts, Lapse};
use dopatime_fit::choice::{self, Bias, Choices, Offer};
use dopatime_fit::peak::{self, Trials};
use dopatime_fit::reproduction::{self, Reproductions};
use dopatime_fit::{Detail, Effort, Fit, Status};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn effort() -> Effort<'static> {
    Effort { resamples: 12, detail: Detail::Figure, ..Effort::default() }
}

#[track_caller]
fn assert_sound(fit: &Fit) {
    let intervals = fit
        .estimates
        .iter()
        .map(|e| e.interval)
        .chain(fit.curve.iter().chain(&fit.smooth).map(|point| point.band));
    let ordered = intervals
        .clone()
        .flatten()
        .all(|(low, high)| low.is_finite() && low <= high && high.is_finite());
    let numbers = fit
        .curve
        .iter()
        .chain(&fit.smooth)
        .map(|point| point.value)
        .chain(fit.log_likelihood)
        .chain(fit.resampled.clone());
    let finite = numbers
        .chain(fit.estimates.iter().chain(&fit.goodness).filter_map(|e| e.value))
        .all(f64::is_finite);
    assert!(
        ordered && finite && (fit.status == Status::Ok || intervals.flatten().count() == 0),
        "{fit:?}"
    );
}

fn config(cases: u32) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        cases,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn any_counts(rows in vec((0.0..1.0_f64, -0.3..0.3_f64, 0.0..1.0_f64), 0..9), range in -6.0..1.3_f64, unit in -3.0..3.0_f64, most in 0.0..9.0_f64, model in 0..18_usize) {
        let row = |&(x, noise, size): &(f64, f64, f64)| {
            let total = 10_f64.powf(most * size) as u64;
            (10_f64.powf(unit + (x - 0.5) * 10_f64.powf(range) * 0.8), ((1.6 * x - 0.3 + noise).clamp(0.0, 1.0) * total as f64) as u64, total)
        };
        let lapse = [Lapse::Free, Lapse::Fixed(0.0), Lapse::Fixed(0.9)][model / 6];
        assert_sound(&Counts::new(rows.iter().map(row))?.fit(bisection::Shape::ALL[model % 6], lapse, &effort())?);
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn any_responses(all in vec((0.2..1.0_f64, vec(0.0..1.0_f64, 0..60)), 1..12), centre in 0.0..1.0_f64, spread in -4.0..0.5_f64, ticks in 0.5..4.0_f64) {
        let (mut trials, ticks) = (Trials::default(), 10_f64.powf(ticks).round());
        for (length, times) in all {
            trials.begin(length * ticks)?;
            times.iter().for_each(|x| _ = trials.respond(((centre + (x - 0.5) * 10_f64.powf(spread)) * ticks).round()));
        }
        let analysis = peak::analyse(&trials, &peak::Shape::ALL, peak::Method::default(), &effort())?;
        prop_assert!(analysis.observed.iter().all(|point| point.value.is_finite()));
        for mut fit in analysis.fits {
            fit.estimates.retain(|estimate| !estimate.name.starts_with("mean_"));
            assert_sound(&fit);
        }
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn any_reproductions(rows in vec((0..4_i32, -1.0..1.0_f64), 0..30), unit in -9.0..3.0_f64, step in 0.0..2.0_f64, noise in -3.0..2.5_f64, model in 0..3_usize) {
        let trial = |&(place, error): &(i32, f64)| {
            let target = 10_f64.powf(unit + step * f64::from(place));
            (target, target * 10_f64.powf(error.powi(5) * 10_f64.powf(noise)) * (error + 0.9).signum())
        };
        assert_sound(&Reproductions::new(rows.iter().map(trial))?.fit(reproduction::Shape::ALL[model], &effort())?);
    }

    #[test]
    fn any_choices(rows in vec((vec(0..4_i32, 4), 0.0..1.0_f64), 0..12), unit in -6.0..3.0_f64, step in 0.0..2.0_f64, most in 0.0..8.0_f64, model in 0..4_usize) {
        let amount = |place: i32| f64::from(place.min(1)) * 10_f64.powf(unit + step * f64::from(place));
        let row = |(places, share): &(Vec<i32>, f64)| {
            let [small_reward, small_delay, large_reward, large_delay] = [0, 1, 2, 3].map(|i| amount(places[i]));
            let total = 10_f64.powf(most) as u64;
            (Offer { small_reward, small_delay, large_reward, large_delay }, (share * total as f64).round() as u64, total)
        };
        let bias = [Bias::None, Bias::Free][model / 2];
        assert_sound(&Choices::new(rows.iter().map(row))?.fit(choice::Shape::ALL[model % 2], bias, &effort())?);
    }
}
