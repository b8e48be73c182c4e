use dopatime_fit::peak::{
    Bins, Method, Run, Shape, TimedAt, Trials, aligned, analyse, eta_squared, measures, runs,
};
use dopatime_fit::{Effort, Status};
use dopatime_math::{Key, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Trials of 120 s in `unit`s, in which `rate` gives each trial its rate of responding by time.
fn session<F: Fn(f64) -> f64>(
    seed: u64,
    count: u32,
    unit: f64,
    rate: impl Fn(&mut Stream) -> F,
) -> Trials {
    let mut trials = Trials::default();
    for trial in 0..count {
        let rng = &mut Key::new(seed).rng(trial);
        let (rate, mut time) = (rate(rng), 0.0);
        trials.begin(120.0 * unit).unwrap();
        while time < 120.0 {
            time -= rng.random::<f64>().ln() / 2.0;
            if rng.random::<f64>() * 2.0 < rate(time) {
                _ = trials.respond(time * unit);
            }
        }
    }
    trials
}

fn bell(centre: f64, sd: f64) -> impl Fn(f64) -> f64 {
    move |t| 0.05 + 0.001 * t + 1.5 * (-((t - centre) / sd).powi(2) / 2.0).exp()
}

#[test]
fn one_pass_finds_the_run_that_trying_every_pair_does() {
    for trial in 0..3000 {
        let rng = &mut Key::new(1).rng(trial);
        // Whole seconds make many ties.
        let mut times: Vec<u32> =
            (0..rng.random_range(0..30)).map(|_| rng.random_range(1..=60)).collect();
        times.sort_unstable();
        let pairs = (0..times.len()).flat_map(|j| (0..=j).map(move |i| (i, j)));
        let excess = |&(i, j): &(usize, usize)| {
            60 * (j - i + 1) as i64 - times.len() as i64 * i64::from(times[j] - times[i])
        };
        let best = pairs.min_by_key(|pair| -excess(pair)).filter(|_| times.len() >= 4);
        for unit in [1.0, 0.1] {
            let scaled: Vec<f64> = times.iter().map(|&t| f64::from(t) * unit).collect();
            assert_eq!(
                Run::find(&scaled, 60.0 * unit),
                best.map(|(i, j)| Run { start: scaled[i], stop: scaled[j] })
            );
        }
    }
}

#[test]
fn a_gaussian_peak_is_recovered_in_any_unit() {
    let fit = |unit| {
        Bins::new(&session(1, 400, unit, |_| bell(40.0, 9.0)), None)
            .unwrap()
            .fit(Shape::Gaussian, &Effort::minimal())
            .unwrap()
    };
    let (seconds, ms) = (fit(1.0), fit(1000.0));
    // With 13,000 responses in the peak, each tolerance is about four standard errors.
    for (name, truth, tolerance, power) in [
        ("peak_time", 40.0, 0.4, 1),
        ("width", 21.193, 0.8, 1),
        ("height", 1.5, 0.07, -1),
        ("base", 0.05, 0.015, -1),
        ("ramp", 0.001, 0.0002, -2),
    ] {
        let found = seconds.value(name).unwrap();
        assert!((found - truth).abs() < tolerance, "{name}: {found}");
        assert!(
            (ms.value(name).unwrap() / 1000_f64.powi(power) / found - 1.0).abs() < 1e-6,
            "{name}"
        );
    }
}

#[test]
fn intervals_allow_for_trials_that_shift_as_a_whole() {
    let covers = |seed: &u64| {
        let trials = session(*seed, 40, 1.0, |rng| {
            bell(50.0 + 8.0 * rng.sample::<f64, _>(StandardNormal), 6.0)
        });
        let fit = Bins::new(&trials, Some(2.0))
            .unwrap()
            .fit(Shape::Gaussian, &Effort { resamples: 100, ..Effort::default() });
        fit.unwrap().estimates[0].interval.is_some_and(|(low, high)| low < 50.0 && 50.0 < high)
    };
    // The standard error is 3.5 of 200. Poisson intervals would cover about 80.
    assert!((178..200).contains(&(0..200).filter(covers).count()));
}

#[test]
fn steady_or_absent_responding_has_no_peak() {
    for (seed, shape) in (0..20).zip(Shape::ALL.into_iter().cycle()) {
        let rate = if seed < 2 { 0.0 } else { 0.3 };
        let analysis = analyse(
            &session(seed, 30, 1.0, |_| move |_| rate),
            &[shape],
            Method::default(),
            &Effort::minimal(),
        )
        .unwrap();
        let fit = &analysis.fits[0];
        assert!(
            matches!(fit.status, Status::Doubtful(_)) && fit.value("peak_time").is_none(),
            "{seed}"
        );
    }
}

#[test]
fn trials_of_unequal_length_weigh_only_the_time_that_they_cover() {
    let mut trials = Trials::default();
    for length in [60.0, 120.0, 90.25] {
        trials.begin(length).unwrap();
        (1..=1200).for_each(|tenth| _ = trials.respond(f64::from(tenth) / 10.0 - 0.03));
    }
    let observed = Bins::new(&trials, None).unwrap().observed();
    assert!(observed.len() == 240 && observed.iter().all(|point| (point.value - 10.0).abs() < 0.7));
}

#[test]
fn correlations_are_those_of_the_runs() {
    let trials =
        session(3, 600, 1.0, |rng| bell(50.0 + 8.0 * rng.sample::<f64, _>(StandardNormal), 6.0));
    let runs: Vec<_> = runs(&trials).flatten().map(Run::measures).collect();
    let summary = measures(&trials, TimedAt::None, &Effort::default()).unwrap();
    for (found, (a, b)) in
        summary.estimates[16..].iter().zip([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)])
    {
        let plain =
            dopatime_infer::stats::correlation(runs.iter().map(|run| (run[a], run[b]))).unwrap();
        let (low, high) = found.interval.unwrap();
        assert!(
            (found.value.unwrap() - plain).abs() < 1e-9
                && low < plain
                && plain < high
                && high - low < 0.25
        );
    }
}

#[test]
fn scaled_curves_superimpose_and_shifted_ones_do_not() {
    let curve = |centre, sd| {
        Bins::new(&session(4, 300, 1.0, |_| bell(centre, sd)), None).unwrap().observed()
    };
    let (early, scaled, shifted) = (curve(20.0, 5.0), curve(50.0, 12.5), curve(50.0, 5.0));
    let eta = |late: &[_]| eta_squared(&aligned(&[(20.0, &early), (50.0, late)])).unwrap();
    assert!(eta(&scaled) > 0.99 && eta(&shifted) < 0.9);
}
