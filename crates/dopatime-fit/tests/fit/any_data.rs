//! Whatever the data, a fit ends, and its numbers are finite and in order.

use dopatime_fit::bisection::{self, Counts, Lapse};
use dopatime_fit::peak::{self, Trials};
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
