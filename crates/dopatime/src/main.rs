//! The `dopatime` command.

fn main() -> std::process::ExitCode {
    dopatime::main(std::env::args_os()).into()
}
