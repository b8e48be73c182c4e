//! Whether fits find the values, and the model, that made the data.

use dopatime_runner::{Cell, Changes, Experiment, Layout, Options, Plan, Table};
use dopatime_tasks::{Datum, row};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::rivals::{Account, Rival, scores};
use super::{FIT_WORK, Findings, Study, place, share, work};
use crate::bisection::Lapse;
use crate::comparison::least;
use crate::fit::require;
use crate::mfft::{Free, Scores, THEORIES, Theory};
use crate::results::{cells, labelled};
use crate::stats::{Moments, correlation};
use crate::{Effort, Estimate, Fit, FitError, MAX_RESAMPLES, Status};

/// The subjects, if the file has only one.
const USUAL_SUBJECTS: u32 = 100;
/// The most fits in one run, each of which is kept.
const MAX_FITS: f64 = 2e6;
/// Estimates that follow from a model's parameters, and so trade off with them trivially.
const DERIVED: [&str; 4] = ["bisection_point", "difference_limen", "weber_ratio", "inputs"];

/// What [`Recovery`] is to fit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct RecoveryOptions {
    /// The models that make data and are fitted, or all (default: the file's theories, or else one model)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ','))]
    pub model: Vec<String>,
    /// For the MFFT, the parameters to fit (default: those that differ between subjects)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,...", value_delimiter = ','))]
    pub free: Vec<String>,
    /// The subjects to draw (default: the file's, or 100 if it has one)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub subjects: Option<u32>,
    /// The resamples for each subject's intervals, or 0 for none (default: 200)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub bootstrap: Option<u32>,
    /// The lapse rate of bisection fits, or free (default: free)
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE"))]
    pub lapse: Option<String>,
}

/// The recovery of single subjects' parameters, and of the model that made their data.
#[derive(Debug)]
pub struct Recovery {
    rivals: Vec<Rival>,
    /// The experiment under each rival.
    plans: Vec<Plan>,
    /// For the MFFT, each cell's theories.
    theories: Vec<Vec<Theory>>,
    /// The cell, the true rival and the subject of each piece.
    pieces: Vec<(usize, usize, u32)>,
    resamples: u32,
}

/// One subject's fit in one condition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recovered {
    condition: u32,
    /// Each parameter's true value, and the true model's estimate of it.
    estimates: Vec<(f64, Estimate)>,
    status: Status,
    /// The rival with the lowest AIC, if all could be fitted.
    credited: Option<usize>,
}

impl Recovery {
    /// Checks the question, for a run in this many shards.
    pub fn new(
        experiment: &Experiment,
        options: &RecoveryOptions,
        shards: u32,
    ) -> Result<Self, FitError> {
        let (mut experiment, resamples) = (experiment.clone(), options.bootstrap.unwrap_or(200));
        require!(
            resamples <= MAX_RESAMPLES,
            "--bootstrap must be from 0 to {MAX_RESAMPLES}, but is {resamples}"
        );
        let given = experiment.plan()?;
        if let Some(subjects) = options
            .subjects
            .or(given.cells().all(|cell| cell.model.subjects() == 1).then_some(USUAL_SUBJECTS))
        {
            experiment.clear("subjects")?.set("subjects", subjects)?;
        }
        let is_mfft = experiment.task().name == "mfft";
        require!(
            options.free.is_empty() || (is_mfft && options.model.is_empty()),
            "--free is for the MFFT, and takes the place of --model"
        );
        let mut free = options.free.clone();
        if is_mfft
            && free.is_empty()
            && options.model.is_empty()
            && experiment.theories().is_empty()
        {
            free = given.varied().into_iter().map(Into::into).collect();
        }
        let rivals = if free.is_empty() {
            let lapse = options.lapse.as_deref().map_or(Ok(Lapse::Free), str::parse)?;
            Rival::all(
                &experiment,
                &options.model,
                &if is_mfft { THEORIES.map(|theory| theory.0).into() } else { vec!["accumulator"] },
                lapse,
            )?
        } else {
            let free = free.iter().map(|text| Free::parse(text)).collect::<Result<_, _>>()?;
            vec![Rival {
                name: "free".into(),
                account: Account::Mfft(free),
                changes: Changes::new(),
            }]
        };

        let plans =
            rivals.iter().map(|rival| rival.plan(&experiment)).collect::<Result<Vec<_>, _>>()?;
        let subjects = |cell: &Cell| f64::from(cell.model.subjects());
        let fits: f64 = plans.iter().flat_map(Plan::cells).map(|cell| subjects(&cell)).sum();
        require!(
            fits <= MAX_FITS,
            "the run would fit {fits} subjects, and may fit {MAX_FITS}; use fewer subjects or swept values"
        );
        let steps: f64 =
            plans.iter().flat_map(Plan::cells).map(|cell| subjects(&cell) * work(&cell)).sum();
        super::check_work(steps + fits * FIT_WORK * (1.0 + f64::from(resamples) / 10.0), shards)?;
        let (mut theories, mut pieces) = (Vec::new(), Vec::new());
        for cell in 0..plans[0].cell_count() {
            let theory = |(rival, plan): (&Rival, &Plan)| match &rival.account {
                Account::Mfft(free) => Some(Theory::new(
                    &rival.name,
                    free.clone(),
                    &plan.cell(cell).settings,
                    experiment.seed,
                )),
                Account::Timing(_) => None,
            };
            theories.push(rivals.iter().zip(&plans).filter_map(theory).collect::<Result<_, _>>()?);
            for (truth, plan) in plans.iter().enumerate() {
                pieces.extend(
                    (0..plan.cell(cell).model.subjects()).map(|subject| (cell, truth, subject)),
                );
            }
        }
        Ok(Self { rivals, plans, theories, pieces, resamples })
    }
}

