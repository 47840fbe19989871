//! Random recordings in random dialects of text: every row and every column of numbers is read or reported.
//! `CORDSCAN_DRAWS` sets how many.

mod common;

use common::{draws, try_read};
use cordscan_io::Coordinate;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

struct Dialect {
    separator: &'static str,
    has_commas: bool,
    quotes: bool,
    trails: bool,
    unit: &'static str,
    missing: &'static str,
}

impl Dialect {
    fn draw(rng: &mut ChaCha8Rng) -> Self {
        let separator = *[",", ";", "\t", "|", " ", "   ", ", "].choose(rng).unwrap();
        let is_blank = separator.starts_with(' ');
        let missing = &["NaN", "#N/A", "OVERLOAD", "", ""][..if is_blank { 3 } else { 5 }];
        Self {
            separator,
            has_commas: !separator.contains(',') && rng.random_bool(0.3),
            quotes: separator.len() == 1 && rng.random_bool(0.1),
            trails: rng.random_bool(0.15),
            unit: if rng.random_bool(0.15) { ["mV", " mV"][usize::from(!is_blank)] } else { "" },
            missing: missing.choose(rng).unwrap(),
        }
    }

    fn number(&self, value: f64) -> String {
        format!("{value:.4}").replace('.', if self.has_commas { "," } else { "." })
    }

    fn sample(&self, value: f64) -> String {
        if value.is_nan() { self.missing.to_owned() } else { self.number(value) + self.unit }
    }

    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        let cells = cells.map(|cell| if self.quotes { format!("\"{cell}\"") } else { cell });
        Vec::from_iter(cells.chain(self.trails.then(String::new))).join(self.separator)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Sensor(usize),
    Time,
    Position,
    Counter,
    Words,
}

/// What was written.
struct Written {
    bytes: Vec<u8>,
    frames: Vec<f64>,
    /// The sensors', if it has a header.
    names: Option<Vec<String>>,
    axis: Option<Coordinate>,
    /// What the notes must say.
    reported: Vec<String>,
}

fn frames(rng: &mut ChaCha8Rng, rows: usize, channels: usize) -> Vec<f64> {
    let (level, noise) = (rng.random_range(-3e7..3e7), 10_f64.powf(rng.random_range(1.0..6.0)));
    let mut frames = Vec::from_iter(
        (0..rows * channels).map(|_| (level + noise * rng.random::<f64>()).round() / 1e4),
    );
    // A file with one column can't show an empty cell.
    for _ in 0..rng.random_range(0..4) * usize::from(channels > 1) {
        let (first, count) = (rng.random_range(1..rows - 4), rng.random_range(1..4));
        let channel = rng.random_bool(0.6).then(|| rng.random_range(0..channels));
        let cells = (first * channels..(first + count) * channels)
            .filter(|at| channel.is_none_or(|it| at % channels == it));
        cells.for_each(|at| frames[at] = f64::NAN);
    }
    frames
}

