//! The analyses of several sets of data, and their tables.

mod comparison;
mod grouping;
mod groups;
mod next_study;
pub(crate) mod overview;
pub(crate) mod population_overview;
mod populations;
mod question;
mod sets;
mod table;
mod terms;
mod typical;

use std::sync::{Arc, OnceLock};

use dopatime_infer::{Effort, Status, kept, lowest_aic};
use dopatime_runner::Table;
use dopatime_tasks::data::Outline;
use indexmap::IndexMap;

use self::grouping::Grouping;
use self::groups::Tabulation;
pub use self::next_study::NextStudy;
use self::populations::ModelPopulation;
pub use self::question::{LevelOrder, Question};
pub use self::sets::FittedSets;
pub use self::table::{FitTable, Line, Needs, Sketch, TaskTable, cells, labelled, with_interval};
use crate::error::require;
use crate::{Analysis, FitError, FitTask, Fitter, PopulationOf};

/// The analyses of several sets of data, each by the same models.
///
/// Its populations are fitted when a table first needs them, and are then kept. So every call must
/// be given the same key, resamples and draws.
pub struct Results {
    task: &'static FitTask,
    fitter: Arc<dyn Fitter>,
    outline: Outline,
    analyses: Vec<Analysis>,
    /// How the sets make up a population, or why they cannot, if they have subjects.
    grouping: Option<Result<Grouping, FitError>>,
    models: OnceLock<Vec<ModelPopulation>>,
    /// Each group's typical subject, if the task fits no subject alone.
    typical: OnceLock<Vec<Analysis>>,
}

impl Results {
    /// Gathers the `analyses` of the sets that an `outline` describes, in order.
    ///
    /// A `question` that cannot be asked of them is an error. To find that out before any fitting,
    /// give analyses that have only their labels.
    pub fn new(
        task: &'static FitTask,
        fitter: Arc<dyn Fitter>,
        outline: Outline,
        analyses: Vec<Analysis>,
        question: &Question,
    ) -> Result<Self, FitError> {
        let models = analyses.first().map_or(0, |first| first.fits.len());
        let is_alike =
            |one: &Analysis| one.labels.len() == outline.columns.len() && one.fits.len() == models;
        let mut places = outline.subject.iter().chain(&outline.interval).chain(&outline.between);
        if !analyses.iter().all(is_alike) || places.any(|&place| place >= outline.columns.len()) {
            return Err(FitError::ForeignData);
        }

        let is_asked = *question != Question::default();
        require!(
            outline.subject.is_some() || !is_asked,
            "--effects and --order describe a population, so name the column of subjects with --subject"
        );
        let grouping =
            outline.subject.map(|subject| Grouping::new(&outline, subject, &analyses, question));
        // Unasked, a population that cannot be fitted does not cost each set its own fits.
        if let Some(Err(error)) = &grouping
            && (is_asked || (models == 0 && task.layout.subjects.is_some()))
        {
            return Err(error.clone());
        }
        Ok(Self {
            task,
            fitter,
            outline,
            analyses,
            grouping,
            models: OnceLock::new(),
            typical: OnceLock::new(),
        })
    }

    /// Takes fuller analyses of the same sets, and keeps any populations that have been fitted.
    pub fn replace_analyses(&mut self, analyses: Vec<Analysis>) {
        self.analyses = analyses;
    }

