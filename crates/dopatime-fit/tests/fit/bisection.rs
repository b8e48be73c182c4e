use dopatime_fit::bisection::{Counts, Curve, Lapse, Psychometric, Shape};
use dopatime_fit::{Effort, Fit, Status};
use dopatime_math::{Key, Stream, logistic, normal_cdf};
use rand::RngExt;
use rand_distr::Binomial;
use rayon::prelude::*;

const DURATIONS: [f64; 7] = [200.0, 300.0, 400.0, 500.0, 600.0, 700.0, 800.0];

fn answers(curve: &Curve, trials: u64, rng: &mut Stream) -> [u64; 7] {
    DURATIONS.map(|t| rng.sample(Binomial::new(trials, curve.p_long(t)).unwrap()))
}

fn counts(long: [u64; 7], trials: u64, unit: f64) -> Counts {
    Counts::new(DURATIONS.into_iter().zip(long).map(|(t, long)| (t * unit, long, trials))).unwrap()
}

fn fit(long: [u64; 7]) -> Fit {
    counts(long, 20, 1.0)
        .fit(Shape::Accumulator, Lapse::Free, &Effort { resamples: 100, ..Effort::default() })
        .unwrap()
}

#[test]
fn the_reference_fits_are_matched_in_any_unit() {
    let reference = include_str!("../../../../fixtures/reference/psychometric-fits.csv");
    for (line, unit) in reference.lines().skip(1).flat_map(|line| [(line, 1.0), (line, 1e-3)]) {
        let cells: Vec<_> = line.split(',').collect();
        let data = counts([1, 4, 13, 24, 33, 38, 39], 40, unit);
        let fit = data
            .fit(Shape::named(cells[0]).unwrap(), Lapse::Fixed(0.0), &Effort::minimal())
            .unwrap();
        let found = [
            fit.value("bisection_point").map(|x| x / unit),
            fit.value("weber_ratio"),
            fit.log_likelihood,
        ];
        for (found, expected) in found.into_iter().zip(&cells[1..]) {
            assert!(
                (found.unwrap() - expected.parse::<f64>().unwrap()).abs() < 1e-4,
                "{line}: {found:?}"
            );
        }
    }
}

#[test]
fn no_point_of_a_dense_grid_beats_the_fit() {
    let cases = Shape::ALL.into_iter().flat_map(|shape| {
        [(shape, Lapse::Free), (shape, Lapse::Fixed(0.0)), (shape, Lapse::Fixed(0.05))]
    });
    Vec::from_iter(cases).into_par_iter().for_each(|(shape, lapse)| {
        let lapses = match lapse {
            Lapse::Free => vec![0.0, 0.01, 0.03, 0.06, 0.1, 0.14, 0.18, 0.24, 0.3],
            Lapse::Fixed(lapse) => vec![lapse],
        };
        let mut grid = Vec::new();
        for (m, s) in (0..120).flat_map(|m| {
            (0..50).map(move |s| (150.0 + 6.25 * f64::from(m), 0.01 * 1.11_f64.powi(s)))
        }) {
            let f = DURATIONS.map(|t| Curve::new(shape, m, s, 0.0).unwrap().p_long(t));
            let logs = |lapse: &f64| {
                f.map(|f| lapse / 2.0 + (1.0 - lapse) * f)
                    .map(|p| (p.max(1e-300).ln(), (1.0 - p).max(1e-300).ln()))
            };
            grid.extend(lapses.iter().map(logs));
        }
        let subjects: u32 = std::env::var("SUBJECTS").map_or(300, |n| n.parse().unwrap());
        let mut fitted = 0;
        for subject in 0..subjects {
            let rng = &mut Key::new(1).named(shape.name()).rng(subject);
            let (trials, source) =
                ([4, 10, 20, 60][subject as usize % 4], Shape::ALL[rng.random_range(0..6)]);
            let truth = Curve::new(
                source,
                rng.random_range(280.0..680.0),
                rng.random_range(0.06..0.5),
                rng.random_range(-0.15..0.3_f64).max(0.0),
            );
            let long = answers(&truth.unwrap(), trials, rng);
            let Some(found) = counts(long, trials, 1.0)
                .fit(shape, lapse, &Effort::minimal())
                .unwrap()
                .log_likelihood
            else {
                continue;
            };
            let weights = long.map(|long| (long as f64, (trials - long) as f64));
            let value = |logs: &[(f64, f64); 7]| {
                logs.iter().zip(&weights).map(|(log, n)| n.0 * log.0 + n.1 * log.1).sum()
            };
            let best = grid.iter().map(value).fold(f64::MIN, f64::max);
            assert!(
                found > best - 1e-4,
                "{shape:?} {lapse:?} {long:?} of {trials}: {found} < {best}"
            );
            fitted += 1;
        }
        assert!(fitted > subjects * 3 / 4);
    });
}

