//! The races against FLINT, GMP, plain C and icepool: `cargo bench --bench peers [WORD...]`.
//!
//! A word picks the races that have it as their group, or in their question or their peer's name.
//! The groups are `alike`, `primes`, `unlike`, `games` and `start-up`.

mod programs;
mod races;
#[path = "../support/mod.rs"]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use races::{Check, Race};
use support::{Measured, Rounds, dice_sum, time_text};

const ROUNDS: Rounds = Rounds { least: 3, patience: Duration::from_secs(4) };

fn main() {
    if !support::is_benchmark_run() {
        return;
    }
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let mut races = races::all();
    races.retain(|race| words.is_empty() || words.iter().any(|word| race.is_picked_by(word)));
    assert!(!races.is_empty(), "no race matches {words:?}");

    let needed: BTreeSet<_> = races.iter().map(|race| race.peer.program).collect();
    let found: BTreeMap<_, _> = needed.into_iter().map(|program| (program, program.find())).collect();
    support::print_header(&[
        "Question",
        "Time",
        "Memory",
        "Peer",
        "Its time",
        "Its memory",
        "Its time over ours",
    ]);
    for race in &races {
        if let Some(program) = &found[&race.peer.program] {
            let mut peer = programs::command(program);
            peer.args(race.job.split_whitespace());
            race.check(&mut peer);
            race.run(peer);
        }
    }
}

impl Race {
    fn is_picked_by(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        self.group == word || self.title.contains(&word) || self.peer.name.to_lowercase().contains(&word)
    }

    fn check(&self, peer: &mut Command) {
        let mut ours = dice_sum(&self.question);
        let holds = match self.check {
            Check::SameBytes => digest(&mut ours) == digest(peer),
            Check::Prints(answer) => programs::output(&mut ours).is_some_and(|text| text.trim() == answer),
            Check::Nothing => true,
        };
        assert!(holds, "{} prints something else than it should", self.title);
    }

    fn run(&self, peer: Command) {
        let Self { title, target, .. } = self;
        let measured = support::race(&mut [dice_sum(&self.question), peer], ROUNDS);
        let cells = |side: Measured| format!("{} | {:.0} MB", time_text(side.seconds), side.megabytes);
        let (ours, theirs) = (cells(measured[0]), cells(measured[1]));
        let ratio = measured[1].seconds / measured[0].seconds;
        let places = if ratio < 10.0 { 2 } else { 0 };
        let verdict = if ratio < *target { format!(", missed {target}") } else { String::new() };
        println!("| `{title}` | {ours} | {} | {theirs} | {ratio:.places$}{verdict} |", self.peer.name);
    }
}

/// A hash of all that a command prints. Holding the output would swell every later memory figure.
fn digest(command: &mut Command) -> u64 {
    let mut child = command.stdout(Stdio::piped()).spawn().expect("the command starts");
    let mut stdout = child.stdout.take().expect("stdout is piped");
    let (mut hasher, mut chunk) = (DefaultHasher::new(), Vec::new());
    while (&mut stdout).take(1 << 16).read_to_end(&mut chunk).expect("the pipe can be read") > 0 {
        hasher.write(&chunk);
        chunk.clear();
    }
    assert!(child.wait().expect("the command ends").success(), "{command:?} failed");
    hasher.finish()
}
