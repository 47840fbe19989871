//! Which columns are sensors, and when or where each row was taken.

mod common;

use common::{Whole, counts, read, read_with, refuse, samples, text};
use cordscan_io::Coordinate::{Metres, Seconds};
use cordscan_io::{Options, Selection};

const ROWS: usize = 1500;

/// Two sensors after another column.
fn after<T: ToString>(name: &str, cell: impl Fn(usize) -> T) -> String {
    text(&format!("{name};a;b"), &counts(ROWS), |row, a, b| {
        format!("{};{a};{b}", cell(row).to_string())
    })
}

#[track_caller]
fn sensors(file: String, selection: Selection) -> Whole {
    let whole = read_with(file, &Options::default(), &selection).unwrap();
    assert_eq!(whole.has(&counts(ROWS)).names, ["a", "b"]);
    whole
}

#[test]
fn axis_columns_are_never_sensors() {
    let check = |name: &str, selection: Selection, step: Option<_>| {
        let file = text(&format!("x,pos 1,{name}"), &samples(), |row, a, b| {
            format!("{a},{b},{}", row * 2)
        });
        let whole = read_with(file, &Options::default(), &selection).unwrap();
        assert_eq!(whole.has(&samples()).names, ["x", "pos 1"], "{name}");
        assert_eq!(whole.axis.map(|(kind, places)| (kind, places[1])), step, "{name}");
    };
    let plain = Selection::default;
    check("Position (mm)", plain(), Some((Metres, 0.002)));
    check("dist (ft) from the drum", plain(), Some((Metres, 0.6096)));
    for name in ["t_ms", "millis", "time_millis"] {
        check(name, plain(), Some((Seconds, 0.002)));
    }
    check("t [µs]", plain(), Some((Seconds, 2e-6)));
    check("index", plain(), None);
    check("Encoder", plain(), None);
    check("Encoder", Selection { position_unit_m: Some(0.4), ..plain() }, Some((Metres, 0.8)));
    check("distance", Selection { no_axis: true, ..plain() }, None);
    check("odd", Selection { time: Some("3".into()), ..plain() }, Some((Seconds, 2.0)));
}

#[test]
fn a_counter_is_no_sensor_under_any_name() {
    for file in [after("impulsy", |row| row / 40), after("tijd", |row| 1_800_000_000 + row / 100)] {
        assert!(sensors(file, Selection::default()).says("is not a sensor").axis.is_none());
    }
}

#[test]
fn a_column_that_could_be_either_is_refused_by_name_until_a_flag_settles_it() {
    let noisy = after("position_sensor", |row| row * row % 17);
    let there_and_back = after("hloubka", |row| 1300_usize.abs_diff(row));
    refuse(&noisy, &["\"position_sensor\"", "--channels"]);
    refuse(&there_and_back, &["\"hloubka\"", "--position"]);
    let named = Selection {
        position: Some("hloubka".into()),
        position_unit_m: Some(1.0),
        ..Selection::default()
    };
    sensors(there_and_back, named).lies_at(Metres, |row| 1300_usize.abs_diff(row) as f64 - 1300.0);
    sensors(noisy, Selection { channels: vec!["a".into(), "b".into()], ..Selection::default() });
}

#[test]
fn a_sensor_that_creeps_one_way_at_first_is_never_left_out_in_silence() {
    for calm in [5000, 40_000] {
        let x = |row: usize| if row < calm { row / 50 } else { row * row % 97 };
        let file = text("x,y,z", &counts(calm + 500), |row, a, b| format!("{},{a},{b}", x(row)));
        refuse(file, &["\"x\"", "--channels"]);
    }
}

#[test]
fn counters_and_clocks_go_on_past_their_wraps() {
    let counted = Selection { position_unit_m: Some(0.002), ..Selection::default() };
    sensors(after("encoder", |row| (65_000 + row) as u16), counted.clone())
        .lies_at(Metres, |row| 0.002 * row as f64);
    sensors(after("encoder", |row| (-32_000 - row as i32) as i16), counted)
        .lies_at(Metres, |row| -0.002 * row as f64);
    let micros = after("time_us", |row| (row as u32).wrapping_sub(700).wrapping_mul(4000));
    sensors(micros, Selection::default()).lies_at(Seconds, |row| 0.004 * row as f64);
}

#[test]
fn dates_and_times_of_day_are_seconds_from_the_first_row() {
    let start = jiff::civil::date(2025, 12, 31).at(23, 59, 55, 0);
    for (header, format) in [
        ("timestamp", "%Y-%m-%dT%H:%M:%S.%3fZ"),
        ("Zeit", "%d.%m.%Y %H:%M:%S,%3f"),
        ("when", "%m/%d/%Y %I:%M:%S.%3f %p"),
        ("time", "%H:%M:%S.%3f"),
        ("time", "%M:%S.%3f"),
        ("elapsed", "0 days %H:%M:%S.%6f"),
        ("Date;Time", "%Y-%m-%d;%H:%M:%S.%3f"),
    ] {
        let stamp =
            |row| (start + jiff::SignedDuration::from_millis(8 * row as i64)).strftime(format);
        sensors(after(header, stamp), Selection::default())
            .lies_at(Seconds, |row| 0.008 * row as f64);
    }
}

#[test]
fn a_unit_that_cant_be_told_is_never_assumed() {
    let windows = after("t [?s]", |row| row)
        .bytes()
        .map(|it| if it == b'?' { 0xB5 } else { it })
        .collect::<Vec<_>>();
    refuse(windows, &["--encoding"]);
    refuse(after("time", |row| 2000 * row), &["too long for seconds"]);
    refuse(after("time [ticks]", |row| row), &["time [ticks]"]);
    refuse(after("distance (chains)", |row| row), &["chains", "--position-unit"]);
}

#[test]
fn a_gap_in_time_is_a_missing_sample_where_the_caller_gives_the_spacing() {
    let file = after("time_ms", |row| if row < 900 { row } else { row + 500 });
    let (spaced, mut frames) = (Selection { no_axis: true, ..Selection::default() }, counts(ROWS));
    frames[1800..1802].fill(f64::NAN);
    read_with(&file, &Options::default(), &spaced)
        .unwrap()
        .has(&frames)
        .says("first at sample 900");
    sensors(file, Selection { time: Some(Selection::NO_TIME.into()), ..spaced });
}

#[test]
fn rows_after_the_last_position_are_given_out_without_one() {
    let whole =
        read(after("pos_mm", |row| if row < 1200 { row.to_string() } else { String::new() }));
    let places = &whole.has(&counts(ROWS)).axis.as_ref().unwrap().1;
    assert!(places[1199] == 1.199 && places[1200..].iter().all(|it| it.is_nan()));
}
