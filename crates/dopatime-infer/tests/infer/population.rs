use std::sync::Arc;

use dopatime_infer::math::Key;
use dopatime_infer::population::{Column, Design, Population, Posterior, Role, TermPosterior};
use dopatime_infer::stats::Sample;
use dopatime_infer::{Effort, Likelihood, Status};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::models::{Logistic, Normal};

fn normal(seed: u64, number: usize) -> f64 {
    Key::new(seed).rng(number as u32).sample(StandardNormal)
}

fn term<'a>(posterior: &'a Posterior, parameter: &str, name: &str) -> &'a TermPosterior {
    posterior
        .terms()
        .iter()
        .find(|term| (term.parameter, &*term.term) == (parameter, name))
        .unwrap()
}

fn best(population: &Population, parameter: &str, name: &str) -> f64 {
    term(&population.posterior(&Effort::minimal()).unwrap(), parameter, name).draws[0]
}

/// Each of so many subjects does the conditions `a` and `b`.
fn paired(subjects: usize) -> Arc<Design> {
    let values = (0..2 * subjects).map(|cell| ["a", "b"][cell % 2]).collect();
    let column = Column { name: "drug", role: Role::Factor(Vec::new()), values };
    Arc::new(
        Design::new(&Vec::from_iter((0..2 * subjects).map(|cell| cell / 2)), &[column], None)
            .unwrap(),
    )
}

fn log_normal(x: f64, variance: f64) -> f64 {
    -0.5 * (x * x / variance + (std::f64::consts::TAU * variance).ln())
}

/// For paired normal data, the sums and differences over √2 are independent.
struct Pairs {
    sums: Vec<f64>,
    differences: Vec<f64>,
    se: f64,
}

impl Pairs {
    fn data(subjects: usize, between: f64, within: f64, se: f64) -> Vec<f64> {
        let noise = within.hypot(se);
        let value = |cell: usize| {
            0.3 * (cell % 2) as f64 + between * normal(1, cell / 2) + noise * normal(2, cell)
        };
        (0..2 * subjects).map(value).collect()
    }

    fn new(data: &[f64], se: f64) -> Self {
        let rotated = |sign: f64| {
            data.chunks(2).map(|pair| (pair[1] + sign * pair[0]) / 2_f64.sqrt()).collect()
        };
        Self { sums: rotated(1.0), differences: rotated(-1.0), se }
    }

    fn variances(&self, between: f64, within: f64) -> [f64; 2] {
        let own = within.powi(2) + self.se.powi(2);
        [2.0 * between.powi(2) + own, own]
    }
}

#[test]
fn a_normal_population_has_its_exact_evidence_at_the_maximum() {
    let data = Pairs::data(200, 0.8, 0.4, 0.3);
    let pairs = Pairs::new(&data, 0.3);
    let population =
        Population::fit(Normal { se: 0.3 }, data, paired(200), &Effort::minimal()).unwrap();
    let [mean, effect, between, within] =
        ["mean", "drug[b]", "sd_between", "sd_within"].map(|name| best(&population, "level", name));
    let [of_sums, of_differences] = pairs.variances(between, within);
    let log_likelihood = |values: &[f64], mean: f64, variance| {
        values.iter().map(|x| log_normal(x - mean, variance)).sum::<f64>()
    };
    let exact = log_likelihood(&pairs.sums, mean * 2_f64.sqrt(), of_sums)
        + log_likelihood(&pairs.differences, effect * 2_f64.sqrt(), of_differences);
    let found: f64 = population.log_evidences().iter().sum();
    assert!((found - exact).abs() < 1e-6, "{found} {exact}");

    let greatest = |values: &[f64]| {
        let sample = Sample::from_iter(values.iter().copied());
        log_likelihood(values, sample.mean(), sample.sd().powi(2) * 199.0 / 200.0)
    };
    assert!(greatest(&pairs.sums) + greatest(&pairs.differences) - found < 0.02);
    assert_eq!(population.parameter_count(), 4);
}