#[test]
fn intervals_for_the_bisection_point_cover_it() {
    for (shape, lapse) in [(Shape::LogGaussian, Lapse::Fixed(0.0)), (Shape::Gaussian, Lapse::Free)]
    {
        let truth =
            Curve::new(shape, 450.0, 0.27, if lapse == Lapse::Free { 0.04 } else { 0.0 }).unwrap();
        let covers = |subject: u32| {
            let (key, effort) = (Key::new(2).with(subject.into()), Effort::default());
            let fit = counts(answers(&truth, 30, &mut key.rng(0)), 30, 1.0).fit(
                shape,
                lapse,
                &Effort { key, resamples: 300, ..effort },
            );
            fit.unwrap().estimates[0]
                .interval
                .map(|(low, high)| f64::from(low < 450.0 && 450.0 < high))
        };
        let covered: Vec<f64> = (0..1500).into_par_iter().filter_map(covers).collect();
        // The standard error is 0.006, and the limits are four of those from 0.945.
        let share = covered.iter().sum::<f64>() / covered.len() as f64;
        assert!(covered.len() > 1400 && (0.92..0.97).contains(&share), "{shape:?}: {share}");
    }
}

#[test]
fn subjects_who_cannot_be_fitted_are_told_apart_and_get_no_interval() {
    for (long, word) in [
        ([20; 7], "all long"),
        ([0; 7], "all short"),
        ([9, 12, 8, 11, 10, 9, 12], "random"),
        ([20, 18, 13, 8, 3, 1, 0], "reversed"),
        ([0, 0, 0, 20, 20, 20, 20], "step"),
        ([1, 0, 0, 9, 20, 20, 19], "step"),
        ([5, 5, 7, 11, 14, 15, 15], "bound"),
        ([0, 0, 0, 1, 2, 4, 7], "out of range"),
    ] {
        let fit = if word == "bound" {
            counts(long.map(|k| 10 * k), 200, 1.0)
                .fit(Shape::Accumulator, Lapse::Free, &Effort::default())
                .unwrap()
        } else {
            fit(long)
        };
        assert!(fit.status.to_string().contains(word), "{long:?}: {}", fit.status);
        assert!(fit.estimates.iter().all(|estimate| estimate.interval.is_none()));
    }
    let ordinary = fit([0, 1, 6, 13, 18, 20, 20]);
    assert_eq!((&ordinary.status, ordinary.value("lapse")), (&Status::Ok, Some(0.0)));

    let shallow = counts([100, 330, 450, 510, 560, 590, 610], 1000, 1.0);
    let fit = shallow.fit(Shape::ScalarGaussian, Lapse::Fixed(0.0), &Effort::minimal()).unwrap();
    assert!(
        fit.value("difference_limen").is_none()
            == fit.status.to_string().contains("three quarters")
    );
    assert_eq!(fit.value("difference_limen").is_none(), fit.value("cv").unwrap() > 1.4826);
}

