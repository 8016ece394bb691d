//! The races against FLINT, GMP, plain C, icepool, NumPy and `cat`:
//! `cargo bench --bench peers [WORD...]`.
//!
//! A word picks the races that have it as their group, or in their question or their peer's name.
//! The groups are `alike`, `chances`, `pipes`, `primes`, `unlike`, `games`, `pools`, `hands`, `loops` and `start-up`.

mod peers {
    pub mod programs;
    pub mod races;
}
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use peers::programs::{self, Program};
use peers::races::{self, Check, Race};
use support::{Measured, Rounds, dice_sum, time_text};
use tempfile::NamedTempFile;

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
            if race.peer.program == Program::Cat {
                let file = race.finished_file();
                peer.arg(file.path());
                race.run(programs::piped(&dice_sum(&race.question)), programs::piped(&peer));
            } else {
                race.run(dice_sum(&race.question), peer);
            }
        }
    }
}

impl Race {
    fn is_picked_by(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        self.group == word || self.title.contains(&word) || self.peer.name.to_lowercase().contains(&word)
    }

    fn finished_file(&self) -> NamedTempFile {
        let file = NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a file can be made");
        let status = dice_sum(&self.question).stdout(file.reopen().expect("the file opens")).status();
        assert!(status.is_ok_and(|status| status.success()), "{} failed", self.title);
        file
    }

    /// Returns what the table should add to the peer's name.
    fn check(&self, ours: &mut Command, peer: &mut Command) -> String {
        let holds = match self.check {
            Check::SameBytes => digest(ours) == digest(peer),
            Check::SameSums => return wrong_rows(ours, peer),
            Check::Prints(answer) => programs::output(ours).is_some_and(|text| text.trim() == answer),
            Check::Nothing => true,
        };
        assert!(holds, "{} prints something else than it should", self.title);
        String::new()
    }

    fn run(&self, mut ours: Command, mut peer: Command) {
        let Self { title, target, .. } = self;
        let name = self.peer.name.to_owned() + &self.check(&mut ours, &mut peer);
        let measured = support::race(&mut [ours, peer], ROUNDS);
        let cells = |side: Measured| format!("{} | {:.0} MB", time_text(side.seconds), side.megabytes);
        let (ours, theirs) = (cells(measured[0]), cells(measured[1]));
        let ratio = measured[1].seconds / measured[0].seconds;
        let places = if ratio < 0.1 {
            3
        } else if ratio < 10.0 {
            2
        } else {
            0
        };
        let verdict = if ratio < *target { format!(", missed {target:.places$}") } else { String::new() };
        println!("| `{title}` | {ours} | {name} | {theirs} | {ratio:.places$}{verdict} |");
    }
}

/// Says on how many rows the peer's value differs from ours. The sums must be the same.
fn wrong_rows(ours: &mut Command, peer: &mut Command) -> String {
    let mut children =
        [ours, peer].map(|side| side.stdout(Stdio::piped()).spawn().expect("the command starts"));
    let [ours, mut theirs] = children.each_mut().map(|child| {
        let lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
        lines.map(|line| line.expect("the pipe can be read"))
    });
    let (mut rows, mut wrong) = (0, 0);
    for row in ours {
        let other = theirs.next().unwrap_or_default();
        assert_eq!(row.split('\t').next(), other.split('\t').next(), "the sums differ");
        rows += 1;
        wrong += u64::from(row != other);
    }
    assert_eq!(theirs.next(), None, "the peer has more rows");
    assert!(children.iter_mut().all(|child| child.wait().is_ok_and(|status| status.success())));
    format!(", wrong on {wrong} of {rows} rows")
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
