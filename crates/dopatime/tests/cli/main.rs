//! The command line, as its users meet it.

mod choice;
mod conditions;
mod docs;
mod files;
mod fit;
mod folders;
mod import;
mod inputs;
mod mfft;
mod peak;
mod pilot;
mod population;
mod report;
mod reproduce;
mod reproduction;
mod simulate;
mod stored;
mod study;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

type Row = HashMap<String, String>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} in {row:?}"))
}

/// Whether the interval of the estimate with this `name` holds the `truth`.
fn holds(row: &Row, name: &str, truth: f64) -> bool {
    let [low, high] = ["low", "high"].map(|end| number(row, &format!("{name}_{end}")));
    low <= truth && truth <= high
}

fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (mean, values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (n - 1.0))
}

/// A scratch folder to run commands in.
struct Lab(tempfile::TempDir);

impl Lab {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Everything in a folder, by name.
    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries
            .map(|e| {
                (e.file_name().into_string().unwrap(), std::fs::read(e.path()).unwrap_or_default())
            })
            .collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dopatime"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs a line in `sh`, with the product on the path.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> Output {
        let folder = Path::new(env!("CARGO_BIN_EXE_dopatime")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        Command::new("sh")
            .args(["-ec", line])
            .env("PATH", path)
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }

    /// The standard output and error of a command that must succeed.
    #[track_caller]
    fn both(&self, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{arguments}: {stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        self.both(arguments).0
    }

    #[track_caller]
    fn table(&self, arguments: &str) -> Vec<Row> {
        rows(&self.ok(arguments))
    }

    /// A scratch folder with one folder of the shipped files.
    fn with(fixtures: &str) -> Self {
        let lab = Self::new();
        lab.copy(&root().join("fixtures").join(fixtures), ".");
        lab
    }

    /// Copies a file, or a folder with all that is in it.
    fn copy(&self, from: &Path, to: &str) {
        if from.is_file() {
            self.write(to, std::fs::read(from).unwrap());
            return;
        }
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy(&entry.path(), &format!("{to}/{}", entry.file_name().display()));
        }
    }

    /// Checks that a run's folder comes again from its `run.json`, and from three shards.
    #[track_caller]
    fn repeats(&self, command: &str, options: &str) {
        self.ok(&format!("{command} {options} --out whole --force"));
        self.ok(&format!("{command} --config whole/run.json --out again --force --threads 1"));
        (1..=3).for_each(|k| {
            _ = self.ok(&format!("{command} {options} --shard {k}/3 --out part{k} --force"))
        });
        self.ok("merge part2 part3 part1 --out merged --force");
        assert!(
            self.files("whole") == self.files("again")
                && self.files("whole") == self.files("merged"),
            "{command} {options}"
        );
    }

    /// Checks that a command fails cleanly, with a message that has all of `words`.
    #[track_caller]
    fn fails(&self, arguments: &str, words: &[&str]) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(
            matches!(status.code(), Some(1 | 2)) && stdout.is_empty(),
            "{arguments}: {status} {message}"
        );
        assert!(words.iter().all(|word| message.contains(word)), "{arguments}: {message}");
    }
}
