//! The workspace's own commands. They call the product, and hold no science.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const USAGE: &str = "\
cargo xtask reproduce [OPTIONS]   build dopatime, and run `dopatime reproduce` with any options
cargo xtask bench [FILTER]        run the benchmarks, save them, and compare with the last run
    --save NAME                       save under a name
    --against NAME                    compare with that one, and save nothing
    --peers                           compare with the Python baselines instead
cargo xtask ci                    run every check and test (needs Python)";

type Outcome<T = ()> = Result<T, String>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["reproduce", ref options @ ..] => reproduce(options),
        ["bench", ref options @ ..] if options.contains(&"--peers") => peers(options),
        ["bench", ref options @ ..] => bench(options),
        ["ci"] => ci(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(format!("no such command\n\n{USAGE}")),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo's build folder, two levels above this program.
fn target() -> Outcome<PathBuf> {
    let program = std::env::current_exe().map_err(|error| error.to_string())?;
    program.ancestors().nth(2).map(Into::into).ok_or_else(|| "cannot find the build folder".into())
}

fn run(command: &mut Command) -> Outcome {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.status().map_err(|error| format!("cannot run {program}: {error}"))?;
    let first = command.get_args().next().unwrap_or_default().to_string_lossy();
    status.success().then_some(()).ok_or_else(|| format!("`{program} {first}` failed"))
}

fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(arguments.split(' '));
    command
}

fn reproduce(options: &[&str]) -> Outcome {
    // The default folder is this command's own, so it may replace what it last put there.
    let own_folder =
        !options.iter().any(|option| option.starts_with("--out") || *option == "--force");
    // The tests' profile is quick enough, and sharing their build saves minutes in a new clone.
    run(cargo("run --package dopatime -- reproduce")
        .args(options)
        .args(own_folder.then_some("--force")))
}

fn bench(options: &[&str]) -> Outcome {
    let for_criterion = options.iter().map(|&option| match option {
        "--save" => "--save-baseline",
        "--against" => "--baseline",
        other => other,
    });
    run(cargo("bench --package dopatime --bench speed --").args(for_criterion))
}

/// The Python of a virtual environment in the build folder, with `requirements` installed.
fn python(name: &str, requirements: &str) -> Outcome<PathBuf> {
    let home = target()?.join(name);
    let python = home.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        let system = std::env::var_os("PYTHON")
            .unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into());
        run(Command::new(system).args(["-m", "venv"]).arg(&home))?;
    }
    let install = [
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--requirement",
        requirements,
    ];
    run(Command::new(&python).args(install).current_dir(root()))?;
    Ok(python)
}

fn peers(options: &[&str]) -> Outcome {
    run(&mut cargo("build --release --package dopatime --bins --examples"))?;
    let python = python("venv-peers", "xtask/peers/requirements.txt")?;
    install_package(&python, "release")?;
    let product =
        target()?.join("release").join(format!("dopatime{}", std::env::consts::EXE_SUFFIX));
    let filters = options.iter().filter(|option| **option != "--peers");
    // Threads in BLAS make SciPy's small fits up to twenty times slower, which would flatter us.
    let one_thread = [("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")];
    run(Command::new(python)
        .envs(one_thread)
        .arg("-B")
        .arg(root().join("xtask/peers/compare.py"))
        .arg(product)
        .args(filters))
}

fn ci() -> Outcome {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --locked --workspace --all-targets -- -D warnings"))?;
    run(cargo("doc --locked --no-deps --lib").env("RUSTDOCFLAGS", "-D warnings"))?;
    let python = python("venv-ci", "xtask/requirements.txt")?;
    let module = |arguments: &str| {
        run(Command::new(&python).arg("-m").args(arguments.split(' ')).current_dir(root()))
    };
    module("ruff check --no-cache .")?;
    module("ruff format --no-cache --check .")?;

    // With the Python crate selected, dependencies get the features that its wheel needs, so the
    // tests and the wheel share one build.
    run(&mut cargo("test --locked --workspace"))?;
    install_package(&python, "dev")?;
    module("mypy --config-file xtask/mypy.ini")?;
    module("pytest --quiet crates/dopatime-python")
}

/// Builds the Python package's wheel with a Cargo `profile`, and installs it.
fn install_package(python: &Path, profile: &str) -> Outcome {
    let wheels = &target()?.join("wheels").join(profile);
    std::fs::remove_dir_all(wheels).ok();
    let module = |arguments: &str| {
        let mut command = Command::new(python);
        command.arg("-m").args(arguments.split(' ')).current_dir(root());
        command
    };
    let build = "maturin build --quiet --locked --strip --manifest-path crates/dopatime-python/Cargo.toml --profile";
    run(module(build).args([profile, "--interpreter"]).arg(python).arg("--out").arg(wheels))?;
    let install = "pip install --quiet --disable-pip-version-check --force-reinstall --no-deps --no-index dopatime --find-links";
    run(module(install).arg(wheels))
}
