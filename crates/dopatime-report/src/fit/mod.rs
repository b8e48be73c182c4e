//! The report of a fit.

mod overview;
mod sets;

use dopatime_fit::{Effort, FitError, FitTable, FittedSets, Results, Sketch};

use crate::{Figure, Report, Section, Series};

/// Only this many sets of data get figures of their own. The tables have them all.
pub const DRAWN_SETS: usize = 120;
/// A report shows this many notes.
const SHOWN_NOTES: usize = 30;

fn sketched(table: FitTable, number: usize, sketch: Sketch) -> Figure {
    let name = format!("figure-{}-{number}", table.name());
    let mut figure = Figure::new(name, sketch.title, sketch.x_label, sketch.y_label);
    figure.y.limits = sketch.y_limits;
    for (colour, line) in sketch.lines.into_iter().enumerate() {
        figure.series.push(Series::line(line.label, colour, line.points));
    }
    figure
}

/// The figures that go with a table, or nothing if the page leaves the table out.
fn figures(table: FitTable, results: &Results, sets: &FittedSets) -> Option<Vec<Figure>> {
    match table {
        FitTable::Fits => Some(overview::estimates(sets)),
        FitTable::Comparison => (sets.models().len() > 1).then(|| vec![overview::comparison(sets)]),
        FitTable::Groups | FitTable::Contrasts | FitTable::Population | FitTable::Subjects => {
            Some(Vec::new())
        }
        FitTable::Own(own) => {
            let sketches = (1..).zip((own.sketch)(results));
            Some(sketches.map(|(number, sketch)| sketched(table, number, sketch)).collect())
        }
        FitTable::Curves | FitTable::Draws => None,
    }
}

/// The report of `results`, with the `notes` from reading their data.
pub fn fit_report(
    results: &Results,
    notes: &[String],
    effort: &Effort,
) -> Result<Report, FitError> {
    let task = results.task();
    let sets = results.fitted_sets(effort)?;
    let mut sections = Vec::new();
    for kind in results.tables() {
        let Some(figures) = figures(kind, results, &sets) else { continue };
        let table = results.table(kind, effort)?;
        if kind == FitTable::Fits || table.rows().len() > 0 {
            sections.push(
                Section::new(kind.heading(), kind.about(task)).showing(figures).listing(table),
            );
        }
    }
    let notes = notes.iter().take(SHOWN_NOTES).cloned().chain(results.notes());
    sections[0].paragraphs.extend(notes.map(|note| format!("Note: {note}.")));
    sections.extend(sets::sections(task, &sets));
    Ok(Report { title: format!("{}: fits", task.title), sections })
}