#[test]
fn a_normal_posterior_is_the_one_that_a_grid_gives() {
    // Strong data, weak data, and so few subjects that the priors matter.
    for (subjects, between, within, se) in
        [(12, 0.8, 0.4, 0.05), (12, 0.1, 0.0, 0.5), (4, 0.5, 0.2, 0.2)]
    {
        let data = Pairs::data(subjects, between, within, se);
        let pairs = Pairs::new(&data, se);
        // With the mean or the effect integrated out: the log mass, and that one's mean.
        let integrated = |values: &[f64], variance: f64, prior: f64| {
            let n = values.len() as f64;
            let mean = values.iter().sum::<f64>() / n;
            let scatter: f64 = values.iter().map(|x| log_normal(x - mean, variance)).sum();
            let mass = scatter + 0.5 * variance.ln() + log_normal(mean, prior + variance / n);
            (mass, mean * prior / (prior + variance / n) / 2_f64.sqrt())
        };
        let (mut total, mut sums) = (0.0, [0.0; 4]);
        let axis = || (0..500).map(|step| (f64::from(step) + 0.5) / 100.0);
        for (between, within) in
            axis().flat_map(|between| axis().map(move |within| (between, within)))
        {
            let [of_sums, of_differences] = pairs.variances(between, within);
            let (first, mean) = integrated(&pairs.sums, of_sums, 8.0);
            let (second, effect) = integrated(&pairs.differences, of_differences, 1.0);
            let weight = (first + second - 0.5 * (between.powi(2) + within.powi(2))).exp();
            total += weight;
            sums.iter_mut()
                .zip([mean, effect, between, within])
                .for_each(|(sum, x)| *sum += weight * x);
        }

        let population =
            Population::fit(Normal { se }, data, paired(subjects), &Effort::default()).unwrap();
        let posterior = population.posterior(&Effort { draws: 3000, ..Effort::default() }).unwrap();
        assert_eq!(posterior.status, Status::Ok);
        for (name, sum) in ["mean", "drug[b]", "sd_between", "sd_within"].into_iter().zip(sums) {
            let term = term(&posterior, "level", name);
            let draws = Sample::from_iter(term.draws.iter().copied());
            let error = draws.sd() / term.ess.unwrap().sqrt();
            assert!(
                (draws.mean() - sum / total).abs() < 4.0 * error,
                "{subjects} {name}: {} {}",
                draws.mean(),
                sum / total
            );
        }
    }
}

fn logistic_data(subjects: usize, cells_each: usize, gain: f64) -> Vec<[f64; 3]> {
    let cell = |cell: usize| {
        let subject = cell / cells_each;
        let bias = -0.7 + 0.7 * normal(3, subject) + 0.3 * normal(5, cell);
        let gain = (gain + 0.6 * normal(4, subject)).max(0.0);
        Logistic.generator([bias, gain], &[0.0; 3])(&mut Key::new(6).rng(cell as u32))
    };
    (0..subjects * cells_each).map(cell).collect()
}

/// The floor link, with its rounded corner.
fn floor(x: f64) -> f64 {
    if x.abs() < 0.1 { (x + 0.1).powi(2) / 0.4 } else { x.max(0.0) }
}

/// The mean of a function over two independent normal deviations, on a grid of `steps` either way.
fn mean_over(sds: [f64; 2], steps: i32, function: impl Fn([f64; 2]) -> f64) -> f64 {
    let axis = || (-steps..=steps).map(|step| 4.5 * f64::from(step) / f64::from(steps));
    let points =
        || axis().flat_map(|a| axis().map(move |b| (a, b, (-0.5 * (a * a + b * b)).exp())));
    let sum: f64 = points().map(|(a, b, weight)| weight * function([sds[0] * a, sds[1] * b])).sum();
    sum / points().map(|(.., weight)| weight).sum::<f64>()
}

