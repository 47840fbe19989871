//! Live input, over a loopback socket and on standard input.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use common::Folder;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

const RAW: &str = "--raw i16 --raw-channels 12 --spacing 1mm";

/// One recording as run.csv and run.raw.
fn with_recording() -> (Folder, [Vec<u8>; 2]) {
    let folder = Folder::new();
    let text = folder.run("simulate belt --out - --seed 2 --length 70m");
    let samples = text.lines().skip(2).flat_map(|line| line.split(',').skip(1));
    let raw: Vec<u8> = samples
        .flat_map(|cell| ((1e3 * cell.parse::<f64>().unwrap()) as i16).to_le_bytes())
        .collect();
    folder.write("run.csv", &text);
    folder.write("run.raw", &raw);
    (folder, [text.into_bytes(), raw])
}

/// Starts `inspect --connect`, and returns the socket to write to.
fn connect(folder: &Folder, flags: &str) -> (Child, TcpStream) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("inspect --connect {} {flags}", server.local_addr().unwrap());
    let child =
        folder.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let socket = server.accept().unwrap().0;
    socket.set_nodelay(true).unwrap();
    (child, socket)
}

fn send_in_packets(socket: &mut TcpStream, mut bytes: &[u8]) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    while !bytes.is_empty() {
        let size = (2_f64.powf(rng.random_range(0.0..15.0)) as usize).min(bytes.len());
        socket.write_all(bytes.split_off(..size).unwrap()).unwrap();
    }
}

fn lines(bytes: &[u8]) -> Vec<Value> {
    bytes.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

#[test]
fn packets_of_any_size_give_the_findings_of_the_file() {
    let (folder, recordings) = with_recording();
    for ((name, flags), bytes) in [("run.csv", ""), ("run.raw", RAW)].into_iter().zip(recordings) {
        let (child, mut socket) =
            connect(&folder, &format!("{flags} --follow --save saved.{name}"));
        send_in_packets(&mut socket, &bytes);
        drop(socket);
        let (output, expected) =
            (child.wait_with_output().unwrap(), folder.json(&format!("inspect {name} {flags}")));
        assert!(output.status.success() && lines(&output.stdout).len() > 10);
        assert_eq!(Value::from(lines(&output.stdout)), expected["findings"]);
        assert!(std::fs::read(folder.path(&format!("saved.{name}"))).unwrap() == bytes);
    }
    folder.refuse("inspect - --save run.csv", "never overwritten");
}

#[test]
fn a_sender_that_dies_in_mid_frame_loses_nothing_that_came() {
    let (folder, recordings) = with_recording();
    for ((name, flags), bytes) in [("csv", ""), ("raw", RAW)].into_iter().zip(recordings) {
        let line_end =
            3_000_000 + bytes.iter().skip(3_000_000).take_while(|&&byte| byte != b'\n').count();
        let whole = if name == "raw" { 24 * 50_000 } else { line_end + 1 };
        let outputs = format!("--json --save saved.{name} --findings found.csv --report r.html");
        let (child, mut socket) = connect(&folder, &format!("{flags} {outputs}"));
        send_in_packets(&mut socket, &bytes[..whole + 11]);
        drop(socket);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("broke off (it ended 11 bytes into a")
        );

        let (result, saved) = (
            lines(&output.stdout).remove(0),
            folder.json(&format!("inspect saved.{name} {flags}")),
        );
        assert!(std::fs::read(folder.path(&format!("saved.{name}"))).unwrap() == bytes[..whole]);
        let count = result["findings"].as_array().unwrap().len();
        assert!(count > 5 && result["findings"] == saved["findings"]);
        assert_eq!(folder.read("found.csv").lines().count(), 1 + count);
        assert!(
            result["not_assessed"][0]["reason"] == "broken_off"
                && folder.read("r.html").contains("broken_off")
        );
    }
}

#[cfg(unix)]
#[test]
fn findings_come_while_the_run_goes_on_and_an_interrupt_keeps_them() {
    let (folder, [text, _]) = with_recording();
    let (mut child, mut socket) = connect(&folder, "--follow --report r.html --findings found.csv");
    send_in_packets(&mut socket, &text);
    let mut followed = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(followed.next().unwrap().unwrap().contains("\"id\":1"));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    let count = 1 + followed.count();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("Interrupted")
    );
    assert_eq!(folder.read("found.csv").lines().count(), 1 + count);
    assert!(
        ["broken_off", "Simulated recording"]
            .iter()
            .all(|text| folder.read("r.html").contains(text))
    );
}

#[test]
fn a_file_that_is_piped_in_gives_its_own_findings() {
    let (folder, [text, _]) = with_recording();
    let utf16 = [0xFEFF]
        .into_iter()
        .chain(text.iter().map(|&byte| u16::from(byte)))
        .flat_map(u16::to_le_bytes);
    let expected = folder.json("inspect run.csv");
    for bytes in [text.trim_ascii_end().to_vec(), utf16.collect()] {
        folder.write("piped", bytes);
        let output = folder
            .command("inspect - --json")
            .stdin(std::fs::File::open(folder.path("piped")).unwrap())
            .output()
            .unwrap();
        let result = lines(&output.stdout).remove(0);
        assert!(output.status.success() && result["findings"] == expected["findings"]);
        assert_eq!(result["not_assessed"], expected["not_assessed"]);
    }
}

#[test]
fn a_sender_that_falls_silent_is_given_up_and_what_came_is_kept() {
    let (folder, [_, raw]) = with_recording();
    let (child, mut socket) = connect(&folder, &format!("{RAW} --timeout 2s --json"));
    socket.write_all(&raw).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("--timeout")
    );
    let result = &lines(&output.stdout)[0];
    assert_eq!(result["findings"], folder.json(&format!("inspect run.raw {RAW}"))["findings"]);
    assert!(
        result["not_assessed"].as_array().unwrap().iter().any(|it| it["reason"] == "broken_off")
    );
}
