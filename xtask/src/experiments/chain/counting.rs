//! Broken wires and cords, counted by the fit of their field.

use anyhow::Result;
use cordscan_inspect::{
    AssetKind, Calibrate, Calibration, Component, Count, Finding, Geometry, Inspector, Known,
};
use cordscan_inspect::{Error, Layout, Recording, RopeSetup, Samples, Score, Truth};
use cordscan_sim::{Asset, Belt, Damage, Effects, Rope, Run};

use super::Simulated;
use crate::experiments::{Inputs, each};
use crate::results::{Cell, Section, Table};

/// The breaks in each case, and the sound length between two.
const BREAKS: usize = 120;
const APART_M: f64 = 0.35;
const COLUMNS: [&str; 6] = ["case", "breaks", "found", "exact (%)", "in range (%)", "mean width"];

/// With cuts and splices, and sensors that are less than a lift-off apart.
fn belt(length_m: f64) -> Belt {
    Belt { length_m, sensors: 24, clear_m: 2.5, mix: [1.0, 4.0, 0.0], ..Belt::default() }
}

/// The default rope's head, or that belt's.
#[derive(Clone, Copy)]
pub(crate) enum Head {
    Rope,
    Belt,
}

impl Head {
    fn profiled(self, simulated: &Simulated) -> Samples {
        let Rope { diameter_m, lift_off_m, .. } = Rope::default();
        let (asset, lift_off_m, rope) = match self {
            Self::Rope => (AssetKind::Rope, lift_off_m, Some(RopeSetup { diameter_m, lift_off_m })),
            Self::Belt => (AssetKind::Belt, Belt::default().lift_off_m, None),
        };
        let layout = Layout {
            asset: Some(asset),
            lift_off_m: Some(lift_off_m),
            rope,
            ..simulated.samples.layout
        };
        Samples { layout, ..simulated.samples.clone() }
    }

    pub fn calibrate(self, recordings: &[Simulated]) -> Result<Calibration> {
        let (belt, cord_pitch_m) = (belt(0.0), Belt::CORD_PITCH_M);
        let sensor_pitch_m = belt.width_m / belt.sensors as f64;
        let first_sensor_m = (sensor_pitch_m - cord_pitch_m) / 2.0;
        let (geometry, components) = match self {
            Self::Rope => (
                Geometry::Rope { diameter_m: Rope::default().diameter_m },
                vec![Component::Axial, Component::Radial, Component::Tangential],
            ),
            Self::Belt => (
                Geometry::Belt {
                    cords: belt.cords(),
                    cord_pitch_m,
                    sensor_pitch_m,
                    first_sensor_m,
                },
                Vec::new(),
            ),
        };
        let mut known = Vec::new();
        for (recording, one) in recordings.iter().enumerate() {
            let truth =
                |broken| if broken > 0 { Truth::Broken(broken as u32) } else { Truth::Splice };
            let labels = one.labels.iter().zip(&one.broken);
            known.extend(labels.map(|(label, &broken)| Known {
                recording,
                span: label.span.clone(),
                truth: truth(broken),
            }));
        }
        let samples = Vec::from_iter(recordings.iter().map(|one| self.profiled(one)));
        let recordings = Vec::from_iter(samples.iter().map(|one| one as &dyn Recording));
        let calibrate = Calibrate { geometry, components };
        // A label that is refused, as one of a break too faint to show is, gets left out.
        loop {
            match calibrate.run(&recordings, &[], &known) {
                Err(Error::Known { known: at, .. }) => known.remove(at),
                other => return Ok(other?),
            };
        }
    }

    fn findings(self, simulated: &Simulated, calibration: &Calibration) -> Result<Vec<Finding>> {
        let samples = self.profiled(simulated);
        Ok(Inspector::new(samples.layout, None)?
            .with_calibration(Some(calibration))?
            .read(&samples)?
            .findings)
    }

    /// Each label's true count, and its finding if it has one.
    pub fn measure(
        self,
        simulated: &Simulated,
        calibration: &Calibration,
    ) -> Result<Vec<(usize, Option<Finding>)>> {
        let findings = self.findings(simulated, calibration)?;
        let matches = Score::of(&findings, &simulated.labels).matches.into_iter();
        Ok(simulated
            .broken
            .iter()
            .copied()
            .zip(matches.map(|at| Some(findings[at?].clone())))
            .collect())
    }
}

/// A miss counts as 0, with a range of 0.
pub(crate) fn count_of(finding: Option<&Finding>) -> Count {
    finding.and_then(|it| it.measurement.as_ref()).map(|it| it.broken).unwrap_or_default()
}

