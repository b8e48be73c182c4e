//! Groups, contrasts and effects, from one model of all subjects. All the data are synthetic.

use std::fmt::Write;

use crate::{Lab, Row, holds, number, rows};

const SAMPLE: &str =
    "fit bisection bisection.csv --duration ms --response key --subject id --model log-gaussian";

fn term<'a>(table: &'a [Row], parameter: &str, term: &str) -> &'a Row {
    table.iter().find(|row| row["parameter"] == parameter && row["term"] == term).unwrap()
}

/// Counts that follow the log-Gaussian curve closely, from each subject at three doses. A subject's
/// ln `location` rises by 0.002 for each mg and by 0.03 for each year, and patients' is 0.2 lower.
fn doses(subjects: u32) -> Lab {
    let mut text = String::from("id,kind,age,dose,duration,response,total\n");
    for id in 0..subjects {
        let (kind, lower) = if id % 2 == 0 { ("control", 0.0) } else { ("patient", 0.2) };
        let age = 7 + id * 5 % 7;
        let own = 0.04 * f64::from(id * 37).sin() + 0.03 * f64::from(age) - lower;
        for dose in [25, 50, 100] {
            for duration in (2..=8).map(|step| 100.0 * f64::from(step)) {
                let z = (duration.ln() - 5.7 - own - 0.002 * f64::from(dose)) / 0.25;
                let long = (60.0 * dopatime_math::normal_cdf(z)).round();
                writeln!(text, "{id},{kind},{age},{dose},{duration},{long},60").unwrap();
            }
        }
    }
    let lab = Lab::new();
    lab.write("doses.csv", text);
    lab
}

const DOSES: &str = "fit bisection doses.csv --subject id --model log-gaussian --lapse 0";

#[test]
fn groups_that_each_count_their_subjects_from_1_are_not_paired() {
    let lab = Lab::with("cases/inference");
    lab.write("trials.csv", lab.ok("simulate --config independent-groups.toml --table trials"));
    let fit =
        "fit bisection trials.csv --by group --subject subject --table contrasts --bootstrap 0";
    let contrast = lab.table(fit).remove(0);
    assert_eq!(
        [&*contrast["paired"], &contrast["subjects"], &contrast["left_out"]],
        ["false", "23", "0"]
    );

    let (table, notes) = lab.both(&format!("{fit} --between none"));
    assert!(
        rows(&table)[0]["subjects"] == "14"
            && notes.contains("`group` is taken to be within subjects")
    );
}

#[test]
fn the_most_precise_subjects_stay_in_a_contrast() {
    let lab = Lab::with("cases/inference");
    let contrast = lab
        .table("fit bisection step-dropped.csv --subject subject --by cond --table contrasts")
        .remove(0);
    assert_eq!(
        [&*contrast["subjects"], &contrast["left_out"], &contrast["status"]],
        ["6", "0", "ok"]
    );
    assert!(
        holds(&contrast, "bisection_point", -200.0)
            && number(&contrast, "bisection_point") < -100.0,
        "{contrast:?}"
    );
}

#[test]
fn a_stimulant_is_found_within_subjects_in_either_order() {
    let lab = Lab::with("data");
    let contrast =
        |order: &str| lab.table(&format!("{SAMPLE} --by drug --table contrasts {order}")).remove(0);
    // The stimulant shortens the point by 12% of about 420 ms.
    let usual = contrast("");
    assert!(usual["paired"] == "true" && holds(&usual, "bisection_point", -50.0));
    assert!(number(&usual, "bisection_point_high") < 0.0);
    let reversed = contrast("--order Drug=stimulant");
    assert!(reversed["first"] == "stimulant" && holds(&reversed, "bisection_point", 50.0));
}

#[test]
fn a_trend_a_covariate_and_a_group_are_estimated_together() {
    let table =
        doses(16).table(&format!("{DOSES} --by kind --effects kind*dose+age --table population"));
    for (name, truth, width) in [
        ("dose", 0.002, 0.001),
        ("age", 0.03, 0.03),
        ("kind[patient]", -0.1, 0.06),
        ("kind[patient]:dose", 0.0, 0.001),
    ] {
        let row = term(&table, "location", name);
        let found = number(row, "estimate_high") - number(row, "estimate_low");
        assert!(holds(row, "estimate", truth) && found < width, "{row:?}");
    }
    assert!(number(term(&table, "location", "dose"), "p_positive") > 0.999);
    assert!(table.iter().all(|row| number(row, "r_hat") <= 1.01 && row["status"] == "ok"));
}

#[test]
fn the_draws_are_those_that_the_population_sums_up() {
    let lab = doses(6);
    let table = |name: &str| lab.table(&format!("{DOSES} --by kind --draws 300 --table {name}"));
    let draws = table("draws");
    assert_eq!((draws.len(), &*draws[1199]["chain"], &*draws[1199]["draw"]), (1200, "4", "300"));
    let mean = draws.iter().map(|row| number(row, "cv.sd_between[patient]")).sum::<f64>() / 1200.0;
    assert!(
        (mean - number(term(&table("population"), "cv", "sd_between[patient]"), "estimate")).abs()
            < 1e-12
    );
}

