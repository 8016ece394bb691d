//! Times whole processes, with their output discarded.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// The median wall time of a command, and its largest resident size.
#[derive(Clone, Copy)]
pub struct Measured {
    pub seconds: f64,
    pub megabytes: f64,
}

/// Rounds go on until there are `least` of them and `patience` has run out.
#[derive(Clone, Copy)]
pub struct Rounds {
    pub least: usize,
    pub patience: Duration,
}

pub fn dice_sum(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dice-sum"));
    command.args(arguments.split_whitespace());
    command
}

/// Runs the commands in turn, round after round, so that a busy spell slows all alike.
pub fn race(commands: &mut [Command], rounds: Rounds) -> Vec<Measured> {
    let start = Instant::now();
    let mut runs: Vec<Vec<Measured>> = vec![Vec::new(); commands.len()];
    while runs[0].len() < rounds.least || start.elapsed() < rounds.patience {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            runs.push(run(command));
        }
    }
    runs.into_iter().map(summarise).collect()
}

fn run(command: &mut Command) -> Measured {
    // Cargo's library path would have the loader search several folders at every start.
    command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null());
    let start = Instant::now();
    let ended = command.spawn().expect("the command starts").wait4().expect("the command ends");
    let seconds = start.elapsed().as_secs_f64();
    assert!(ended.status.success(), "{command:?} failed");
    Measured { seconds, megabytes: ended.rusage.maxrss as f64 / 1e6 }
}

fn summarise(mut runs: Vec<Measured>) -> Measured {
    runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
    Measured { megabytes: runs.iter().map(|run| run.megabytes).fold(0.0, f64::max), ..runs[runs.len() / 2] }
}

pub fn time_text(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// False under `cargo test --all-targets`, which runs benchmarks without asking for figures.
pub fn is_benchmark_run() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}