    /// Its task.
    pub fn task(&self) -> &'static FitTask {
        self.task
    }

    /// How its sets are divided.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Each set's analysis.
    pub fn analyses(&self) -> &[Analysis] {
        &self.analyses
    }

    /// Its tables, the main one first.
    pub fn tables(&self) -> Vec<FitTable> {
        self.task.tables(self.outline.subject.is_some())
    }

    /// The analyses that share all their labels but the one in this `column`.
    pub(crate) fn across(&self, column: usize) -> IndexMap<Vec<&str>, Vec<&Analysis>> {
        let mut families = IndexMap::<Vec<&str>, Vec<&Analysis>>::new();
        for analysis in &self.analyses {
            let mut others: Vec<&str> = analysis.labels.iter().map(String::as_str).collect();
            others.remove(column);
            families.entry(others).or_default().push(analysis);
        }
        families
    }

    /// Its population under each model, if it has one.
    fn population<'a>(&'a self, effort: &'a Effort) -> Result<Option<Tabulation<'a>>, FitError> {
        let Some(Ok(grouping)) = &self.grouping else { return Ok(None) };
        let models = kept(&self.models, || {
            ModelPopulation::all(
                &*self.fitter,
                self.task.population,
                grouping,
                &self.analyses,
                effort,
            )
        })?;
        Ok(Some(Tabulation {
            grouping,
            models,
            analyses: &self.analyses,
            of: self.task.population,
            effort,
        }))
    }

    /// Whether its task fits subjects only together.
    fn has_no_own_fits(&self) -> bool {
        self.analyses.iter().all(|analysis| analysis.fits.is_empty())
    }

    /// What the main table has rows for.
    pub fn fitted_sets(&self, effort: &Effort) -> Result<FittedSets<'_>, FitError> {
        if self.has_no_own_fits()
            && let Some(population) = self.population(effort)?
        {
            let analyses = kept(&self.typical, || population.typical_sets())?;
            return Ok(FittedSets { columns: population.grouping.factors(), analyses });
        }
        Ok(FittedSets { columns: self.outline.columns.clone(), analyses: &self.analyses })
    }

    fn comparison(&self, effort: &Effort) -> Result<Table, FitError> {
        let population = match self.task.population {
            PopulationOf::Trials => self.population(effort)?,
            PopulationOf::Estimates => None,
        };
        match population {
            Some(population) if self.has_no_own_fits() => comparison::of_groups(&population),
            _ => comparison::of_sets(&self.fitted_sets(effort)?, population.as_ref()),
        }
    }

    /// One of its tables. Those of a population are empty if there can be none, and a note says why.
    pub fn table(&self, table: FitTable, effort: &Effort) -> Result<Table, FitError> {
        let of_population = |make: &dyn Fn(&Tabulation) -> Result<Table, FitError>| match self
            .population(effort)?
        {
            Some(population) => make(&population),
            None => Ok(Table::new(table.name(), ["model"])),
        };
        match table {
            FitTable::Fits => Ok(self.fitted_sets(effort)?.fits()),
            FitTable::Curves => Ok(self.fitted_sets(effort)?.curves(&self.task.wording)),
            FitTable::Comparison => self.comparison(effort),
            FitTable::Groups => of_population(&|population| population.groups()),
            FitTable::Contrasts => of_population(&|population| population.contrasts()),
            FitTable::Population => of_population(&|population| population.population()),
            FitTable::Subjects => {
                of_population(&|population| population.subjects(&self.outline.columns))
            }
            FitTable::Draws => of_population(&|population| population.draws()),
            FitTable::Own(table) => (table.make)(self, effort),
        }
    }

    /// What the user should know about its design, and about the tables that have been made so far.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.fitter.notes(&self.analyses);
        let sets = self.typical.get().unwrap_or(&self.analyses);
        let fits = || sets.iter().flat_map(|analysis| &analysis.fits);
        let doubtful = fits().filter(|fit| fit.status != Status::Ok).count();
        if doubtful > 0 {
            let all = fits().count();
            notes.push(format!(
                "{doubtful} of {all} fits have a status other than ok, and so no intervals"
            ));
        }
        match &self.grouping {
            Some(Ok(grouping)) => notes.extend_from_slice(&grouping.notes),
            Some(Err(error)) => notes.push(format!("no population is fitted: {error}")),
            None => {}
        }
        let models = self.models.get().map_or(&[][..], Vec::as_slice);
        notes.extend(models.iter().flat_map(ModelPopulation::notes));
        notes.extend(misfit_note(models));
        notes
    }
}

/// Says where the model with the lowest AIC misses the data, if it has been tested and does.
fn misfit_note(models: &[ModelPopulation]) -> Option<String> {
    let aics = models
        .iter()
        .map(|model| Some(model.of_trials().ok()?.aic()))
        .collect::<Option<Vec<_>>>()?;
    let best = &models[lowest_aic(&aics)?];
    let misfit = best.checked()?.misfit()?;
    Some(format!("no model fits: {} has the lowest AIC, but {misfit}", best.name))
}
