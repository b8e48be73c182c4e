//! Which design best tells rival theories apart, in a given testing time.

mod findings;
mod schedule;

use dopatime_fit::FitTask;
use dopatime_fit::planning::{Analyst, Brief, Controls, Groups, Source};
use dopatime_runner::{Changes, Experiment, Options, Plan};
use dopatime_tasks::data::{Keywords, Observations};

pub use self::findings::{DesignFindings, DesignResult, Ranking, Round};
pub use self::schedule::Schedule;
use self::schedule::{check_schedulable, lengths_parameter, schedule};
use crate::rivals::{Rival, default_setting, fit_task};
use crate::study::{FIT_WORK, check_studies, estimates_only, subject_work};
use crate::{Credits, Place, Study, StudyError};

const STUDIES_IN_PIECE: u32 = 20;
/// The most combinations of cells, designs and theories.
const MAX_CASES: usize = 100_000;
/// The purposes that key the studies that rank the designs, and the fresh ones that check them.
const ROUNDS: [&str; 2] = ["design", "confirm"];

/// What [`Design`] is to compare.
#[derive(Clone, Debug, PartialEq)]
pub struct DesignOptions {
    /// The rivals, or `all`. With none, the experiment's theories, or else the task's usual ones.
    pub models: Vec<String>,
    /// The studies for each design and true theory. As many again confirm the ranking.
    pub studies: u32,
    /// The settings of the task's fit.
    pub settings: Keywords,
}

impl Default for DesignOptions {
    fn default() -> Self {
        Self { models: Vec::new(), studies: 200, settings: Keywords::default() }
    }
}

/// One design in one cell.
struct Candidate {
    name: String,
    schedule: Schedule,
    /// The experiment under each rival. Its cells are the conditions.
    plans: Vec<Plan>,
    /// The experiment under no theory, if controls are needed to pin down what all subjects share.
    controls: Option<Plan>,
}

/// The studies of one candidate in one round, when one rival is true.
#[derive(Clone, Copy)]
struct Case<'a> {
    candidate: &'a Candidate,
    analyst: &'a dyn Analyst,
    round: &'static str,
    truth: usize,
}

/// The ranking of an experiment's designs, by how often the true theory has the lowest AIC.
pub struct Design {
    task: &'static FitTask,
    /// The experiment without its conditions, which every subject does in one study.
    given: Plan,
    rivals: Vec<Rival>,
    /// By cell, and then by design.
    candidates: Vec<Candidate>,
    /// For each candidate.
    analysts: Vec<Box<dyn Analyst>>,
    studies: u32,
}

impl Design {
    /// Checks the question.
    pub fn new(experiment: &Experiment, options: &DesignOptions) -> Result<Self, StudyError> {
        let task = fit_task(experiment)?;
        check_schedulable(experiment)?;
        let studies = check_studies(options.studies)?;
        let rivals = Rival::all(experiment, &options.models, &task.planning.usual_rivals(task))?;
        if rivals.len() < 2 {
            let cause =
                "design needs at least two theories, each a model or a [theories.NAME] table";
            return Err(StudyError::Unsuitable(cause.into()));
        }
        let mut designs = experiment.designs().clone();
        if designs.is_empty() {
            designs.insert("set".into(), Changes::new());
        }
        let given = experiment.clone().keeping_conditions(|_| false).plan()?;
        let cases = given.cell_count() * designs.len() * rivals.len();
        if cases > MAX_CASES {
            return Err(StudyError::Unsuitable(format!(
                "there are {cases} combinations of cells, designs and theories, and there may be {MAX_CASES}"
            )));
        }
        // One cell alone would not show that a change is also swept.
        for changes in designs.values().chain(rivals.iter().map(|rival| &rival.changes)) {
            experiment.changed(changes)?;
        }

        let claimed: Vec<&str> = rivals.iter().flat_map(|rival| rival.claims.clone()).collect();
        let mut shared = given.varied();
        shared.retain(|name| !claimed.contains(name));
        let has_controls = !shared.is_empty() && !task.planning.theories().is_empty();
        let unswept = claimed.iter().filter(|&name| !experiment.swept().contains_key(name));
        let no_theory = unswept.map(|&name| (name, default_setting(experiment, name))).collect();

        let mut candidates = Vec::new();
        for cell in given.cells() {
            for (name, changes) in &designs {
                let (design, schedule) = schedule(task, experiment, &cell, name, changes)?;
                let plans =
                    rivals.iter().map(|rival| rival.plan(&design)).collect::<Result<_, _>>()?;
                let controls =
                    has_controls.then(|| design.changed(&no_theory)?.plan()).transpose()?;
                candidates.push(Candidate { name: name.clone(), schedule, plans, controls });
            }
        }
        let brief = |Candidate { plans, controls, .. }: &Candidate| {
            let each = rivals.iter().zip(plans);
            let known = |plan: &Plan| Controls {
                shared: shared.clone(),
                known: plan.cells().map(|cell| cell.settings).collect(),
            };
            Brief {
                contenders: each.map(|(rival, plan)| rival.contender(plan.cells())).collect(),
                controls: controls.as_ref().map(known),
                settings: &options.settings,
                seed: experiment.seed,
            }
        };
        let briefs: Vec<Brief> = candidates.iter().map(brief).collect();
        let analysts = task.planning.analysts(task, &briefs)?;
        Ok(Self { task, given, rivals, candidates, analysts, studies })
    }