#[test]
fn only_subjects_with_no_usable_trials_are_left_out_and_they_are_named() {
    let lab = Lab::with("data");
    let swapped = [200, 300, 700, 800]
        .map(|ms| format!("s9,placebo,{ms},{}\n", if ms < 500 { "L" } else { "S" }).repeat(8));
    lab.write(
        "bisection.csv",
        lab.read("bisection.csv") + "s7,placebo,200,L\ns7,placebo,800,L\n" + &swapped.concat(),
    );
    let (groups, notes) = lab.both(&format!("{SAMPLE} --table groups"));
    assert_eq!([&*rows(&groups)[0]["subjects"], &rows(&groups)[0]["left_out"]], ["7", "1"]);
    assert!(notes.contains("leaves out id s9 (reversed)"), "{notes}");
    // With the population's help, even the subject with two trials has an estimate.
    let subjects = lab.table(&format!("{SAMPLE} --table subjects"));
    assert!(
        subjects.len() == 7 && holds(&subjects[6], "bisection_point", 380.0),
        "{:?}",
        subjects[6]
    );
}

#[test]
fn no_result_depends_on_the_unit() {
    let lab = doses(6);
    let group = |file: &str| {
        lab.table(&format!("{DOSES} --table groups --bootstrap 0").replace("doses", file)).remove(0)
    };
    let in_seconds = (2..=8).fold(lab.read("doses.csv"), |text, step| {
        text.replace(&format!(",{step}00,"), &format!(",0.{step},"))
    });
    lab.write("seconds.csv", in_seconds);
    let [ms, seconds] = ["doses", "seconds"].map(group);
    assert!(
        (number(&ms, "bisection_point") / number(&seconds, "bisection_point") - 1000.0).abs()
            < 0.01
    );
    assert!(ms["bisection_point_low"].is_empty());
}

#[test]
fn a_model_wins_only_by_a_steady_lead_and_a_sound_fit() {
    let lab = doses(12);
    let overall = |models: &str| {
        let table = lab.table(&format!("fit bisection doses.csv --subject id --by dose --lapse 0 --model {models} --table comparison --bootstrap 200"));
        table.into_iter().find(|row| row["scope"] == "overall").unwrap()
    };
    assert_eq!(overall("log-gaussian,gaussian")["winner"], "true");
    // These two are all but the same curve.
    assert_eq!(overall("diffusion,log-gaussian")["winner"], "false");

    // A dip in the middle is no curve of any model's.
    let dip = (0..12).flat_map(|id| {
        [1, 8, 30, 12, 34, 38, 40]
            .into_iter()
            .zip(2..)
            .map(move |(long, step)| format!("{id},{step},{long},40\n"))
    });
    lab.write("dip.csv", "id,duration,response,total\n".to_owned() + &String::from_iter(dip));
    let (table, notes) = lab.both("fit bisection dip.csv --subject id --lapse 0 --model log-gaussian,gaussian --table comparison --bootstrap 200");
    assert!(
        rows(&table).iter().all(|row| row["winner"] == "false") && notes.contains("no model fits"),
        "{table}"
    );
    assert!(notes.contains("P(long) at 4 is 0.75"), "{notes}");
}

#[test]
fn peak_groups_come_from_every_animal_with_its_error() {
    let lab = Lab::new();
    let groups = "[groups.control]\nmemory = { mean = 40, sd = 3 }\n[groups.lesion]\nmemory = { mean = 50, sd = 3 }";
    lab.write(
        "rats.toml",
        format!("task = 'peak'\n[set]\ninterval = 40\nsubjects = 6\ntrials = 30\n{groups}"),
    );
    lab.write("rats.csv", lab.ok("simulate --config rats.toml --table responses"));
    let contrast = lab
        .table("fit peak rats.csv --by group --subject subject --bootstrap 60 --model accumulator --draws 200 --table contrasts")
        .remove(0);
    assert!(
        holds(&contrast, "memory", 10.0) && number(&contrast, "memory_low") > 0.0,
        "{contrast:?}"
    );
    assert!(number(&contrast, "mean_stop_low") > 0.0 && contrast["subjects"] == "12");
}

#[test]
fn a_question_that_cannot_be_asked_names_its_cause() {
    let lab = doses(4);
    for (options, words) in [
        ("--effects dose+", "no column beside it"),
        ("--effects dosage", "`dose`"),
        ("--effects kind", "--by"),
        ("--effects id", "not a factor or a covariate"),
        ("--by kind --effects kind+age --where id=0,1", "`age` cannot be estimated"),
        ("--by kind --order kind=patent", "`patient`"),
        ("--order dose=100", "no factor"),
        ("--draws 2", "--draws"),
    ] {
        lab.fails(&format!("{DOSES} {options}"), &[words]);
    }
    lab.fails("fit bisection doses.csv --effects dose", &["--subject"]);
    lab.write("doses.csv", lab.read("doses.csv").replacen("control,7,", "control,,", 1));
    lab.fails(&format!("{DOSES} --effects age"), &["`age`", "line 2"]);
}
