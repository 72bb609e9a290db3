//! `syslog` and `trap`: how many messages have matched since the last poll.

use net_model::{Log, LogLine, Measurement, PollingKind, Values};
use parking_lot::Mutex;
use regex::Regex;

use super::{answered, invalid_params, parse_mode};
use crate::InvalidCheck;

/// It sends nothing. Whoever receives its node's messages shows them to it.
#[derive(Debug)]
pub struct Watch {
    log: Log,
    pattern: Regex,
    /// The count, and the start of the first.
    matches: Mutex<(i64, String)>,
}

impl Watch {
    pub(super) fn parse(
        kind: PollingKind,
        mode: &str,
        params: &str,
    ) -> Result<Watch, InvalidCheck> {
        parse_mode(kind, mode, &[("count", ())])?;
        Ok(Watch {
            log: if kind == PollingKind::Trap {
                Log::Traps
            } else {
                Log::Syslog
            },
            pattern: net_model::pattern(params).map_err(invalid_params)?,
            matches: Mutex::default(),
        })
    }

    pub fn log(&self) -> Log {
        self.log
    }

    pub fn observe(&self, log: Log, line: &LogLine<'_>) {
        // TWSNMP FK's patterns are written for this.
        let joined = || match log {
            Log::Syslog => [&line.priority.name(), line.tag, line.text].join(" "),
            Log::Traps => [line.tag, line.text].join(" "),
        };
        let matches = |text: &str| self.pattern.is_match(text);
        if log == self.log && (matches(line.text) || matches(line.tag) || matches(&joined())) {
            let (count, first) = &mut *self.matches.lock();
            if *count == 0 {
                *first = format!(
                    "{:.200}",
                    if log == Log::Traps {
                        line.tag
                    } else {
                        line.text
                    }
                );
            }
            *count += 1;
        }
    }

    /// Forgets the matches so far.
    pub fn reset(&self) {
        *self.matches.lock() = Default::default();
    }

    pub(super) fn take(&self) -> Measurement {
        let (count, first) = std::mem::take(&mut *self.matches.lock());
        let unmet =
            (count > 0).then(|| format!("{count} matched since the last poll; the first: {first}"));
        answered(Values::default().with("count", count), unmet)
    }
}
