//! The results that Williams and Taylor state without a figure.

use dopatime_tasks::Stopped;

use super::claim::{above, below, greatest};
use super::figure_2::{DIFFERS, Pair, SLIGHT, accuracy_figure, accuracy_series, at};
use super::{Claim, Findings, PAPER, Run, settings};
use crate::Section;

const FIGURES: [(&str, &str, &[&str]); 4] = [
    (
        "reward",
        "Reward, discount and brittleness",
        &["Model A", "half reward", "steep discount", "low report brittleness"],
    ),
    (
        "search",
        "Learning and search",
        &["Model A", "slow learning", "no glance", "poor detection", "unmethodical search"],
    ),
    (
        "memory",
        "Disengagement and delay",
        &["Model B", "low certainty", "slow learning in B", "late start"],
    ),
    (
        "appetite",
        "What appetite acts on",
        &["Model B", "appetite on bias", "appetite on brittleness"],
    ),
];

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let plan = run.plan(settings!("variations"));
    let curves = plan.curves(run.options)?;
    let group = |name: &str| {
        &curves[plan.experiment().groups().get_index_of(name).expect("a built-in group")][..]
    };
    let from_a = |name| Pair { control: group("Model A"), changed: group(name) };
    let from_b = |name| Pair { control: group("Model B"), changed: group(name) };
    let gain = |name| at(group(name), 60) - at(group(name), 5);
    let largest_gap =
        |a, b| greatest(group(a).iter().zip(group(b)).map(|(a, b)| (a.value - b.value).abs()));
    let mean_deficit =
        |name| [5, 10, 15].map(|seconds| from_b(name).deficit(seconds)).iter().sum::<f64>() / 3.0;
    let (discount, search, late) =
        (from_a("steep discount"), from_a("unmethodical search"), from_b("late start"));
    let td_changes = ["half reward", "steep discount", "low report brittleness", "slow learning"];
    let claim =
        |name, place, statement, checks| Claim::new(name, (PAPER, place), statement, checks);

    let claims = vec![
        claim("reward", "Results", "A smaller perceived reward impairs accuracy over a wide range of lengths", vec![from_a("half reward").worse_up_to(60)]),
        claim(
            "discount",
            "Results",
            "Steep discounting impairs longer trials somewhat, short ones minimally, and very long ones little",
            vec![
                above("deficit at 15 s", discount.deficit(15), DIFFERS),
                above("beyond that at 5 s", discount.deficit(15) - discount.deficit(5), DIFFERS),
                below("deficit at 60 s", discount.deficit(60), DIFFERS),
            ],
        )
        .or_else(
            "Discounting weakens work in all but the last seconds before the reward. A 5 s trial has \
             no time to spare, so it loses as much as a 15 s one.",
        ),
        claim(
            "report-brittleness",
            "Results",
            "With low brittleness of communication, accuracy is very poor and little affected by what was learnt",
            vec![
                above("deficit at 15 s", from_a("low report brittleness").deficit(15), 0.1),
                below("gain from 5 to 60 s as a share of controls'", gain("low report brittleness") / gain("Model A"), 0.25),
            ],
        )
        .or_else(
            "The report is a softmax between the best guess and a random answer, so even with no \
             brittleness the best guess is given half the time, and learning still shows.",
        ),
        claim("learning-rate", "Results", "A higher learning rate is generally better", vec![from_a("slow learning").worse_up_to(30)]),
        claim(
            "early-disengagement",
            "Results",
            "A high learning rate can do harm, by ending the search early",
            vec![above("slow learners' lead at 60 s in Model B", -from_b("slow learning in B").deficit(60), DIFFERS)],
        ),
        claim(
            "no-decline-in-A",
            "Results",
            "Changing a parameter of Model A does not make accuracy decline in long trials",
            vec![below("largest fall with length over four changes", greatest(td_changes.map(|name| from_a(name).largest_fall())), DIFFERS)],
        ),
        claim(
            "reward-or-brittleness",
            "Discussion",
            "The effects of brittleness and of perceived reward cannot be told apart",
            vec![below("largest gap between halving one and the other", largest_gap("half reward", "half brittleness"), DIFFERS)],
        ),
        claim(
            "certainty",
            "Results",
            "A lower certainty threshold impairs long trials most",
            vec![above("deficit at 30 s beyond that at 5 s", from_b("low certainty").deficit(30) - from_b("low certainty").deficit(5), DIFFERS)],
        ),
        claim(
            "delay",
            "Results",
            "The effect of a start delay shrinks as trials get longer",
            vec![above("deficit at 5 s beyond that at 10 s", late.deficit(5) - late.deficit(10), DIFFERS), below("deficit at 15 s", late.deficit(15), SLIGHT)],
        ),
        claim(
            "appetite-on-brittleness",
            "Results",
            "Appetite is much less impairing when it acts on brittleness than on action bias",
            vec![below("ratio of mean deficits up to 15 s", mean_deficit("appetite on brittleness") / mean_deficit("appetite on bias"), 0.5)],
        ),
        claim(
            "glance",
            "Experimental",
            "Without recognition at a glance, the model learns much more slowly",
            vec![above("deficit at 5 s", from_a("no glance").deficit(5), 0.1)],
        ),
        claim(
            "detection",
            "Experimental",
            "Poor detection of differences impairs all lengths, and gives no decline",
            vec![from_a("poor detection").worse_up_to(60), from_a("poor detection").never_declines()],
        ),
        claim(
            "method",
            "Experimental",
            "Methodical search helps in short trials but not long ones, and its lack gives no decline",
            vec![above("deficit at 5 s", search.deficit(5), DIFFERS), below("at 60 s", search.deficit(60), DIFFERS), search.never_declines()],
        ),
    ];

    let figure = |(name, title, groups): (&str, &str, &[&str])| {
        let series = groups
            .iter()
            .enumerate()
            .map(|(colour, name)| accuracy_series(name, colour, group(name), &plan));
        series
            .fold(accuracy_figure(&format!("figure-variations-{name}"), title), crate::Figure::with)
    };
    let section = Section::new(
        "Results without a figure",
        "The paper reports these in words. Each group differs from Model A or Model B in one way, by an amount that we chose.",
    );
    let mut changes = crate::experiment::settings_section(plan.experiment()).tables.remove(0);
    changes.name = "variations".into();
    Ok(Findings { section: section.showing(FIGURES.map(figure)).listing(changes), claims })
}
