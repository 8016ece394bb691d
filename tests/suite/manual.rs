//! Runs the examples in the README and the manual.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines up to the next one
//! are what it prints, stdout and stderr together. `$ cat FILE` makes the file that it shows.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, finish};

fn examples(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .map(|example| example.split_once('\n').unwrap_or((example, "")))
        .collect()
}

#[test]
fn the_examples_print_what_the_pages_show() {
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let mut ran = 0;
    for page in pages {
        let scratch = tempfile::tempdir().unwrap();
        for (line, shown) in examples(&fs::read_to_string(&page).unwrap()) {
            if let Some(file) = line.strip_prefix("cat ") {
                fs::write(scratch.path().join(file), format!("{shown}\n")).unwrap();
                continue;
            }
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &format!("exec 2>&1; {line}")])
                .current_dir(&scratch)
                .env("PATH", &path)
                .env("LC_ALL", "C.UTF-8");
            assert_eq!(finish(shell, b"").stdout.trim_end(), shown.trim_end(), "{}: {line}", page.display());
            ran += 1;
        }
    }
    assert!(ran >= 20, "only {ran} examples were found");
}
