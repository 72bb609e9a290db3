//! `syslog` and `trap`: how many messages have matched since the last poll.

use net_model::{Log, LogLine, Measurement, PollingKind, Values};
use parking_lot::Mutex;
use regex::{Regex, RegexBuilder};

use super::{answered, invalid_params, parse_mode};
use crate::InvalidCheck;

/// It runs on every message of its node.
const MAX_COMPILED_BYTES: usize = 1 << 20;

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
        let pattern = RegexBuilder::new(params)
            .size_limit(MAX_COMPILED_BYTES)
            .build();
        Ok(Watch {
            log: if kind == PollingKind::Trap {
                Log::Traps
            } else {
                Log::Syslog
            },
            pattern: pattern.map_err(|_| {
                invalid_params("give a regular expression, with `\\` before any of `()[]*+?`")
            })?,
            matches: Mutex::default(),
        })
    }

    pub fn log(&self) -> Log {
        self.log
    }

    pub fn observe(&self, log: Log, line: &LogLine<'_>) {
        if log == self.log && (self.pattern.is_match(line.text) || self.pattern.is_match(line.tag))
        {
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

    pub(super) fn take(&self) -> Measurement {
        let (count, first) = std::mem::take(&mut *self.matches.lock());
        let unmet =
            (count > 0).then(|| format!("{count} matched since the last poll; the first: {first}"));
        answered(Values::default().with("count", count), unmet)
    }
}
