//! Which design best tells rival theories apart, in a given testing time.

use dopatime_runner::{Cell, Changes, Experiment, Layout, Options, Plan};
use dopatime_tasks::{Datum, Model, row};
use serde::{Deserialize, Serialize};

use super::rivals::{Account, Rival, default, scores};
use super::timing::Timing;
use super::{FIT_WORK, Findings, Study, place, share, studies, work};
use crate::bisection::Lapse;
use crate::comparison::least;
use crate::fit::require;
use crate::mfft::{Free, Scores, Theory};
use crate::results::labelled;
use crate::{Effort, FitError};

/// The studies in a piece.
const LENGTH: u32 = 20;
/// The most combinations of cells, designs and theories.
const MAX_CASES: usize = 100_000;
/// The studies that rank the designs, and the fresh ones that check the ranking.
const ROUNDS: [&str; 2] = ["design", "confirm"];

/// What [`Design`] is to compare.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct DesignOptions {
    /// The rivals, or all (default: the file's theories, or else the task's usual ones)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ','))]
    pub model: Vec<String>,
    /// The studies for each design and true theory, and as many again to confirm (default: 200)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub studies: Option<u32>,
    /// The lapse rate of bisection fits, or free (default: free)
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE"))]
    pub lapse: Option<String>,
}

/// One design in one cell.
#[derive(Debug)]
struct Candidate {
    name: String,
    /// The experiment under each rival, and last with no theory, for the controls.
    plans: Vec<Plan>,
    cell: usize,
    /// A subject's testing time.
    time: f64,
}

/// The ranking of an experiment's designs, by how often the true theory has the lowest AIC.
#[derive(Debug)]
pub struct Design {
    rivals: Vec<Rival>,
    /// By cell, and then by design.
    candidates: Vec<Candidate>,
    /// For the MFFT, each candidate's theories.
    theories: Vec<Vec<Theory>>,
    /// Whether controls are simulated, to pin down what all children share.
    controls: bool,
    studies: u32,
    given: Plan,
    layout: Layout,
}

/// The trial lengths or durations of a design, and the time of each of its kinds of trial.
fn schedule(cell: &Cell) -> (Vec<u32>, Vec<f64>) {
    let model: &dyn Model = &*cell.model;
    let lengths: Vec<u32> = match cell.settings.task().condition {
        Some(_) => model.conditions().into(),
        None => (0..model.points(0)).map(|i| model.point(i)).collect(),
    };
    let time = |&length: &u32| {
        if cell.settings.task().name == "peak" {
            model.points(length) as f64
        } else {
            length.into()
        }
    };
    (lengths.clone(), lengths.iter().map(time).collect())
}

/// The time of one trial of each kind, and the unscored rounds of those that come first.
fn round(cell: &Cell, overhead: f64) -> (f64, f64) {
    let warmup = cell.settings.get("warmup_trials").ok().and_then(dopatime_tasks::Value::number);
    (schedule(cell).1.iter().map(|time| time + overhead).sum(), warmup.unwrap_or(0.0))
}

