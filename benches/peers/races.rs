//! The races, one a row.

use super::programs::Program;

pub struct Race {
    /// The word that picks this race, and others of its kind, on the command line.
    pub group: &'static str,
    /// The question as the table shows it.
    pub title: String,
    /// Our arguments.
    pub question: String,
    pub peer: Peer,
    /// The peer's arguments.
    pub job: String,
    pub check: Check,
    /// The least that the peer's time over ours should be.
    pub target: f64,
}

#[derive(Clone, Copy)]
pub struct Peer {
    pub name: &'static str,
    pub program: Program,
}

/// What must hold before a race is timed.
pub enum Check {
    SameBytes,
    /// The peer is only a yardstick, with an easier question; this is the answer to ours.
    Prints(&'static str),
    /// The peer rounds, and the table says on how many rows its digits are wrong.
    SameSums,
    /// The peer prints counts of dice that it cuts off, or nothing.
    Nothing,
}

const FLINT: Peer = Peer { name: "FLINT `fmpz_poly_pow`", program: Program::Flint };
const FLINT_MODULAR: Peer = Peer { name: "FLINT `nmod_poly_pow`", program: Program::Flint };
const GMP: Peer = Peer { name: "GMP `mpz_bin_uiui`", program: Program::Flint };
const GMP_SPLITTING: Peer = Peer { name: "GMP, binary splitting", program: Program::Flint };
const NUMPY: Peer = Peer { name: "NumPy FFT and `savetxt`", program: Program::NumPy };
const CAT: Peer = Peer { name: "`cat` of the finished file, both into a pipe", program: Program::Cat };
const TABLES: Peer = Peer { name: "C, factorial tables", program: Program::PlainC };
const TABLES_AS_YARDSTICK: Peer = Peer { name: "C, factorial tables, on 10^7 dice", ..TABLES };
const LOOP: Peer = Peer { name: "C, the textbook loop", program: Program::PlainC };
const GAME_IN_C: Peer = Peer { name: "C, the textbook loop", program: Program::LoopsInC };
const WINDOW_IN_C: Peer = Peer { name: "C, a sliding window", ..GAME_IN_C };
const BAND_IN_C: Peer = Peer { name: "C, banded elimination", ..GAME_IN_C };
const ICEPOOL: Peer = Peer { name: "icepool", program: Program::Icepool };
const BY_A_PRIME: Peer =
    Peer { name: "dice-sum, on the question modulo 1e9+7 above", program: Program::DiceSum };
const TRUE: Peer = Peer { name: "`true`", program: Program::True };

const PRIME: u64 = 1_000_000_007;
const TEN_MILLION_DICE: &str = "tables 10000000 6 35000000";
const HUGE_POOL: &str = "-d 123456789012345678 -t 432098761543209873 -m 1e9+7";
const ATTACKS: &str = "200d(r=d20;if(r=20,4d6+3,if(r>=8,2d6+3,0))) --all -p";

const READINGS: &str = "p=60d10;(p)kh3+(p)cs>=8-(p)cs1";
const CANCELLING: &str = "'a=14d10; b=14d10; each(f in a, f, a cs(f)-b cs(f))' --all -p";
const WALK: &str = "loop(x=100;if(abs(x-100)>99,x,again(x=x+d6-d6))) --all -p";
const RISK: &str = "loop(a=25;b=25;if(b=0,1,if(a=0,0,(x=(min(3,a))d6;y=(min(2,b))d6;two=min(a,b)>=2;\
    won=((x)kh1>(y)kh1)+two*(((x)kh2)kl1>(y)kl1);again(a=a-1-two+won,b=b-won))))) --all -p";
const PILES: &str = "loop(a=1;b=1;c=1;r=d(a+b+c);if(max(a,b,c)=100,0,\
    1+if(r<=a,again(a=a+1),if(r<=a+b,again(b=b+1),again(c=c+1))))) --mean";
const WINDOW: &str = "loop(s=0;if(s>=1000000,s,again(s=s+d1000000))) --at-least 1500000 -p";
const ROLLS: &str = "loop(x=0;if(x>=1000000,0,1+again(x=x+d6))) --mean";
const PLANE: &str = "loop(x=0;y=0;if(max(abs(x),abs(y))=50,0,\
    1+case(d4,1:again(x=x+1),2:again(x=x-1),3:again(y=y+1),4:again(y=y-1)))) --mean";
const BOARD: &str = "loop(x=0;left=1000;if(x=1000,1,if(left=0,0,again(x=1000-abs(1000-x-d10),left=left-1)))) \
    -t 1 --as residue -m 998244353";

#[rustfmt::skip]
pub fn all() -> Vec<Race> {
    let is_prime = |number: &u64| (2..*number).all(|divisor| !number.is_multiple_of(divisor));
    let coin = |step: u64| Fair { step, faces: 1_000_000 / step + 1 };
    vec![
        race("alike", "-d 10000 -f 6 --all", FLINT, "flint-all 10000 6", 10.0),
        race("alike", "-d 1000 -f 100 --all", FLINT, "flint-all 1000 100", 12.0),
        race("alike", "-d 1e6 -f 6 --all -m 1e9+7", FLINT_MODULAR, "flint-all-mod 1000000 6 1000000007", 20.0),
        race("alike", "-d 1e6 -f 6 --all -m 1e9", FLINT_MODULAR, "flint-all-mod 1000000 6 1000000000", 8.0),
        race("alike", "-d 10000 -f 6 -t 35000", FLINT, "flint-one 10000 6 35000", 12.0),
        race("alike", "-d 10000 -f 100 -t 505000", GMP, "gmp-one 10000 100 505000", 20.0),
        race("alike", "-d 1000 -f 1000 -t 500500", GMP, "gmp-one 1000 1000 500500", 1.0),
        race("alike", "-d 10000 -f 100 -t 505000", GMP_SPLITTING, "gmp-split 10000 100 505000", 1.0),
        race("alike", "-d 1e6 -f 6 -t 3500000", GMP_SPLITTING, "gmp-split 1000000 6 3500000", 2.0),

        race("chances", "-d 100000 -f 6 --all -p", NUMPY, "100000 6", 2.0).checked(Check::SameSums),

        race("pipes", "-d 10000 -f 6 --all", CAT, "", 0.5),
        race("pipes", "-d 1e6 -f 6 --all -m 1e9+7", CAT, "", 0.5),
        race("pipes", "-d 1e6 -f 6 --all -m 1e9", CAT, "", 0.3),

        race("primes", "-d 1e7 -f 6 -t 3.5e7 -m 1e9+7", TABLES, TEN_MILLION_DICE, 15.0),
        race("primes", "-d 5e8 -t 1.75e9 -m 1e9+7", TABLES_AS_YARDSTICK, TEN_MILLION_DICE, 1.0)
            .checked(Check::Nothing),
        race("primes", HUGE_POOL, TABLES_AS_YARDSTICK, TEN_MILLION_DICE, 0.1)
            .checked(Check::Prints("465233420")),
        race("primes", "-d 1e18 -t 3.5e18 -m 1e9", BY_A_PRIME, HUGE_POOL, 1.0).checked(Check::Prints("549657600")),
        race("primes", "-d 1e18 -t 3.5e18 -m 2^64", BY_A_PRIME, HUGE_POOL, 1.0).checked(Check::Prints("1212288973000194048")),

        unlike((1..=500).map(|faces| Fair { step: 1, faces }), 62_375, PRIME),
        unlike((1..=400).map(|k| Fair { step: 1, faces: scattered(125, k) }), 100_000, PRIME),
        unlike((1..=1000).map(|step| Fair { step, faces: 2 }), 250_250, PRIME),
        unlike((1..=100).map(|k| coin(scattered(100, k))), 1_000_000, PRIME),
        unlike((2..5000).filter(is_prime).map(|step| Fair { step, faces: 2 }), 774_000, 10u64.pow(16)),

        race("games", "50d100kh25 --all", ICEPOOL, "keep", 100.0),
        race("games", "100d6+100d8+100d20 --all", ICEPOOL, "mixed", 200.0),
        race("games", "20d10!!kh10 --all -p --at-most 200", ICEPOOL, "explode", 100.0),
        race("games", "(20d6)d20 --all -p", ICEPOOL, "rolled-count", 100.0),
        race("games", ATTACKS, ICEPOOL, "attacks", 100.0),

        race("pools", "matching(200d20) --all -p", ICEPOOL, "matching-chances", 100.0),
        race("pools", "straight(60d60) --all -p", ICEPOOL, "straight-chances", 100.0),
        race("pools", "sets(100d50,2) --all -p", ICEPOOL, "sets-chances", 100.0),
        race("pools", &format!("{READINGS} --all -p"), ICEPOOL, "readings-chances", 100.0),
        race("pools", "matching(200d20) --all", ICEPOOL, "matching", 10.0),
        race("pools", "straight(60d60) --all", ICEPOOL, "straight", 10.0),
        race("pools", "sets(100d50,2) --all", ICEPOOL, "sets", 10.0),
        race("pools", &format!("{READINGS} --all"), ICEPOOL, "readings", 10.0),

        race("hands", "pairs(20d10,20d10)cs1 --all -p", ICEPOOL, "pairs", 100.0),
        race("hands", CANCELLING, ICEPOOL, "each", 100.0),
        race("hands", "draw(60,[1..60:4]) --all -p", ICEPOOL, "draw", 100.0),

        race("loops", WALK, ICEPOOL, "walk", 100.0),
        race("loops", RISK, ICEPOOL, "risk", 100.0).titled("Risk, 25 armies against 25, --all -p"),
        race("loops", PILES, GAME_IN_C, "piles 100", 1.0 / 30.0).titled("Three piles of coins until one has 100, --mean"),
        race("loops", WINDOW, WINDOW_IN_C, "window 1000000", 1.0 / 30.0),
        race("loops", ROLLS, GAME_IN_C, "rolls 1000000", 1.0 / 30.0),
        race("loops", PLANE, BAND_IN_C, "plane 50", 1.0 / 10.0).titled("A walk on the plane to 50 from the centre, --mean"),
        race("loops", BOARD, GAME_IN_C, "board 1000 1000", 1.0 / 15.0).titled("1,000 squares in 1,000 rolls, as a residue"),

        race("start-up", "-d 30 -f 30 -t 500", TRUE, "", 1.0 / 1.8).checked(Check::Nothing),
    ]
}

fn race(group: &'static str, question: &str, peer: Peer, job: &str, target: f64) -> Race {
    let (title, question, job) = (question.into(), question.into(), job.into());
    Race { group, title, question, peer, job, check: Check::SameBytes, target }
}

impl Race {
    fn titled(self, title: &str) -> Self {
        Self { title: title.into(), ..self }
    }

    fn checked(self, check: Check) -> Self {
        Self { check, ..self }
    }
}

/// Somewhere in the `k`-th stretch of `width` numbers, so that the sizes share no pattern.
fn scattered(width: u64, k: u64) -> u64 {
    width * k - k * k * k % 97
}

/// A die that shows 0, `step`, twice that and so on.
struct Fair {
    step: u64,
    faces: u64,
}

fn unlike(dice: impl Iterator<Item = Fair>, sum: u64, modulus: u64) -> Race {
    let (mut terms, mut job) = (Vec::new(), format!("loop {sum} {modulus}"));
    for Fair { step, faces } in dice {
        job += &format!(" {step}:{faces}");
        terms.push(match (step, faces) {
            (2.., 2) => format!("d[0,{step}]"),
            (1, _) => format!("d[0..{}]", faces - 1),
            _ => format!("{step}*d[0..{}]", faces - 1),
        });
    }
    let flags = format!("-t {sum} -m {modulus}");
    let title = format!("{}+...+{} {flags}", terms[..2].join("+"), terms[terms.len() - 1]);
    Race { title, ..race("unlike", &format!("{} {flags}", terms.join("+")), LOOP, &job, 3.0) }
}
