//! One series' samples of one hour, column by column.
//!
//! 1. The number of samples, and each time as its difference from where the last step would lead.
//! 2. Runs of one state and interval: the length, the state's word, the interval.
//! 3. To the end, each key and its cells. An integer's base is the integer before it.

use std::collections::BTreeSet;

use net_model::{State, Values};

use super::Sample;
use super::bytes::{Cell, Reader, Writer, offset_in_hour, time_in, unreadable};
use crate::Fault;

pub(super) fn encode(samples: &[Sample]) -> Vec<u8> {
    let mut writer = Writer::blob();
    writer.count(samples.len());
    let (mut previous, mut step) = (0, 0);
    for sample in samples {
        let offset = offset_in_hour(sample.time);
        writer.signed(offset - previous - step);
        (previous, step) = (offset, offset - previous);
    }

    for run in samples.chunk_by(|a, b| (a.state, a.interval) == (b.state, b.interval)) {
        writer.count(run.len());
        writer.text(run[0].state.as_str());
        writer.duration(run[0].interval);
    }

    let mut keys = BTreeSet::new();
    for sample in samples {
        keys.extend(sample.values.iter().map(|(key, _)| key));
    }
    for key in keys {
        writer.text(key);
        let cell_of = |sample: &Sample| sample.values.get(key).map_or(Cell::Absent, Cell::of);
        let cells: Vec<_> = samples.iter().map(cell_of).collect();
        let mut base = 0;
        for run in cells.chunk_by(PartialEq::eq) {
            writer.cell(run[0], base);
            if run.len() > 1 {
                writer.cell(Cell::Repeat(run.len() - 1), base);
            }
            if let Cell::Integer(integer) = run[0] {
                base = integer;
            }
        }
    }
    writer.0
}

pub(super) fn decode(hour: i64, blob: &[u8]) -> Result<Vec<Sample>, Fault> {
    let mut reader = Reader::blob(blob)?;
    let mut samples = Vec::new();
    let (mut offset, mut step) = (0_i64, 0_i64);
    for _ in 0..reader.unsigned::<usize>()? {
        step = step.saturating_add(reader.signed()?);
        offset = offset.saturating_add(step);
        samples.push(Sample {
            time: time_in(hour, offset)?,
            state: State::Unknown,
            interval: Default::default(),
            values: Values::default(),
        });
    }

    let mut rest = samples.as_mut_slice();
    while !rest.is_empty() {
        let (length, state, interval) = (
            reader.unsigned::<usize>()?,
            reader.state()?,
            reader.duration()?,
        );
        for sample in rest.split_off_mut(..length).ok_or_else(unreadable)? {
            (sample.state, sample.interval) = (state, interval);
        }
    }

    while !reader.is_empty() {
        let key = reader.text()?;
        let (mut rest, mut cell, mut base) = (samples.as_mut_slice(), Cell::Absent, 0);
        while !rest.is_empty() {
            let mut length = 1;
            match reader.cell(base)? {
                Cell::Repeat(times) => length = times,
                // `encode` writes none, and a `Value` is always finite.
                Cell::Float(bits) if !f64::from_bits(bits).is_finite() => return Err(unreadable()),
                next => cell = next,
            }
            if let Cell::Integer(integer) = cell {
                base = integer;
            }
            for sample in rest.split_off_mut(..length).ok_or_else(unreadable)? {
                if let Some(value) = cell.value() {
                    sample.values.set(key.to_owned(), value);
                }
            }
        }
    }
    Ok(samples)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_that_is_not_finite_is_damage() {
        let samples = vec![Sample {
            time: jiff::Timestamp::UNIX_EPOCH,
            state: State::Normal,
            interval: Default::default(),
            values: Values::default().with("rtt", 1.5),
        }];
        let mut blob = encode(&samples);
        assert_eq!(decode(0, &blob), Ok(samples));
        for float in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            *blob.last_chunk_mut().unwrap() = float.to_le_bytes();
            assert_eq!(decode(0, &blob), Err(unreadable()));
        }
    }
}