#[test]
fn a_poor_fit_has_a_small_p() {
    assert!(fit([0, 1, 6, 13, 18, 20, 20]).value("p_fit").unwrap() > 0.1);
    assert!(fit([0, 1, 14, 6, 18, 20, 20]).value("p_fit").unwrap() < 0.02);
}

/// Each shape's F(t) straight from its equation, one number at a time.
fn transcription(shape: Shape, t: f64, m: f64, s: f64) -> f64 {
    match shape {
        Shape::Accumulator => statrs::function::gamma::gamma_ur(1.0 / (s * s), m / (s * s * t)),
        Shape::ScalarGaussian => normal_cdf((t - m) / (s * t)),
        Shape::Diffusion => {
            let scale = (m / t).sqrt() / s;
            normal_cdf(scale * (t / m - 1.0))
                + (2.0 / (s * s)).exp() * normal_cdf(-scale * (t / m + 1.0))
        }
        Shape::LogGaussian => normal_cdf((t / m).ln() / s),
        Shape::Gaussian => normal_cdf((t - m) / (s * m)),
        Shape::Logistic => logistic(std::f64::consts::PI * (t - m) / (3_f64.sqrt() * s * m)),
    }
}

#[test]
fn likelihoods_are_their_equations() {
    // Two whole blocks of durations, and part of a third.
    let rows: Vec<_> =
        (0..19).map(|step| (200.0 + 35.0 * step as f64, step / 2, 9 + step % 3)).collect();
    let data = Counts::new(rows.clone()).unwrap();
    for shape in Shape::ALL {
        for cv in [0.08, 0.25, 1.5] {
            let term = |&(t, long, total): &(f64, u64, u64)| {
                let p = 0.001 + 0.998 * transcription(shape, t, 480.0, cv);
                long as f64 * p.ln() + (total - long) as f64 * (1.0 - p).ln()
            };
            let expected: f64 = rows.iter().map(term).sum();
            let found = Curve::new(shape, 480.0, cv, 0.002).unwrap().log_likelihood(&data);
            assert!((found - expected).abs() < 1e-8, "{shape:?} {cv}: {found} {expected}");
            let model = Psychometric::new(shape, Lapse::Free, [&data]).unwrap();
            crate::assert_gradient(&model, [480_f64.ln(), cv.ln(), 0.002], &data);
        }
    }
}

/// The trials of [`counts`] one by one, with durations that were measured to within 1%.
fn measured(long: [u64; 7], trials: u64) -> Counts {
    let rng = &mut Key::new(3).rng(0);
    let mut rows = Vec::new();
    for (t, long) in DURATIONS.into_iter().zip(long) {
        for trial in 0..trials {
            rows.push((t * rng.random_range(0.99..1.01), u64::from(trial < long), 1));
        }
    }
    Counts::new(rows).unwrap()
}

#[test]
fn measured_durations_give_the_intervals_and_the_test_of_nominal_ones() {
    let effort = Effort { resamples: 4000, ..Effort::default() };
    let fit = |data: Counts| data.fit(Shape::LogGaussian, Lapse::Free, &effort).unwrap();
    let long = [1, 4, 13, 24, 33, 38, 39];
    let nominal = fit(counts(long, 40, 1.0));
    let by_trial = fit(measured(long, 40));
    for name in ["bisection_point", "weber_ratio"] {
        let [(low, high), (own_low, own_high)] =
            [&nominal, &by_trial].map(|fit| fit.estimate(name).unwrap().interval.unwrap());
        // The difference between two ends has a standard error of about 2% of the width.
        let miss = (own_low - low).abs().max((own_high - high).abs());
        assert!(miss < 0.08 * (high - low), "{name}: {nominal:?} {by_trial:?}");
    }
    assert!(by_trial.value("p_fit").unwrap() > 0.1);
    assert!(fit(measured([0, 2, 28, 12, 36, 40, 40], 40)).value("p_fit").unwrap() < 0.02);
}