#[test]
fn the_evidence_is_the_integral_on_a_grid_even_at_a_floor() {
    for gain in [1.0, 0.0] {
        let data = logistic_data(40, 1, gain);
        let design = Arc::new(Design::one_group(40).unwrap());
        let population =
            Population::fit(Logistic, data.clone(), design, &Effort::minimal()).unwrap();
        let exact = |[bias, gain, bias_sd, gain_sd]: [f64; 4]| {
            let subject = |hits| {
                mean_over([bias_sd, gain_sd], 30, |[a, b]| {
                    Logistic.log_likelihood([bias + a, floor(gain + b)], hits).exp()
                })
                .ln()
            };
            data.iter().map(subject).sum::<f64>()
        };
        let values =
            [("bias", "mean"), ("gain", "mean"), ("bias", "sd_between"), ("gain", "sd_between")]
                .map(|(parameter, name)| best(&population, parameter, name));
        let found: f64 = population.log_evidences().iter().sum();
        assert!((found - exact(values)).abs() < 0.3, "{gain}: {found} {}", exact(values));
        for (place, step) in (0..4).flat_map(|place| [(place, -0.15), (place, 0.15)]) {
            let mut moved = values;
            moved[place] += step;
            assert!(exact(moved) < exact(values) + 0.15, "{gain} {values:?} {moved:?}");
        }
    }
}

#[test]
fn the_evidence_of_repeated_measures_is_the_nested_integral() {
    let data = logistic_data(10, 2, 1.0);
    let population =
        Population::fit(Logistic, data.clone(), paired(10), &Effort::minimal()).unwrap();
    let [mean, effect, between, within] = ["mean", "drug[b]", "sd_between", "sd_within"]
        .map(|name| ["bias", "gain"].map(|parameter| best(&population, parameter, name)));
    for (pair, found) in data.chunks(2).zip(population.log_evidences()) {
        let cell = |own: [f64; 2], sign: f64, hits| {
            let at = |k: usize, deviation: f64| mean[k] + sign * effect[k] + own[k] + deviation;
            mean_over(within, 6, |[a, b]| {
                Logistic.log_likelihood([at(0, a), floor(at(1, b))], hits).exp()
            })
        };
        let exact =
            mean_over(between, 14, |own| cell(own, -1.0, &pair[0]) * cell(own, 1.0, &pair[1])).ln();
        assert!((found - exact).abs() < 0.05, "{found} {exact}");
    }
}

#[test]
fn the_same_draws_come_on_any_threads() {
    let draws = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let effort = Effort { draws: 50, ..Effort::default() };
            let population =
                Population::fit(Logistic, logistic_data(20, 2, 1.0), paired(20), &effort).unwrap();
            term(&population.posterior(&effort).unwrap(), "gain", "sd_within").draws.clone()
        })
    };
    assert_eq!(draws(1), draws(3));
}

#[test]
fn chains_that_are_too_short_to_agree_say_so() {
    let population =
        Population::fit(Logistic, logistic_data(8, 2, 1.0), paired(8), &Effort::default()).unwrap();
    let status = population.posterior(&Effort { draws: 10, ..Effort::default() }).unwrap().status;
    assert!(status.to_string().starts_with("not converged: the chains disagree"), "{status}");
}

#[test]
fn a_shape_that_the_model_cannot_make_is_a_misfit() {
    let check = |data: Vec<[f64; 3]>| {
        let design = Arc::new(Design::one_group(data.len()).unwrap());
        Population::fit(Logistic, data, design, &Effort::minimal())
            .unwrap()
            .check(&Effort::minimal())
            .unwrap()
    };
    let sound = check(logistic_data(30, 1, 1.0));
    assert!(sound.misfit().is_none() && sound.p_fit().unwrap() > 0.05);
    let bent = check(vec![[3.0, 10.0, 4.0]; 30]);
    assert!(bent.p_fit().unwrap() < 0.01 && bent.misfit().unwrap().summary.contains("dose 1"));
}

#[test]
fn short_chains_that_go_on_keep_their_length_and_their_posterior() {
    let population =
        Population::fit(Logistic, logistic_data(8, 2, 1.0), paired(8), &Effort::default()).unwrap();
    let long = population.posterior(&Effort::default()).unwrap();
    let short = population.posterior(&Effort { draws: 101, ..Effort::default() }).unwrap();
    for (long, short) in long.terms().iter().zip(short.terms()) {
        assert_eq!(short.draws.len(), 4 * 101);
        let [long, short] = [long, short].map(|term| Sample::from_iter(term.draws.iter().copied()));
        // With 300 effective draws, the standard error is 0.06 SDs.
        assert!((long.mean() - short.mean()).abs() < 0.25 * long.sd());
    }
}
