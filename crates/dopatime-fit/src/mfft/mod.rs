//! Fits of the MFFT's theories to children's answers.
//!
//! Only dopamine carries over from one trial to the next, and a child's answers fix it. So the
//! likelihood of a run of trials is a product of chances q(D, T), which are simulated once for all
//! children. Where answers are unknown, or only counted, a forward recursion sums over them.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::mfft::{Free, Score, Scores, Theory};
//! use dopatime_fit::tasks::Task;
//!
//! // A synthetic child, with 100 trials at each of three lengths.
//! let scores = [(5, 50), (10, 74), (15, 71)];
//! let scores = Scores::new(scores.map(|(seconds, correct)| Score { subject: 0, seconds, correct, trials: 100 }))?;
//!
//! // A published theory frees `detection` too, which one child's scores cannot tell from appetite.
//! let free = vec![Free::parse("appetite_gain")?];
//! let theory = Theory::new("appetite", free, &Task::named("mfft")?.settings(), 1)?;
//! let gain = scores.fit(&theory, &Effort::minimal())?.value("appetite_gain").unwrap();
//! assert!((1.8..2.6).contains(&gain));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Answers`] keep the order of trials, which tells theories apart far better than scores do.

mod account;
mod answers;
mod chances;
mod columns;
mod count;
mod dopamine;
mod fitter;
mod following;
mod forward;
mod free;
mod grid;
mod identification;
mod likelihood;
mod patch;
mod paths;
mod planning;
mod prediction;
mod race;
mod remembered;
mod scores;
mod slab;
mod spline;
mod summaries;
mod table;
mod tabulation;
mod theory;
mod wording;

use std::sync::Arc;

use dopatime_tasks::Task;

pub use self::answers::{Answer, Answers, Block, Count, MAX_LENGTHS};
pub use self::free::Free;
pub use self::likelihood::{Child, TheoryLikelihood};
pub use self::scores::{Score, Scores};
pub use self::theory::{MAX_FREE, NamedTheory, THEORIES, Theory};
use crate::{CurveKind, FitTask, PopulationOf};

fn task() -> &'static Task {
    Task::named("mfft").expect("the MFFT is a task")
}

pub(crate) static FIT: FitTask = FitTask {
    name: "mfft",
    title: "Matching Familiar Figures Task",
    about: "Theories of ADHD, from children's single trials or counts",
    example: "dopatime simulate --config fixtures/examples/mfft-groups.toml --table trials | dopatime fit mfft - --where group=adhd",
    definitions: "The children are a population, in which every fitted parameter varies, and the estimates are the typical \
                  child's. The likelihood follows each child's dopamine through its trials in order, or sums over the \
                  orders that a count allows. Intervals are 95%, from the posterior. A small p_fit means a poor fit.",
    layout: columns::LAYOUT,
    settings: &[fitter::FREE, fitter::SET],
    models: &theory::NAMES,
    default_models: theory::BY_DEFAULT,
    wording: wording::WORDING,
    curve: CurveKind::Proportion,
    population: PopulationOf::Trials,
    own_tables: &[],
    trial_table: None,
    planning: &planning::MfftPlanning,
    build: |named, keywords, seed| Ok(Arc::new(fitter::Theories::chosen(named, keywords, seed)?)),
};
