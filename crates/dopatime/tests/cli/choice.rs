//! Fits of delay choice from end to end. All the data are synthetic.

use std::fmt::Write;

use crate::{Lab, number};

const OFFER: &str = "--small-reward 1 --small-delay 2 --large-reward 2";

#[test]
fn the_learners_discount_is_recovered_from_several_offers() {
    let lab = Lab::new();
    let mut data = String::new();
    for delay in [10, 20, 30, 45, 70] {
        let settings = format!("--set discount=0.97 --set trials=2000 --sweep large_delay={delay}");
        let trials =
            lab.ok(&format!("simulate choice-delay {settings} --seed {delay} --table trials"));
        let skipped = usize::from(!data.is_empty());
        trials.lines().skip(skipped).for_each(|line| writeln!(data, "{line}").unwrap());
    }
    lab.write("data.csv", data);
    let fits = lab.table(&format!("fit choice-delay data.csv {OFFER}"));
    assert_eq!(fits.len(), 2, "offers split no fit");
    // Each tolerance is about four standard errors.
    assert!((number(&fits[0], "discount_rate") + 0.97_f64.ln()).abs() < 0.001, "{fits:?}");
    assert!((number(&fits[0], "brittleness") - 6.0).abs() < 0.5);
    assert!(number(&fits[0], "aic") < number(&fits[1], "aic"));
    lab.fails(&format!("fit choice-delay data.csv {OFFER} --free reward"), &["action_bias"]);
    lab.fails("fit choice-delay data.csv", &["--small-reward"]);
    lab.repeats("fit choice-delay", &format!("data.csv {OFFER} --model hyperbolic --bootstrap 9"));
}

#[test]
fn one_offer_gives_shares_and_says_that_it_gives_no_rate() {
    let lab = Lab::new();
    lab.write("data.csv", "id,n_large,total\na,20,20\nb,10,20\nc,0,20\nd,15,20\ne,5,20\n");
    let fit = format!("fit choice-delay data.csv {OFFER} --large-delay 30 --subject id");
    let (fits, notes) = lab.both(&format!("{fit} --model exponential"));
    let fits = crate::rows(&fits);
    assert!(notes.contains("cannot give a discount rate"), "{notes}");
    assert!(fits[1]["discount_rate"].is_empty() && fits[1]["p_large"] == "0.5");
    // Wilson's interval for 10 of 20.
    assert!((number(&fits[1], "p_large_low") - 0.2993).abs() < 1e-4);

    // The data are symmetrical about a half.
    let group = lab.table(&format!("{fit} --table groups")).remove(0);
    assert!(group["subjects"] == "5" && group["discount_rate"].is_empty());
    assert!((number(&group, "p_large") - 0.5).abs() < 0.03, "{group:?}");
    assert!(
        lab.table(&format!("{fit} --table comparison")).iter().all(|row| row["winner"] != "true")
    );
}

#[test]
fn someone_who_always_waits_stays_in_the_population() {
    let lab = Lab::with("data");
    let patient: String =
        [7, 30, 90, 365].iter().map(|delay| format!("7,{delay},20,{delay},large\n")).collect();
    lab.write("more.csv", lab.read("choice-delay.csv") + &patient);
    let options = "--small-reward 10 --small-delay 0 --model hyperbolic";
    let table = |file: &str, table: &str| {
        lab.table(&format!(
            "fit choice-delay {file} {options} --subject subject --bootstrap 0 --table {table}"
        ))
    };
    let own = table("more.csv", "fits").remove(6);
    assert!(own["status"].starts_with("all large") && own["discount_rate"].is_empty());
    let [without, with] =
        ["choice-delay.csv", "more.csv"].map(|file| table(file, "groups").remove(0));
    assert_eq!(with["subjects"], "7");
    assert!(number(&with, "discount_rate") < number(&without, "discount_rate"));
}

#[test]
fn studies_are_planned_with_five_offers() {
    let lab = Lab::new();
    lab.write("study.toml", "task = 'choice-delay'\n[set]\ndiscount = 0.97\ntrials = 500\n");
    let rows = lab.table("recover study.toml --model all --subjects 20 --bootstrap 0");
    let lives: Vec<_> = rows.iter().filter(|row| row["parameter"] == "half_life").collect();
    assert_eq!(lives.len(), 2);
    // The half-life is 22.8 s.
    assert!(lives.iter().all(|row| number(row, "rmse") < 3.0), "{lives:?}");
}
