//! The formats other than plain text. `fixtures/make_files.py` wrote their files with each one's usual library.

mod common;

use std::io::Write;

use common::{fixture, read, read_with, refuse, samples, text};
use cordscan_io::Coordinate::{Metres, Seconds};
use cordscan_io::{Options, SampleType, Selection};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

#[test]
fn files_of_the_usual_python_writers_give_their_values_names_and_axes() {
    let (quarters, millimetres) = (Some((Seconds, 0.25)), Some((Metres, 0.002)));
    for (files, names, axis) in [
        ("rows.npy columns.npy sheet.xls", "ch1 ch2", None),
        ("packed.npz plain.mat struct.mat v73.mat", "x_1 x_2", None),
        ("packed.mat", "a b", None),
        ("sheet.xlsx members.csv.gz", "left right", None),
        ("named.npz millimetres.tdms feet.tdms", "left right", millimetres),
        ("earliest.h5 latest.h5", "hall_2 hall_10", millimetres),
        ("none.parquet snappy.parquet zstd.parquet", "left right", quarters),
        ("chart.xlsx milliseconds.tdms stamps.tdms", "left right", quarters),
        ("segments.tdms", "left it's right", Some((Seconds, 0.01))),
        ("segments.lvm", "a b", Some((Seconds, 0.01))),
        ("pcm.wav", "ch1 ch2", Some((Seconds, 1.0 / 300.0))),
        ("doubles.wav", "ch1 ch2", quarters),
    ] {
        for file in files.split(' ') {
            let whole = read(fixture(file));
            assert_eq!(
                (whole.has(&samples()).names.join(" "), whole.axis.is_some()),
                (names.into(), axis.is_some()),
                "{file}"
            );
            axis.map(|(kind, step)| whole.lies_at(kind, |row| step * row as f64));
        }
    }
    read(fixture("nulls.parquet")).has(&[1.5, f64::NAN, f64::NAN, 7.0, 0.5, 3.0]);
    assert_eq!(read(fixture("feet.tdms")).units, [None, Some("V".to_owned())]);
}

#[test]
fn an_array_that_is_left_out_is_named_and_can_be_chosen() {
    refuse(fixture("refused-runs.mat"), &["\"down.\", \"up.\"", "--part"]);
    read(fixture("packed.npz")).says("\"gain\" left out");
    let part = |name: &str| {
        read_with(
            fixture("latest.h5"),
            &Options { part: Some(name.into()), ..Options::default() },
            &Selection::default(),
        )
    };
    part("run/hall_10").unwrap().has(&Vec::from_iter(samples().into_iter().skip(1).step_by(2)));
    assert!(part("hall").unwrap_err().to_string().contains("\"run/hall_2\""));
}

#[test]
fn raw_samples_are_read_in_each_type_and_order_and_a_cut_in_mid_frame_is_reported() {
    let raw = |sample, big_endian, bytes: &[u8]| {
        read_with(
            bytes,
            &Options { raw: Some((sample, 2)), big_endian, ..Options::default() },
            &Selection::default(),
        )
    };
    let bytes = [0x80, 0x01, 0xFF, 0xFE, 0x00, 0x02];
    raw(SampleType::U16, false, &bytes[..4]).unwrap().has(&[384.0, 65_279.0]);
    raw(SampleType::I16, true, &bytes[..4]).unwrap().has(&[-32_767.0, -2.0]);
    raw(SampleType::I24, false, &bytes).unwrap().has(&[-65_152.0, 131_326.0]);
    raw(SampleType::I8, true, &bytes[..2]).unwrap().has(&[-128.0, 1.0]);
    let cut = raw(SampleType::I16, false, &bytes).unwrap_err();
    assert!(cut.to_string().contains("2 bytes into a frame of 4"));
}

#[test]
fn wav_with_fewer_valid_bits_than_its_container_keeps_the_containers_counts() {
    let counts = Vec::from_iter(samples().iter().map(|x| x * 256.0));
    let guid = [1, 0x0010_0000, 0xAA00_0080, 0x719B_3800];
    let format = [0x0002_FFFE, 4, 32, 0x0020_0008, 0x0018_0016, 3].into_iter().chain(guid);
    let chunk =
        |name: &[u8], body: Vec<u8>| [name, &(body.len() as u32).to_le_bytes(), &body].concat();
    let format = chunk(b"fmt ", format.flat_map(u32::to_le_bytes).collect());
    let data = chunk(b"data", counts.iter().flat_map(|&x| (x as i32).to_le_bytes()).collect());
    read(chunk(b"RIFF", [&b"WAVE"[..], &format, &data].concat()))
        .has(&counts)
        .lies_at(Seconds, |row| row as f64 / 4.0);
}

/// An element of a MAT file.
fn element(kind: u32, content: &[u8]) -> Vec<u8> {
    let padding = vec![0; if kind == 15 { 0 } else { content.len().wrapping_neg() % 8 }];
    [&kind.to_le_bytes()[..], &(content.len() as u32).to_le_bytes(), content, &padding].concat()
}

#[test]
fn one_of_matlabs_objects_hides_no_other_variable() {
    let parts = [
        element(6, &17_u64.to_le_bytes()),
        element(1, b"site"),
        element(1, b"MCOS"),
        element(1, b"string"),
    ];
    let mut file = fixture("packed.mat");
    file.splice(128..128, element(14, &parts.concat()));
    read(file).has(&samples()).says("object \"site\" left out");
}

#[test]
fn lvm_segments_lie_where_their_headers_say() {
    let start = "LabVIEW Measurement,\nMulti_Headings,Yes\n***End_of_Header***\n";
    let segment = |x0: &str, frames: &[f64]| {
        let header = format!(
            "Channels,2\nX0,{x0}\nDelta_X,0.25,0.25\n***End_of_Header***\nX_Value,a,b,Comment"
        );
        text(&header, frames, |_, a, b| format!(",{a},{b}"))
    };
    let frames = samples();
    let late = start.to_owned() + &segment("0,0", &frames[..40]) + &segment("8,8", &frames[40..]);
    read(late)
        .has(&frames)
        .lies_at(Seconds, |row| row as f64 / 4.0 + if row < 20 { 0.0 } else { 3.0 });
    refuse(start.to_owned() + &segment("0,2", &frames), &["\"b\"", "X0"]);

    let own_x = |lag: usize| {
        text(&format!("{start}Delta_X,1,,1\nX_Value,a,X_Value,b"), &frames, |row, a, b| {
            format!("{row},{a},{},{b}", row + lag)
        })
    };
    read(own_x(0)).has(&frames).lies_at(Seconds, |row| row as f64);
    refuse(own_x(5), &["\"b\"", "X_Value"]);
}

#[test]
fn what_expands_past_the_limit_is_refused() {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    member.write_all(&b"\n".repeat(1 << 22)).unwrap();
    // It would be 4 GiB.
    refuse(
        [fixture("members.csv.gz"), member.finish().unwrap().repeat(1024)].concat(),
        &["expands"],
    );

    let mut variable = ZlibEncoder::new(Vec::new(), Compression::best());
    variable.write_all(&[14, 1 << 30].map(u32::to_le_bytes).concat()).unwrap();
    refuse(
        [&fixture("plain.mat")[..128], &element(15, &variable.finish().unwrap())].concat(),
        &["expands"],
    );

    for name in ["refused-vast.h5", "refused-vast.parquet"] {
        refuse(fixture(name), &["expands"]);
    }
}
