use std::io::Read;
use std::process::Stdio;
use std::sync::Barrier;

use dopatime_io::{Folder, Overwrite, Record};

use crate::{Lab, rows};

const AWKWARD: &str = r#"
task = "peak"
[set]
interval = [10, 20]
subjects = 5
trials = 30
[groups."<b>x</b>"]
inputs = { mean = 10, sd = 2 }
[groups."=1+1"]
[groups."../x, \"$y$\""]
[sweep]
generalisation = [0.2, 0.3]
"#;

#[test]
fn run_json_and_merged_shards_give_the_same_bytes() {
    let lab = Lab::new();
    lab.write("peak.toml", AWKWARD);
    for (name, run) in [
        ("a", "--config peak.toml"),
        ("b", "mfft --set trials=300 --sweep appetite_gain=0.1:2.3:3"),
    ] {
        let printed = lab.ok(&format!("simulate {run} --out {name}"));
        assert_eq!(printed, lab.read(&format!("{name}/summary.csv")));
        lab.ok(&format!("simulate --config {name}/run.json --out {name}-again"));
        assert!(lab.files(&format!("{name}-again")) == lab.files(name));

        for shard in 1..=4 {
            assert_eq!(
                lab.ok(&format!("simulate {run} --shard {shard}/4 --out {name}{shard}")),
                ""
            );
        }
        let shards = format!("{name}3 {name}1 {name}4 {name}2");
        assert_eq!(lab.ok(&format!("merge {shards} --out {name}-merged")), printed);
        assert!(lab.files(&format!("{name}-merged")) == lab.files(name));
        assert_eq!(
            lab.ok(&format!("merge {shards} --table trials")),
            lab.ok(&format!("simulate {run} --table trials"))
        );
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_run() {
    let lab = Lab::new();
    for (folder, flags) in [
        ("1", "--shard 1/2"),
        ("2", "--shard 2/2"),
        ("seed", "--shard 2/2 --seed 1"),
        ("third", "--shard 2/3"),
        ("whole", ""),
    ] {
        lab.ok(&format!(
            "simulate bisection --set subjects=4 --set trials=20 {flags} --out {folder}"
        ));
    }
    lab.fails("merge 1", &["missing", "2/2"]);
    lab.fails("merge 1 2 1", &["1/2", "repeated"]);
    lab.fails("merge 1 seed", &["different runs"]);
    lab.fails("merge 1 third", &["different split"]);
    lab.fails("merge whole", &["not a shard"]);
    lab.fails("merge 1 nowhere", &["nowhere"]);

    let trials = lab.read("2/trials.jsonl");
    lab.write("2/trials.jsonl", &trials[..trials[..trials.len() / 2].rfind('\n').unwrap()]);
    assert!(!lab.command("merge 1 2 --out merged").output().unwrap().status.success());
    assert!(!lab.path("merged").exists());

    lab.write("2/run.json", lab.read("2/run.json").replace(env!("CARGO_PKG_VERSION"), "0.0.0"));
    lab.fails("merge 1 2", &["version 0.0.0"]);
}

#[test]
fn users_text_stays_text() {
    let lab = Lab::new();
    lab.write("peak.toml", AWKWARD).ok("simulate --config peak.toml --out deep/out");
    assert_eq!(lab.files("deep").len(), 1);
    for (name, content) in lab.files("deep/out") {
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)), "{name}");
        let text = String::from_utf8_lossy(&content);
        if name.ends_with(".html") || name.ends_with(".svg") {
            assert!(!text.contains("<b>"), "{name}");
        } else if name.ends_with(".csv") {
            assert!(
                rows(&text).iter().flat_map(|row| row.values()).all(|cell| !cell.starts_with('=')),
                "{name}"
            );
        }
    }
    assert!(lab.read("deep/out/report.html").contains("&lt;b&gt;x"));
    let figure = lab.read("deep/out/figure-sweep.svg");
    assert!(figure.contains("&lt;b&gt;x") && figure.contains("$y$"));
    assert!(lab.ok("simulate --config peak.toml --format json").contains(r#""group":"=1+1""#));
}

#[test]
fn nothing_is_overwritten_unasked() {
    let lab = Lab::new();
    lab.ok("simulate bisection --set trials=20 --out x");
    lab.write("x/notes.txt", "mine").ok("simulate bisection --set trials=20 --out x");
    let before = lab.files("x");
    lab.fails("simulate bisection --set trials=21 --out x", &["another run", "--force"]);
    assert_eq!(lab.files("x"), before);

    lab.ok("predict choice-delay --out x --force");
    assert!(lab.read("x/notes.txt") == "mine" && !lab.path("x/trials.csv").exists());

    lab.write("y/summary.csv", "mine").fails("predict choice-delay --out y", &["not empty"]);
    lab.write("z", "mine").fails("predict choice-delay --out z --force", &["z"]);
    assert!(lab.read("y/summary.csv") == "mine" && lab.read("z") == "mine");

    lab.write("x/run.json", lab.read("x/run.json").replace("summary.csv", "../z"))
        .ok("predict peak --out x --force");
    assert_eq!(lab.read("z"), "mine");
}

#[test]
fn a_killed_run_leaves_nothing_that_looks_whole() {
    let lab = Lab::new();
    lab.ok("simulate choice-delay --set trials=20 --out old");
    let before = lab.files("old");
    for folder in ["old", "new"] {
        let mut command = lab.command(&format!(
            "simulate mfft --set trials=1e6 --table steps --force --out {folder}"
        ));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let mut after = lab.files("old");
    after.retain(|name, _| !name.starts_with(".unfinished"));
    assert!(after == before && !lab.path("new").exists());
    lab.ok("simulate choice-delay --set trials=20 --out old");
}

#[cfg(unix)]
#[test]
fn a_failed_write_harms_nothing() {
    let lab = Lab::new();
    lab.ok("simulate choice-delay --set trials=20 --out old");
    let before = lab.files("old");
    for folder in ["old", "new"] {
        // A limit on the size of files fails a write just as a full disk does.
        let output = lab.shell(&format!(
            "trap '' XFSZ; ulimit -f 500; dopatime simulate mfft --force --out {folder}"
        ));
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(".csv")
        );
    }
    assert!(lab.files("old") == before && lab.files(".").len() == 1);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_removes_its_unfinished_work() {
    use std::os::unix::process::ExitStatusExt;

    let lab = Lab::new();
    for signal in [2, 15] {
        let mut command = lab.command("simulate mfft --set trials=1e7 --table steps --out new");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut printed = child.stdout.take().unwrap();
        printed.read_exact(&mut [0; 1000]).unwrap();
        assert_eq!(lab.files(".").len(), 1);
        lab.shell(&format!("kill -{signal} {}", child.id()));
        std::io::copy(&mut printed, &mut std::io::sink()).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!(lab.files(".").is_empty());
    }
}

#[test]
fn of_runs_that_race_for_a_folder_one_wins_and_the_others_are_told() {
    let lab = Lab::new();
    for (round, exists) in [false, true, false, true].into_iter().enumerate() {
        let path = lab.path(&round.to_string());
        if exists {
            std::fs::create_dir(&path).unwrap();
        }
        let start = |seed| {
            let record = Record::new("reproduce", seed, None);
            let mut folder = Folder::create(
                &path,
                record,
                Overwrite::SameRun,
                &[],
                dopatime_io::no_fitted_models,
            )
            .unwrap();
            folder.write("seed.txt", seed.to_string().as_bytes()).unwrap();
            folder
        };
        let folders: Vec<_> = (0..8).map(start).collect();
        let together = Barrier::new(folders.len());
        let commit = |folder: Folder| {
            together.wait();
            folder.commit()
        };
        let errors: Vec<_> = std::thread::scope(|scope| {
            let racers: Vec<_> =
                folders.into_iter().map(|folder| scope.spawn(move || commit(folder))).collect();
            racers.into_iter().filter_map(|racer| racer.join().unwrap().err()).collect()
        });

        assert_eq!(errors.len(), 7);
        assert!(errors.iter().all(|error| error.cause.contains("another run")), "{errors:?}");
        let winner =
            Record::read(path.join("run.json"), dopatime_io::no_fitted_models).unwrap().seed;
        assert_eq!(lab.read(&format!("{round}/seed.txt")), winner.to_string());
        assert_eq!(lab.files(&round.to_string()).len(), 2);
    }
}
