//! The `dice-sum` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    dice_sum::cli::run(std::env::args_os())
}
