//! The differences between groups.

use dopatime_fit::infer::stats::critical_t;
use dopatime_fit::{Contrast, PopulationOverview, Status};

use super::context::{Context, Named, Value};
use super::estimates::{Row, table_of};
use super::groups::{column_name, level_name, levels_name};
use super::{add_table, trends};
use crate::{Arrangement, Figure, Section, Series, Style};

/// A figure has room for this many differences.
const DRAWN: usize = 30;

/// The names of what a contrast compares.
struct Compared {
    first: String,
    second: String,
    /// The levels of the other factors, as " in adhd". It is empty if there are none.
    within: String,
}

impl Compared {
    fn new(population: &PopulationOverview, contrast: &Contrast) -> Self {
        let factors = &population.factors;
        let labels = |group: usize| &population.groups[group].labels;
        let level =
            |group| level_name(&factors[contrast.factor].name, &labels(group)[contrast.factor]);
        let is_other = |&place: &usize| place != contrast.factor && factors[place].levels.len() > 1;
        let others =
            levels_name(factors, labels(contrast.first), (0..factors.len()).filter(is_other));
        let within = if others.is_empty() { others } else { format!(" in {others}") };
        Self { first: level(contrast.first), second: level(contrast.second), within }
    }

    fn name(&self) -> String {
        format!("{} − {}{}", self.second, self.first, self.within)
    }

    /// "0.9 (0.7 to 1.1) lower for B than for A".
    fn comparative(&self, estimate: &Named, difference: Value) -> String {
        let Self { first, second, within } = self;
        let way = if difference.value < 0.0 { "lower" } else { "higher" };
        format!("{} {way} for {second} than for {first}{within}", estimate.text(difference.size()))
    }

    /// "B minus A is 0.1 (−0.2 to 0.4)".
    fn signed(&self, estimate: &Named, difference: Value) -> String {
        let Self { first, second, within } = self;
        format!("{second} minus {first}{within} is {}", estimate.text(difference))
    }
}

/// Whether a `difference` stands out among so many `comparisons`: its interval leaves out 0 even when it
/// is stretched as Bonferroni's correction would stretch a normal one.
fn stands_out(difference: Value, comparisons: usize) -> bool {
    let Value { value, interval } = difference.size();
    let stretch = critical_t(0.05 / comparisons as f64, 1e6) / critical_t(0.05, 1e6);
    interval.is_some_and(|(low, _)| value - stretch * (value - low) > 0.0)
}

/// What the contrasts of one `factor` say of an `estimate`, if it has any.
fn factor_sentence(context: &Context, estimate: &Named, factor: usize) -> Option<String> {
    let population = context.population()?;
    let own = population.contrasts.iter().filter(|contrast| contrast.factor == factor);
    let all: Vec<_> = own.filter_map(|own| Some((own, estimate.find(&own.estimates)?))).collect();
    let is_clear = |difference: &Value| context.can_judge() && difference.is_clear();
    let clear = all.iter().filter(|(_, difference)| is_clear(difference)).count();
    let rank = |difference: &Value| (is_clear(difference), difference.value.abs());
    let order =
        |a: &Value, b: &Value| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal);
    let &(contrast, largest) = all.iter().max_by(|(_, a), (_, b)| order(a, b))?;

    let name = column_name(&population.factors[factor].name);
    let compared = Compared::new(population, contrast);
    let signed = compared.signed(estimate, largest);
    let comparative = compared.comparative(estimate, largest);
    let count = all.len();
    let may_be_chance = !all.iter().any(|&(_, difference)| stands_out(difference, count));
    let differs = format!("It clearly differs by {name}");
    Some(match clear {
        _ if count == 1 && !context.can_judge() => format!("It is {comparative}."),
        _ if !context.can_judge() => {
            format!("In its largest difference by {name}, it is {comparative}.")
        }
        0 if count == 1 => format!("There is no clear difference by {name}: {signed}."),
        0 => format!(
            "There is no clear difference by {name} in {count} comparisons. In the largest, {signed}."
        ),
        _ if may_be_chance => format!(
            "There is no clear difference by {name}. The interval leaves out 0 in {clear} of {count} comparisons, but among \
             several that may be chance. At most, it is {comparative}."
        ),
        _ if count == 1 => format!("{differs}: it is {comparative}."),
        1 => format!("{differs} in 1 of {count} comparisons: it is {comparative}."),
        _ if clear == count => format!(
            "{differs} in each of {count} comparisons. In the largest, it is {comparative}."
        ),
        _ => format!(
            "{differs} in {clear} of {count} comparisons. In the largest of those, it is {comparative}."
        ),
    })
}

