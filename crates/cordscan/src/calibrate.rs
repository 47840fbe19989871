//! Calibrates a profile on recordings of a test rope or belt.

use std::path::{Path, PathBuf};

use cordscan_inspect::{self as chain, Known, Truth, names_a_splice};
use cordscan_io::{self as io, Options, SizedLabel, folded};

use crate::error::{Error, Result, about, ensure, invalid};
use crate::labelled::span;
use crate::{
    AssetData, Calibration, FileKind, Input, Output, Profile, Reading, Recording, toml_file,
    with_labels_beside,
};

/// How a calibrated profile's first line starts. A checksum of the rest follows.
const HEADING: &str = "# Calibrated by cordscan. Checksum: ";

/// How to calibrate a profile.
#[derive(Clone, Debug)]
pub struct Calibrate<'a> {
    /// It needs the lift-off, and each asset's diameter or its cords and pitches.
    pub profile: &'a Profile,
    /// How to read the recordings, where that isn't as the profile says.
    pub reading: Reading,
    /// Such as `2026-03-01`. Default: today.
    pub date: Option<String>,
}

/// A profile with new calibrations.
#[derive(Clone, Debug)]
pub struct Calibrated {
    /// The profile, as it reads back from its text.
    pub profile: Profile,
    /// What was found for each asset, in a line each.
    pub summary: Vec<String>,
    text: String,
}

impl<'a> Calibrate<'a> {
    /// With the profile's own way of reading, and today's date.
    pub fn new(profile: &'a Profile) -> Self {
        Self { profile, reading: Reading::default(), date: None }
    }

    /// Each recording has its [labels file](crate::labels_path) beside it, whose columns `broken` and `area_loss`
    /// give the known defects. Of several ropes, those that the column `asset` names are calibrated.
    pub fn run(&self, recordings: &[impl AsRef<Path>]) -> Result<Calibrated> {
        self.run_on(&with_labels_beside(recordings))
    }

