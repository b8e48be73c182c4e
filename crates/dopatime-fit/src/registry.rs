//! What other code needs to know of a task's fits in order to serve them.

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_infer::{Effort, Fit, Likelihood, SingleFit, Status};
use dopatime_tasks::data::{DataLayout, Keyword, Keywords, Observations, Set};
use dopatime_tasks::{Datum, Stopped, UnknownName, find_name};

use crate::{Analysis, FITS, FitError, FitTable, TIME_UNIT, TaskTable, Unit, Wording};

/// A task's chosen models, with their settings checked.
pub trait Fitter: Send + Sync {
    /// The models' names.
    fn models(&self) -> Vec<&str>;

    /// Analyses one set of data. The analysis has no labels yet.
    fn analyse(&self, observations: &Observations, effort: &Effort) -> Result<Analysis, FitError>;

    /// Gives the values of each of a set's trials, in order, if its task has a [`TrialTable`].
    fn trial_rows(&self, _set: &Observations, _rows: &mut TrialRows) -> Result<(), FitError> {
        Ok(())
    }

    /// What the user should know of its `analyses`.
    fn notes(&self, _analyses: &[Analysis]) -> Vec<String> {
        Vec::new()
    }

    /// Fits the `model` with this place to the `cells` of a population. That gives one population of
    /// their trials, or one for each estimate, as [`FitTask::population`] says.
    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError>;

    /// A population for each of the `cells`' measures. They need no model, so all models share them.
    fn measure_populations(
        &self,
        _cells: &[&Analysis],
        _design: &Arc<Design>,
        _effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        Ok(Vec::new())
    }

    /// What is wrong with the `model` with this place, for `cells` of this design whatever their
    /// answers, if anything. Such a model cannot be the winner.
    fn doubt(&self, _model: usize, _cells: &[&Analysis]) -> Option<Status> {
        None
    }
}

impl dyn Fitter {
    /// Analyses a labelled set. Its random numbers depend on its labels, and on no other set.
    pub fn analyse_set(&self, set: &Set, effort: &Effort) -> Result<Analysis, FitError> {
        let own =
            set.labels.iter().fold(*effort, |effort, label| effort.named(&label.to_lowercase()));
        Ok(Analysis { labels: set.labels.clone(), ..self.analyse(&set.observations, &own)? })
    }
}

/// Fits each of `models` to the same data, ready to be compared if there are several.
pub(crate) fn fit_each<const N: usize, M: SingleFit<N>>(
    models: &[M],
    data: &M::Data,
    effort: &Effort,
) -> Result<Vec<Fit>, Stopped> {
    if let [only] = models {
        return Ok(vec![Fit { resampled: Vec::new(), ..dopatime_infer::fit(only, data, effort)? }]);
    }
    models.iter().map(|model| dopatime_infer::fit_among_rivals(model, data, effort)).collect()
}

/// Some `starts` for a search, in the order that [`Likelihood::starts`] promises.
pub(crate) fn likeliest_first<const N: usize, L: Likelihood<N>>(
    model: &L,
    starts: Vec<[f64; N]>,
    data: &L::Data,
) -> Vec<[f64; N]> {
    let mut scored: Vec<_> =
        starts.into_iter().map(|at| (model.log_likelihood(at, data), at)).collect();
    scored.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    scored.into_iter().map(|(_, at)| at).collect()
}

/// What a task's curve shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveKind {
    /// A share of trials, at a few values.
    Proportion,
    /// A rate of responding, in many bins of time.
    Rate,
    /// A quantity, at a few values.
    Quantity,
}

/// What a task's population is a model of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PopulationOf {
    /// The subjects' trials, by each model's likelihood. Its evidence compares the models.
    Trials,
    /// Each subject's own estimates, with their standard errors, as no likelihood can be trusted.
    Estimates,
}

/// Takes the values of one trial after another.
pub type TrialRows<'a> = dyn FnMut(&[Datum]) -> Result<(), Stopped> + 'a;

/// The table `trials`. It is as long as the data, so it is streamed and not stored.
#[derive(Clone, Copy, Debug)]
pub struct TrialTable {
    /// Its columns, after those that name a trial.
    pub columns: &'static [&'static str],
}

type Build = fn(&[&str], &Keywords, u64) -> Result<Arc<dyn Fitter>, FitError>;

