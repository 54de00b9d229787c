//! The time of `--due`.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, FixedOffset, TimeDelta};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deadline(DateTime<FixedOffset>);

impl Deadline {
    /// Whether this time, in seconds since 1970, is in time.
    pub fn admits(self, seconds: i64) -> bool {
        seconds <= self.0.timestamp()
    }

    /// Shows a time in the deadline's zone.
    pub fn show(self, seconds: i64) -> String {
        let time = DateTime::from_timestamp(seconds, 0).map(|time| time.with_timezone(&self.0.timezone()));
        time.map_or("an impossible date".into(), |time| time.format("%Y-%m-%d %H:%M:%S %:z").to_string())
    }
}

impl fmt::Display for Deadline {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.show(self.0.timestamp()))
    }
}

impl FromStr for Deadline {
    type Err = &'static str;

    /// The zone is required, since a server that grades may have another than the course. A time without seconds lasts
    /// to the end of its minute.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_uppercase().replace("UTC", "Z").replace('T', " ");
        let exact = DateTime::parse_from_str(&text, "%Y-%m-%d %H:%M:%S%.f %#z");
        let by_minute =
            |_| DateTime::parse_from_str(&text, "%Y-%m-%d %H:%M %#z").map(|time| time + TimeDelta::seconds(59));
        exact
            .or_else(by_minute)
            .map(Self)
            .or(Err("write a date, a time and its zone, such as 2026-03-08T23:59+09:00, or 2026-03-08T23:59Z for UTC"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_needs_its_zone_and_includes_its_last_minute() {
        for (text, shown) in [
            ("2026-03-08T23:59:00Z", Some("2026-03-08 23:59:00 +00:00")),
            ("2026-03-08T23:59Z", Some("2026-03-08 23:59:59 +00:00")),
            ("2026-03-08 23:59 UTC", Some("2026-03-08 23:59:59 +00:00")),
            ("2026-03-08t23:59+09:00", Some("2026-03-08 23:59:59 +09:00")),
            ("2026-03-08 23:59:30 -0500", Some("2026-03-08 23:59:30 -05:00")),
            ("2026-03-08 17:00+01", Some("2026-03-08 17:00:59 +01:00")),
            ("2026-03-08T23:59:00.000Z", Some("2026-03-08 23:59:00 +00:00")),
            ("2026-03-08T23:59", None),
            ("2026-03-08 23:59 EST", None),
            ("2026-03-08", None),
            ("2026-02-30T10:00Z", None),
            ("friday", None),
        ] {
            assert_eq!(text.parse::<Deadline>().ok().map(|due| due.to_string()).as_deref(), shown, "{text}");
        }
    }
}
