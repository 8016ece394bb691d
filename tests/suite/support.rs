//! Running the command, and seeding properties.

use std::io::Write;
use std::process::{Command, Stdio};

use dice_sum::{Dice, Method, Modulus, Query};
use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub const BINARY: &str = env!("CARGO_BIN_EXE_dice-sum");

pub const METHODS: [Method; 6] = [
    Method::Auto,
    Method::Rolling,
    Method::SlidingWindow,
    Method::Convolution,
    Method::InclusionExclusion,
    Method::Recurrence,
];

pub const AWKWARD_MODULI: [u128; 18] = [
    1,
    2,
    7,
    1024,
    720_720,
    1_000_000_000,
    1_000_000_007,
    10u128.pow(16),
    3u128.pow(40),
    101u128.pow(9),
    614_889_782_588_491_410, // The primes up to 47.
    4_294_967_291 * 4_294_967_279,
    (1 << 61) - 1,
    1 << 63,
    3 << 62,
    (1 << 64) - 59,
    (1 << 64) - 1,
    1 << 64,
];

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0xd1ce),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn any_modulus() -> impl Strategy<Value = u128> {
    prop_oneof![2 => prop::sample::select(&AWKWARD_MODULI[..]), 1 => 1..1000u128, 1 => 1..=1u128 << 64]
}

pub fn query(dice: &Dice, method: Method, modulus: Option<u128>) -> Query<'_> {
    let query = Query::new(dice).method(method);
    modulus.into_iter().fold(query, |query, modulus| query.modulus(Modulus::new(modulus).unwrap()))
}

pub fn reduced(count: &BigUint, modulus: Option<u128>) -> String {
    modulus.map_or(count.clone(), |modulus| count % modulus).to_string()
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn command(line: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(shlex::split(line).unwrap()).env("LC_ALL", "C.UTF-8");
    command
}

pub fn finish(mut command: Command, input: &[u8]) -> Outcome {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command may rightly stop before it has read everything.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    });
    Outcome {
        status: output.status.code().expect("no signal ends the command"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn run(line: &str) -> Outcome {
    feed(line, b"")
}

pub fn feed(line: &str, input: impl AsRef<[u8]>) -> Outcome {
    finish(command(line), input.as_ref())
}

/// The stdout of a command that must succeed in silence.
#[track_caller]
pub fn answer(line: &str) -> String {
    let outcome = run(line);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{line}");
    outcome.stdout
}

impl Outcome {
    #[track_caller]
    pub fn is(&self, status: i32, stdout: &str, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (status, stdout), "{self:?}");
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?} in {self:?}");
        assert!(status == 0 || !self.stderr.is_empty(), "{self:?}");
    }
}
