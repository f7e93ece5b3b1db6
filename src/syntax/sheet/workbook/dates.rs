//! Dates, times and durations as ISO 8601 text.

use calamine::ExcelDateTime;

/// The serial number of 10000-01-01.
const END_OF_CALENDAR: f64 = 2_958_466.0;
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

/// `2024-01-31`, `2024-01-31T08:30:00`, `08:30:00` or `PT36H0M0S`. `None` if out of range.
pub fn iso_8601(date: &ExcelDateTime) -> Option<String> {
    let serial = date.as_f64();
    if date.is_duration() {
        return (serial.abs() < END_OF_CALENDAR).then(|| duration(serial));
    }
    if !(0.0..END_OF_CALENDAR).contains(&serial) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = date.to_ymd_hms_milli();
    let day = format!("{year:04}-{month:02}-{day:02}");
    let time = format!("{hour:02}:{minute:02}:{second:02}{}", fraction(milli.into()));
    Some(match time.as_str() {
        _ if serial < 1.0 => time,
        "00:00:00" => day,
        _ => format!("{day}T{time}"),
    })
}

fn duration(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    let milli = (days.abs() * MILLISECONDS_A_DAY).round() as u64;
    let (hours, minutes, seconds) = (milli / 3_600_000, milli / 60_000 % 60, milli / 1000 % 60);
    format!("{sign}PT{hours}H{minutes}M{seconds}{}S", fraction(milli % 1000))
}

fn fraction(milli: u64) -> String {
    if milli == 0 { String::new() } else { format!(".{milli:03}") }
}
