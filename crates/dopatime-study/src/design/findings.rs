//! What the studies say of each design.

use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};

use super::Schedule;
use crate::{Credits, Findings, Place, Share};

/// What [`Design`](super::Design) found.
#[derive(Clone, Debug)]
pub struct DesignFindings {
    /// The rivals' names.
    pub rivals: Vec<String>,
    /// What the task calls a [`Schedule`]'s lengths.
    pub lengths_name: &'static str,
    /// One for each cell of the experiment.
    pub rankings: Vec<Ranking>,
}

/// The designs in one cell.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// The cell.
    pub place: Place,
    /// The best first.
    pub designs: Vec<DesignResult>,
}

/// How one design did.
#[derive(Clone, Debug)]
pub struct DesignResult {
    /// Its name.
    pub name: String,
    /// What a subject does.
    pub schedule: Schedule,
    /// The studies that gave it its rank.
    pub ranking: Round,
    /// As many again, which are free of the luck that did so.
    pub fresh: Round,
}

/// Studies of one design.
#[derive(Clone, Debug)]
pub struct Round {
    /// Who won them, when each rival in turn was true.
    pub by_truth: Vec<Credits>,
}

impl Round {
    fn own_shares(&self) -> impl Iterator<Item = Share> {
        self.by_truth.iter().enumerate().map(|(truth, credits)| credits.share(truth))
    }

    /// The share that the true theory wins, as a mean over theories.
    pub fn wins(&self) -> f64 {
        self.own_shares().map(Share::value).sum::<f64>() / self.by_truth.len() as f64
    }

    /// The standard error of [`wins`](Self::wins).
    pub fn se(&self) -> f64 {
        let variance: f64 = self.own_shares().map(|share| share.se().powi(2)).sum();
        variance.sqrt() / self.by_truth.len() as f64
    }

    /// The least share that any true theory wins.
    pub fn worst(&self) -> f64 {
        self.own_shares().map(Share::value).fold(1.0, f64::min)
    }
}

impl DesignResult {
    /// Who won the studies of both rounds, when each rival in turn was true.
    pub fn credits(&self) -> Vec<Credits> {
        let mut credits = self.ranking.by_truth.clone();
        for (sum, fresh) in credits.iter_mut().zip(&self.fresh.by_truth) {
            sum.merge(fresh);
        }
        credits
    }
}

impl Ranking {
    fn answer(&self) -> String {
        let DesignResult { name, fresh, .. } = &self.designs[0];
        let mut answer = format!(
            "with the best design, `{name}`, the true theory wins {:.1}% of fresh studies",
            100.0 * fresh.wins()
        );
        let did_better = |other: &&DesignResult| {
            other.fresh.wins() - fresh.wins() > 2.0 * fresh.se().hypot(other.fresh.se())
        };
        let chance = 1.0 / fresh.by_truth.len() as f64;
        if let Some(other) = self.designs.iter().find(did_better) {
            answer += &format!("; `{}` did better in those, so use more studies", other.name);
        } else if fresh.wins() < chance + 2.0 * fresh.se() {
            answer += "; that is no better than chance";
        }
        self.place.say(answer)
    }
}

impl DesignFindings {
    /// The designs, by rank.
    pub fn designs_table(&self) -> Table {
        let has_conditions = !self.rankings[0].designs[0].schedule.conditions.is_empty();
        let mut columns = vec!["rank", "design", self.lengths_name];
        columns.extend(has_conditions.then_some("conditions"));
        columns.extend([
            "trials",
            "subjects",
            "time",
            "wins",
            "se",
            "worst",
            "fresh_wins",
            "fresh_se",
        ]);
        let mut table = self.rankings[0].place.table("designs", &columns);
        for Ranking { place, designs } in &self.rankings {
            for (rank, DesignResult { name, schedule, ranking, fresh }) in (1_u32..).zip(designs) {
                let lengths: Vec<String> = schedule.lengths.iter().map(u32::to_string).collect();
                let lengths = lengths.join(" ");
                let conditions = schedule.conditions.join(" + ");
                let mut own = Vec::from(row![rank, name.as_str(), lengths.as_str()]);
                own.extend(has_conditions.then(|| Datum::Text(&conditions)));
                own.extend(row![
                    schedule.trials,
                    schedule.subjects,
                    schedule.time,
                    ranking.wins(),
                    ranking.se(),
                    ranking.worst(),
                    fresh.wins(),
                    fresh.se(),
                ]);
                table.push(place.row(own));
            }
        }
        table
    }

    /// How often each theory's studies are credited to each.
    pub fn confusion_table(&self) -> Table {
        let columns = ["design", "model", "credited_to", "studies", "share", "se"];
        let mut table = self.rankings[0].place.table("confusion", &columns);
        for Ranking { place, designs } in &self.rankings {
            for design in designs {
                for (truth, credits) in self.rivals.iter().zip(design.credits()) {
                    for (rival, share) in credits.named(&self.rivals) {
                        table.push(place.row(row![
                            design.name.as_str(),
                            truth.as_str(),
                            rival,
                            share.count as i64,
                            share.value(),
                            share.se(),
                        ]));
                    }
                }
            }
        }
        table
    }
}

impl Findings for DesignFindings {
    fn tables(&self) -> Vec<Table> {
        vec![self.designs_table(), self.confusion_table()]
    }

    fn answers(&self) -> Vec<String> {
        self.rankings.iter().map(Ranking::answer).collect()
    }
}
