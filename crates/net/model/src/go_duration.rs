//! Durations as Go prints them: `412.5µs`, `1.234567ms`, `2m3.45s`, `1h0m0s`.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

pub struct GoDuration(pub Duration);

impl fmt::Display for GoDuration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, nanoseconds) = (self.0.as_secs(), self.0.subsec_nanos());
        // The part that is written as a decimal, and how many of its digits follow the point.
        let (value, places, unit) = match (seconds, nanoseconds) {
            (0, 1..1_000) => (nanoseconds.into(), 0, "ns"),
            (0, 1_000..1_000_000) => (nanoseconds.into(), 3, "µs"),
            (0, 1_000_000..) => (nanoseconds.into(), 6, "ms"),
            _ => (
                seconds % 60 * 1_000_000_000 + u64::from(nanoseconds),
                9,
                "s",
            ),
        };
        if seconds >= 3600 {
            write!(formatter, "{}h", seconds / 3600)?;
        }
        if seconds >= 60 {
            write!(formatter, "{}m", seconds / 60 % 60)?;
        }
        let scale = 10_u64.pow(places);
        let fraction = format!(".{:01$}", value % scale, places as usize);
        let fraction = fraction.trim_end_matches(['0', '.']);
        write!(formatter, "{}{fraction}{unit}", value / scale)
    }
}

impl Serialize for GoDuration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_magnitude_has_its_unit_and_no_trailing_zeros() {
        for (nanoseconds, text) in [
            (0, "0s"),
            (990, "990ns"),
            (1_000, "1µs"),
            (412_500, "412.5µs"),
            (999_999, "999.999µs"),
            (1_234_567, "1.234567ms"),
            (10_000_010, "10.00001ms"),
            (1_000_000_000, "1s"),
            (10_000_000_001, "10.000000001s"),
            (60_000_000_000, "1m0s"),
            (123_450_000_000, "2m3.45s"),
            (3_600_001_000_000, "1h0m0.001s"),
            (90_061_000_000_000, "25h1m1s"),
        ] {
            assert_eq!(
                GoDuration(Duration::from_nanos(nanoseconds)).to_string(),
                text
            );
        }
    }
}
