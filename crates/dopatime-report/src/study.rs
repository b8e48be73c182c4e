//! The reports of power, recovery and design.

use dopatime_fit::study::Findings;
use dopatime_runner::{Entry, Experiment, Table};
use dopatime_tasks::Datum;
use indexmap::IndexMap;

use crate::experiment::settings_section;
use crate::{Figure, HeatMap, Report, Section, Series, Style};

/// More series than this in a figure would be unreadable.
const MOST: usize = 12;

fn text(datum: Datum) -> String {
    match datum {
        Datum::Text(text) => text.into(),
        Datum::Flag(flag) => flag.to_string(),
        _ => datum.number().map_or("none".into(), |x| x.to_string()),
    }
}

/// Some of a table's rows.
struct Rows<'a>(&'a Table, Vec<&'a [Entry]>);

impl<'a> Rows<'a> {
    /// A table's rows in sets that share their labels and the columns in `more`, with each set's name.
    fn split(table: &'a Table, labels: usize, more: &[&str]) -> Vec<(String, Self)> {
        let mut sets = IndexMap::<String, Vec<&[Entry]>>::new();
        for row in table.rows() {
            let name = |(i, (column, entry)): (usize, (&String, &Entry))| match text(entry.datum())
            {
                value if i < labels => Some(format!("{column} {value}")),
                value => more.contains(&&**column).then_some(value),
            };
            let parts: Vec<_> =
                table.columns.iter().zip(row).enumerate().filter_map(name).collect();
            sets.entry(parts.join(", ")).or_default().push(row);
        }
        sets.into_iter().map(|(name, rows)| (name, Self(table, rows))).collect()
    }

    fn column(&self, name: &str) -> impl Iterator<Item = Datum<'a>> + use<'a, '_> {
        let place = self
            .0
            .columns
            .iter()
            .rposition(|column| column == name)
            .expect("the table has the column");
        self.1.iter().map(move |row| row[place].datum())
    }

    fn numbers(&self, name: &str) -> impl Iterator<Item = f64> + use<'a, '_> {
        self.column(name).filter_map(Datum::number)
    }

    /// A series of shares, with 95% intervals from their standard errors.
    fn shares(
        &self,
        label: &str,
        colour: usize,
        x: impl Iterator<Item = f64>,
        [y, se]: [&str; 2],
    ) -> Series {
        Series::line(label, colour, x.zip(self.numbers(y)))
            .give_or_take(self.numbers(se).map(|se| 1.96 * se))
    }
}

fn titled(title: &str, name: &str) -> String {
    if name.is_empty() { title.into() } else { format!("{title}: {name}") }
}

fn power(table: &Table, labels: usize) -> Vec<Figure> {
    let mut figure = Figure::new(
        "figure-power",
        "Power",
        "Subjects in each group",
        "Share of studies that are significant",
    );
    for (colour, (name, rows)) in Rows::split(table, labels, &[]).into_iter().take(MOST).enumerate()
    {
        figure.series.push(
            rows.shares(&name, colour, rows.numbers("subjects"), ["power", "se"])
                .drawn(Style::Marked),
        );
    }
    vec![figure.between(-0.02, 1.02).captioned("Bands are ±1.96 standard errors.")]
}

fn estimates(table: &Table, labels: usize) -> Vec<Figure> {
    let figure = |(number, (name, rows)): (u32, (String, Rows))| {
        let pairs = rows
            .column("truth")
            .zip(rows.column("estimate"))
            .filter_map(|(x, y)| x.number().zip(y.number()));
        let points: Vec<_> = pairs.take(3000).collect();
        let (low, high) = points
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.0), high.max(point.0)));
        let style = if points.len() > 300 { Style::Specks } else { Style::Dots };
        let line = Series::line(
            "exact recovery",
            None,
            [(low, low), (high, high)].into_iter().filter(|_| low <= high),
        );
        Figure::new(format!("figure-recovery-{number}"), name, "True value", "Estimate")
            .with(Series::line("subject", 0, points).drawn(style))
            .with(line.drawn(Style::Dashed))
    };
    (1..)
        .zip(Rows::split(table, labels, &["model", "parameter"]))
        .take(4 * MOST)
        .map(figure)
        .collect()
}

