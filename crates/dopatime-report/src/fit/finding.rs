//! The sentences that open the report.

use dopatime_fit::infer::stats::Sample;
use dopatime_fit::{PopulationOverview, SetOverview, Status};
use indexmap::IndexMap;

use super::context::{Context, Named, Value};
use super::groups::{Group, column_name};
use super::{comparison, effects, trends};
use crate::Section;
use crate::words::{counted, listed, number, sentence};

/// The finding gives the estimate of each of so few groups, and else their range.
const LISTED_GROUPS: usize = 3;
/// A warning names at most this many groups, and there are at most this many such warnings.
const NAMED: usize = 3;

fn trials(set: &SetOverview) -> usize {
    let observed = || set.analysis.observed.iter().map(|point| point.trials).sum::<f64>() as usize;
    set.fit.map_or_else(observed, |fit| fit.trials as usize)
}

/// "6048 trials from 14 subjects", and what was varied.
pub(super) fn design(context: &Context) -> String {
    let trials = counted(context.used_sets().map(trials).sum(), "trial");
    let Some(population) = context.population() else {
        return match context.groups.len() {
            1 => trials,
            sets => format!("{trials} in {sets} sets of data"),
        };
    };
    let mut factors = Vec::new();
    for factor in population.factors.iter().filter(|factor| factor.levels.len() > 1) {
        let kind = match factor.between {
            _ if !context.has_typical_subject() => "",
            true => " between subjects",
            false => " within subjects",
        };
        let levels = factor.levels.len();
        factors.push(format!("{levels} levels of {}{kind}", column_name(&factor.name)));
    }
    let subjects = counted(context.subject_count(), "subject");
    let with = if factors.is_empty() { "" } else { ", with " };
    format!("{trials} from {subjects}{with}{}", listed(factors))
}

/// What the groups' values of an `estimate` are.
fn values_sentence(context: &Context, estimate: &Named) -> Option<String> {
    let groups = context.groups.iter();
    let mut values: Vec<_> =
        groups.filter_map(|own| Some((own, estimate.find(&own.estimates)?))).collect();
    let is_typical = context.has_typical_subject();
    let what =
        format!("The {}{}", if is_typical { "typical subject's " } else { "" }, estimate.words);
    let phrase = |&(group, value): &(&Group, Value)| {
        format!("{} for {}", estimate.text(value), group.title())
    };
    if let ([_], [(_, value)]) = (&context.groups[..], &values[..]) {
        return Some(format!("{what} is {}.", estimate.text(*value)));
    }
    if context.groups.len() <= LISTED_GROUPS {
        return (!values.is_empty())
            .then(|| format!("{what} is {}.", listed(values.iter().map(phrase))));
    }
    if context.population().is_none() {
        values.retain(|(group, _)| group.status.counts());
    }
    values.sort_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
    let (least, greatest) = values.first().zip(values.last())?;
    let range = format!("ranges from {} to {}", phrase(least), phrase(greatest));
    if context.population().is_some() {
        return Some(format!("{what} {range}."));
    }
    let median = number(Sample::from_iter(values.iter().map(|(_, own)| own.value)).quantile(0.5));
    let fits = counted(values.len(), "sound fit");
    Some(format!("{what} has the median {median}{} in {fits}, and {range}.", estimate.unit))
}

/// A warning for each status other than ok that any group has.
fn group_warnings(context: &Context) -> Vec<String> {
    let sampler = context.population().map(|population| &population.sampler_status);
    let mut doubted = IndexMap::<String, Vec<&str>>::new();
    for group in &context.groups {
        if group.status != Status::Ok && Some(&group.status) != sampler {
            doubted.entry(group.status.to_string()).or_default().push(group.title());
        }
    }
    let mut warnings = Vec::new();
    for (status, groups) in doubted.iter().take(NAMED) {
        let whose = match groups.len() {
            all if all == context.groups.len() => String::new(),
            ..=NAMED => format!(" for {}", groups.join("; ")),
            many => format!(" for {many} groups"),
        };
        warnings.push(format!(
            "The {} model's estimates{whose} are in doubt ({status}).",
            context.model()
        ));
    }
    if let more @ 1.. = doubted.values().skip(NAMED).map(Vec::len).sum() {
        warnings.push(format!(
            "So are those of {}, as the table of estimates shows.",
            counted(more, "more group")
        ));
    }
    warnings
}

