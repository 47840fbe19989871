//! The Python process in which the peers run.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

/// One run of one side.
pub struct Lap {
    pub seconds: f64,
    pub answer: Vec<f64>,
}

pub struct Python {
    worker: Child,
    answers: BufReader<ChildStdout>,
    scratch: TempDir,
}

impl Python {
    /// Installs the peers in an environment under `folder`, and starts the worker.
    pub fn start(folder: &Path) -> Result<Self> {
        let (scripts, environment) = (crate::root().join("xtask/peers"), folder.join("python"));
        let (system, own) =
            if cfg!(windows) { ("python", "Scripts/python") } else { ("python3", "bin/python") };
        let python = environment.join(own);
        eprintln!("installing the peers in {}", environment.display());
        complete(Command::new(system).args(["-m", "venv"]).arg(&environment))?;
        let install = || {
            let mut pip = Command::new(&python);
            pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
            pip
        };
        complete(install().arg("-r").arg(scripts.join("requirements.txt")))?;
        eprintln!("building our own package for it");
        complete(install().arg(crate::root().join("crates/python")))?;

        let scratch = TempDir::new_in(folder)?;
        let mut worker = Command::new(python)
            .arg("-B")
            .arg(scripts.join("worker.py"))
            .current_dir(&scratch)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(worker.stdout.take().context("the worker has no output")?);
        Ok(Self { worker, answers, scratch })
    }

    /// A path in the worker's folder, which is deleted at the end.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Leaves an array for the worker to load.
    pub fn share(&self, name: &str, values: impl IntoIterator<Item = f64>) -> Result<()> {
        let bytes: Vec<u8> = values.into_iter().flat_map(f64::to_ne_bytes).collect();
        Ok(std::fs::write(self.path(name), bytes)?)
    }

    /// An array that the worker has left.
    pub fn fetch(&self, name: &str) -> Result<Vec<f64>> {
        Ok(std::fs::read(self.path(name))?
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f64::from_ne_bytes)
            .collect())
    }

    /// Calls one of the worker's functions.
    pub fn call(&mut self, job: &str, arguments: &Value) -> Result<Lap> {
        let requests = self.worker.stdin.as_mut().context("the worker has no input")?;
        writeln!(requests, "{}", json!([job, arguments]))?;
        let mut line = String::new();
        ensure!(self.answers.read_line(&mut line)? > 0, "the peer failed at {job}; see above");
        let (seconds, answer) = serde_json::from_str(&line)?;
        Ok(Lap { seconds, answer })
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.worker.wait();
    }
}

/// Runs a command, which must succeed.
pub fn complete(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("can't run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Builds the command, and returns its path.
pub fn built_command() -> Result<PathBuf> {
    let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
    let build = ["build", "--release", "--package", "cordscan-cli"];
    complete(Command::new(cargo).args(build).current_dir(crate::root()))?;
    Ok(std::env::current_exe()?.with_file_name("cordscan"))
}
