//! Dates and times of day in cells.

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// A stamp's seconds: from 1970 for an ISO 8601 date and time, and otherwise from midnight.
///
/// Any other date before the time is passed over, since 01/02/2024 could be either of two days. Passing midnight
/// is then a counter's wrap.
pub(super) fn seconds(cell: &[u8]) -> Option<f64> {
    let text = std::str::from_utf8(cell).ok()?.trim_matches(['[', ']']);
    match text.matches(':').count() {
        0 => return None,
        // A spreadsheet's minutes and seconds, which wrap at each hour.
        1 => {
            return since_midnight(&format!("0:{text}"))
                .filter(|_| text.contains(['.', ',']))
                .map(|it| it.as_secs_f64());
        }
        _ => {}
    }
    let civil = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let since_1970 = text.parse::<Timestamp>().ok().or_else(civil).map(Timestamp::as_duration);
    since_1970.or_else(|| since_midnight(text)).map(|it| it.as_secs_f64())
}

fn since_midnight(text: &str) -> Option<SignedDuration> {
    let is_date =
        |word: &str| word.contains(['.', '/', '-']) && !word.contains([':', ',', ';', '\t']);
    // As pandas writes a duration.
    let text = text.split_once(" days ").map_or(text, |it| it.1);
    let time = text.split_once(' ').filter(|(first, _)| is_date(first)).map_or(text, |it| it.1);
    let time = time.trim().replace(',', ".");
    let formats = ["%H:%M:%S%.f", "%I:%M:%S%.f %p"];
    let time = formats.into_iter().find_map(|format| Time::strptime(format, &time).ok())?;
    Some(time.duration_since(Time::midnight()))
}
