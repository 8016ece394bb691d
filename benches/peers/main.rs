//! The race against FLINT, GMP, plain C and icepool: `cargo bench --bench peers`.
//!
//! Both sides must print the same bytes before they are timed.

#[path = "../support/mod.rs"]
mod support;

use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use support::{Rounds, dice_sum, time_text};

const ROUNDS: Rounds = Rounds { least: 5, patience: Duration::from_secs(4) };
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers");

const NO_FLINT: &str = "\
FLINT 3 and GMP were not found, so their races are left out. To get them:
    micromamba create -p ./flint -c conda-forge libflint
    FLINT_PREFIX=$PWD/flint cargo bench --bench peers
An installation that pkg-config knows needs no variable.";
const NO_ICEPOOL: &str = "icepool was not found, so its races are left out. To get it: pip install icepool";

struct Race {
    question: &'static str,
    peer: &'static str,
    /// The peer's arguments.
    job: &'static str,
    /// The least that the peer's time over ours should be.
    target: f64,
}

const fn race(question: &'static str, peer: &'static str, job: &'static str, target: f64) -> Race {
    Race { question, peer, job, target }
}

const C_RACES: [Race; 8] = [
    race("-d 10000 -f 6 --all", "FLINT `fmpz_poly_pow`", "flint-all 10000 6", 10.0),
    race("-d 1000 -f 100 --all", "FLINT `fmpz_poly_pow`", "flint-all 1000 100", 12.0),
    race("-d 1e6 -f 6 --all -m 1e9+7", "FLINT `nmod_poly_pow`", "flint-all-mod 1000000 6 1000000007", 20.0),
    race("-d 1e6 -f 6 --all -m 1e9", "FLINT `nmod_poly_pow`", "flint-all-mod 1000000 6 1000000000", 8.0),
    race("-d 10000 -f 6 -t 35000", "FLINT `fmpz_poly_pow`", "flint-one 10000 6 35000", 12.0),
    race("-d 10000 -f 100 -t 505000", "GMP `mpz_bin_uiui`", "gmp-one 10000 100 505000", 20.0),
    race("-d 1000 -f 1000 -t 500500", "GMP `mpz_bin_uiui`", "gmp-one 1000 1000 500500", 1.0),
    race("-d 1e7 -f 6 -t 3.5e7 -m 1e9+7", "C, factorial tables", "tables-one 10000000 6 35000000", 5.0),
];
const ICEPOOL_RACES: [Race; 2] = [
    race("50d100kh25 --all", "icepool", "keep", 100.0),
    race("100d6+100d8+100d20 --all", "icepool", "mixed", 200.0),
];
const START_UP: Race = race("-d 30 -f 30 -t 500", "`true`", "", 0.5);

fn main() {
    if !support::is_benchmark_run() {
        return;
    }
    let driver = build_driver();
    let c_peer = |job: &str| driver.as_ref().map(|driver| with_arguments(Command::new(driver), job));
    let icepool = |job: &str| {
        let mut python = Command::new("python3");
        python.arg(Path::new(SOURCES).join("icepool_driver.py"));
        with_arguments(python, job)
    };
    let icepool_version = output(icepool("versions"));
    println!("{}", c_peer("versions").and_then(output).as_deref().unwrap_or(NO_FLINT).trim());
    println!("{}", icepool_version.as_deref().unwrap_or(NO_ICEPOOL).trim());

    support::print_header(&[
        "Question",
        "Time",
        "Memory",
        "Peer",
        "Its time",
        "Its memory",
        "Its time over ours",
        "Target",
    ]);
    for race in &C_RACES {
        c_peer(race.job).into_iter().for_each(|peer| race.check_and_run(peer));
    }
    for race in ICEPOOL_RACES.iter().filter(|_| icepool_version.is_some()) {
        race.check_and_run(icepool(race.job));
    }
    START_UP.run(Command::new(
        ["/bin/true", "/usr/bin/true"].into_iter().find(|path| Path::new(path).exists()).unwrap_or("true"),
    ));
}

impl Race {
    fn check_and_run(&self, mut peer: Command) {
        assert_eq!(
            digest(&mut dice_sum(self.question)),
            digest(&mut peer),
            "{} prints other bytes than its peer",
            self.question
        );
        self.run(peer);
    }

    fn run(&self, peer: Command) {
        let Self { question, peer: name, target, .. } = self;
        let measured = support::race(&mut [dice_sum(question), peer], ROUNDS);
        let ratio = measured[1].seconds / measured[0].seconds;
        let [ours, theirs] = [0, 1].map(|side| {
            format!("{} | {:.0} MB", time_text(measured[side].seconds), measured[side].megabytes)
        });
        let places = if ratio < 10.0 { 2 } else { 0 };
        let verdict = if ratio < *target { ", missed" } else { "" };
        println!("| `{question}` | {ours} | {name} | {theirs} | {ratio:.places$} | {target}{verdict} |");
    }
}

fn with_arguments(mut command: Command, arguments: &str) -> Command {
    command.args(arguments.split_whitespace());
    command
}

/// The stdout of a command that exists and succeeds.
fn output(mut command: Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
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

/// None if FLINT is nowhere to be found.
fn build_driver() -> Option<PathBuf> {
    let from_pkg_config = || output(with_arguments(Command::new("pkg-config"), "--cflags --libs flint gmp"));
    let flags: Vec<String> = match std::env::var("FLINT_PREFIX") {
        Ok(prefix) => {
            vec![format!("-I{prefix}/include"), format!("-L{prefix}/lib"), "-lflint".into(), "-lgmp".into()]
        }
        Err(_) => from_pkg_config()?.split_whitespace().map(String::from).collect(),
    };
    let run_paths =
        flags.iter().filter_map(|flag| flag.strip_prefix("-L")).map(|folder| format!("-Wl,-rpath,{folder}"));
    let driver = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peer-driver");
    let mut compiler = Command::new("cc");
    compiler
        .arg("-O2")
        .arg(Path::new(SOURCES).join("driver.c"))
        .args(run_paths)
        .args(&flags)
        .arg("-o")
        .arg(&driver);
    compiler.status().ok()?.success().then_some(driver)
}