impl Recovered {
    fn new(condition: u32, truth: &[(&str, f64)], own: &Fit, aics: Option<Vec<f64>>) -> Self {
        // A fixed lapse rate is not estimated.
        let fitted = |(name, _): &&(&str, f64)| *name != "lapse" || own.parameters > 2;
        let estimates = truth
            .iter()
            .filter(fitted)
            .filter_map(|&(name, value)| Some((value, own.estimate(name)?.clone())))
            .collect();
        Self {
            condition,
            estimates,
            status: own.status.clone(),
            credited: aics.map(|aics| least(aics.into_iter())),
        }
    }
}

/// The truth and the estimate of a parameter, for the subjects who have both.
fn pairs<'a>(
    fits: &'a [&Recovered],
    name: &'a str,
) -> impl Iterator<Item = Option<(f64, f64)>> + Clone {
    fits.iter().map(move |fit| {
        fit.estimates
            .iter()
            .find(|(_, e)| e.name == name)
            .and_then(|(truth, e)| Some((*truth, e.value?)))
    })
}

/// Adds a row that sums up the recovery of one parameter, and returns its status.
fn summarise(table: &mut Table, start: &[Datum], fits: &[&Recovered], name: &str) -> &'static str {
    let found = pairs(fits, name).flatten();
    let (truth, errors): (Moments, Moments) = (
        found.clone().map(|pair| pair.0).collect(),
        found.clone().map(|pair| pair.1 - pair.0).collect(),
    );
    let (r, any) = (correlation(found.clone()), errors.count > 0.0);
    let error = (found.map(|pair| (pair.1 - pair.0).powi(2)).sum::<f64>() / errors.count).sqrt();
    let own =
        fits.iter().flat_map(|fit| &fit.estimates).filter(|(_, estimate)| estimate.name == name);
    let covered: Moments = own
        .filter_map(|(truth, e)| {
            e.interval.map(|(low, high)| f64::from(low <= *truth && *truth <= high))
        })
        .collect();
    let flagged = fits.iter().filter(|fit| matches!(&fit.status, Status::Unidentified(names, _) if names.iter().any(|one| one == name))).count();
    let status = match r {
        _ if 2.0 * errors.count < fits.len() as f64 => "not identified: most subjects' fits fail",
        _ if 2 * flagged > fits.len() => "not identified: most subjects' data do not pin it down",
        _ if !truth.varies() || errors.count < 10.0 => "ok",
        Some(0.7..) => "ok",
        Some(r) if r * (errors.count - 1.0).sqrt() > 2.5 => {
            "weak: under half of the estimates' variance is the truth's"
        }
        _ => "not identified: estimates do not follow the differences between subjects",
    };
    let doubtful = fits.iter().filter(|fit| !fit.status.counts()).count();
    let numbers = [truth.mean, truth.variance().sqrt(), errors.mean, error]
        .map(|x| Datum::from(any.then_some(x)));
    let last = row![r, (covered.count > 0.0).then_some(covered.mean), covered.count as i64, status];
    table.push(
        start
            .iter()
            .copied()
            .chain(row![name, fits.len(), fits.len() - errors.count as usize, doubtful])
            .chain(numbers)
            .chain(last),
    );
    status
}

impl Study for Recovery {
    type Piece = Vec<Recovered>;
    const TABLES: &[&str] = &["recovery", "tradeoffs", "confusion", "estimates"];

