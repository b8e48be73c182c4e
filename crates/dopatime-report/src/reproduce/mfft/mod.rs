//! Williams and Taylor's claims about the Matching Familiar Figures Task.
//!
//! Each claim is a `Question`: some groups of model children, and tests on what they do. The paper
//! leaves values unstated, so `judge` asks each question many times, with other values and readings.

mod accounts;
mod figure_2;
mod figures;
mod groups;
mod interaction;
mod judge;
mod pair;
mod question;
mod ranges;
mod search;
mod simulator;
mod variations;

use dopatime_runner::Table;
use dopatime_tasks::Stopped;
use rayon::prelude::*;

use self::judge::{Judgement, judge};
use self::question::Question;
use self::simulator::Simulator;
use super::diagrams;
use super::run::{Findings, Run};
use crate::Section;

/// The claims of one section of the report.
struct Topic {
    questions: &'static [Question],
    section: fn(&Simulator) -> Result<Section, Stopped>,
}

const TOPICS: [Topic; 4] = [
    Topic { questions: figure_2::QUESTIONS, section: figure_2::section },
    Topic { questions: accounts::QUESTIONS, section: |_| Ok(accounts::section()) },
    Topic { questions: interaction::QUESTIONS, section: interaction::section },
    Topic { questions: variations::QUESTIONS, section: variations::section },
];

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let simulator = Simulator::new(run);
    let figure_1 = Section::new("Figure 1", "The two models of Williams and Taylor.")
        .showing([diagrams::model_a(), diagrams::model_b()]);
    let mut sections = vec![figure_1];
    let mut claims = Vec::new();
    let mut ranges = Table::new("ranges", ranges::COLUMNS);
    let mut searches = Table::new("searches", search::COLUMNS);
    for topic in TOPICS {
        let mut section = (topic.section)(&simulator)?;
        let judgements: Result<Vec<Judgement>, Stopped> =
            topic.questions.par_iter().map(|question| judge(question, &simulator)).collect();
        for judgement in judgements? {
            judgement.ranges.iter().for_each(|range| range.list(judgement.claim.name, &mut ranges));
            judgement
                .found
                .iter()
                .for_each(|found| found.list(judgement.claim.name, &mut searches));
            section.figures.extend(judgement.figure);
            claims.push(judgement.claim);
        }
        sections.push(section);
    }
    sections.push(search::section().listing(searches));
    sections.push(ranges::section().listing(ranges));
    Ok(Findings { sections, claims })
}