fn cells(counts: &[(usize, Option<Finding>)]) -> [Cell; 5] {
    let mean = |of: &dyn Fn(f64, Count) -> f64| {
        counts
            .iter()
            .map(|(truth, finding)| of(*truth as f64, count_of(finding.as_ref())))
            .sum::<f64>()
            / counts.len() as f64
    };
    [
        counts.len().into(),
        counts.iter().filter(|it| it.1.is_some()).count().into(),
        (100.0 * mean(&|truth, count| f64::from(count.estimate == truth))).into(),
        (100.0 * mean(&|truth, count| f64::from((count.low..=count.high).contains(&truth)))).into(),
        mean(&|_, count| count.high - count.low).into(),
    ]
}

pub fn against_conditions(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "All of these simulated runs have the effects that the fit doesn't model: spread charges, sensors of \
         finite size, a rope off centre or a belt that wanders, and gains that differ from run to run. Each head \
         is calibrated once, on another run. The first rope has 1 to 4 wires with gaps of 6 to 11 mm, and one \
         break in seven in inner wires. In the others, one thing differs from outer wires with a gap of 8 mm at \
         the usual noise, which is 6% of one wire's peak; the lift-off is 10 mm. A missed break counts as wrong, \
         and as out of range.",
    );
    let seed = |task| inputs.seed_for(task);
    let usual = |asset: Asset, run, task| {
        Simulated::new(asset.with_effects(Effects::usual(), seed(task))?, run, seed(task))
    };
    let rope = |length_m, task| {
        usual(
            Rope { length_m, clear_m: 0.5, ..Rope::default() }.build(seed(task))?,
            Run::rope(),
            task,
        )
    };
    let calibration = Head::Rope.calibrate(&[rope(12.0, 0)?])?;
    let mut table = Table::new("Broken wires (simulated)", COLUMNS);
    table.row(
        "a rope with inner and outer breaks",
        cells(&Head::Rope.measure(&rope(100.0, 1)?, &calibration)?),
    );

    let cases = [
        ("outer wires", 8.0, 0.0, 1.0),
        ("a gap of 2 mm", 2.0, 0.0, 1.0),
        ("a gap of 4 mm", 4.0, 0.0, 1.0),
        ("a gap of 16 mm", 16.0, 0.0, 1.0),
        ("4 mm deep", 8.0, 4.0, 1.0),
        ("8 mm deep", 8.0, 8.0, 1.0),
        ("half the noise", 8.0, 0.0, 0.5),
        ("twice the noise", 8.0, 0.0, 2.0),
    ];
    let measured = each(
        &Vec::from_iter(cases.into_iter().zip(2..)),
        |&((_, gap_mm, depth_mm, noise), task)| {
            let sound =
                Rope { length_m: APART_M * (BREAKS + 1) as f64, clear_m: 1e5, ..Rope::default() };
            let (mut asset, mut truths) = (sound.build(0)?, Vec::new());
            for at in 1..=BREAKS {
                let (at_m, breaks) = (APART_M * at as f64, 1 + at % 4);
                let damage =
                    Damage::Sized { at_m, breaks, gap_m: gap_mm / 1e3, depth_m: depth_mm / 1e3 };
                asset.add_damage(&damage, seed(1000 * task + at))?;
                truths.push((at_m, breaks));
            }
            let run = usual(asset, Run { noise: noise * Run::rope().noise, ..Run::rope() }, task)?;
            let findings = Head::Rope.findings(&run, &calibration)?;
            let found = |at_m: f64| {
                findings.iter().find(|it| {
                    it.place.along.start - 0.02 < at_m && at_m < it.place.along.end + 0.02
                })
            };
            Ok(Vec::from_iter(
                truths.into_iter().map(|(at_m, breaks)| (breaks, found(at_m).cloned())),
            ))
        },
    )?;
    cases.iter().zip(measured).for_each(|(case, counts)| table.row(case.0, cells(&counts)));
    section.tables.push(table);

    let belt = |length_m, task| usual(belt(length_m).build(seed(task))?, Run::belt(), task);
    let counts =
        Head::Belt.measure(&belt(400.0, 20)?, &Head::Belt.calibrate(&[belt(60.0, 21)?])?)?;
    let (splices, cuts): (Vec<_>, Vec<_>) = counts.into_iter().partition(|it| it.0 == 0);
    let mut table = Table::new("Broken cords, under 24 sensors for 40 cords (simulated)", COLUMNS);
    table.row("1 to 3 cords, staggered and partly cut", cells(&cuts));
    table.row("sound splices, which have none", cells(&splices));
    section.tables.push(table);
    Ok(section)
}
