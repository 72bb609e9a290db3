//! The input is read as a chunk of samples, and as samples to make one of.

#[path = "../../../crates/net/store/src/history/chunk.rs"]
mod codec;

use std::time::Duration;

use super::history::{Sample, bytes};
use crate::within_memory;
use jiff::Timestamp;
use libfuzzer_sys::arbitrary::{self, Unstructured};
use net_model::{State, Value, Values};

const MILLISECONDS_IN_AN_HOUR: i64 = 3_600_000;
/// In December 2026, and the last before 1970.
const HOURS: [i64; 2] = [499_497, -1];

pub fn check(blob: &[u8]) {
    let hour = HOURS[blob.len() % HOURS.len()];
    // A run gives each sample a value in a few bytes, so the samples and the keys multiply.
    let most_bytes = 1024 + 512 * blob.len() + 8 * blob.len().pow(2);
    if let Ok(samples) = within_memory(most_bytes, || codec::decode(hour, blob)) {
        for sample in &samples {
            let time = sample.time.as_millisecond();
            assert_eq!(time.div_euclid(MILLISECONDS_IN_AN_HOUR), hour);
            for (_, value) in sample.values.iter() {
                assert!(value.as_number().is_some_and(f64::is_finite), "{value:?}");
            }
        }
        round_trip(hour, samples);
    }

    let mut input = Unstructured::new(blob);
    let samples = std::iter::from_fn(|| match input.is_empty() {
        true => None,
        false => sample(hour, &mut input).ok(),
    });
    round_trip(hour, samples.collect());
}

fn round_trip(hour: i64, samples: Vec<Sample>) {
    assert_eq!(codec::decode(hour, &codec::encode(&samples)), Ok(samples));
}

fn sample(hour: i64, input: &mut Unstructured) -> arbitrary::Result<Sample> {
    let offset = input.int_in_range(0..=MILLISECONDS_IN_AN_HOUR - 1)?;
    let mut values = Values::default();
    for key in ["", "rtt", "温度"] {
        match input.arbitrary::<(u8, i64)>()? {
            (0..100, integer) => values.set(key, integer),
            (100..200, bits) => {
                let value = Value::from(f64::from_bits(bits.cast_unsigned()));
                if value.as_number().is_some() {
                    values.set(key, value);
                }
            }
            _ => {}
        }
    }
    Ok(Sample {
        time: Timestamp::from_millisecond(hour * MILLISECONDS_IN_AN_HOUR + offset).unwrap(),
        state: *input.choose(State::ALL)?,
        interval: Duration::from_millis(input.arbitrary()?),
        values,
    })
}
