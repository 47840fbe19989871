//! The model and the rules that `inspect` and `compare` judge a run by.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cordscan_inspect::{Inspection, Model, Splice, Standing};

use crate::args::{Judge, Read};
use crate::input::Input;
use crate::model_file::{Kind, ModelFile};
use crate::output;
use crate::rules::{Rules, Verdicts};

pub struct Judging {
    pub model_file: Option<(PathBuf, ModelFile)>,
    pub rules: Option<Rules>,
    looped: bool,
}

/// How a command ended, if it was without an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    LimitReached,
}

impl Exit {
    pub fn after(verdicts: Option<&Verdicts>) -> Self {
        match verdicts.map(Verdicts::worst) {
            Some(Standing::Reached) => return Self::LimitReached,
            Some(Standing::NeedsReview) => {
                output::warn("warning: a rule needs review; this is not a pass")
            }
            _ => {}
        }
        Self::Done
    }
}

impl Judging {
    /// It first checks that none of the `outputs` would replace what is read.
    pub fn load<'a>(
        args: &'a Judge,
        read: &Read,
        recordings: impl IntoIterator<Item = &'a PathBuf>,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        let inputs = recordings.into_iter().chain(&args.model).chain(&args.rules);
        output::check_outputs(outputs, &inputs.map(PathBuf::as_path).collect::<Vec<_>>())?;
        let load = |path: &Path| ModelFile::load(path).map(|file| (path.to_owned(), file));
        let model_file = args.model.as_deref().map(load).transpose()?;
        if let Some((_, ModelFile { kind: Kind::Table { .. }, .. })) = model_file {
            bail!("this model was trained on a table; use it with `cordscan predict`");
        }
        let judging = Self { model_file, rules: None, looped: args.looped };
        let rules =
            args.rules.as_deref().map(|path| Rules::load(path, judging.model(), read.diameter));
        Ok(Self { rules: rules.transpose()?, ..judging })
    }

    fn parts(&self) -> Option<(&[String], &Model)> {
        match &self.model_file.as_ref()?.1.kind {
            Kind::Recordings { channels, model } => Some((channels, model)),
            Kind::Table { .. } => None,
        }
    }

    pub fn model(&self) -> Option<&Model> {
        self.parts().map(|(_, model)| model)
    }

    /// The model's channels; none without one.
    pub fn order(&self) -> &[String] {
        self.parts().map_or(&[], |(channels, _)| channels)
    }

    pub fn check_axis(&self, input: &Input) -> Result<()> {
        ensure!(
            self.rules.is_none() || input.unit() == "m",
            "--rules needs positions; give --spacing, or --speed"
        );
        Ok(())
    }

    /// A loop whose length isn't known is taken to be as long as the run.
    pub fn judge(
        &self,
        run: &Inspection,
        splices: &[Splice],
        loop_m: Option<f64>,
    ) -> Result<Option<Verdicts<'_>>> {
        let whole = run.covered.as_ref().map(|place| place.along.end - place.along.start);
        self.rules
            .as_ref()
            .map(|rules| rules.judge(run, splices, loop_m.or(whole).filter(|_| self.looped)))
            .transpose()
    }
}
