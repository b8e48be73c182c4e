//! Simulates groups for the tests, and remembers them, since many tests share their controls.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use dopatime_math::Key;
use dopatime_runner::{Changes, Experiment, Plan, Shard};
use dopatime_tasks::{Datum, Mfft, Stopped};

use crate::reproduce::run::{BUILT_IN, Run};

/// A measure at each trial length, in seconds.
pub(super) type Curve = BTreeMap<u32, f64>;

/// With an appetite, trials are shared among this many children, who fill the widest vector.
const CHILDREN: u32 = 16;
/// Dopamine starts at 0. After so many trials it is as it is in most of a batch of 5000.
const WARMUP_TRIALS: u32 = 30;
/// Following a trial second by second is slow, so only one in so many is followed.
const FOLLOWED_ONE_IN: u32 = 32;

/// How much to simulate, and with which random numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// The trials of each length. It is a power of two.
    pub trials: u32,
    /// Samples with one stream share their random numbers, which makes their differences precise.
    pub stream: u64,
}

/// What a group does second by second.
#[derive(Clone, Debug, Default)]
pub(super) struct Conduct {
    /// The mean number of pictures inspected in a trial.
    pub inspections: Curve,
    /// The share of seconds in which appetite makes play worth more than any work.
    pub ruled_by_appetite: Curve,
}

pub(super) struct Simulator<'a> {
    pub run: Run<'a>,
    remembered: Mutex<HashMap<String, Curve>>,
}

fn child(plan: &Plan) -> Mfft {
    let model: &dyn Any = &*plan.cell(0).model.clone();
    model.downcast_ref::<Mfft>().expect("the task is the MFFT").clone()
}

impl<'a> Simulator<'a> {
    pub fn new(run: Run<'a>) -> Self {
        Self { run, remembered: Mutex::default() }
    }

    fn plan(&self, settings: &Changes, sample: Sample) -> Plan {
        let mut experiment =
            Experiment::new("mfft").and_then(|mfft| mfft.changed(settings)).expect(BUILT_IN);
        experiment.seed = self.run.seed.wrapping_add(sample.stream);
        experiment.set("subjects", CHILDREN).expect(BUILT_IN);
        experiment.set("trials", sample.trials / CHILDREN).expect(BUILT_IN);
        experiment.set("warmup_trials", WARMUP_TRIALS).expect(BUILT_IN);
        experiment.plan().expect(BUILT_IN)
    }

    /// The accuracy of a group with these `settings`.
    pub fn accuracy(&self, settings: &Changes, sample: Sample) -> Result<Curve, Stopped> {
        let request = format!("{settings:?} {sample:?}");
        let remembered =
            || self.remembered.lock().expect("no thread panics while it holds the lock");
        if let Some(curve) = remembered().get(&request) {
            return Ok(curve.clone());
        }
        let curve = self.simulate_accuracy(&self.plan(settings, sample), sample)?;
        remembered().insert(request, curve.clone());
        Ok(curve)
    }

    fn simulate_accuracy(&self, plan: &Plan, sample: Sample) -> Result<Curve, Stopped> {
        let child = child(plan);
        if child.params().appetite_gain > 0.0 {
            let points = plan.curves(self.run.options)?.concat();
            return Ok(points.iter().map(|point| (point.condition, point.value)).collect());
        }
        // Without an appetite trials are independent, and their chances are less noisy than answers.
        let key = Key::new(plan.experiment().seed);
        self.run.options.with_context(|context| {
            let mut curve = Curve::new();
            for &seconds in &child.params().trial_seconds {
                curve.insert(
                    seconds,
                    child.chance_correct(seconds, 0.0, sample.trials, key, context)?,
                );
            }
            Ok(curve)
        })
    }

    /// The conduct of a group with these `settings`.
    pub fn conduct(&self, settings: &Changes, sample: Sample) -> Result<Conduct, Stopped> {
        let trials = sample.trials / FOLLOWED_ONE_IN;
        let plan = self.plan(settings, Sample { trials, ..sample });
        let child = child(&plan);
        let lead_of_work = child.params().reward - child.params().action_bias;

        let steps = plan.find_table("steps").expect("the MFFT has the table");
        let columns = plan.layout(steps).columns;
        let [length, action, drive] = ["trial_seconds", "action", "drive"].map(|name| {
            columns.iter().position(|column| column == name).expect("it has the column")
        });
        let mut conduct = Conduct::default();
        plan.rows(steps, Shard::WHOLE, self.run.options, &mut |row: &[Datum]| {
            let seconds = row[length].number().unwrap_or_default();
            let inspects = row[action] != "play".into();
            let is_ruled = row[drive].number() > Some(lead_of_work);
            *conduct.inspections.entry(seconds as u32).or_default() +=
                f64::from(inspects) / f64::from(trials);
            *conduct.ruled_by_appetite.entry(seconds as u32).or_default() +=
                f64::from(is_ruled) / (seconds * f64::from(trials));
            Ok(())
        })?;
        Ok(conduct)
    }
}
