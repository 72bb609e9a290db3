//! Chooses between a Counter64 and its 32-bit twin, since agents leave the first stuck, or wrap it
//! at 32 bits.

use super::RANGE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bits32,
    Bits64,
}

/// One reading of whichever of a port's two counters is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub value: u64,
    pub width: Width,
    /// The counter of the other width. It is kept only while the Counter64 is in doubt.
    pub twin: Option<u64>,
}

impl Count {
    /// `before` is the last choice, unless the counters have been reset since.
    pub fn choose(wide: Option<u64>, narrow: Option<u64>, before: Option<Count>) -> Option<Count> {
        let count = |value, width, twin| Some(Count { value, width, twin });
        let Some(wide) = wide else {
            return count(narrow?, Width::Bits32, None);
        };
        let last = |width| before.and_then(|it| it.at(width));
        let (last_wide, last_narrow) = (last(Width::Bits64), last(Width::Bits32));
        let stands = last_wide == Some(wide);
        let Some(narrow) = narrow else {
            return count(
                wide,
                Width::Bits64,
                before.and_then(|it| it.twin).filter(|_| stands),
            );
        };
        let gave_way = before.is_some_and(|it| it.width == Width::Bits32);
        let is_stuck = wide == 0 && narrow > 0
            || stands && (gave_way || last_narrow.is_some_and(|last| last != narrow));
        // A fall from a low value is more likely a counter that was cleared.
        let wraps = wide < RANGE
            && last_wide.is_some_and(|last| {
                gave_way && (1..RANGE).contains(&last)
                    || wide < last && (RANGE / 4..RANGE).contains(&last)
            });
        if is_stuck || wraps {
            return count(narrow, Width::Bits32, Some(wide));
        }
        // A sound Counter64 grows, or has its twin in its low bits.
        let is_in_doubt = (stands || last_wide.is_none()) && narrow != wide % RANGE;
        count(wide, Width::Bits64, is_in_doubt.then_some(narrow))
    }

    /// Whether [`choose`](Self::choose) needs the 32-bit twin. `may_be_busy` says that the link is
    /// not down, and `was_busy` that it had traffic until the last reading.
    pub fn needs_twin(
        wide: Option<u64>,
        before: Option<Count>,
        may_be_busy: bool,
        was_busy: bool,
    ) -> bool {
        let (Some(wide @ 1..), Some(before)) = (wide, before) else {
            return true;
        };
        before.width == Width::Bits32
            || wide < before.value
            || wide == before.value && may_be_busy && (was_busy || before.twin.is_some())
    }

    /// The value of the counter of this width, if that is known.
    pub fn at(self, width: Width) -> Option<u64> {
        if width == self.width {
            return Some(self.value);
        }
        // A Counter64 is believed at 0 only while its twin is at 0 too.
        let is_unused = self.width == Width::Bits64 && self.value == 0;
        self.twin.or(is_unused.then_some(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of bits that is believed at each reading of a Counter64 and its twin.
    fn widths(readings: &[(u64, u64)]) -> Vec<u32> {
        let mut count = None;
        let choose = |&(wide, narrow)| {
            count = Count::choose(Some(wide), Some(narrow), count);
            match count.unwrap().width {
                Width::Bits32 => 32,
                Width::Bits64 => 64,
            }
        };
        readings.iter().map(choose).collect()
    }

    #[test]
    fn a_counter64_gives_way_for_as_long_as_it_is_stuck_or_wraps() {
        assert_eq!(widths(&[(0, 0), (0, 7), (9, 16)]), [64, 32, 64]);
        assert_eq!(widths(&[(42, 1), (42, 7), (42, 7)]), [64, 32, 32]);
        let high = RANGE - 9;
        let wrapping = [(high, high), (5, 5), (high, high), (RANGE, 0)];
        assert_eq!(widths(&wrapping), [64, 32, 32, 64]);
    }

    #[test]
    fn a_counter64_that_is_idle_or_was_cleared_is_believed() {
        assert_eq!(widths(&[(42, 1), (42, 1), (50, 9), (50, 9)]), [64; 4]);
        assert_eq!(widths(&[(RANGE, 0), (900, 900), (5, 5)]), [64; 3]);
    }
}
