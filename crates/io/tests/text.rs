//! Delimited text: its lines, its header and its cells.

mod common;

use common::{counts, read, read_with, refuse, samples, text};
use cordscan_io::Coordinate::{Metres, Seconds};
use cordscan_io::{Options, Selection};

fn rows() -> String {
    text("", &samples(), |row, a, b| format!("{},{a}.5,{b}.25", row as f64 / 4.0))
}

/// With a line put before row 1,200.
fn with_line(header: &str, line: &str) -> String {
    text(header, &counts(1500), |row, a, b| {
        format!("{}{a},{b}", if row == 1200 { line } else { "" })
    })
}

#[test]
fn text_reads_the_same_however_it_is_saved() {
    let clean = format!("time,left,right\n{}", rows());
    let expected = read(&clean);
    assert_eq!((expected.frames.len(), &expected.frames[..2]), (80, &[-8.5, 0.25][..]));
    let utf16 = |text: &str| {
        Vec::from_iter([0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes))
    };
    let texts = [
        clean.replace(',', ";"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('.', ","),
        clean.replace(',', "   "),
        clean.replace(',', " ").replace('.', ","),
        clean.replace(',', " , "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\n,,\n\n"),
        format!("\u{FEFF}{clean}"),
        format!("# {clean}"),
        format!("Hoist 2, north rope\nRate,300\nOperator,A\n\n{clean}"),
        format!("time,left,right\ns,µT,µT\n{}", rows()),
        clean.replace("time", " TIME [s] "),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16(&clean.replace(',', "\t"))])
    {
        let whole = read(&bytes);
        assert_eq!(
            whole.has(&expected.frames).lies_at(Seconds, |row| row as f64 / 4.0).names,
            ["left", "right"]
        );
    }
    read(rows()).has(&expected.frames);

    let windows = [b"time,\xB5T,right\n", rows().as_bytes()].concat();
    read(&windows).has(&expected.frames);
    let named = Options { encoding: Some("windows-1252".into()), ..Options::default() };
    assert_eq!(read_with(&windows, &named, &Selection::default()).unwrap().names[0], "µT");
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused_with_its_cause() {
    let late = |line: usize, cell: &'static str| {
        move |row, a, b| format!("{a},{b},{}", if row + 2 < line { "ok" } else { cell })
    };
    for (text, cause) in [
        ("12,5\n13,75\n11,5\n".to_owned(), "--decimal"),
        ("a\tb\n1,200\t950\n2,316\t870\n".to_owned(), "thousands"),
        ("a,b\n1,(2.5)\n3,(1.5)\n".to_owned(), "line 2, column \"b\""),
        ("position,a\n0,1\n2,5\n4,2\n".to_owned(), "--position-unit"),
        (format!("t,a,b\n{}1,oops,2\n", rows()), "line 42, column \"a\": \"oops\""),
        (format!("t,a,b\n0,oops,2\n{}", rows()), "line 2, column \"a\""),
        (format!("t,a,b\n{}1,2,3,4\n", rows()), "line 42 has 4 cells"),
        (format!("t,a,b\n{}\"{}", rows(), "x".repeat(5 << 20)), "bytes in a line"),
        (with_line("a,b", "restarted\n"), "line 1202"),
        (text("a,b,c", &counts(1500), late(1300, "7")), "line 1300, column \"c\""),
        (
            text("a,b", &counts(50), |row, a, b| {
                format!("{a} {}V,{b}", if row == 30 { "" } else { "m" })
            }),
            "line 32, column \"a\"",
        ),
        (text("a,b", &counts(50), |row, a, b| format!("<{a}.{row}>,{b}")), "line 2, column \"a\""),
        ("1,".repeat(3000), "2048 columns"),
        ("\0\u{1}\0\u{2}".to_owned(), "--raw"),
        (String::new(), "no data"),
    ] {
        refuse(text, &[cause]);
    }
}

#[test]
fn empty_cells_and_rows_of_only_separators_are_missing_samples() {
    const NAN: f64 = f64::NAN;
    read("a,b\n1,\nNaN,4\n2\n\n#N/A,1\n0,3\n")
        .has(&[1.0, NAN, NAN, 4.0, 2.0, NAN, NAN, 1.0, 0.0, 3.0]);
    let mut frames = counts(1500);
    frames.splice(2400..2400, [NAN; 6]);
    read(with_line("a,b", ",\n,\n\"\",\n")).has(&frames);
}

#[test]
fn lines_that_are_no_samples_are_named_and_lose_none() {
    let frames = counts(1500);
    read(with_line("a,b", "# by the sheave,\"east\n")).has(&frames).says("line 1202 is a comment");
    read(with_line("a,b", "a,b\n")).has(&frames).says("line 1202 is the header again");
    let placed = text("pos_mm,a,b", &frames, |row, a, b| format!("{row},{a},{b}"));
    let whole = read(placed + "\nMaximum,719,719\nStopped by hand\n");
    whole.has(&frames).lies_at(Metres, |row| row as f64 / 1e3).says("footer from line 1503");

    let log = text("", &frames, |_, a, b| format!("{a}\t{b}"));
    read(format!("03\n{log}71")).has(&frames).says("line 1 is cut off, as are 1 later ones");
}

#[test]
fn a_header_is_found_behind_a_mark_among_comments_or_as_numbers() {
    let frames = counts(200);
    for header in [
        "% pos_mm a b",
        "~ASCII pos_mm a b",
        "## pos_mm a b",
        "//pos_mm a b",
        "# east\n# pos_mm a b\n# =====",
    ] {
        let whole = read(text(header, &frames, |row, a, b| format!("{row} {a} {b}")));
        assert_eq!(whole.has(&frames).lies_at(Metres, |row| row as f64 / 1e3).names, ["a", "b"]);
    }
    for header in ["0;1", "1;2"] {
        read(text(header, &frames, |_, a, b| format!("{a};{b}"))).has(&frames);
    }
    // Here it is like the rows below.
    assert_eq!(read(text("0;1", &samples(), |_, a, b| format!("{a};{b}"))).frames.len(), 82);
}

#[test]
fn numbers_are_read_in_each_notation() {
    let frames = counts(200);
    let times = |by: f64| Vec::from_iter(frames.iter().map(|x| x * by));
    let each = |cell: fn(f64) -> String| {
        read(text("a\tb", &frames, |_, a, b| format!("{}\t{}", cell(a), cell(b))))
    };
    assert_eq!(each(|x| format!("{x} mV")).has(&frames).units[1].as_deref(), Some("mV"));
    each(|x| format!("0x{:X}", x as u32)).has(&frames);
    each(|x| format!("{:.2}D+02", x / 100.0)).has(&frames);
    each(|x| format!("–{x}")).has(&times(-1.0));
    each(|x| format!("{x},000.0")).has(&times(1e3));
    each(|x| format!("{x}.000,0")).has(&times(1e3));
    read(text("", &frames, |_, a, b| format!("X: {a} Y: {b}"))).has(&frames);
    let plotter = read(text("", &frames, |_, a, b| format!("east:{a},west:{b}")));
    assert_eq!(plotter.has(&frames).names, ["east", "west"]);
}

#[test]
fn an_instruments_marks_for_no_reading_are_missing_samples() {
    for (mark, rows) in [("-9999", 700..705), ("9.9E37", 700..705), ("OVERLOAD", 0..1300)] {
        let mut frames = counts(1500);
        rows.for_each(|row| frames[2 * row + 1] = f64::NAN);
        read(text("a,b", &frames, |_, a, b| format!("{a},{b}")).replace("NaN", mark)).has(&frames);
    }
    // Where the signal comes near it, it is a value.
    let frames = Vec::from_iter(counts(300).iter().map(|x| x - 1700.0));
    assert!(frames.contains(&-999.0));
    read(text("a,b", &frames, |_, a, b| format!("{a},{b}"))).has(&frames);
}

#[test]
fn long_format_gives_each_sensor_a_channel() {
    let (mut frames, header) = (counts(300), "time_ms,sensor,value");
    let in_turn = text(header, &frames, |row, a, b| format!("{row},east,{a}\n{row},west,{b}"));
    let one_by_one = text(header, &frames, |row, a, _| format!("{row},east,{a}"))
        + &text("", &frames, |row, _, b| format!("{row},west,{b}"));
    for file in [&in_turn, &one_by_one] {
        assert_eq!(
            read(file).has(&frames).lies_at(Seconds, |row| row as f64 / 1e3).names,
            ["east", "west"]
        );
    }
    let lost = format!("\n200,west,{}", std::mem::replace(&mut frames[401], f64::NAN));
    read(in_turn.replace(&lost, "")).has(&frames);
}
