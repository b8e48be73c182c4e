//! Fits from end to end. All the data are synthetic.

use crate::{Lab, number};

const SAMPLE: &str = "bisection.csv --duration ms --response key";

#[test]
fn what_was_simulated_is_recovered() {
    let lab = Lab::new();
    for (task, settings, table, model, truths) in [
        // Each tolerance is about four standard errors.
        (
            "bisection",
            "--set criterion=38",
            "trials",
            "accumulator",
            &[("location", 38.0, 0.5), ("inputs", 5.0, 0.35)][..],
        ),
        (
            "peak",
            "--set interval=100 --set memory=100 --set threshold_sd=0",
            "responses",
            "accumulator",
            &[("memory", 100.0, 1.5), ("cv", 0.2, 0.012), ("generalisation", 0.3, 0.02)],
        ),
        (
            "mfft",
            "--set appetite_gain=2.3 --set subjects=200 --set trials=40",
            "trials",
            "state-regulation",
            &[("appetite_gain", 2.3, 0.1)],
        ),
    ] {
        lab.write("data.csv", lab.ok(&format!("simulate {task} {settings} --table {table}")));
        let mut command = lab.command(&format!("fit {task} - --model {model} --bootstrap 50"));
        let output =
            command.stdin(std::fs::File::open(lab.path("data.csv")).unwrap()).output().unwrap();
        let fit = crate::rows(str::from_utf8(&output.stdout).unwrap()).remove(0);
        assert_eq!(fit["status"], "ok");
        for &(name, truth, tolerance) in truths {
            assert!((number(&fit, name) - truth).abs() < tolerance, "{name}: {}", fit[name]);
        }
    }
}

#[test]
fn counts_give_what_their_trials_do() {
    let lab = Lab::new();
    let fit = |table: &str| {
        let simulate =
            format!("simulate bisection --set subjects=9 --set trials=30 --table {table}");
        lab.write("data.csv", lab.ok(&simulate));
        lab.ok("fit bisection data.csv --model gaussian --bootstrap 30")
    };
    assert_eq!(fit("trials"), fit("subjects"));
}

#[test]
fn groups_and_contrasts_come_with_subjects() {
    let lab = Lab::with("data");
    let fit =
        format!("fit bisection {SAMPLE} --subject id --by drug --model log-gaussian --lapse 0");
    let [fits, groups, contrasts] =
        ["fits", "groups", "contrasts"].map(|table| lab.table(&format!("{fit} --table {table}")));
    let mean = fits
        .iter()
        .filter(|row| row["drug"] == "placebo")
        .map(|row| number(row, "bisection_point"))
        .sum::<f64>()
        / 6.0;
    // The typical subject is the median of a log-normal population, within a few percent of its mean.
    assert!(fits.len() == 12 && (number(&groups[0], "bisection_point") / mean - 1.0).abs() < 0.03);
    // The stimulant shortens the point by 12% of about 420 ms.
    let [low, high] =
        ["bisection_point_low", "bisection_point_high"].map(|column| number(&contrasts[0], column));
    assert!(low < -50.0 && -50.0 < high && high < 0.0 && contrasts[0]["paired"] == "true");
    assert_eq!(lab.table(&format!("{fit} --where id=s3")), [fits[2].clone(), fits[8].clone()]);
    lab.fails(&format!("fit bisection {SAMPLE} --table groups"), &["no table `groups`"]);
}

#[test]
fn one_hopeless_subject_leaves_the_others_their_results() {
    let lab = Lab::with("data");
    lab.write(
        "bisection.csv",
        lab.read("bisection.csv") + "s7,placebo,200,L\ns7,placebo,800,L\ns8,placebo,200,\n",
    );
    let fit = format!("fit bisection {SAMPLE} --subject id --bootstrap 20");
    let statuses: Vec<_> = lab
        .table(&fit)
        .iter()
        .map(|row| row["status"].split(':').next().unwrap().to_owned())
        .collect();
    assert_eq!(statuses, ["ok", "ok", "ok", "ok", "ok", "ok", "all long"]);
    let (groups, notes) = lab.both(&format!("{fit} --table groups"));
    assert_eq!(crate::rows(&groups)[0]["subjects"], "7");
    assert!(notes.contains("with no trial to use: `s8`"), "{notes}");
}

#[test]
fn fits_come_again_from_their_record_and_from_shards() {
    let lab = Lab::with("data");
    lab.repeats(
        "fit bisection",
        &format!("{SAMPLE} --subject id --where id=s1,s2 --model gaussian,logistic --bootstrap 30"),
    );
    lab.write(
        "peak.csv",
        lab.ok("simulate peak --set interval=20,40 --set trials=12 --table responses"),
    );
    lab.repeats("fit peak", "peak.csv --bootstrap 20");
    lab.write("peak.csv", lab.read("peak.csv") + "1,40,13,120,7\n");
    lab.write("copy/run.json", lab.read("whole/run.json"));
    lab.fails("fit peak --config copy/run.json --out whole", &["not the same", "another run"]);
}

#[test]
fn a_peak_winner_needs_the_resamples_to_agree() {
    let lab = Lab::new();
    lab.write(
        "peak.csv",
        lab.ok("simulate peak --set interval=30,90 --set trials=400 --table responses"),
    );
    let overall = |options: &str| {
        lab.table(&format!("fit peak peak.csv --table comparison {options}")).remove(4)
    };
    let (resampled, by_aic) = (overall("--bootstrap 100"), overall("--bootstrap 0"));
    assert_eq!(
        [&*resampled["model"], &resampled["winner"], &by_aic["delta_aic"], &by_aic["winner"]],
        ["accumulator", "true", "0", "false"]
    );
    assert!(
        number(
            &lab.table("fit peak peak.csv --table superimposition --bootstrap 0")[0],
            "eta_squared"
        ) > 0.97
    );
}

#[test]
fn wrong_options_are_named() {
    let lab = Lab::with("data");
    for (options, word) in [
        ("--lapse 2", "lapse"),
        ("--lapse nan", "lapse"),
        ("--model gausian", "`gaussian`"),
        ("--bootstrap 2000000", "--bootstrap"),
        ("--where drug=none", "drug=none"),
        ("--where ms", "COL=VALUE"),
        ("--by drugs", "`drug`"),
    ] {
        lab.fails(&format!("fit bisection {SAMPLE} {options}"), &[word]);
    }
    lab.fails("fit mfft x.csv --free appetite", &["cannot be fitted"]);
    lab.fails("fit mfft x.csv --free reward=3:1", &["LOW:HIGH"]);
    lab.fails("fit peak events.csv --trial code", &["--trial-length"]);
}
