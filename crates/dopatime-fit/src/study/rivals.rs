//! Rival accounts of an experiment, each of which can make data and be fitted to them.

use dopatime_runner::{
    Cell, Changes, Experiment, Options, Plan, Setting, Subject, simulate_subjects,
};
use dopatime_tasks::{find_name, same_name};

use super::timing::Timing;
use crate::FitError;
use crate::bisection::Lapse;
use crate::fit::require;
use crate::mfft::{Free, Score, THEORIES};

/// The most rivals in one comparison.
const MAX_RIVALS: usize = 20;

#[derive(Clone, Debug)]
pub(super) enum Account {
    /// A theory of the MFFT, by what it frees.
    Mfft(Vec<Free>),
    Timing(Timing),
}

#[derive(Clone, Debug)]
pub(super) struct Rival {
    pub name: String,
    pub account: Account,
    /// What it changes in the experiment when it makes data.
    pub changes: Changes,
}

impl Rival {
    /// A theory of the MFFT that frees every number that it changes.
    fn freeing(name: &str, changes: Changes, experiment: &Experiment) -> Result<Self, FitError> {
        let numbers = changes
            .keys()
            .filter(|name| experiment.task().parameter(name).is_ok_and(|p| p.can_vary()));
        let free = numbers.map(|name| Free::parse(name)).collect::<Result<Vec<_>, _>>()?;
        require!(
            !free.is_empty(),
            "theory `{name}` must set at least one numeric parameter, which is then what it frees"
        );
        Ok(Self { name: name.into(), account: Account::Mfft(free), changes })
    }

    /// The rivals that `names` asks for, or else the file's theories, or else the `usual` ones.
    pub fn all(
        experiment: &Experiment,
        names: &[String],
        usual: &[&str],
        lapse: Lapse,
    ) -> Result<Vec<Self>, FitError> {
        let (task, theories) = (experiment.task().name, experiment.theories());
        let timing = Timing::all(task, lapse);
        require!(
            task == "mfft" || !timing.is_empty(),
            "there are no fits for {task}, so only `power` can plan a study of it"
        );
        let own: Vec<&str> = theories.keys().map(String::as_str).collect();
        let mut known = own.clone();
        let published = THEORIES
            .iter()
            .filter(|_| task == "mfft")
            .map(|theory| theory.0)
            .chain(timing.iter().map(|model| model.name()));
        known.extend(published.filter(|name| !own.iter().any(|own| same_name(own, name))));
        let names: Vec<&str> = match names {
            [] => if own.is_empty() { usual } else { &own }.to_vec(),
            names => names.iter().map(String::as_str).collect(),
        };

        let mut rivals: Vec<Self> = Vec::new();
        let all = names.iter().any(|name| same_name(name, "all"));
        for name in if all { &known } else { &names } {
            let name = known[find_name(format_args!("{task} model"), name, known.iter().copied())?];
            let changes = theories.get(name).cloned();
            rivals.retain(|rival| rival.name != name);
            rivals.push(match changes {
                _ if !timing.is_empty() => Self {
                    name: name.into(),
                    account: Account::Timing(Timing::named(task, name, lapse)?),
                    changes: changes.unwrap_or_default(),
                },
                Some(changes) if !changes.is_empty() => Self::freeing(name, changes, experiment)?,
                // A published theory has the file's values for what it frees, or else those of Figure 2.
                _ => {
                    let given = |name| {
                        experiment
                            .settings()
                            .get(name)
                            .filter(|setting| **setting != default(experiment, name))
                            .cloned()
                    };
                    let elsewhere = |name| {
                        experiment.swept().contains_key(name)
                            || experiment.groups().values().any(|group| group.contains_key(name))
                    };
                    let values = THEORIES[crate::mfft::Theory::find(name)?].1.iter();
                    let mut rival = Self::freeing(
                        name,
                        values
                            .map(|&(name, value)| (name, given(name).unwrap_or(value.into())))
                            .collect(),
                        experiment,
                    )?;
                    rival.changes.retain(|&name, _| !elsewhere(name));
                    rival
                }
            });
        }
        require!(rivals.len() <= MAX_RIVALS, "there may be at most {MAX_RIVALS} theories");
        // What the file says for a published theory's sake must not leak into its rivals' data.
        let is_published = |rival: &&Self| theories.get(&rival.name).is_none_or(Changes::is_empty);
        let claimed: Vec<_> =
            rivals.iter().filter(is_published).flat_map(|rival| rival.frees()).collect();
        for rival in &mut rivals {
            let foreign: Vec<_> = claimed
                .iter()
                .filter(|name| {
                    !rival.frees().contains(name) && !experiment.swept().contains_key(*name)
                })
                .collect();
            rival
                .changes
                .extend(foreign.into_iter().map(|&name| (name, default(experiment, name))));
        }
        Ok(rivals)
    }

    /// The names of the MFFT parameters that it frees.
    pub fn frees(&self) -> Vec<&'static str> {
        let Account::Mfft(free) = &self.account else { return Vec::new() };
        free.iter().map(|free| free.parameter.name).collect()
    }

    /// The experiment as it would be if this account were true.
    pub fn plan(&self, experiment: &Experiment) -> Result<Plan, FitError> {
        Ok(experiment.changed(&self.changes)?.plan()?)
    }
}

pub(super) fn default(experiment: &Experiment, name: &str) -> Setting {
    Setting::Fixed(experiment.task().parameter(name).expect("the parameter was checked").default())
}

/// Simulates children on the MFFT, and gives each one's scores.
pub(super) fn scores(
    cell: &Cell,
    subjects: &[Subject],
    options: &Options,
) -> Result<Vec<Vec<Score>>, FitError> {
    let quiet = options.unreported();
    let (tallies, trials) = (
        simulate_subjects(cell.settings.task(), subjects, |_| false, &quiet)?,
        cell.model.trials(),
    );
    let own = |(subject, tallies): (u32, Vec<dopatime_tasks::Tally>)| {
        let lengths = cell.model.conditions().iter().zip(tallies);
        lengths
            .map(|(&seconds, tally)| Score { subject, seconds, correct: tally.hits[0], trials })
            .collect()
    };
    Ok((0..).zip(tallies).map(own).collect())
}
