//! From arguments to the library's settings.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cordscan::data::Scaling;
use cordscan::io::{self, Options};
use cordscan::multiclass::{self, Order};
use cordscan::{
    Columns, Model, Offset, Profile, Reading, Review, Rules, Simulation, Train, Unit, quantity,
};

use crate::args::{
    Asset, Classifier, Decimal, Format, Judge, Kernel, Learn, Read, Scale, Simulate, Strategy, Task,
};

impl Format {
    pub fn options(&self) -> Options {
        let decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => io::Decimal::Point,
            Decimal::Comma => io::Decimal::Comma,
        });
        let (encoding, part) = (self.encoding.clone(), self.part.clone());
        Options { encoding, separator: self.separator, decimal, part, ..Options::default() }
    }
}

impl Read {
    /// The flags, and what they leave open from the profile.
    pub fn reading(&self) -> Result<Reading> {
        let (reading, profile) = self.with_profile()?;
        profile.as_ref().map(Profile::single).transpose()?;
        Ok(reading)
    }

    /// The same for a profile of any number of ropes, and that profile.
    pub fn with_profile(&self) -> Result<(Reading, Option<Profile>)> {
        let profile = match (self.profile.as_ref().map(Profile::open).transpose()?, &self.only) {
            (Some(profile), Some(name)) => Some(profile.only(name)?),
            (profile, _) => profile,
        };
        Ok((
            profile.iter().fold(self.flags(), |flags, profile| flags.or(&profile.reading)),
            profile,
        ))
    }

    pub fn flags(&self) -> Reading {
        let (sample, big_endian) = self.raw.unzip();
        Reading {
            spacing_m: self.spacing,
            rate_hz: self.rate,
            speed_m_s: self.speed,
            time: self.time.clone(),
            position: self.position.clone(),
            position_unit_m: self.position_unit,
            channels: self.channels.clone(),
            diameter_m: self.diameter,
            lift_off_m: self.lift_off,
            format: Options {
                raw: sample.zip(self.raw_channels.map(usize::from)),
                big_endian: big_endian.unwrap_or_default(),
                ..self.format.options()
            },
            ..Reading::default()
        }
    }
}

/// The files that a run is read and judged by.
pub struct Judging {
    pub reading: Reading,
    profile: Option<Profile>,
    model: Option<Model>,
    rules: Option<Rules>,
    looped: bool,
    threshold: Option<f64>,
}

impl Judge {
    pub fn files<'a>(&'a self, read: &'a Read) -> impl Iterator<Item = &'a PathBuf> {
        self.model.iter().chain(&self.rules).chain(&read.profile)
    }

    pub fn open(&self, read: &Read) -> Result<Judging> {
        let (reading, profile) = read.with_profile()?;
        let model = self.model.as_ref().map(Model::open).transpose()?;
        let rules = self.rules.as_ref().map(Rules::open).transpose()?;
        let judging = Judging {
            reading,
            profile,
            model,
            rules,
            looped: self.looped,
            threshold: self.threshold,
        };
        judging.judge().check(&judging.reading)?;
        Ok(judging)
    }
}

/// From `--offset` and `--reversed`.
pub fn offset(text: &Option<String>, reversed: bool, axis: Unit) -> Result<Option<Offset>> {
    let distance =
        text.as_ref().map(|text| quantity::offset(text, axis)).transpose().context("--offset")?;
    Ok(distance.map(|distance| Offset { distance, reversed }))
}

impl Judging {
    pub fn review(&self, path: &Option<PathBuf>) -> Result<Option<Review>> {
        Ok(path.as_ref().map(|path| Review::open(path, &self.reading)).transpose()?)
    }

    pub fn judge(&self) -> cordscan::Judge<'_> {
        let Self { profile, model, rules, looped, threshold, .. } = self;
        let (profile, model, rules) = (profile.as_ref(), model.as_ref(), rules.as_ref());
        cordscan::Judge { profile, model, rules, looped: *looped, threshold: *threshold }
    }
}

impl Learn {
    pub fn train(&self) -> Train {
        let classifier = match self.classifier {
            Some(Classifier::Elm) => cordscan::Classifier::Elm,
            Some(Classifier::Svm) | None => cordscan::Classifier::Svm,
        };
        let strategy = self.strategy.map(|strategy| match strategy {
            Strategy::OneVsOne => multiclass::Strategy::OneVsOne,
            Strategy::OneVsRest => multiclass::Strategy::OneVsRest,
            Strategy::Skewed => multiclass::Strategy::Skewed(Order::Centres),
            Strategy::BalancedTree => multiclass::Strategy::BalancedTree,
        });
        let scaling = self.scale.map(|scale| match scale {
            Scale::Standard => Scaling::Standard,
            Scale::Minmax => Scaling::MinMax,
            Scale::None => Scaling::None,
        });
        let kernel = self.kernel.map(|kernel| match kernel {
            Kernel::Rbf => multiclass::Kernel::Auto,
            Kernel::Linear => multiclass::Kernel::Linear,
            Kernel::Wavelet => multiclass::Kernel::Wavelet { gamma: 1.0 },
        });
        Train {
            classifier,
            strategy,
            kernel,
            c: self.c,
            gamma: self.gamma,
            scaling,
            seed: self.seed,
        }
    }

    /// `None` if the files are recordings.
    pub fn columns(&self) -> Option<Columns> {
        Some(Columns {
            target: self.target.clone()?,
            ignore: self.ignore.clone(),
            group: self.group.clone(),
            task: self.task.map(|task| match task {
                Task::Classification => cordscan::Task::Classification,
                Task::Regression => cordscan::Task::Regression,
            }),
        })
    }
}

impl Simulate {
    pub fn simulation(&self) -> Simulation {
        let asset = match self.asset {
            Asset::Belt => cordscan::Asset::Belt,
            Asset::Rope => cordscan::Asset::Rope,
        };
        Simulation {
            asset,
            seed: self.seed,
            length_m: self.length,
            later: self.later,
            sized: self.sized,
        }
    }
}
