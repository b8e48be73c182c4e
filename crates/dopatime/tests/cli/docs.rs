//! Generated docs are fresh, and every command in the docs and the help runs.

use std::fmt::Write;
use std::fs;

use dopatime_tasks::TASKS;

use crate::{Lab, root};

fn check_fresh(name: &str, expected: &str) {
    let path = root().join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, expected).unwrap();
    }
    let found = fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(found == expected, "{name} is stale; run the tests with UPDATE_DOCS=1");
}

#[test]
fn the_parameter_reference_and_the_schema_are_fresh() {
    let mut page = String::from(
        "# Parameters\n\nGenerated from the tasks' declarations by `UPDATE_DOCS=1 cargo test fresh`. \
         `dopatime params TASK` prints the same, and with `--model NAME` the parameters of subjects who [follow a fitted model](subjects.md#subjects-who-follow-a-fitted-model).\nParameters marked † belong to the design, and cannot differ between subjects.\n",
    );
    for task in TASKS.iter().copied().chain(dopatime_fit::following_tasks()) {
        let with_model = if task.follows_fitted_model() { " with a `model`" } else { "" };
        write!(
            page,
            "\n## `{}`{with_model}: {}\n\n| parameter | default | unit | allowed | meaning |\n",
            task.name, task.title
        )
        .unwrap();
        page.push_str("| --- | --- | --- | --- | --- |\n");
        for p in task.parameters {
            let mark = if p.design { " †" } else { "" };
            let (low, high) = p.usual;
            let searched = if p.usual == p.range {
                String::new()
            } else {
                format!(" (fits search {low} to {high})")
            };
            writeln!(
                page,
                "| `{}`{mark} | {} | {} | {}{searched} | {} |",
                p.name,
                p.default(),
                p.unit,
                p.allowed(),
                p.meaning()
            )
            .unwrap();
        }
        page.push_str(
            "\n| `--table` | a row for | columns after `subject` |\n| --- | --- | --- |\n",
        );
        for table in task.tables {
            let numbered =
                table.numbered.map(|stem| format!(", `{stem}_1`, …")).unwrap_or_default();
            writeln!(
                page,
                "| `{}` | {} | `{}`{numbered} |",
                table.name,
                table.about,
                table.columns.join("`, `")
            )
            .unwrap();
        }
    }
    check_fresh("docs/parameters.md", &page);
    check_fresh("docs/experiment.schema.json", &Lab::new().ok("schema"));
}

const FIGURES: &str = "crates/dopatime-report/figures";

/// A scratch folder with the shipped files in their usual places.
fn checkout() -> Lab {
    let lab = Lab::new();
    for folder in
        ["fixtures/data", "fixtures/examples", "fixtures/reference", "fixtures/cases", FIGURES]
    {
        lab.copy(&root().join(folder), folder);
    }
    lab
}

#[test]
fn every_shipped_experiment_runs() {
    let lab = checkout();
    for folder in ["fixtures/examples", FIGURES] {
        for name in lab.files(folder).keys() {
            assert!(lab.ok(&format!("simulate --config {folder}/{name}")).lines().count() > 1);
        }
    }
}

#[cfg(unix)]
fn run_all<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let lab = checkout();
    // The reproduction has a test of its own.
    let lines = lines
        .filter(|line| line.starts_with("dopatime ") && !line.starts_with("dopatime reproduce"));
    let run = |line: &&str| {
        // The worked study takes most of a minute at its full size.
        let output = lab
            .shell(&line.replace("--studies 200 --out theories", "--studies 1 --set subjects=2"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !errors.contains("error:"), "{line}: {errors}");
    };
    lines.inspect(run).count()
}

#[cfg(unix)]
#[test]
fn every_command_in_the_docs_runs() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in pages
        .chain([root().join("README.md")])
        .filter(|page| page.extension().is_some_and(|ending| ending == "md"))
    {
        let text = fs::read_to_string(page).unwrap().replace("\\\n", "");
        commands += run_all(
            text.split("```sh\n")
                .skip(1)
                .flat_map(|block| block.split("```").next().unwrap().lines()),
        );
    }
    assert!(commands > 10);
}

#[cfg(unix)]
#[test]
fn every_command_has_an_example_in_its_help_that_runs() {
    let mut commands = vec![<dopatime::Cli as clap::CommandFactory>::command()];
    while let Some(command) = commands.pop() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples =
            help.split_once("Example").unwrap_or_else(|| panic!("{command} has no example")).1;
        assert!(run_all(examples.lines().map(str::trim)) > 0 || command.get_name() == "reproduce");
        commands.extend(command.get_subcommands().cloned());
    }
}
