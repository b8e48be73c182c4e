//! The analyses of several sets of data, and their tables.

mod comparison;
mod question;
mod sets;
mod table;

use std::sync::Arc;

use dopatime_infer::{Effort, Status};
use dopatime_runner::Table;
use dopatime_tasks::data::Outline;
use indexmap::IndexMap;

use self::comparison::Contest;
pub use self::question::{LevelOrder, Question};
pub use self::sets::FittedSets;
pub use self::table::{FitTable, Line, Needs, Sketch, TaskTable, cells, labelled, with_interval};
use crate::{Analysis, FitError, FitTask, Fitter};

/// The analyses of several sets of data, each by the same models.
///
/// Its populations are fitted when a table first needs them, and are then kept. So every call must
/// be given the same key, resamples and draws.
pub struct Results {
    task: &'static FitTask,
    fitter: Arc<dyn Fitter>,
    outline: Outline,
    analyses: Vec<Analysis>,
}

impl Results {
    /// Gathers the `analyses` of the sets that an `outline` describes, in order.
    pub fn new(
        task: &'static FitTask,
        fitter: Arc<dyn Fitter>,
        outline: Outline,
        analyses: Vec<Analysis>,
        question: &Question,
    ) -> Result<Self, FitError> {
        let models = analyses.first().map_or(0, |first| first.fits.len());
        let alike =
            |one: &Analysis| one.labels.len() == outline.columns.len() && one.fits.len() == models;
        if !analyses.iter().all(alike) {
            return Err(FitError::ForeignData);
        }
        let _ = question;
        Ok(Self { task, fitter, outline, analyses })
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

    /// What the main table has rows for.
    pub fn fitted_sets(&self, _effort: &Effort) -> Result<FittedSets<'_>, FitError> {
        let _ = &self.fitter;
        Ok(FittedSets {
            columns: self.outline.columns.clone(),
            analyses: (&self.analyses[..]).into(),
        })
    }

    /// One of its tables.
    pub fn table(&self, table: FitTable, effort: &Effort) -> Result<Table, FitError> {
        Ok(match table {
            FitTable::Fits => self.fitted_sets(effort)?.fits(),
            FitTable::Curves => self.fitted_sets(effort)?.curves(self.task.axes),
            FitTable::Comparison => {
                let sets = self.fitted_sets(effort)?;
                comparison::table(&sets, &Contest::summed(&sets.analyses))
            }
            FitTable::Own(table) => (table.make)(self),
            other => Table::new(other.name(), ["model"]),
        })
    }

    /// What the user should know about the tables that have been made so far.
    pub fn notes(&self) -> Vec<String> {
        let fits = || self.analyses.iter().flat_map(|analysis| &analysis.fits);
        let doubtful = fits().filter(|fit| fit.status != Status::Ok).count();
        let mut notes = Vec::new();
        if doubtful > 0 {
            notes.push(format!(
                "{doubtful} of {} fits have a status other than ok, and so no intervals",
                fits().count()
            ));
        }
        notes
    }
}
