//! The programs that dice-sum races against, and how each is found or built.

use std::path::Path;
use std::process::Command;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    Flint,
    PlainC,
    LoopsInC,
    Icepool,
    NumPy,
    /// Copies our finished output from a file, which shows what moving the bytes costs.
    Cat,
    /// This program, with another question.
    DiceSum,
    /// Does nothing, which shows what starting a process costs.
    True,
}

impl Program {
    /// The words that start it; none if it is not to be had. Prints its versions, or how to get it.
    pub fn find(self) -> Option<Vec<String>> {
        let (words, advice) = match self {
            Self::Flint => (
                flint_flags().and_then(|flags| compile("flint", &flags)),
                "FLINT 3 and GMP were not found, so their races are left out. To get them:
    micromamba create -p ./flint -c conda-forge libflint
    FLINT_PREFIX=$PWD/flint cargo bench --bench peers
An installation that pkg-config knows needs no variable.",
            ),
            Self::PlainC => (compile("plain", &[]), "cc was not found, so the races against C are left out."),
            Self::LoopsInC => (compile("loops", &[]), "cc was not found, so the loops in C are left out."),
            Self::Icepool => (
                Some(vec!["python3".into(), format!("{SOURCES}/icepool_driver.py")]),
                "icepool was not found, so its races are left out. To get it: pip install icepool",
            ),
            Self::NumPy => (
                Some(vec!["python3".into(), format!("{SOURCES}/numpy_driver.py")]),
                "NumPy was not found, so its race is left out. To get it: pip install numpy",
            ),
            Self::Cat => {
                let found = output(&mut piped(Command::new("cat").arg("/dev/null")));
                if found.is_none() {
                    println!("sh and cat were not found, so the races through a pipe are left out.");
                }
                return found.map(|_| vec!["cat".into()]);
            }
            Self::DiceSum => return Some(vec![env!("CARGO_BIN_EXE_dice-sum").into()]),
            Self::True => {
                let path = ["/bin/true", "/usr/bin/true"].into_iter().find(|path| Path::new(path).exists());
                return Some(vec![path.unwrap_or("true").into()]);
            }
        };
        let versions = words.as_ref().and_then(|words| output(command(words).arg("versions")));
        println!("{}", versions.as_deref().unwrap_or(advice).trim());
        versions.and(words)
    }
}

pub fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// The same command, with its output read from a pipe by `cat`.
pub fn piped(command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#""$@" | cat"#, "sh"]).arg(command.get_program()).args(command.get_args());
    shell
}

/// The stdout of a command that exists and succeeds.
pub fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

fn flint_flags() -> Option<Vec<String>> {
    let mut flags: Vec<String> = match std::env::var("FLINT_PREFIX") {
        Ok(prefix) => {
            vec![format!("-I{prefix}/include"), format!("-L{prefix}/lib"), "-lflint".into(), "-lgmp".into()]
        }
        Err(_) => {
            let found = output(Command::new("pkg-config").args(["--cflags", "--libs", "flint", "gmp"]))?;
            found.split_whitespace().map(String::from).collect()
        }
    };
    let folders = flags.iter().filter_map(|flag| flag.strip_prefix("-L"));
    let run_paths: Vec<String> = folders.map(|folder| format!("-Wl,-rpath,{folder}")).collect();
    flags.extend(run_paths);
    Some(flags)
}

fn compile(name: &str, flags: &[String]) -> Option<Vec<String>> {
    let program = format!("{}/peer-{name}", env!("CARGO_TARGET_TMPDIR"));
    let mut compiler = Command::new("cc");
    compiler.args(["-O2", &format!("{SOURCES}/{name}.c"), "-o", &program]).args(flags);
    compiler.status().ok()?.success().then(|| vec![program])
}
