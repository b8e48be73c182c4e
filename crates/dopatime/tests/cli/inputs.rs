//! What a run does with the files that it reads: it spares them, finds them again, and notices changes.

use std::fs;

use crate::Lab;

const PEAK: &str = "subject,trial,trial_length,time\na,1,30,9\na,1,30,11\na,2,30,10\n";
const FIT: &str = "fit bisection --duration ms --response key --bootstrap 0";
const DIAGNOSES: &str = "id,diagnosis\ns1,a\ns2,a\ns3,a\ns4,b\ns5,b\ns6,b\n";

#[test]
fn data_are_never_replaced_by_results() {
    let lab = Lab::new();
    lab.write("trials.csv", PEAK).write("data.csv", PEAK).write("curves.csv", "subject,sex\na,f\n");
    let before = lab.files(".");
    lab.fails("fit peak trials.csv --out . --force", &["trials.csv", "reads that file"]);
    lab.fails("fit peak data.csv --join curves.csv --out . --force", &["curves.csv", "reads"]);
    let refusal = lab.command("fit peak trials.csv --out .").output().unwrap().stderr;
    assert!(!String::from_utf8(refusal).unwrap().contains("--force"));
    assert!(lab.files(".") == before);

    // Results may lie beside data whose name they do not need.
    lab.ok("fit peak data.csv --bootstrap 0 --out . --force");
    assert_eq!(lab.read("data.csv"), PEAK);
}

#[cfg(unix)]
#[test]
fn data_are_known_through_links_and_standard_input() {
    let lab = Lab::new();
    lab.write("out/trials.csv", PEAK);
    std::os::unix::fs::symlink(lab.path("out/trials.csv"), lab.path("link.csv")).unwrap();
    lab.fails("fit peak link.csv --out out --force", &["reads that file"]);
    assert!(!lab.shell("dopatime fit peak - --out out --force < out/trials.csv").status.success());
    assert_eq!(lab.read("out/trials.csv"), PEAK);
}

#[test]
fn an_earlier_runs_files_are_not_removed_while_they_are_read() {
    let lab = Lab::new();
    lab.ok("simulate peak --set interval=10 --set trials=5 --out x");
    let before = lab.files("x");
    lab.fails("fit peak x/responses.csv --out x --force", &["responses.csv", "reads that file"]);
    lab.fails("simulate --config x/run.json --seed 1 --out x --force", &["run.json", "reads"]);
    lab.ok("simulate --config x/run.json --out x");
    assert!(lab.files("x") == before);

    lab.ok("simulate --config x/run.json --shard 1/1 --out part");
    lab.fails("merge part --out part --force", &["reads that file"]);
    lab.write("y/run.json", r#"{"task": "choice-delay"}"#);
    lab.fails("predict --config y/run.json --out y --force", &["reads that file"]);
}

#[test]
fn a_changed_look_up_table_makes_another_run() {
    let lab = Lab::with("data");
    let fit = format!("{FIT} bisection.csv --join diagnoses.csv --by diagnosis");
    lab.write("diagnoses.csv", DIAGNOSES).ok(&format!("{fit} --out whole"));
    lab.ok(&format!("{fit} --shard 1/2 --out before"));
    assert!(!lab.both("fit bisection --config whole/run.json").1.contains("not the same"));

    lab.write("diagnoses.csv", DIAGNOSES.replace("s3,a", "s3,b"));
    assert!(lab.both("fit bisection --config whole/run.json").1.contains("not the same"));
    lab.fails(&format!("{fit} --out whole"), &["another run"]);
    lab.ok(&format!("{fit} --shard 2/2 --out after"));
    lab.fails("merge before after", &["different runs", "data"]);
}

#[test]
fn results_that_move_with_their_data_run_again() {
    let lab = Lab::new();
    let data = Lab::with("data").read("bisection.csv") + "s1,placebo,oops,S\n";
    lab.write("ada/data/trials.csv", data).write("ada/data/diagnoses.csv", DIAGNOSES);
    let mut command = lab.command(&format!("{FIT} --skip-corrupt --out ada/results --join"));
    command.args([lab.path("ada/data/diagnoses.csv"), lab.path("ada/data/trials.csv")]);
    assert!(command.output().unwrap().status.success());
    let scratch = lab.path("").file_name().unwrap().display().to_string();
    for (name, content) in lab.files("ada/results") {
        assert!(!String::from_utf8_lossy(&content).contains(&scratch), "{name}");
    }
    assert!(lab.read("ada/results/run.json").contains(r#""../data/trials.csv""#));

    fs::rename(lab.path("ada"), lab.path("bob")).unwrap();
    lab.ok("fit bisection --config bob/results/run.json --out bob/again");
    assert!(lab.files("bob/again") == lab.files("bob/results"));
}

#[cfg(unix)]
#[test]
fn results_outside_the_home_folder_do_not_name_it() {
    let lab = Lab::new();
    lab.write("ada/trials.csv", PEAK);
    let run = |arguments: &str| {
        let output = lab.command(arguments).env("HOME", lab.path("ada")).output().unwrap();
        assert!(output.status.success());
        output.stdout
    };
    let table = run("fit peak ada/trials.csv --bootstrap 0 --out public");
    let record = lab.read("public/run.json");
    assert!(record.contains(r#""~/trials.csv""#) && !record.contains("ada"));
    assert_eq!(run("fit peak --config public/run.json"), table);
}
