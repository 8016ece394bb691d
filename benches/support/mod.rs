//! Times whole processes, with their output discarded.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::io::{BufRead, BufReader};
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

/// What `--explain` says before the work.
pub struct Explained {
    pub kernel: String,
    pub seconds: f64,
}

pub const ONCE: Rounds = Rounds { least: 1, patience: Duration::ZERO };
pub const METHODS: [&str; 6] =
    ["auto", "rolling", "sliding-window", "convolution", "inclusion-exclusion", "recurrence"];

pub fn dice_sum(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dice-sum"));
    command.args(shlex::split(arguments).expect("the quotes match")).env_remove("LD_LIBRARY_PATH");
    command
}

/// Does not wait for the work. `None` if the question is refused, counts nothing, or needs gigabytes.
pub fn explained(arguments: &str) -> Option<Explained> {
    let mut child =
        dice_sum(arguments).arg("--explain").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().ok()?;
    let mut lines = BufReader::new(child.stderr.take()?).lines().map_while(Result::ok);
    let kernel = lines
        .find(|line| line.starts_with("method:"))
        .filter(|line| !line.starts_with("method: none"))
        .and_then(|_| lines.next());
    let estimate = lines.next().filter(|line| !line.contains("GB of memory"));
    child.kill().ok()?;
    child.wait().ok()?;
    Some(Explained {
        kernel: kernel?.strip_prefix("kernel: ")?.into(),
        seconds: estimated_seconds(&estimate?)?,
    })
}

/// Reads the estimate's line of `--explain`. Minutes or more count as infinite.
pub fn estimated_seconds(line: &str) -> Option<f64> {
    let mut words = line.strip_prefix("estimate: about ")?.split(' ');
    let amount: f64 = words.next()?.parse().ok()?;
    Some(match words.next()? {
        "microseconds" => amount / 1e6,
        "milliseconds" => amount / 1e3,
        "seconds" => amount,
        _ => f64::INFINITY,
    })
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