/// Whether, in a two-by-two design, the effect of one factor depends on the other.
fn interaction_sentence(context: &Context, estimate: &Named) -> Option<String> {
    let population = context.population().filter(|_| context.can_judge())?;
    let difference = estimate.find(&population.interaction)?;
    let [first, second] = &population.factors[..] else { return None };
    // It is the same number either way, but is usually read as a condition's effect in two groups.
    let (outer, inner) =
        if second.between && !first.between { (second, first) } else { (first, second) };
    let [a, b] = [0, 1].map(|level| level_name(&outer.name, &outer.levels[level]));
    let verdict = if difference.is_clear() { "clearly differs" } else { "does not clearly differ" };
    let (name, size) = (column_name(&inner.name), estimate.text(difference));
    Some(format!(
        "The effect of {name} {verdict} between {a} and {b}: that in {b} minus that in {a} is {size}."
    ))
}

/// What the finding says of the differences in an `estimate`.
pub(super) fn sentences(context: &Context, estimate: &Named) -> Vec<String> {
    let factors = context.population().map_or(0, |population| population.factors.len());
    let by_factor = (0..factors).filter_map(|factor| factor_sentence(context, estimate, factor));
    by_factor.chain(interaction_sentence(context, estimate)).collect()
}

fn figure(context: &Context, population: &PopulationOverview) -> Figure {
    // The first is at the top.
    let contrasts = || population.contrasts.iter().take(DRAWN).rev();
    let panel = |estimate: &Named| {
        let mut panel = Figure::new("", "", &estimate.label, "");
        panel.x.marks.push((0.0, String::new()));
        for (y, contrast) in (1..).map(f64::from).zip(contrasts()) {
            panel.y.categories.push(Compared::new(population, contrast).name());
            if let Some(Value { value, interval }) = estimate.find(&contrast.estimates) {
                panel.series.push(
                    Series::line("", None, [(value, y)]).within(interval).drawn(Style::Across),
                );
            }
        }
        panel
    };
    let bars = if population.sampling.is_some() { ", with its 95% interval" } else { "" };
    let mut caption =
        format!("Each point is one typical subject's estimate minus another's{bars}.");
    if population.contrasts.len() > DRAWN {
        caption += &format!(" Only the first {DRAWN} of {} are drawn.", population.contrasts.len());
    }
    if context.estimates.len() > context.leading().len() {
        caption += " The differences in the other estimates are only in contrasts.csv.";
    }
    let panels = context.leading().iter().map(panel).collect();
    let figure = Figure::new("figure-effects", "Differences between groups", "", "");
    figure.of_panels(panels, Arrangement::Lettered).captioned(caption)
}

/// There is none if there is nothing to compare.
pub(super) fn section(context: &Context) -> Option<Section> {
    let population = context.population().filter(|_| !context.estimates.is_empty())?;
    let mut section = Section::new("Effects", "");
    if !population.contrasts.is_empty() {
        section.figures.push(figure(context, population));
        let row = |contrast: &Contrast| {
            let statuses =
                [contrast.first, contrast.second].map(|group| &population.groups[group].status);
            Row {
                name: Compared::new(population, contrast).name(),
                status: statuses
                    .into_iter()
                    .find(|status| **status != Status::Ok)
                    .unwrap_or(&Status::Ok),
                values: context.leading().iter().map(|own| own.find(&contrast.estimates)).collect(),
            }
        };
        let rows = population.contrasts.iter().map(row);
        add_table(&mut section, table_of(context, "contrasts", "Difference", rows));
        section.files.push("contrasts".into());
    }
    if !population.slopes.is_empty() {
        section.figures.extend(trends::figure(context));
        add_table(&mut section, trends::table(context));
    }
    section.files.push("population".into());
    (!population.contrasts.is_empty() || !population.slopes.is_empty()).then_some(section)
}
