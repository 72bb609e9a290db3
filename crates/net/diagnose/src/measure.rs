//! Which keys of a polling's result are measurements, and in what unit they are shown.

use net_model::{Polling, PollingKind};

const NANOSECONDS_IN_A_MILLISECOND: f64 = 1e6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure<'a> {
    pub(crate) name: &'a str,
    divisor: f64,
    pub(crate) news: News,
}

/// Which departures from the usual are worth telling. Each has the least that is, in the shown unit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum News {
    Never,
    Rise(f64),
    Either(f64),
}

impl<'a> Measure<'a> {
    /// `None` for raw counters and other bookkeeping.
    pub(crate) fn of(polling: &Polling, key: &'a str) -> Option<Measure<'a>> {
        use PollingKind::{Http, Ntp, Ping, Snmp, Syslog, Tls, Trap};
        let time = |name, news| Measure {
            name,
            divisor: NANOSECONDS_IN_A_MILLISECOND,
            news,
        };
        let plain = |news| Measure {
            name: key,
            divisor: 1.0,
            news,
        };
        Some(match (polling.kind, key) {
            (_, "rtt") => time("rtt_ms", News::Rise(5.0)),
            (Snmp, _) if polling.mode.eq_ignore_ascii_case("get") => plain(News::Either(1.0)),
            (Ping, "jitter") => time("jitter_ms", News::Rise(5.0)),
            (Ntp, "offset") => time("offset_ms", News::Either(50.0)),
            (Ping, "loss") => plain(News::Rise(2.0)),
            (Ping, "speed") => plain(News::Either(1.0)),
            (Snmp, "bps" | "obps") => plain(News::Either(1e6)),
            (Snmp, "pps" | "opps") => plain(News::Either(200.0)),
            (Snmp, "eps") => plain(News::Rise(0.1)),
            (Syslog | Trap, "count") => plain(News::Rise(1.0)),
            (Http, "bytes") => plain(News::Either(1024.0)),
            (Http, "code") | (Tls, "days_left") | (Ntp, "stratum") | (Snmp, "ifOperStatus") => {
                plain(News::Never)
            }
            _ => return None,
        })
    }

    pub(crate) fn shown(&self, stored: f64) -> f64 {
        stored / self.divisor
    }
}

/// To four significant digits, or to a whole number if that has more.
pub fn rounded(number: f64) -> f64 {
    let places = (3.0 - number.abs().log10().floor()).clamp(0.0, 6.0);
    let scale = 10_f64.powi(places as i32);
    (number * scale).round() / scale
}
