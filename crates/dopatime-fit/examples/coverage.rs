//! Measures how often 95% intervals hold the truth, on synthetic subjects of bisection.

use dopatime_fit::bisection::{Counts, Curve, Lapse, Shape};
use dopatime_fit::{Effort, Fit};
use dopatime_math::Key;
use rand::RngExt;
use rand_distr::Binomial;
use rayon::prelude::*;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Prints the share of fits that have intervals, and the share of those that hold the `truth`.
fn report(
    case: &str,
    truth: &[(&str, f64)],
    runs: u32,
    fit: impl Fn(u32, &Effort) -> Outcome<Fit> + Sync,
) -> Outcome<()> {
    let one = |run: u32| {
        fit(run, &Effort { key: Key::new(run.into()), resamples: 500, ..Effort::default() })
    };
    let fits: Vec<Fit> = (0..runs).into_par_iter().map(one).collect::<Outcome<_>>()?;
    let with = fits.iter().filter(|fit| fit.estimates[0].interval.is_some()).count();
    print!("{case}: {:.0}% with intervals", 100.0 * with as f64 / f64::from(runs));
    for &(name, truth) in truth {
        let intervals = fits.iter().filter_map(|fit| fit.estimate(name)?.interval);
        let covered =
            intervals.clone().filter(|&(low, high)| low <= truth && truth <= high).count();
        print!(", {name} {:.1}%", 100.0 * covered as f64 / intervals.count() as f64);
    }
    println!();
    Ok(())
}

fn main() -> Outcome<()> {
    let durations = [2, 3, 4, 5, 6, 7, 8].map(f64::from);
    for shape in Shape::ALL {
        for (lapse, rate, trials) in [
            (Lapse::Fixed(0.0), 0.0, 20),
            (Lapse::Free, 0.0, 20),
            (Lapse::Free, 0.04, 20),
            (Lapse::Free, 0.04, 60),
        ] {
            let curve = Curve::new(shape, 4.4, 0.27, rate)?;
            let endless =
                Counts::new(durations.map(|t| (t, (1e9 * curve.p_long(t)) as u64, 1_000_000_000)))?;
            let exact = endless.fit(shape, Lapse::Fixed(rate), &Effort::minimal())?;
            let truth = ["bisection_point", "difference_limen", "weber_ratio", "lapse"]
                .map(|name| (name, exact.value(name).unwrap_or(0.0)));
            report(
                &format!("{}, lapse {rate} ({lapse:?}), 7 × {trials}", shape.name()),
                &truth[..if lapse == Lapse::Free { 4 } else { 3 }],
                2000,
                |run, effort| {
                    let mut rng = Key::new(1).rng(run);
                    let mut row = |t| {
                        Binomial::new(trials, curve.p_long(t))
                            .map(|long| (t, rng.sample(long), trials))
                    };
                    Ok(Counts::new(
                        durations.into_iter().map(&mut row).collect::<Result<Vec<_>, _>>()?,
                    )?
                    .fit(shape, lapse, effort)?)
                },
            )?;
        }
    }
    Ok(())
}