fn confusion(table: &Table, labels: usize) -> Vec<Figure> {
    let figure = |(number, (name, rows)): (u32, (String, Rows))| {
        let names = |column| rows.column(column).map(text).collect::<indexmap::IndexSet<_>>();
        let (truths, credited) = (names("model"), names("credited_to"));
        let mut values = vec![vec![Some(0.0); credited.len()]; truths.len()];
        for ((truth, winner), share) in
            rows.column("model").zip(rows.column("credited_to")).zip(rows.numbers("share"))
        {
            values[truths.get_index_of(&text(truth))?][credited.get_index_of(&text(winner))?] =
                Some(share);
        }
        let places = |count: usize| (1..=count).map(|place| place as f64).collect();
        let mut figure = Figure::new(
            format!("figure-confusion-{number}"),
            titled("Confusion", &name),
            "Credited to",
            "True model",
        );
        figure.heat = Some(HeatMap {
            label: "Share".into(),
            x: places(credited.len()),
            y: places(truths.len()),
            values,
        });
        (figure.x.categories, figure.y.categories) =
            (credited.into_iter().collect(), truths.into_iter().collect());
        (figure.y.categories.len() > 1).then_some(figure)
    };
    (1..).zip(Rows::split(table, labels, &["design"])).take(4).filter_map(figure).collect()
}

fn designs(table: &Table, labels: usize) -> Vec<Figure> {
    let figure = |(number, (name, mut rows)): (u32, (String, Rows))| {
        rows.1.truncate(2 * MOST);
        let mut figure = Figure::new(
            format!("figure-designs-{number}"),
            titled("Designs", &name),
            "Design, by its rank in the table",
            "Share won by the true theory",
        );
        figure.x.categories = rows.column("rank").map(text).collect();
        let places = |aside: f64| (1..).map(move |rank: u32| f64::from(rank) + aside);
        let names: Vec<_> = (1..)
            .zip(rows.column("design"))
            .map(|(rank, name)| format!("{rank}: {}", text(name)))
            .collect();
        figure
            .with(
                rows.shares("studies that rank", 0, places(-0.12), ["wins", "se"])
                    .drawn(Style::Dots),
            )
            .with(
                rows.shares("fresh studies", 1, places(0.12), ["fresh_wins", "fresh_se"])
                    .drawn(Style::Dots),
            )
            .captioned(format!("Bars are ±1.96 standard errors. {}.", names.join("; ")))
    };
    (1..).zip(Rows::split(table, labels, &[])).take(MOST).map(figure).collect()
}

/// The report of a study's `findings`, for the `command` that made them.
pub fn study_report(command: &str, experiment: &Experiment, findings: &Findings) -> Report {
    let mut first = Section::new("Answers", "");
    first.paragraphs = findings
        .answers
        .iter()
        .take(40)
        .map(|answer| format!("{}{}.", answer[..1].to_uppercase(), &answer[1..]))
        .collect();
    let mut sections = Vec::from_iter((!first.paragraphs.is_empty()).then_some(first));
    for table in findings.tables.iter().filter(|table| table.rows().len() > 0) {
        type Draw = fn(&Table, usize) -> Vec<Figure>;
        let (heading, about, draw): (_, _, Option<Draw>) = match &*table.name {
            "power" => (
                "Power",
                "Each study compares the two groups by Welch's test. A test that is undefined is not significant.",
                Some(power),
            ),
            "samples" => (
                "Groups",
                "The effect size is the second mean less the first, over the root of their mean variance.",
                None,
            ),
            "recovery" => (
                "Recovery",
                "Each subject is fitted alone. Bias, error and correlation are over all who have an estimate, and coverage over all who have a 95% interval.",
                None,
            ),
            "tradeoffs" => (
                "Trade-offs",
                "Two parameters trade off if their errors are strongly correlated.",
                None,
            ),
            "estimates" => ("Estimates", "", Some(estimates)),
            "designs" => (
                "Designs",
                "Every rival is fitted freely to each simulated study, and the lowest AIC wins. `wins` is the mean over true theories, and `worst` the least.",
                Some(designs),
            ),
            _ => (
                "Confusion",
                "How often each model's data are credited to each, by the lowest AIC.",
                Some(confusion),
            ),
        };
        let figures = draw.map(|draw| draw(table, findings.labels.len())).unwrap_or_default();
        if table.name != "confusion" || !figures.is_empty() {
            let section = Section::new(heading, about).showing(figures);
            sections.push(if table.name == "estimates" {
                section
            } else {
                section.listing(table.clone())
            });
        }
    }
    sections.push(settings_section(experiment));
    Report { title: format!("{}: {command}", experiment.task().title), sections }
}
