//! Speed through the crates, on one thread. Throughput is in steps of the plain model.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use dopatime_io::{Format, TableWriter};
use dopatime_math::lanes::{Kernel, Lanes, VectorLevel, Word};
use dopatime_math::{Branching, Key, Keys, Source};
use dopatime_runner::{Experiment, Options, Plan, Shard};

fn plan(task: &str, settings: &str) -> Plan {
    let mut experiment = Experiment::new(task).unwrap();
    for (name, value) in settings.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        experiment.set(name, value.to_owned()).unwrap();
    }
    experiment.plan().unwrap()
}

fn simulations(c: &mut Criterion) {
    let mut group = c.benchmark_group("simulate");
    for (name, task, settings, steps) in [
        ("mfft", "mfft", "trial_seconds=15 appetite_gain=2.3 subjects=64", 64 * 75_000),
        ("mfft alone", "mfft", "trial_seconds=15 appetite_gain=2.3 trials=320000", 64 * 75_000),
        ("peak", "peak", "interval=100 subjects=4", 4 * 1_505_000),
        ("bisection", "bisection", "subjects=100", 100 * 1_800_000),
        ("choice-delay", "choice-delay", "subjects=10", 10 * 31 * 5000),
    ] {
        let plan = plan(task, settings);
        group.throughput(Throughput::Elements(steps));
        group.bench_function(name, |b| b.iter(|| plan.curves(&Options::default())));
    }
}

/// Nothing but the random words of [`TRIALS`] trials, each with a stream of its own.
struct Words(u32);

const TRIALS: u32 = 4096;

impl Kernel for Words {
    type Output = u32;

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> u32 {
        let mut all = zero.to_word();
        let (keys, lanes) = (Keys::new(all, |_| black_box(Key::new(1))), all.fill(|i| i as u32));
        for first in (0..TRIALS).step_by(L::WIDTH) {
            let mut stream = keys.stream(lanes.plus(lanes.constant(first)));
            for _ in 0..self.0 {
                all = all ^ stream.word();
            }
        }
        all.lanes_mut().iter().fold(0, |all, word| all ^ word)
    }
}

fn random_numbers(c: &mut Criterion) {
    let mut group = c.benchmark_group("random numbers alone");
    // A trial's words, and its steps. The MFFT has one for each second, and two to begin.
    for (name, words, steps) in [("mfft", 17, 15), ("peak", 600, 300), ("bisection", 1, 50)] {
        group.throughput(Throughput::Elements(steps * u64::from(TRIALS)));
        group.bench_function(name, |b| {
            b.iter(|| VectorLevel::default().run(black_box(Words(words))))
        });
    }
}

fn parts(c: &mut Criterion) {
    c.bench_function("exact law at 300 steps", |b| {
        b.iter(|| Branching::new(5, 10)?.law(black_box(300)))
    });
    let peak = plan("peak", "").cell(0).model;
    c.bench_function("predict peak at 100 steps", |b| b.iter(|| peak.predict(100)));

    let mfft = plan("mfft", "trial_seconds=10 trials=1000");
    let steps = mfft.find_table("steps").unwrap();
    c.bench_function("10,000 steps as CSV", |b| {
        b.iter(|| {
            let mut csv =
                TableWriter::new(std::io::sink(), Format::Csv, &mfft.layout(steps).columns)
                    .unwrap();
            mfft.rows(steps, Shard::WHOLE, &Options::default(), &mut |row| {
                csv.row(row).map_err(|_| unreachable!())
            })
        });
    });
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(3))
        .configure_from_args();
    simulations(&mut criterion);
    random_numbers(&mut criterion);
    parts(&mut criterion);
    criterion.final_summary();
}
