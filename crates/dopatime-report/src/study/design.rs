//! The report of design.

use dopatime_study::DesignFindings;
use dopatime_study::design::{Ranking, Round};
use dopatime_tasks::Task;

use super::{MOST, Mark, Matrix, Reported, confusion_section, shares, subtitle, titled};
use crate::{Figure, Section, Style};

/// How far to each side of a design's rank its two rounds are drawn.
const ASIDE: f64 = 0.12;

fn ranking_figure(number: usize, Ranking { place, designs }: &Ranking) -> Figure {
    let mut figure = Figure::new(
        format!("figure-designs-{number}"),
        titled("Designs", &place.to_string()),
        "Design, by its rank in the table",
        "Share won by the true theory",
    );
    let mark = |x, round: &Round| Mark { x, share: round.wins(), se: round.se() };
    let mut ranking = Vec::new();
    let mut fresh = Vec::new();
    let mut names = Vec::new();
    for (rank, design) in (1_u32..).zip(designs).take(2 * MOST) {
        figure.x.categories.push(rank.to_string());
        names.push(format!("{rank}: {}", design.name));
        ranking.push(mark(f64::from(rank) - ASIDE, &design.ranking));
        fresh.push(mark(f64::from(rank) + ASIDE, &design.fresh));
    }
    figure
        .with(shares("studies that rank", 0, &ranking).drawn(Style::Dots))
        .with(shares("fresh studies", 1, &fresh).drawn(Style::Dots))
        .captioned(format!("Bars are ±1.96 standard errors. {}.", names.join("; ")))
}

impl Reported for DesignFindings {
    const QUESTION: &str = "comparison of designs";

    fn sections(&self, _: &Task) -> Vec<Section> {
        let numbered = (1..=MOST).zip(&self.rankings);
        let figures: Vec<_> = numbered.map(|(number, one)| ranking_figure(number, one)).collect();
        let matrices = self.rankings.iter().flat_map(|Ranking { place, designs }| {
            designs.iter().map(|design| Matrix {
                subtitle: subtitle(place, &[&design.name]),
                by_truth: design.credits(),
            })
        });
        let about = "Every rival is fitted freely to each simulated study, and the lowest AIC wins. `wins` is the mean over true theories, and `worst` the least.";
        vec![
            Section::new("Designs", about).showing(figures).listing(self.designs_table()),
            confusion_section(&self.rivals, matrices, self.confusion_table()),
        ]
    }
}
