//! The report of a fit. It knows no task: each declares its words in a `Wording`.

mod check;
mod comparison;
mod context;
mod curves;
mod effects;
mod estimates;
mod finding;
mod groups;
mod methods;
mod points;
mod pooling;
mod subjects;
mod trends;

use dopatime_fit::{Effort, FitError, FitTable, Results, Sketch, TaskTable};
use dopatime_runner::Table;
use dopatime_tasks::data::Keywords;

use self::context::Context;
use crate::page_table::is_brief;
use crate::words::sentence;
use crate::{Arrangement, Figure, Report, Section, Series};

/// Only this many sets of data are drawn one by one. The tables have them all.
pub const DRAWN_SETS: usize = 480;
/// A report shows this many notes.
const SHOWN_NOTES: usize = 30;
/// A task's own table has at most this many panels, and each of those at most so many lines.
const SKETCHES: usize = 12;

/// What the report of a fit needs to know beyond its results.
#[derive(Clone, Copy, Debug)]
pub struct FitRun<'a> {
    /// The notes from reading the data.
    pub notes: &'a [String],
    /// The task's keywords that were given.
    pub keywords: &'a Keywords,
    /// The seed.
    pub seed: u64,
    /// Whether `study.toml` is beside the report.
    pub has_next_study: bool,
    /// Any of the task's own tables that have been made already.
    pub tables: &'a [Table],
}

/// Adds a `table` to a `section`, folded away unless it can be read at a glance.
fn add_table(section: &mut Section, table: Table) {
    if is_brief(&table) { &mut section.tables } else { &mut section.folded }.push(table);
}

fn sketched(table: &TaskTable, sketches: &[Sketch]) -> Option<Figure> {
    let panel = |sketch: &Sketch| {
        let mut panel = Figure::new("", &sketch.title, sketch.x_label, sketch.y_label);
        panel.y.limits = sketch.y_limits;
        panel
    };
    // The panels share a legend, so a label keeps its colour.
    let mut labels = indexmap::IndexSet::new();
    let mut panels = Vec::new();
    let mut is_cut = sketches.len() > SKETCHES;
    for sketch in sketches.iter().take(SKETCHES) {
        let mut panel = panel(sketch);
        for line in sketch.lines.iter().take(SKETCHES) {
            let (colour, _) = labels.insert_full(&line.label);
            panel.series.push(Series::line(&line.label, colour, line.points.iter().copied()));
        }
        is_cut |= sketch.lines.len() > SKETCHES;
        panels.push(panel);
    }
    let mut figure = match &panels[..] {
        [] => return None,
        [only] => only.clone(),
        _ => Figure::new("", "", "", "").of_panels(panels, Arrangement::Lettered),
    };
    figure.name = format!("figure-{}", table.name);
    figure.title = table.heading.into();
    if is_cut {
        figure.caption = format!(
            "Only the first {SKETCHES} panels are drawn, with at most {SKETCHES} lines in each."
        );
    }
    Some(figure)
}

/// A section for each of the task's own tables that has any rows.
fn own_sections(
    results: &Results,
    run: &FitRun,
    effort: &Effort,
) -> Result<Vec<Section>, FitError> {
    let mut sections = Vec::new();
    for own in results.task().own_tables {
        let table = match run.tables.iter().find(|table| table.name == own.name) {
            Some(made) => made.clone(),
            None => results.table(FitTable::Own(own), effort)?,
        };
        if table.rows().len() > 0 {
            let mut section = Section::new(own.heading, own.about);
            section.figures.extend(sketched(own, &(own.sketch)(results)));
            section.files.push(own.name.into());
            add_table(&mut section, table);
            sections.push(section);
        }
    }
    Ok(sections)
}

fn notes_section(context: &Context, run: &FitRun, notes: &[String]) -> Option<Section> {
    let mut section = Section::new("Notes", "");
    section.paragraphs.extend(notes.iter().take(SHOWN_NOTES).map(|note| sentence(note)));
    if let more @ 1.. = notes.len().saturating_sub(SHOWN_NOTES) {
        section.paragraphs.push(format!("The command printed {more} more notes."));
    }
    if context.lacks_time_unit() {
        let hint = "Times are in the unit of the data. To have the axes name it, add an option such as --time-unit s.";
        section.paragraphs.push(hint.into());
    }
    if run.has_next_study {
        let hint = "The file study.toml describes subjects like these, and says how to get a sample size for the next study.";
        section.paragraphs.push(hint.into());
    }
    (!section.paragraphs.is_empty()).then_some(section)
}

/// The report of `results`.
pub fn fit_report(results: &Results, run: &FitRun, effort: &Effort) -> Result<Report, FitError> {
    let context = Context::new(results, results.overview(effort)?, run.keywords);
    let notes = [run.notes, &results.notes()].concat();

    let mut finding = finding::section(&context, &notes);
    let mut estimates = estimates::section(&context);
    match curves::figure(&context) {
        Some(figure) => finding.figures.push(figure),
        None if estimates.figures.is_empty() => {}
        None => finding.figures.push(estimates.figures.remove(0)),
    }
    let mut sections = vec![finding, estimates];
    sections.extend(effects::section(&context));
    sections.push(check::section(&context));
    sections.extend(comparison::section(&context));
    sections.extend(own_sections(results, run, effort)?);
    sections.extend(subjects::section(&context));
    sections.extend(notes_section(&context, run, &notes));
    sections.push(Section::new("Methods", methods::paragraph(&context, run, &notes, effort)));
    Ok(Report { title: results.task().title.into(), sections })
}