impl Design {
    /// Checks the question, for a run in this many shards.
    pub fn new(
        experiment: &Experiment,
        options: &DesignOptions,
        shards: u32,
    ) -> Result<Self, FitError> {
        let (lapse, task) =
            (options.lapse.as_deref().map_or(Ok(Lapse::Free), str::parse)?, experiment.task().name);
        let mut usual: Vec<_> = Timing::all(task, lapse).into_iter().map(Timing::name).collect();
        usual.extend(
            ["state-regulation", "cognitive-deficit"].into_iter().filter(|_| task == "mfft"),
        );
        let (rivals, studies) = (
            Rival::all(experiment, &options.model, &usual, lapse)?,
            studies(options.studies, 200)?,
        );
        require!(
            rivals.len() > 1,
            "design needs at least two theories, as in [theories.state-regulation] and [theories.cognitive-deficit]"
        );
        let (given, overhead) = (experiment.plan()?, experiment.trial_overhead);
        let only = [("set".to_owned(), Changes::new())].into();
        let designs =
            Some(experiment.designs()).filter(|designs| !designs.is_empty()).unwrap_or(&only);
        let cases = given.cell_count() * designs.len() * rivals.len();
        require!(
            cases <= MAX_CASES,
            "there are {cases} combinations of cells, designs and theories, and there may be {MAX_CASES}"
        );

        designs
            .values()
            .chain(rivals.iter().map(|rival| &rival.changes))
            .try_for_each(|changes| experiment.changed(changes).map(drop))?;
        let claimed: Vec<_> = rivals.iter().flat_map(Rival::frees).collect();
        let shared =
            given.varied().into_iter().filter(|name| task == "mfft" && !claimed.contains(name));
        let shared = shared.map(Free::parse).collect::<Result<Vec<_>, _>>()?;
        let untouched = claimed.iter().filter(|&name| {
            !experiment.swept().contains_key(name)
                && rivals.iter().all(|rival| rival.changes.contains_key(name))
        });
        let baseline = Rival {
            changes: untouched.map(|&name| (name, default(experiment, name))).collect(),
            ..rivals[0].clone()
        };
        let (mut candidates, mut theories, mut steps) = (Vec::new(), Vec::new(), 0.0);
        for cell in given.cells() {
            let ((time, warmup), own) = (round(&cell, overhead), experiment.only(&cell));
            let budget =
                experiment.budget.unwrap_or(time * (warmup + f64::from(cell.model.trials())));
            for (name, changes) in designs {
                let mut design = own.changed(changes)?;
                let fixed = ["trials", "subjects", "warmup_trials", "trial_seconds"];
                let stray = changes.keys().find(|name| task == "mfft" && !fixed.contains(name));
                require!(
                    stray.is_none(),
                    "design `{name}` may only set trial_seconds, trials, warmup_trials and subjects"
                );
                let plan = design.plan()?;
                let (time, warmup) = round(&plan.cell(0), overhead);
                let room = ((budget / time + 1e-9).floor() - warmup).min(1e9);
                let trials = if changes.contains_key("trials") {
                    plan.cell(0).model.trials().into()
                } else {
                    room.max(1.0)
                };
                require!(
                    trials <= room,
                    "design `{name}` takes {} of testing time, and the budget is {budget}",
                    time * (warmup + trials)
                );
                design.clear("trials")?.set("trials", trials)?;
                let plans = rivals
                    .iter()
                    .chain([&baseline])
                    .map(|rival| rival.plan(&design))
                    .collect::<Result<Vec<_>, _>>()?;
                steps += (2.0 * work(&plans[0].cell(0)) + FIT_WORK * rivals.len() as f64)
                    * f64::from(plans[0].cell(0).model.subjects());
                candidates.push(Candidate {
                    name: name.clone(),
                    plans,
                    cell: cell.index,
                    time: time * (warmup + trials),
                });
            }
        }
        for candidate in &candidates {
            let theory = |(rival, plan): (&Rival, &Plan)| match &rival.account {
                Account::Mfft(free) => {
                    let theory = Theory::new(
                        &rival.name,
                        [&shared[..], free].concat(),
                        &plan.cell(0).settings,
                        experiment.seed,
                    );
                    Some(theory.map(|theory| {
                        theory.with_controls(
                            shared.len(),
                            &candidate.plans[rivals.len()].cell(0).settings,
                        )
                    }))
                }
                Account::Timing(_) => None,
            };
            theories.push(
                rivals
                    .iter()
                    .zip(&candidate.plans)
                    .filter_map(theory)
                    .collect::<Result<Vec<_>, _>>()?,
            );
        }
        Theory::pool(theories.iter_mut().flatten());
        super::check_work(steps * 2.0 * f64::from(studies) * rivals.len() as f64, shards)?;
        let layout = Layout::new(&given, &[] as &[&str]);
        Ok(Self {
            rivals,
            candidates,
            theories,
            controls: !shared.is_empty(),
            studies,
            given,
            layout,
        })
    }