fn write(rng: &mut ChaCha8Rng) -> Written {
    let (dialect, has_header) = (Dialect::draw(rng), rng.random_bool(0.8));
    let (rows, channels) =
        (10_f64.powf(rng.random_range(1.9..3.8)) as usize, rng.random_range(1..7));
    let frames = frames(rng, rows, channels);
    let mut columns = Vec::from_iter((0..channels).map(Column::Sensor));
    let axis = *[None, Some(Column::Time), Some(Column::Position)].choose(rng).unwrap();
    for other in axis
        .into_iter()
        .chain([Column::Counter, Column::Words].into_iter().filter(|_| rng.random_bool(0.2)))
        .collect::<Vec<_>>()
    {
        columns
            .insert(rng.random_range(0..=columns.len()) * usize::from(rng.random_bool(0.5)), other);
    }
    let stem = *["hall_", "Kanal", "探头", "pos"].choose(rng).unwrap();
    let name = |column: &Column| match column {
        Column::Sensor(number) => format!("{stem}{number}"),
        Column::Time => "Time(ms)".to_owned(),
        Column::Position => "position_mm".to_owned(),
        Column::Counter => "licznik".to_owned(),
        Column::Words => "state".to_owned(),
    };
    let header = dialect.line(columns.iter().map(name));
    let titles = ["Shaft 2", "# made by logger 7", "", "Operator: east gang"];
    let mut lines = Vec::from_iter(
        titles.into_iter().filter(|_| has_header && rng.random_bool(0.2)).map(String::from),
    );
    lines.extend(has_header.then(|| header.clone()));

    let mut reported = Vec::new();
    let [comment, again, blank] =
        [0.3, 0.2, 0.3].map(|chance| rng.random_bool(chance).then(|| rng.random_range(10..rows)));
    for (row, frame) in frames.chunks(channels).enumerate() {
        let others = [
            (comment, "# by the \"sheave", "a comment"),
            (again.filter(|_| has_header), &header, "the header again"),
        ];
        for (_, line, kind) in others.into_iter().filter(|it| it.0 == Some(row)) {
            lines.push(line.to_owned());
            reported.push(format!("line {} is {kind}", lines.len()));
        }
        lines.extend((blank == Some(row)).then(String::new));
        lines.push(dialect.line(columns.iter().map(|column| match column {
            Column::Sensor(number) => dialect.sample(frame[*number]),
            Column::Time | Column::Position => dialect.number(0.5 * row as f64),
            Column::Counter => (row / 16).to_string(),
            Column::Words => ["run", "slow"][row / 50 % 2].to_owned(),
        })));
    }
    if rng.random_bool(0.2) {
        lines.extend(["", "Stopped"].map(String::from));
        reported.push(format!("footer from line {}", lines.len()));
    }
    let is_axis = |column: &Column| has_header && Some(*column) == axis;
    reported.extend(columns.contains(&Column::Words).then(|| "text column".to_owned()));
    columns.retain(|it| *it != Column::Words);
    let left_out =
        columns.iter().zip(1..).filter(|(it, _)| !matches!(it, Column::Sensor(_)) && !is_axis(it));
    let named = |(it, number)| if has_header { name(it) } else { format!("ch{number}") };
    reported.extend(left_out.map(|it| format!("{:?} is not a sensor", named(it))));

    let text = lines.join(["\n", "\r\n", "\r"].choose(rng).unwrap());
    let bytes = match rng.random_range(0..8) {
        0 => [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        1 => format!("\u{FEFF}{text}").into_bytes(),
        _ => text.into_bytes(),
    };
    let names = has_header.then(|| (0..channels).map(|it| name(&Column::Sensor(it))).collect());
    let axis = axis
        .filter(is_axis)
        .map(|it| if it == Column::Time { Coordinate::Seconds } else { Coordinate::Metres });
    Written { bytes, frames, names, axis, reported }
}

#[test]
fn what_is_read_and_what_is_reported_is_what_was_written() {
    let (draws, mut refused) = (draws(400), 0);
    for seed in draws.clone() {
        let written = write(&mut ChaCha8Rng::seed_from_u64(seed));
        println!("draw {seed}");
        let whole = match try_read(&written.bytes) {
            Err(cordscan_io::Error::Ambiguous { question, .. }) => {
                println!("refused: {question}");
                refused += 1;
                continue;
            }
            whole => whole.unwrap(),
        };
        whole.has(&written.frames);
        assert!(written.names.is_none_or(|names| names == whole.names), "{:?}", whole.names);
        assert_eq!(whole.axis.as_ref().map(|it| it.0), written.axis);
        written.axis.map(|kind| whole.lies_at(kind, |row| 0.0005 * row as f64));
        written.reported.iter().for_each(|words| _ = whole.says(words));
    }
    println!("{refused} refused as ambiguous");
    assert!(refused <= draws.count() / 50);
}
