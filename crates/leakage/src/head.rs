//! Where the sensors are, and what each measures.

use std::f64::consts::TAU;

/// The part of the field that a sensor measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    /// Away from the steel: along a rope's radius, or normal to a belt.
    Radial,
    /// Along the rope or belt.
    Axial,
    /// Round the rope, or across the belt.
    Tangential,
}

/// The steel, seen end on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Section {
    /// A rope of this radius, inside rings of evenly spaced sensors.
    Rope { radius: f64 },
    /// A belt, under rows of sensors this far apart.
    Belt { sensor_pitch: f64 },
}

/// One sensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// The place under it, from the first sensor's: round the rope's surface, or across the belt.
    pub side: f64,
    /// What it measures.
    pub component: Component,
    /// What it multiplies the field by; below 0 if it points the other way.
    pub gain: f64,
}

/// The sensors around a rope or over a belt.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// What they look at.
    pub section: Section,
    /// From the rope's surface, or the belt's cords.
    pub lift_off: f64,
    /// One for each channel.
    pub sensors: Vec<Sensor>,
}

/// From a place in the steel to a sensor, in that sensor's directions: tangential, then radial.
pub(crate) struct Offset {
    pub to_sensor: [f64; 2],
    /// Its derivatives by the place's side and depth.
    pub by_side: [f64; 2],
    pub by_depth: [f64; 2],
}

impl Head {
    /// One ring or row of so many sensors for each of the `components`, all with a gain of 1.
    pub fn new(section: Section, lift_off: f64, components: &[Component], each: usize) -> Self {
        let pitch = match section {
            Section::Rope { radius } => TAU * radius / each as f64,
            Section::Belt { sensor_pitch } => sensor_pitch,
        };
        let row = |&component| {
            (0..each).map(move |at| Sensor { side: at as f64 * pitch, component, gain: 1.0 })
        };
        Self { section, lift_off, sensors: components.iter().flat_map(row).collect() }
    }

    /// The same head, running the other way.
    pub fn reversed(&self) -> Self {
        let mut head = self.clone();
        let odd = head.sensors.iter_mut().filter(|it| it.component != Component::Axial);
        odd.for_each(|sensor| sensor.gain = -sensor.gain);
        head
    }

    /// The shorter way from one side to another.
    pub(crate) fn across(&self, from: f64, to: f64) -> f64 {
        match self.section {
            Section::Rope { radius } => {
                let round = TAU * radius;
                to - from - round * ((to - from) / round).round()
            }
            Section::Belt { .. } => to - from,
        }
    }

    /// From one sensor to the next in its ring or row; 0 if it is alone there.
    pub fn pitch(&self) -> f64 {
        self.sensors.get(1).map_or(0.0, |second| second.side - self.sensors[0].side)
    }

    pub(crate) fn offset(&self, sensor: &Sensor, side: f64, depth: f64) -> Offset {
        match self.section {
            Section::Rope { radius } => {
                let ((sin, cos), inner) =
                    (((sensor.side - side) / radius).sin_cos(), radius - depth);
                Offset {
                    to_sensor: [inner * sin, radius + self.lift_off - inner * cos],
                    by_side: [-inner * cos / radius, -inner * sin / radius],
                    by_depth: [-sin, cos],
                }
            }
            Section::Belt { .. } => Offset {
                to_sensor: [sensor.side - side, self.lift_off + depth],
                by_side: [-1.0, 0.0],
                by_depth: [0.0, 1.0],
            },
        }
    }
}