    fn each(&self) -> u64 {
        self.studies.div_ceil(LENGTH).into()
    }

    /// Each rival's AIC in one study, unless no subject could be fitted by all of them.
    fn aics(
        &self,
        index: usize,
        truth: usize,
        round: usize,
        study: u32,
        options: &Options,
    ) -> Result<Option<Vec<f64>>, FitError> {
        let group = |plan: usize, name: &str| {
            let mut cell = self.candidates[index].plans[plan].cell(0);
            cell.enrol(
                &format!("{} {name} {}", ROUNDS[round], self.rivals[truth].name),
                study.into(),
            );
            let subjects =
                cell.subjects(0..cell.model.subjects()).collect::<Result<Vec<_>, _>>()?;
            Ok::<_, FitError>((cell, subjects))
        };
        let (cell, subjects) = group(truth, "cases")?;
        let Account::Timing(model) = self.rivals[truth].account else {
            let mut data = Scores::new(scores(&cell, &subjects, options)?.concat())?;
            if self.controls {
                let (cell, subjects) = group(self.rivals.len(), "controls")?;
                data =
                    data.with_controls(Scores::new(scores(&cell, &subjects, options)?.concat())?);
            }
            return Ok(Some(
                self.theories[index]
                    .iter()
                    .map(|theory| data.aic(theory, options))
                    .collect::<Result<_, _>>()?,
            ));
        };
        let mut sums: Option<Vec<f64>> = None;
        for (subject, &condition) in subjects
            .iter()
            .flat_map(|subject| cell.model.conditions().iter().map(move |c| (subject, c)))
        {
            let (data, _) = model.observe(&cell, subject, condition, options)?;
            let aic = |rival: &Rival| match rival.account {
                Account::Timing(model) => model.fit(&data, &Effort::minimal()).map(|fit| fit.aic()),
                Account::Mfft(_) => Ok(None),
            };
            if let Some(aics) =
                self.rivals.iter().map(aic).collect::<Result<Option<Vec<_>>, _>>()?
            {
                sums.get_or_insert_with(|| vec![0.0; aics.len()])
                    .iter_mut()
                    .zip(&aics)
                    .for_each(|(sum, aic)| *sum += aic);
            }
        }
        Ok(sums)
    }
}

impl Study for Design {
    /// The studies that each rival won, and last those that none did.
    type Piece = Vec<u64>;
    const TABLES: &[&str] = &["designs", "confusion"];