/// A task that can be fitted.
pub struct FitTask {
    /// Its name, which is that of the simulated task.
    pub name: &'static str,
    /// Its full name.
    pub title: &'static str,
    /// What its fit gives, in a line.
    pub about: &'static str,
    /// A command that fits it.
    pub example: &'static str,
    /// What its numbers mean.
    pub definitions: &'static str,
    /// The columns of its data.
    pub layout: DataLayout,
    /// The choices that its models have.
    pub settings: &'static [Keyword],
    /// The names of its models.
    pub models: &'static [&'static str],
    /// How many of the first of those are fitted when none is named.
    pub default_models: usize,
    /// The names, words and units of its curve and its estimates.
    pub wording: Wording,
    /// What its curve shows.
    pub curve: CurveKind,
    /// What its population is a model of.
    pub population: PopulationOf,
    /// Its tables beyond those that every fit has.
    pub own_tables: &'static [TaskTable],
    /// Its table of single trials, if it has one.
    pub trial_table: Option<TrialTable>,
    /// How its studies are planned.
    pub planning: &'static dyn crate::planning::Planning,
    /// From the models that were named, which may be none, the settings and the seed.
    pub(crate) build: Build,
}

impl FitTask {
    /// The task with this name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        Ok(FITS[find_name("task with a fit", name, FITS.iter().map(|task| task.name))?])
    }

    /// All its keywords: those of its columns, its settings, and any [`TIME_UNIT`].
    pub fn keywords(&self) -> Vec<Keyword> {
        let mut keywords = [&self.layout.keywords(), self.settings].concat();
        keywords.extend((self.wording.x.unit == Unit::Time).then_some(TIME_UNIT));
        keywords
    }

    /// Its tables, the main one first, but for the [`trial_table`](Self::trial_table). Those of a
    /// population need subjects: a column that was `named` for them, or the layout's own.
    pub fn tables(&self, subject_named: bool) -> Vec<FitTable> {
        let mut tables = FitTable::OF_SETS.to_vec();
        tables.extend(self.own_tables.iter().map(FitTable::Own));
        if subject_named || self.layout.subjects.is_some() {
            tables.extend(FitTable::OF_POPULATIONS);
        }
        tables
    }

    /// The `named` models, or the default ones, with these `settings`. `all` stands for every model.
    pub fn fitter(
        &self,
        named: &[String],
        settings: &Keywords,
        seed: u64,
    ) -> Result<Arc<dyn Fitter>, FitError> {
        let mut models = indexmap::IndexSet::<&str>::new();
        for name in named {
            let choices = self.models.iter().copied().chain(["all"]);
            match self.models.get(find_name(format_args!("{} model", self.name), name, choices)?) {
                Some(model) => _ = models.insert(model),
                None => models.extend(self.models),
            }
        }
        (self.build)(&Vec::from_iter(models), settings, seed)
    }

    /// The `named` models or, if there are none, the default ones.
    pub(crate) fn or_default<'a>(&self, named: &'a [&'a str]) -> &'a [&'a str] {
        if named.is_empty() { &self.models[..self.default_models] } else { named }
    }
}

impl std::fmt::Debug for FitTask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Declares a task's enum of models. Each line is a variant, its name, and the module whose type of
/// the variant's name is the model.
macro_rules! models {
    ($(#[$doc:meta])* $shape:ident of $folder:ident, as $chosen:ident {
        $($(#[$about:meta])* $variant:ident = $name:literal in $module:ident,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $shape {
            $($(#[$about])* $variant,)*
        }

        impl $shape {
            /// All of them.
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$variant),*];
            pub(crate) const NAMES: &[&str] = &[$($name),*];

            /// Its name as a `--model`.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The one with this name.
            pub fn named(name: &str) -> Result<Self, dopatime_tasks::UnknownName> {
                let what = concat!(stringify!($folder), " model");
                Ok(Self::ALL[dopatime_tasks::find_name(what, name, Self::NAMES.iter().copied())?])
            }

            /// The ones with these names, in order.
            pub(crate) fn each_named(names: &[&str]) -> Result<Vec<Self>, dopatime_tasks::UnknownName> {
                names.iter().map(|name| Self::named(name)).collect()
            }
        }

        impl dopatime_tasks::Field for $shape {
            const KIND: dopatime_tasks::Kind = dopatime_tasks::Kind::Choice(Self::NAMES);

            fn to_value(&self) -> dopatime_tasks::Value {
                self.name().into()
            }
            fn from_value(value: &dopatime_tasks::Value) -> Self {
                Self::ALL.into_iter().find(|shape| shape.to_value() == *value).unwrap_or(Self::ALL[0])
            }
        }

        /// `$chosen!(shape, Model => expression)` evaluates the expression with `Model` as the
        /// shape's type, so that inner loops are compiled for each model.
        macro_rules! $chosen {
            ($value:expr, $model:ident => $body:expr) => {
                match $value {
                    $($shape::$variant => {
                        type $model = $crate::$folder::models::$module::$variant;
                        $body
                    })*
                }
            };
        }
        pub(super) use $chosen;
    };
}
pub(crate) use models;