    /// The same, with a labels file named for each.
    pub fn run_on(&self, inputs: &[(Input, PathBuf)]) -> Result<Calibrated> {
        let name = Path::new(&self.profile.file.name);
        about(name, || {
            ensure!(!self.profile.assets.is_empty(), "a calibration needs an [[asset]]");
            self.profile.assets.iter().try_for_each(|asset| asset.geometry().map(drop))
        })?;
        let date = match &self.date {
            Some(text) => crate::quantity::date(text)?,
            None => jiff::Zoned::now().date(),
        };
        let labels: Vec<Vec<SizedLabel>> =
            inputs.iter().map(|(input, path)| self.labels(input, path)).collect::<Result<_>>()?;
        let (mut calibrations, mut summary) = (Vec::new(), Vec::new());
        for asset in &self.profile.assets {
            let is_own = |label: &SizedLabel| {
                label
                    .asset
                    .as_deref()
                    .zip(asset.name.as_deref())
                    .is_none_or(|(a, b)| folded(a) == folded(b))
            };
            let own =
                labels.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, it)));
            let known = Vec::from_iter(
                own.filter(|it| is_own(it.1)).flat_map(|(at, label)| known(at, label)),
            );
            let title = asset.name.as_deref().unwrap_or("The asset");
            if known.is_empty() && self.profile.assets.len() > 1 {
                summary.push(format!("{title}: no label names it, so it is left as it was."));
                continue;
            }
            let calibration = self.calibrate(asset, inputs, &known, date.to_string())?;
            summary.push(format!("{title}: {} known defects; {calibration}.", known.len()));
            calibrations.push((asset, calibration));
        }
        ensure!(!calibrations.is_empty(), "no label has a number under broken, or under area_loss");
        let text = about(name, || self.profile.text_with(&calibrations))?;
        let text = with_heading(without_heading(&text));
        Ok(Calibrated { profile: Profile::from_bytes(name, text.as_bytes())?, summary, text })
    }

    fn labels(&self, recording: &Input, path: &Path) -> Result<Vec<SizedLabel>> {
        let assets = &self.profile.assets;
        if recording.array.is_none() {
            about(&recording.path, || Ok(std::fs::metadata(&recording.path)?))?;
        }
        ensure!(path.exists(), "there is no {}; list the known defects in it", path.display());
        let encoding = self.reading.clone().or(&self.profile.reading).format.encoding;
        about(path, || {
            let labels = io::read_sized_labels(path, &Options { encoding, ..Options::default() })?;
            for label in labels.iter().filter(|_| assets.len() > 1) {
                let name = label.asset.as_deref().ok_or_else(|| {
                    invalid!("line {}: say under asset which rope it is in", label.line)
                })?;
                self.profile
                    .only(name)
                    .map_err(|cause| invalid!("line {}: {cause}", label.line))?;
            }
            Ok(labels)
        })
    }

    /// Each known defect comes with its line.
    fn calibrate(
        &self,
        asset: &AssetData,
        inputs: &[(Input, PathBuf)],
        known: &[(Known, u64)],
        date: String,
    ) -> Result<Calibration> {
        let reading = self.reading.clone().or(&self.profile.of(asset).reading);
        let open =
            || inputs.iter().map(|(input, _)| input.open(&reading)).collect::<Result<Vec<_>>>();
        let (mut recordings, mut areas) =
            (open()?, if asset.lma.is_some() { open()? } else { Vec::new() });
        let names = recordings.first().map(Recording::channel_names).unwrap_or_default();
        recordings.iter_mut().for_each(|recording| recording.arrange(&names));
        areas.iter_mut().for_each(|recording| _ = recording.show_areas(true));
        let [lf, lma] = [&recordings, &areas]
            .map(|all| Vec::from_iter(all.iter().map(|it| it as &dyn chain::Recording)));

        let how = chain::Calibrate { geometry: asset.geometry()?, components: asset.axes.clone() };
        let defects = Vec::from_iter(known.iter().map(|it| it.0.clone()));
        let scales = how.run(&lf, &lma, &defects).map_err(|error| match error {
            chain::Error::Known { known: at, cause } => {
                let (Known { recording, .. }, line) = &known[at];
                invalid!("line {line}: this label {cause}").in_file(&inputs[*recording].1)
            }
            chain::Error::InRecording { index, source } => recordings[index].blame(*source),
            other => Error::from(other),
        })?;
        let origins = || recordings.iter().map(Recording::origin);
        let (source, simulated) =
            (origins().map(|it| it.name()).collect(), origins().any(|it| it.simulated));
        Ok(Calibration { date, source, simulated, scales })
    }
}

/// What a label of some recording says, with its line. One without a size says nothing, unless it is a splice.
fn known(recording: usize, it: &SizedLabel) -> impl Iterator<Item = (Known, u64)> {
    let broken = it.broken.filter(|&count| count > 0).map(Truth::Broken);
    let splice = (names_a_splice(&it.label.class) && broken.is_none()).then_some(Truth::Splice);
    let truths = [broken, it.area_loss.filter(|&loss| loss != 0.0).map(Truth::AreaLoss), splice];
    truths
        .into_iter()
        .flatten()
        .map(move |truth| (Known { recording, span: span(&it.label.span), truth }, it.line))
}

impl Calibrated {
    /// A calibrated profile, as an output. One that has since been edited isn't one.
    pub const KIND: FileKind = FileKind { name: "a calibrated profile", is_own: is_unedited };

    /// The content of its file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Writes the profile to a file.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        output.into().save(Self::KIND, self.text.as_bytes())
    }
}

fn with_heading(text: &str) -> String {
    format!("{HEADING}{:08x}\n{text}", crc32fast::hash(text.as_bytes()))
}

fn without_heading(text: &str) -> &str {
    text.strip_prefix(HEADING).and_then(|rest| rest.split_once('\n')).map_or(text, |it| it.1)
}

fn is_unedited(path: &Path) -> bool {
    let text = toml_file::read(path).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.is_some_and(|text| with_heading(without_heading(&text)) == text)
}
