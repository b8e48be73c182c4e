//! The paragraph for a paper's methods section.

use dopatime_fit::infer::population::CHAINS;
use dopatime_fit::infer::{Link, Parameter};
use dopatime_fit::{Effort, PopulationOf, PopulationOverview};
use dopatime_tasks::data::Given;
use indexmap::IndexSet;

use super::context::Context;
use super::groups::column_name;
use super::{FitRun, finding};
use crate::words::{counted, listed, number};

fn models(context: &Context) -> Vec<String> {
    let wording = &context.task.wording;
    let model = context.model();
    let about = wording.models.iter().find(|(name, _)| *name == model);
    let about = about.map(|(_, about)| format!(", which is {about}")).unwrap_or_default();
    let mut sentences =
        vec![wording.method.into(), format!("Estimates are from the {model} model{about}.")];
    let rivals = context.overview.models.iter().filter(|other| other.name != model);
    if let rivals @ [_, ..] = &Vec::from_iter(rivals.map(|rival| &rival.name))[..] {
        sentences.push(format!(
            "It was compared by AIC with {}. A model was said to win if it had the lowest AIC in 95% of resamples, led \
             by at least 2 and did not miss the data.",
            listed(rivals.iter().copied())
        ));
    }
    sentences
}

/// The task's settings that were given.
fn settings(context: &Context, run: &FitRun) -> Option<String> {
    let mut given = Vec::new();
    for keyword in context.task.settings {
        let value = match run.keywords.get(keyword) {
            Some(Given::Number(number)) => number.to_string(),
            Some(Given::Text(_) | Given::List(_)) => run.keywords.list(keyword).join(", "),
            None => continue,
        };
        given.push(format!("{} = {value}", keyword.name));
    }
    (!given.is_empty()).then(|| format!("The settings were {}.", given.join("; ")))
}

fn prior(context: &Context, parameter: &Parameter) -> String {
    let (least, most) = parameter.bounds;
    let link = match parameter.link {
        Link::Identity => "no transformation".into(),
        Link::Log => "log scale".into(),
        Link::Logit => format!("logit scale between {} and {}", least as f32, most as f32),
        Link::Floor => "no transformation, with a floor".into(),
    };
    let words = context.named(parameter.name).words;
    format!("{words} ({link}, c = {}, k = {})", number(parameter.centre), number(parameter.scale))
}

fn structure(context: &Context, population: &PopulationOverview) -> String {
    let factors = population.factors.iter().filter(|factor| factor.has_effect);
    let mut effects: IndexSet<String> = factors.map(|factor| column_name(&factor.name)).collect();
    effects.extend(
        population.slopes.iter().map(|slope| column_name(&context.outline.columns[slope.column])),
    );
    let mut parts = vec!["a mean".to_owned()];
    if !effects.is_empty() {
        let crossed = if population.has_interactions { " with interactions" } else { "" };
        parts.push(format!("effects of {}{crossed}", listed(effects)));
    }
    let subjects = context.subject_count();
    if subjects > 1 {
        let has_groups = population.factors.iter().any(|own| own.between && own.levels.len() > 1);
        let own_sd = if has_groups { " (with an SD for each group of subjects)" } else { "" };
        parts.push(format!("a normal deviation for each subject{own_sd}"));
    }
    if subjects > 1 && subjects < context.used_sets().count() {
        parts.push("another for each subject in each condition".into());
    }
    let model = match context.task.population {
        PopulationOf::Trials => "All trials were fitted by one hierarchical model",
        PopulationOf::Estimates => {
            "Each estimate then entered a hierarchical model of its own, with its standard error"
        }
    };
    format!("{model}, in which a parameter was the sum of {}.", listed(parts))
}

fn priors(context: &Context, population: &PopulationOverview) -> String {
    let form = "Priors were Normal(c, 2k) for a mean, Normal(0, k) for an effect or for a slope per SD of its covariate, and \
                half-normal(k) for an SD";
    let all = population.parameters.iter();
    match context.task.population {
        PopulationOf::Trials => {
            format!("{form}, for {}.", listed(all.map(|own| prior(context, own))))
        }
        PopulationOf::Estimates => {
            let leading =
                all.filter(|own| context.leading().iter().any(|named| named.name == own.name));
            let leading = listed(leading.map(|own| prior(context, own)));
            let such = if leading.is_empty() { leading } else { format!(", as for {leading}") };
            format!(
                "{form}. The centre c and the scale k were set from the mean and the spread of the subjects' estimates{such}."
            )
        }
    }
}

fn sampling(population: &PopulationOverview) -> String {
    let Some(sampling) = population.sampling else {
        return "The posterior was not sampled, so estimates are the best population values, with no intervals.".into();
    };
    format!(
        "The posterior was drawn by {}, in {CHAINS} chains of {} draws (greatest R-hat {:.3}, least effective sample \
         size {:.0}). Group estimates are posterior means for the typical subject, with central 95% intervals.",
        sampling.sampler,
        sampling.draws / CHAINS,
        sampling.r_hat,
        sampling.ess
    )
}

fn own_fits(context: &Context, effort: &Effort) -> Option<String> {
    let sets = &context.overview.sets;
    sets.first()?.fit?;
    let whose =
        if sets.len() == 1 { "The data were fitted" } else { "Each set of data was fitted alone" };
    let intervals = match effort.resamples {
        0 => "no intervals".into(),
        resamples => {
            format!("95% intervals from {resamples} {}", context.task.wording.resamples)
        }
    };
    Some(format!("{whose} by maximum likelihood, with {intervals}."))
}

/// Those of the `notes` that count what was left out, without any advice on options.
fn exclusions(context: &Context, notes: &[String]) -> String {
    let excludes = |note: &&String| {
        ["left out", "leave out", "leaves out"].iter().any(|words| note.contains(words))
    };
    let plain = |note: &String| {
        note.split("; see --").next().unwrap_or(note).replace('`', "").replace("(s)", "s")
    };
    let exclusions: Vec<String> = notes.iter().filter(excludes).map(plain).collect();
    let mut sentences = Vec::new();
    if !exclusions.is_empty() {
        sentences.push(format!("Exclusions were as follows: {}.", exclusions.join("; ")));
    }
    sentences.extend(context.left_out());
    if sentences.is_empty() {
        sentences.push("No data were excluded.".into());
    }
    let doubtful = context.used_sets().filter(|set| set.doubt().is_some());
    if let kept @ 1.. = doubtful.filter(|set| context.is_counted(set)).count() {
        sentences
            .push(format!("The data of {} were kept.", counted(kept, "doubtful separate fit")));
    }
    sentences.join(" ")
}

pub(super) fn paragraph(
    context: &Context,
    run: &FitRun,
    notes: &[String],
    effort: &Effort,
) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let mut sentences = vec![format!(
        "We used dopatime {version}, with the seed {}, to analyse {}.",
        run.seed,
        finding::design(context)
    )];
    sentences.push(exclusions(context, notes));
    sentences.extend(models(context));
    sentences.extend(settings(context, run));
    sentences.extend(own_fits(context, effort));
    if let Some(population) = context.population() {
        sentences.extend([
            structure(context, population),
            priors(context, population),
            sampling(population),
        ]);
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences.join(" ")
}
