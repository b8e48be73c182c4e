use dopatime_math::lanes::VectorLevel;

use crate::{Lab, root, rows};

#[test]
fn main_tables_have_their_documented_columns() {
    for (command, header) in [
        ("simulate mfft", "trial_seconds,accuracy,se"),
        ("simulate choice-delay --sweep discount=0.9,1", "discount,p_large,se"),
        ("simulate PEAK --sweep interval=10,20", "interval,step,p_respond,se"),
        ("simulate bisection", "duration,p_long,se"),
        ("predict peak", "interval,step,p_respond,memory"),
        ("predict choice_delay", "p_large"),
        ("params mfft", "name,default,unit,range,meaning"),
    ] {
        assert_eq!(Lab::new().ok(command).lines().next(), Some(header));
    }
}

#[test]
fn the_bytes_depend_on_the_seed_alone() {
    let lab = Lab::new();
    for task in
        ["mfft --set appetite_gain=2.3", "choice-delay", "peak --set interval=200", "bisection"]
    {
        let command = format!("simulate {task} --set subjects=21 --set trials=300");
        let expected = lab.ok(&command);
        for (threads, level) in (1..).zip(VectorLevel::available()) {
            assert_eq!(
                lab.ok(&format!("{command} --threads {threads} --simd {}", level.name())),
                expected
            );
        }
        assert_ne!(lab.ok(&format!("{command} --seed 1")), expected);
    }
}

#[test]
fn every_format_has_the_same_numbers() {
    let lab = Lab::new();
    let csv = rows(&lab.ok("simulate mfft"));
    let json: serde_json::Value =
        serde_json::from_str(&lab.ok("simulate mfft --format json")).unwrap();
    let aligned = lab.ok("simulate mfft --format table");
    let objects = json.as_array().unwrap();
    let lines: Vec<_> = aligned.lines().skip(1).collect();
    assert_eq!([csv.len(), objects.len(), lines.len()], [3; 3]);
    for ((row, object), line) in csv.iter().zip(objects).zip(lines) {
        let accuracy: f64 = row["accuracy"].parse().unwrap();
        assert_eq!(object["accuracy"].as_f64(), Some(accuracy));
        assert!(
            line.contains(&format!("{accuracy:.4}")) && line.len() == aligned.find('\n').unwrap()
        );
    }
}

#[test]
fn predict_meets_the_exact_reference_files() {
    for (file, command, keys, value) in [
        ("peak-memory-at-interval", "predict peak", &["interval", "step"][..], "p_respond"),
        ("bisection-criterion-38", "predict bisection --set criterion=38", &["duration"], "p_long"),
    ] {
        let ours = rows(&Lab::new().ok(command));
        for expected in rows(
            &std::fs::read_to_string(root().join(format!("fixtures/reference/{file}.csv")))
                .unwrap(),
        ) {
            let row =
                ours.iter().find(|row| keys.iter().all(|key| row[*key] == expected[*key])).unwrap();
            assert!(
                (row[value].parse::<f64>().unwrap() - expected[value].parse::<f64>().unwrap())
                    .abs()
                    < 1e-7
            );
        }
    }
}

#[test]
fn bad_flags_get_a_message_that_names_the_cause() {
    let lab = Lab::new();
    for (command, words) in [
        ("simulate mfft --set reward=nan", &["reward", "0 to 1000", "nan"][..]),
        ("simulate mfft --set pictures=1e9", &["pictures", "2 to 100"]),
        ("simulate mfft --set memory_blur=0,03", &["memory_blur", "point"]),
        ("simulate mfft --sweep memory_blur=0,03", &["memory_blur", "decimal comma"]),
        ("simulate mfft --set memory_blurr=0", &["did you mean `memory_blur`"]),
        ("simulate mfft --set reward", &["NAME=VALUE"]),
        ("simulate mfft --set reward=1 --sweep reward=1,2", &["reward", "twice"]),
        ("simulate mfft --sweep pictures=2:5:3", &["pictures", "whole"]),
        ("simulate mfft --sweep reward=0:1:1e12", &["reward", "1000000000000"]),
        ("simulate mfft --sweep reward=0:1:9999 --sweep certainty=0:1:9999", &["99980001 cells"]),
        ("simulate peak --set subjects=1e7 --set trials=1e8", &["too large", "steps"]),
        ("simulate mfft --table trails", &["did you mean `trials`"]),
        ("simulate mft", &["did you mean `mfft`"]),
        ("simulate mfft --shard 0/2 --out x", &["K/N"]),
        ("predict mfft", &["no exact form", "simulate"]),
        ("predict choice-delay --set commit=false", &["commit", "simulate"]),
        ("predict bisection", &["criterion", "simulate"]),
    ] {
        lab.fails(command, words);
    }
}

