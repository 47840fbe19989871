//! Runs the command in a scratch folder.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::PathBuf;
use std::process::{Command, Output};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// `line` is the arguments, with spaces between.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cordscan"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn with_status(&self, line: &str, status: i32) -> Output {
        let output = self.command(line).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    /// What a command that must succeed prints.
    pub fn run(&self, line: &str) -> String {
        String::from_utf8(self.with_status(line, 0).stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Runs one of the checks of `in_browser.py`, which must pass.
    pub fn in_browser(&self, arguments: &[&str]) {
        let mut python =
            Command::new(std::env::var("CORDSCAN_PYTHON").expect("CORDSCAN_PYTHON is not set"));
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/in_browser.py"));
        assert!(python.args(arguments).current_dir(&self.0).status().unwrap().success());
    }

    /// The command must fail, and say `cause`.
    pub fn refuse(&self, line: &str, cause: &str) {
        let message = String::from_utf8(self.with_status(line, 2).stderr).unwrap();
        assert!(message.contains(cause), "{line}: {message}");
    }
}
