//! The state of a polling, and how it changes.

use net_text::{Text, ToText, catalogue};

use crate::{Verdict, word_enum};

word_enum! {
    /// States are ordered from best to worst, so a node's state is the maximum of its pollings'.
    #[derive(Default)]
    State {
        /// The polling has not run yet, or the monitor itself could not measure.
        #[default]
        Unknown = "unknown",
        Normal = "normal",
        /// The polling has recovered, and that is not yet acknowledged.
        Repair = "repair",
        Warn = "warn",
        Low = "low",
        High = "high",
    }
}

word_enum! {
    /// The state that a polling takes when it fails.
    Level {
        High = "high",
        Low = "low",
        Warn = "warn",
        /// The polling does not run.
        Off = "off",
    }
}

impl State {
    pub fn is_failure(self) -> bool {
        self >= State::Warn
    }

    /// The state after a poll with this verdict, once its retries are spent.
    pub fn after(self, verdict: &Verdict, level: Level) -> State {
        match (verdict, level) {
            (Verdict::Unknown(_), _) | (_, Level::Off) => State::Unknown,
            (Verdict::Passed, _) if self >= State::Repair => State::Repair,
            (Verdict::Passed, _) => State::Normal,
            (_, Level::High) => State::High,
            (_, Level::Low) => State::Low,
            (_, Level::Warn) => State::Warn,
        }
    }
}

impl ToText for State {
    fn to_text(&self) -> Text {
        match self {
            State::Unknown => catalogue::state_unknown(),
            State::Normal => catalogue::state_normal(),
            State::Repair => catalogue::state_repair(),
            State::Warn => catalogue::state_warn(),
            State::Low => catalogue::state_low(),
            State::High => catalogue::state_high(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::State::*;
    use super::*;

    #[test]
    fn a_recovery_stays_repair_until_it_is_acknowledged() {
        let after_success: Vec<_> = State::ALL
            .iter()
            .map(|state| state.after(&Verdict::Passed, Level::Low))
            .collect();
        assert_eq!(
            after_success,
            [Normal, Normal, Repair, Repair, Repair, Repair]
        );
    }

    #[test]
    fn a_failure_takes_the_pollings_level_and_a_fault_of_the_monitor_is_unknown() {
        for state in State::ALL {
            let failed = [Level::High, Level::Low, Level::Warn]
                .map(|level| state.after(&Verdict::Failed(Text::default()), level));
            assert_eq!(failed, [High, Low, Warn]);
            assert_eq!(
                state.after(&Verdict::Unknown(Text::default()), Level::High),
                Unknown
            );
        }
    }

    #[test]
    fn low_is_worse_than_warn() {
        assert_eq!([Warn, Low, Repair, Unknown].into_iter().max(), Some(Low));
    }
}