    fn pieces(&self) -> u64 {
        (self.candidates.len() * ROUNDS.len() * self.rivals.len()) as u64 * self.each()
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Vec<u64>, FitError> {
        let (case, first, rivals) = (
            (piece / self.each()) as usize,
            (piece % self.each()) as u32 * LENGTH,
            self.rivals.len(),
        );
        let mut wins = vec![0; rivals + 1];
        for study in first..self.studies.min(first + LENGTH) {
            options.cancel.check()?;
            let aics = self.aics(
                case / rivals / ROUNDS.len(),
                case % rivals,
                case / rivals % ROUNDS.len(),
                study,
                options,
            )?;
            let winner = aics.map(|aics| (least(aics.iter().copied()), aics));
            let clear = winner.filter(|(best, aics)| {
                aics.iter().filter(|&&aic| aic < aics[*best] + 1e-6).count() == 1
            });
            wins[clear.map_or(rivals, |(best, _)| best)] += 1;
        }
        Ok(wins)
    }

    fn conclude(&self, pieces: Vec<Vec<u64>>) -> Findings {
        let (labels, rivals, studies) =
            (self.layout.columns.clone(), self.rivals.len(), u64::from(self.studies));
        let lengths = if self.given.task().name == "bisection" {
            "durations"
        } else {
            self.given.task().condition.map_or("", |axis| axis.column)
        };
        let own = [
            "rank",
            "design",
            lengths,
            "trials",
            "subjects",
            "time",
            "wins",
            "se",
            "worst",
            "fresh_wins",
            "fresh_se",
        ];
        let mut designs = labelled("designs", &labels, own);
        let mut confusion = labelled(
            "confusion",
            &labels,
            ["design", "model", "credited_to", "studies", "share", "se"],
        );
        let sum = |pieces: &[Vec<u64>]| {
            (0..=rivals)
                .map(|rival| pieces.iter().filter_map(|piece| piece.get(rival)).sum())
                .collect()
        };
        let cases: Vec<Vec<u64>> = pieces.chunks(self.each() as usize).map(sum).collect();
        // The mean over true theories of the share won, its standard error, and the least share.
        let outcome = |round: &[Vec<u64>]| {
            let shares =
                || round.iter().enumerate().map(|(truth, wins)| share(wins[truth], studies));
            let se = shares().map(|[_, se]| se * se).sum::<f64>().sqrt() / rivals as f64;
            [
                shares().map(|[share, _]| share).sum::<f64>() / rivals as f64,
                se,
                shares().map(|[share, _]| share).fold(1.0, f64::min),
            ]
        };
        let results = self.candidates.iter().zip(cases.chunks(ROUNDS.len() * rivals));
        let mut results: Vec<_> = results
            .map(|(candidate, cases)| {
                (candidate, cases, outcome(&cases[..rivals]), outcome(&cases[rivals..]))
            })
            .collect();
        results.sort_by(|a, b| a.0.cell.cmp(&b.0.cell).then(b.2[0].total_cmp(&a.2[0])));

        let mut answers = Vec::new();
        for ranked in results.chunk_by(|a, b| a.0.cell == b.0.cell) {
            let start = self.layout.labels(&self.given.cell(ranked[0].0.cell));
            for (rank, &(candidate, cases, [wins, se, worst], fresh)) in (1_u32..).zip(ranked) {
                let (cell, name) = (candidate.plans[0].cell(0), &*candidate.name);
                let lengths =
                    schedule(&cell).0.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
                let own = row![
                    rank,
                    name,
                    &*lengths,
                    cell.model.trials(),
                    cell.model.subjects(),
                    candidate.time,
                    wins,
                    se,
                    worst,
                    fresh[0],
                    fresh[1]
                ];
                designs.push(start.iter().copied().chain(own));
                for (truth, rival) in self.rivals.iter().enumerate() {
                    let names = self.rivals.iter().map(|rival| &*rival.name).chain(["none"]);
                    let counts = names.zip(
                        cases[truth]
                            .iter()
                            .zip(&cases[rivals + truth])
                            .map(|(first, fresh)| first + fresh),
                    );
                    for (credited, count) in
                        counts.filter(|&(name, count)| name != "none" || count > 0)
                    {
                        let shares = share(count, 2 * studies).map(Datum::Real);
                        confusion.push(
                            start
                                .iter()
                                .copied()
                                .chain(row![name, &*rival.name, credited, count as i64])
                                .chain(shares),
                        );
                    }
                }
            }
            let (best, _, _, [fresh, se, _]) = ranked[0];
            let beaten =
                ranked.iter().find(|other| other.3[0] - fresh > 2.0 * se.hypot(other.3[1]));
            let verdict = match beaten {
                Some(other) => {
                    format!("; `{}` did better in those, so use more --studies", other.0.name)
                }
                None if fresh < 1.0 / rivals as f64 + 2.0 * se => {
                    "; that is no better than chance".into()
                }
                None => String::new(),
            };
            answers.push(format!("{}with the best design, `{}`, the true theory wins {:.1}% of fresh studies{verdict}", place(&labels, &start), best.name, 100.0 * fresh));
        }
        Findings { tables: vec![designs, confusion], labels, answers }
    }
}