    fn pieces_in_case(&self) -> usize {
        self.studies.div_ceil(STUDIES_IN_PIECE) as usize
    }

    /// Cases are by candidate, then by round, and then by true rival.
    fn case(&self, index: usize) -> Case<'_> {
        let round = index / self.rivals.len();
        let candidate = round / ROUNDS.len();
        Case {
            candidate: &self.candidates[candidate],
            analyst: &*self.analysts[candidate],
            round: ROUNDS[round % ROUNDS.len()],
            truth: index % self.rivals.len(),
        }
    }

    /// The data of one group of one study, by condition.
    fn simulate(
        &self,
        case: Case,
        plan: &Plan,
        role: &str,
        study: u32,
        options: &Options,
    ) -> Result<Vec<Vec<Observations>>, StudyError> {
        let model = &self.rivals[case.truth].name;
        let mut by_condition = Vec::new();
        for mut cell in plan.cells() {
            cell.enrol(&format!("{} {role} {model}", case.round), study.into());
            let source = Source { task: self.task, model: Some(model), cell: &cell };
            let mut data = Vec::new();
            for subject in cell.subjects(0..cell.model.subjects()) {
                let sets = source.simulate(&subject?, &options.unreported())?;
                data.extend(sets.into_iter().map(|set| set.observations));
            }
            by_condition.push(data);
        }
        Ok(by_condition)
    }

    /// The rival that wins one study, if one does.
    fn winner(
        &self,
        case: Case,
        study: u32,
        options: &Options,
    ) -> Result<Option<usize>, StudyError> {
        let Candidate { plans, controls, .. } = case.candidate;
        let cases = self.simulate(case, &plans[case.truth], "cases", study, options)?;
        let controls = match controls {
            Some(plan) => self.simulate(case, plan, "controls", study, options)?,
            None => Vec::new(),
        };
        let groups = Groups { cases: &cases, controls: &controls };
        Ok(case.analyst.winner(groups, &estimates_only(options))?)
    }

    /// Adds up one case's pieces.
    fn credits(&self, pieces: &[Vec<u64>]) -> Result<Credits, StudyError> {
        let mut credits = Credits::new(self.rivals.len());
        for piece in pieces {
            match piece.split_last() {
                Some((&to_none, to_rivals)) if to_rivals.len() == self.rivals.len() => {
                    credits.merge(&Credits { to_rivals: to_rivals.into(), to_none });
                }
                _ => return Err(StudyError::ForeignPieces),
            }
        }
        Ok(credits)
    }
}

impl Study for Design {
    /// The studies that each rival won, and last those that none did.
    type Piece = Vec<u64>;
    type Findings = DesignFindings;
    const TABLES: &[&str] = &["designs", "confusion"];

    fn work(&self) -> f64 {
        let rivals = self.rivals.len() as f64;
        let one_study = |candidate: &Candidate| {
            let simulation = 2.0 * subject_work(&candidate.plans[0].cell(0));
            let conditions = candidate.plans[0].cell_count() as f64;
            f64::from(candidate.schedule.subjects) * conditions * (simulation + FIT_WORK * rivals)
        };
        let studies = ROUNDS.len() as f64 * rivals * f64::from(self.studies);
        studies * self.candidates.iter().map(one_study).sum::<f64>()
    }

    fn pieces(&self) -> u64 {
        (self.candidates.len() * ROUNDS.len() * self.rivals.len()) as u64
            * self.pieces_in_case() as u64
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Vec<u64>, StudyError> {
        let pieces_in_case = self.pieces_in_case() as u64;
        let case = self.case((piece / pieces_in_case) as usize);
        let start = (piece % pieces_in_case) as u32 * STUDIES_IN_PIECE;
        let mut credits = Credits::new(self.rivals.len());
        for study in start..self.studies.min(start + STUDIES_IN_PIECE) {
            options.cancel.check()?;
            credits.add(self.winner(case, study, options)?);
        }
        Ok([&credits.to_rivals[..], &[credits.to_none]].concat())
    }

    fn conclude(&self, pieces: Vec<Vec<u64>>) -> Result<DesignFindings, StudyError> {
        if pieces.len() as u64 != self.pieces() {
            return Err(StudyError::ForeignPieces);
        }
        let cases = pieces.chunks(self.pieces_in_case()).map(|pieces| self.credits(pieces));
        let mut cases = cases.collect::<Result<Vec<_>, _>>()?.into_iter();
        let mut next_round =
            || Round { by_truth: cases.by_ref().take(self.rivals.len()).collect() };

        let by_cell = self.candidates.chunks(self.candidates.len() / self.given.cell_count());
        let mut rankings = Vec::new();
        for (cell, candidates) in self.given.cells().zip(by_cell) {
            let mut designs = Vec::new();
            for Candidate { name, schedule, .. } in candidates {
                let ranking = next_round();
                let fresh = next_round();
                let schedule = schedule.clone();
                designs.push(DesignResult { name: name.clone(), schedule, ranking, fresh });
            }
            designs.sort_by(|a, b| b.ranking.wins().total_cmp(&a.ranking.wins()));
            rankings.push(Ranking { place: Place::of_cell(&self.given, &cell), designs });
        }
        Ok(DesignFindings {
            rivals: self.rivals.iter().map(|rival| rival.name.clone()).collect(),
            lengths_name: lengths_parameter(self.given.task()).unwrap_or("lengths"),
            rankings,
        })
    }
}