fn warnings(context: &Context) -> Vec<String> {
    let mut warnings = Vec::new();
    let status = context.population().map_or(&Status::Ok, |population| &population.sampler_status);
    if let Some(why) = status.to_string().strip_prefix("not converged: ") {
        warnings.push(format!(
            "The sampler did not converge ({why}). The numbers below may be wrong, so no effect is called clear. \
             More --draws or a simpler model may help."
        ));
    } else if *status != Status::Ok {
        warnings
            .push(format!("The {} model's estimates are in doubt ({status}).", context.model()));
    }
    if context.population().is_some() || context.groups.len() <= LISTED_GROUPS {
        warnings.extend(group_warnings(context));
    }
    warnings
}

/// What the reader needs to know in order to read the effects of a `population`.
fn effects_key(context: &Context, population: &PopulationOverview) -> Option<&'static str> {
    let has_effects = !population.contrasts.is_empty() || !population.slopes.is_empty();
    if population.sampling.is_none() && has_effects {
        Some(
            "The sampler was not run, so there are no intervals, and nothing here shows whether an effect is more than chance.",
        )
    } else if has_effects && context.can_judge() && population.contrasts.len() < 2 {
        Some("An effect is called clear if its interval leaves out 0.")
    } else if has_effects && context.can_judge() {
        Some(
            "An effect is called clear if its interval leaves out 0. Where a factor has several comparisons, one must do \
             so even after Bonferroni's correction.",
        )
    } else {
        None
    }
}

/// How many of the sets' own fits are doubtful, if there are several.
fn doubts_sentence(context: &Context) -> Option<String> {
    let sets @ [first, _, ..] = &context.overview.sets[..] else { return None };
    if sets.iter().all(|set| set.doubt() == first.doubt()) {
        return Some(format!("Every separate fit has the same status ({}).", first.doubt()?));
    }
    let doubtful = sets.iter().filter(|set| set.doubt().is_some()).count();
    let verb = if doubtful == 1 { "is" } else { "are" };
    let all_count = sets.iter().all(|set| context.is_counted(set));
    let kept = if all_count { ", but no subject is left out for that" } else { "" };
    Some(format!("Of the {} separate fits, {doubtful} {verb} doubtful{kept}.", sets.len()))
}

pub(super) fn section(context: &Context, notes: &[String]) -> Section {
    let mut section = Section::new("Finding", "");
    section.warnings = warnings(context);
    // Groups that were pooled by mistake would make the whole finding wrong.
    let pooled = notes.iter().filter(|note| note.contains("are pooled"));
    section.warnings.extend(pooled.map(|note| sentence(note)));
    for estimate in context.leading() {
        let values = values_sentence(context, estimate).into_iter();
        let sentences: Vec<String> = values.chain(effects::sentences(context, estimate)).collect();
        section.paragraphs.push(sentences.join(" "));
    }
    // With one group, the trends are all the effects that there are.
    let place = if context.groups.len() == 1 { 0 } else { section.paragraphs.len() };
    section.paragraphs.insert(place, trends::sentences(context).join(" "));
    section.paragraphs.retain(|paragraph| !paragraph.is_empty());
    if section.paragraphs.is_empty() {
        section.paragraphs.push("No fit is sound enough to give an estimate.".into());
    } else if context.groups.len() == 1 {
        section.paragraphs = vec![section.paragraphs.join(" ")];
    }
    section.paragraphs.extend(comparison::sentences(context));

    let mut basis = vec![format!("This rests on {}.", design(context))];
    basis.extend(doubts_sentence(context));
    basis.extend(context.left_out());
    let estimates = context.groups.iter().flat_map(|group| &group.estimates);
    if estimates.into_iter().any(|estimate| estimate.interval.is_some()) {
        basis.push("Brackets hold 95% intervals.".into());
    }
    match context.population() {
        Some(population) => basis.extend(effects_key(context, population).map(String::from)),
        None if context.groups.len() == 1 => {}
        None if context.outline.subject.is_some() => {
            basis.push("No population could be fitted, so no groups are compared. The notes say why.".into());
        }
        None => basis.push(
            "Each set was fitted alone, and none are compared. For group results, name the column of subjects with --subject.".into(),
        ),
    }
    section.paragraphs.push(basis.join(" "));
    section
}