#[test]
fn mistakes_in_files_are_reported_with_their_line() {
    let lab = Lab::new();
    for (text, words) in [
        ("task = 'mfft'\n[set]\n\nmemry_blur = 0", &["line 4", "`memory_blur`"][..]),
        ("task = 'mfft'\n[grops.a]", &["line 2", "`groups`"]),
        ("task = 'mfft'\nreward = 2", &["line 2", "[set]"]),
        ("task = 'peek'", &["line 1", "`peak`"]),
        ("task = 'peak'\n[set]\nmemory = nan", &["line 3", "memory", "NaN"]),
        (
            "task = 'mfft'\n[groups.a]\n[groups.b]\nreward = { mean = 1, sdev = 1 }",
            &["line 4", "`sd`"],
        ),
        ("task = 'mfft'\n[set]\ntrials = { mean = 9, sd = 1 }", &["line 3", "cannot differ"]),
        ("task = 'mfft'\n[set]\nreward = 0,5", &["line 3", "0,5"]),
        ("task = 'mfft'\n[set]\nreward = 1\nReward = 2", &["twice"]),
        (
            "task = 'peak'\n[set]\ninputs = 3\n[groups.a]\nlearning_rate = 0.5",
            &["line 5", "group `a`"],
        ),
        ("task = 'mfft'\n[groups.a]\nreward = 2\n[sweep]\nreward = [1, 2]", &["line 3", "swept"]),
        ("{\n\"task\": \"mfft\",\n\"sweep\": {\n\"rewrd\": [1]\n}\n}", &["line 4", "`reward`"]),
        ("{\n\"task\": \"mfft\",\n\"task\": \"peak\"\n}", &["line 3", "twice"]),
        ("{\"task\": \"mfft\", \"format_version\": 99}", &["newer"]),
        ("", &["must name its task"]),
    ] {
        lab.write("x.toml", text).fails("simulate --config x.toml", &[&["x.toml"], words].concat());
    }
    lab.write("x.json", format!("{{\"set\":{}", "[".repeat(100_000)))
        .fails("simulate --config x.json", &["recursion"]);
    lab.fails("simulate --config none.toml", &["none.toml"]);
}

#[test]
fn files_and_flags_say_the_same() {
    let lab = Lab::new();
    let expected = lab.ok("simulate mfft --seed 3 --set appetite=one-tailed --set appetite_gain=2 --sweep reward=0.5:1:3");
    let toml = "Task = 'MFFT'\r\nseed = 3\r\n[Set]\r\nappetite = 'One-Tailed'\r\nappetite-gain = 2\r\n[sweep]\r\nreward = [0.5, 0.75, 1]\r\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{toml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = r#"{"task": "mfft", "seed": 3, "set": {"appetite": "one-tailed", "appetite_gain": 2},
                   "sweep": {"reward": {"from": 0.5, "to": 1, "count": 3}}}"#;
    for content in [toml.as_bytes(), &utf16, json.as_bytes()] {
        assert_eq!(lab.write("x", content).ok("simulate --config x"), expected);
    }
}

#[test]
fn flags_override_the_file() {
    let lab = Lab::new();
    lab.write("a.toml", "task = 'mfft'\nseed = 1\n[set]\ntrials = 9\n[groups.x]\nreward = 3\n[sweep]\ncertainty = [0.3, 0.4]");
    lab.write(
        "b.toml",
        "task = 'mfft'\nseed = 2\n[set]\nreward = 0.5\ncertainty = 0.9\n[groups.x]\ntrials = 70",
    );
    let (table, notes) = lab.both(
        "simulate --config a.toml --seed 2 --set x.trials=70 --set reward=0.5 --set certainty=0.9",
    );
    assert_eq!(table, lab.ok("simulate --config b.toml"));
    assert!(notes.contains("group `x`"));
    lab.fails("simulate peak --config a.toml", &["peak", "mfft"]);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let lab = Lab::new();
    let output = lab
        .shell("(dopatime simulate mfft --set trials=1e9 --table steps; echo $? >&2) | head -n 2");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "0\n");
    lab.shell("dopatime simulate mfft --set trials=900 --table steps --out x | head -n 2");
    assert_eq!(lab.read("x/steps.csv").lines().count(), 1 + 900 * 30);
}
