//! Tables and labels.

use cordscan_io::{Error, Label, Options, Schema, Span, Table, read_labels, spreadsheet_safe};

fn on_file<R>(text: &str, read: impl Fn(&std::path::Path) -> R) -> R {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read(file.path())
}

fn table(text: &str) -> Table {
    on_file(text, |path| Table::open(path, &Options::default(), Some("class")).unwrap())
}

#[test]
fn text_becomes_categories_identifiers_are_left_out_and_columns_match_by_name() {
    let rows: String = (0..12)
        .map(|row| {
            format!(
                "{row},run{row},{},{},{}\n",
                row % 5,
                ["Left", "left ", "right"][row % 3],
                ["a", "a", "A", "b"][row % 4]
            )
        })
        .collect();
    let training = table(&format!("Events of May\nn,file,peak,side,Class\n{rows}"));
    let (schema, notes) = Schema::infer(&training, &[training.find("class").unwrap()]).unwrap();
    assert_eq!((Vec::from_iter(schema.names()), notes.len()), (vec!["peak", "side"], 3));
    assert_eq!(training.labels(4).unwrap()[..4], ["a", "a", "a", "b"]);

    assert_eq!(
        schema.encode(&table("SIDE;extra; Peak\nright;x;1,5\nLEFT;y;2\n")).unwrap(),
        [1.5, 0.0, 1.0, 2.0, 1.0, 0.0]
    );
    for (text, cause) in [
        ("peak,side\n1,left\n,left\n", "line 3, column \"peak\": the value is missing"),
        ("peak,side\n1,left\n2,left\nhigh,left\n", "line 4, column \"peak\": \"high\""),
        ("peak,side\n1,top\n", "didn't occur in training"),
        ("height,side\n1,left\n", "no column \"peak\""),
    ] {
        let message = schema.encode(&table(text)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn libsvms_text_is_a_table_whose_absent_values_are_zero() {
    let training = table("+1 1:0.5 3:2\n-1 2:4\n");
    let (schema, _) = Schema::infer(&training, &[training.find("label").unwrap()]).unwrap();
    assert_eq!(schema.encode(&training).unwrap(), [0.5, 0.0, 2.0, 0.0, 4.0, 0.0]);
    assert_eq!(schema.encode(&table("1 1:7\n")).unwrap(), [7.0, 0.0, 0.0]);
    assert!(matches!(
        on_file("1 99999999999:1\n", |path| Table::open(path, &Options::default(), None)),
        Err(Error::Limit { .. })
    ));
}

#[test]
fn labels_are_in_samples_or_metres_and_formulas_stay_text() {
    let labels = |text: &str| on_file(text, |path| read_labels(path, &Options::default()));
    let text = format!(
        "Start_Sample;end_sample;start_m;end_m;class\n5;9;0,1;0,2;{}\n;;2,5;1,5;splice\n",
        spreadsheet_safe("=1+1")
    );
    assert!(text.contains("'=1+1") && spreadsheet_safe("-1") == "-1");
    let expected = [("=1+1", Span::Rows(5..9)), ("splice", Span::Metres(1.5..2.5))];
    assert_eq!(
        labels(&text).unwrap(),
        expected.map(|(class, span)| Label { class: class.into(), span })
    );
    assert!(
        labels("start_sample,end_sample,class\n9,5,a\n").is_err()
            && labels("from,to,class\n1,2,a\n").is_err()
    );
}

#[test]
fn libsvms_comments_and_queries_are_no_features() {
    let marked = table("# two rows\n+1 qid:4 1:0.5 3:2 # a 7:1\n-1 qid:4 2:4#b\n");
    let (schema, _) = Schema::infer(&marked, &[0]).unwrap();
    assert_eq!(schema.encode(&marked).unwrap(), [0.5, 0.0, 2.0, 0.0, 4.0, 0.0]);
}

#[test]
fn a_labels_place_may_have_its_unit_and_a_class_either_form_of_an_accent() {
    let labels = on_file("start_m,end_m,class\n2.5 m,2750mm,cut\n", |path| {
        read_labels(path, &Options::default())
    });
    assert_eq!(labels.unwrap()[0].span, Span::Metres(2.5..2.75));
    let classes =
        table("x,class\n1,\u{e9}pissure\n2,e\u{301}pissure\n3,\u{e9}pissure\n").labels(1).unwrap();
    assert_eq!(classes, ["\u{e9}pissure"; 3]);
}
