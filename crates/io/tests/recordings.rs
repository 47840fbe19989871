//! Recordings as people and instruments save them.

use cordscan_io::{Block, Coordinate, Error, Options, Recording, SampleType, Selection};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn read_with(
    bytes: &[u8],
    options: &Options,
    selection: &Selection,
) -> Result<(Vec<String>, Option<Coordinate>, Block), Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let (mut recording, mut all) =
        (Recording::open(file.path(), options, selection)?, Block::default());
    while let Some(block) = recording.next_block()? {
        all.frames.extend(block.frames);
        all.coordinates.extend(block.coordinates);
    }
    Ok((recording.channel_names().to_vec(), recording.coordinate(), all))
}

fn read(bytes: impl AsRef<[u8]>) -> Result<(Vec<String>, Option<Coordinate>, Block), Error> {
    read_with(bytes.as_ref(), &Options::default(), &Selection::default())
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// What the fixtures hold: 40 rows of two channels.
fn samples() -> Vec<f64> {
    (0..40).flat_map(|row| [row * row % 17 - 8, row * 7 % 11]).map(f64::from).collect()
}

fn rows() -> String {
    samples()
        .chunks(2)
        .zip(0..)
        .map(|(x, row)| format!("{},{}.5,{}.25\n", f64::from(row) / 4.0, x[0], x[1]))
        .collect()
}

#[test]
fn text_reads_the_same_however_it_is_saved() {
    let clean = format!("time,left,right\n{}", rows());
    let expected = read(&clean).unwrap();
    assert_eq!(
        (&expected.0[..], expected.1, expected.2.frames.len()),
        (&["left".to_owned(), "right".to_owned()][..], Some(Coordinate::Seconds), 80)
    );
    let utf16 = |text: &str| {
        [0xFEFF]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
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
        assert_eq!(read(&bytes).unwrap(), expected, "{}", String::from_utf8_lossy(&bytes));
    }
    assert_eq!(read(rows()).unwrap().2.frames, expected.2.frames);

    let windows = [b"time,\xB5T,right\n", rows().as_bytes()].concat();
    assert_eq!(read(&windows).unwrap().2, expected.2);
    let named = Options { encoding: Some("windows-1252".into()), ..Options::default() };
    assert_eq!(read_with(&windows, &named, &Selection::default()).unwrap().0[0], "µT");
}

#[test]
fn axis_columns_are_never_sensors() {
    let check = |name: &str, selection: Selection, step: Option<(Coordinate, f64)>| {
        let text: String = samples()
            .chunks(2)
            .zip(0..)
            .map(|(x, row)| format!("{},{},{}\n", x[0], x[1], row * 2))
            .collect();
        let (names, kind, block) = read_with(
            format!("x,pos 1,{name}\n{text}").as_bytes(),
            &Options::default(),
            &selection,
        )
        .unwrap();
        assert_eq!((names.join("|"), block.frames), ("x|pos 1".to_owned(), samples()), "{name}");
        assert_eq!(kind.zip(block.coordinates.get(1).copied()), step, "{name}");
    };
    let plain = Selection::default;
    check("Position (mm)", plain(), Some((Coordinate::Metres, 0.002)));
    check("t_ms", plain(), Some((Coordinate::Seconds, 0.002)));
    check("index", plain(), None);
    check("Encoder", plain(), None);
    check(
        "Encoder",
        Selection { position_unit_m: Some(0.4), ..plain() },
        Some((Coordinate::Metres, 0.8)),
    );
    check("distance", Selection { no_axis: true, ..plain() }, None);
    check("odd", Selection { time: Some("3".into()), ..plain() }, Some((Coordinate::Seconds, 2.0)));
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused_with_its_cause() {
    for (text, cause) in [
        ("12,5\n13,75\n11,5\n".to_owned(), "--decimal"),
        ("a\tb\n1,200\t950\n2,316\t870\n".to_owned(), "thousands"),
        ("a,b\n1,(2.5)\n3,(1.5)\n".to_owned(), "line 2, column \"b\""),
        ("position,a\n0,1\n2,5\n4,2\n".to_owned(), "--position-unit"),
        (format!("t,a,b\n{}1,oops,2\n", rows()), "line 42, column \"a\": \"oops\""),
        (format!("t,a,b\n0,oops,2\n{}", rows()), "line 2, column \"a\""),
        (format!("t,a,b\n{}1,2,3,4\n", rows()), "line 42 has 4 cells"),
        (format!("t,a,b\n{}\"{}", rows(), "x".repeat(5 << 20)), "bytes in a line"),
        ("1,".repeat(3000), "2048 columns"),
        ("\0\u{1}\0\u{2}".to_owned(), "--raw"),
        (String::new(), "no data"),
    ] {
        let message = read(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn empty_cells_are_missing_samples() {
    let frames = read("a,b\n1,\nNaN,4\n2\n0,3\n").unwrap().2.frames;
    assert_eq!(format!("{frames:?}"), "[1.0, NaN, NaN, 4.0, 2.0, NaN, 0.0, 3.0]");
}

#[test]
fn raw_samples_cut_in_mid_frame_are_reported() {
    let bytes: Vec<u8> = samples().iter().flat_map(|&x| (x as i16).to_le_bytes()).collect();
    let options = Options { raw: Some((SampleType::I16, 2)), ..Options::default() };
    assert_eq!(read_with(&bytes, &options, &Selection::default()).unwrap().2.frames, samples());
    let cut = read_with(&bytes[..158], &options, &Selection::default());
    assert!(cut.unwrap_err().to_string().contains("2 bytes into a frame of 4"));
}

const FIXTURES: [&str; 8] = [
    "rows.npy",
    "columns.npy",
    "plain.mat",
    "packed.mat",
    "pcm.wav",
    "segments.tdms",
    "sheet.xlsx",
    "segments.lvm",
];

#[test]
fn files_of_the_usual_python_writers_give_their_values() {
    for name in FIXTURES {
        assert_eq!(read(fixture(name)).unwrap().2.frames, samples(), "{name}");
    }
}

#[test]
fn a_cut_or_corrupted_file_gives_an_error_or_a_result() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let files =
        FIXTURES
            .map(fixture)
            .into_iter()
            .chain([format!("t;a;b\n{}", rows().replace(',', ";")).into_bytes()]);
    for (index, whole) in files.enumerate() {
        for round in 0..400 {
            let mut bytes = whole.clone();
            let at = rng.random_range(0..bytes.len());
            match round % 4 {
                0 => bytes.truncate(at),
                1 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xFF),
                _ => bytes[at] = rng.random(),
            }
            if let Ok((names, _, block)) = read(&bytes) {
                assert!(
                    block.frames.len().is_multiple_of(names.len()) && block.frames.len() < 10_000
                );
                // A binary file that is cut never gives samples that weren't there.
                assert!(
                    round % 4 != 0
                        || index >= 7
                        || names.len() == 1
                        || samples().starts_with(&block.frames)
                );
            }
        }
    }
}