    fn pieces(&self) -> u64 {
        self.pieces.len() as u64
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Vec<Recovered>, FitError> {
        let (index, truth, number) = self.pieces[piece as usize];
        let mut cell = self.plans[truth].cell(index);
        cell.enrol(&format!("recover {}", self.rivals[truth].name), 0);
        let subject = cell.subject(number)?;
        let effort = Effort {
            key: subject.key,
            resamples: self.resamples,
            options: *options,
            ..Effort::default()
        };
        let Account::Timing(model) = self.rivals[truth].account else {
            let data =
                Scores::new(scores(&cell, std::slice::from_ref(&subject), options)?.concat())?;
            let (theories, aic) = (&self.theories[index], |theory| data.aic(theory, options));
            let value = |free: &Free| {
                (
                    free.parameter.name,
                    free.effective(
                        subject.value(free.parameter.name, &cell.settings).unwrap_or(0.0),
                    ),
                )
            };
            let values: Vec<_> = theories[truth].free().iter().map(value).collect();
            let aics = if theories.len() > 1 {
                theories.iter().map(aic).collect::<Result<_, _>>()?
            } else {
                vec![0.0]
            };
            return Ok(vec![Recovered::new(
                0,
                &values,
                &data.fit(&theories[truth], &effort)?,
                Some(aics),
            )]);
        };
        let one = |&condition: &u32| {
            let (data, values) = model.observe(&cell, &subject, condition, options)?;
            let own = model.fit(&data, &effort)?;
            let aic = |rival: &Rival| match rival.account {
                Account::Timing(other) if other != model => {
                    other.fit(&data, &Effort::minimal()).map(|fit| fit.aic())
                }
                _ => Ok(own.aic()),
            };
            Ok(Recovered::new(
                condition,
                &values,
                &own,
                self.rivals.iter().map(aic).collect::<Result<_, FitError>>()?,
            ))
        };
        cell.model.conditions().iter().map(one).collect()
    }

    fn conclude(&self, pieces: Vec<Vec<Recovered>>) -> Findings {
        let (plan, by_interval) = (&self.plans[0], self.plans[0].task().name == "peak");
        let layout = Layout::new(plan, if by_interval { &["interval"][..] } else { &[] });
        let labels = layout.columns.clone();
        let own = [
            "model",
            "parameter",
            "subjects",
            "failed",
            "doubtful",
            "true_mean",
            "true_sd",
            "bias",
            "rmse",
            "correlation",
            "coverage",
            "intervals",
            "status",
        ];
        let mut recovery = labelled("recovery", &labels, own);
        let mut tradeoffs =
            labelled("tradeoffs", &labels, ["model", "first", "second", "error_correlation"]);
        let mut confusion =
            labelled("confusion", &labels, ["model", "credited_to", "subjects", "share", "se"]);
        let mut estimates = labelled(
            "estimates",
            &labels,
            [
                "model",
                "subject",
                "parameter",
                "truth",
                "estimate",
                "estimate_low",
                "estimate_high",
                "status",
            ],
        );

        let (mut sets, mut answers) = (IndexMap::<_, Vec<&Recovered>>::new(), Vec::new());
        for (&(cell, truth, _), fits) in self.pieces.iter().zip(&pieces) {
            fits.iter()
                .for_each(|fit| sets.entry((cell, truth, fit.condition)).or_default().push(fit));
        }
        for ((cell, truth, condition), fits) in sets {
            let mut start = layout.labels(&plan.cell(cell));
            start.extend(by_interval.then_some(Datum::from(condition)));
            let (whose, model) = (place(&labels, &start), &*self.rivals[truth].name);
            start.push(model.into());
            let names: indexmap::IndexSet<&str> =
                fits.iter().flat_map(|fit| &fit.estimates).map(|(_, e)| &*e.name).collect();
            for (index, &name) in names.iter().enumerate() {
                let status = summarise(&mut recovery, &start, &fits, name);
                answers.extend(
                    (status != "ok")
                        .then(|| format!("{whose}in model {model}, {name} is {status}")),
                );
                let derived = |name: &str| {
                    DERIVED.contains(&name)
                        || (names.contains("memory") && ["peak_time", "width"].contains(&name))
                };
                for &other in
                    names.iter().skip(index + 1).filter(|other| !derived(name) && !derived(other))
                {
                    let errors = pairs(&fits, name)
                        .zip(pairs(&fits, other))
                        .filter_map(|(a, b)| a.zip(b).map(|(a, b)| (a.1 - a.0, b.1 - b.0)));
                    let r = correlation(errors);
                    tradeoffs.push(start.iter().copied().chain(row![name, other, r]));
                    let strong =
                        r.filter(|r| r.abs() > 0.5 && r.abs() * (fits.len() as f64).sqrt() > 3.0);
                    answers.extend(strong.map(|r| format!("{whose}in model {model}, {name} and {other} trade off: their errors correlate at {r:.2}")));
                }
            }
            let rivals =
                self.rivals.iter().enumerate().map(|(index, rival)| (Some(index), &*rival.name));
            for (credited, name) in rivals
                .chain(fits.iter().any(|fit| fit.credited.is_none()).then_some((None, "none")))
            {
                let count = fits.iter().filter(|fit| fit.credited == credited).count();
                let [share, se] = share(count as u64, fits.len() as u64);
                confusion.push(start.iter().copied().chain(row![name, count, share, se]));
                if credited == Some(truth) && self.rivals.len() > 1 {
                    answers.push(format!(
                        "{whose}{model} is credited with {:.0}% of its own subjects",
                        100.0 * share
                    ));
                }
            }
            for (subject, fit) in (1_u32..).zip(&fits) {
                let status = fit.status.to_string();
                for (truth, estimate) in &fit.estimates {
                    let own = row![subject, &*estimate.name, *truth]
                        .into_iter()
                        .chain(cells(Some(estimate)));
                    estimates.push(start.iter().copied().chain(own).chain([Datum::Text(&status)]));
                }
            }
        }
        Findings { tables: vec![recovery, tradeoffs, confusion, estimates], labels, answers }
    }
}
