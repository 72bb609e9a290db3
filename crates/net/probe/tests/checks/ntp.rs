use std::time::SystemTime;

use net_model::Verdict::{Failed, Passed};

use crate::support::{NTP, assert_silent, assert_value, assert_verdict, poll, udp_server};

fn reply(request: &[u8], stratum: u8, refid: &[u8; 4], seconds_ahead: i64) -> Vec<u8> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
    let seconds = (now + 2_208_988_800 + seconds_ahead) as u32;
    let time = (u64::from(seconds) << 32).to_be_bytes();
    [
        &[0x24, stratum][..],
        &[0; 10],
        refid,
        &time,
        &request[40..],
        &time,
        &time,
    ]
    .concat()
}

#[tokio::test]
async fn the_offset_is_how_far_the_server_is_ahead_even_across_the_wrap_of_2036() {
    for seconds in [3600, -3600, 20 * 365 * 86_400] {
        let port = udp_server(move |request| vec![reply(request, 1, b"GPS\0", seconds)]).await;
        let measurement = poll(NTP, "", &port.to_string()).await;
        assert_eq!(measurement.verdict, Passed);
        assert_value(&measurement, "reference", "GPS");
        let offset = measurement
            .values
            .get("offset")
            .unwrap()
            .as_number()
            .unwrap()
            / 1e9;
        assert!((offset - seconds as f64).abs() < 30.0, "{offset}");
    }
}

#[tokio::test]
async fn a_kiss_of_death_is_named() {
    let port = udp_server(|request| vec![reply(request, 0, b"RATE", 0)]).await;
    assert_verdict(
        &poll(NTP, "", &port.to_string()).await,
        Failed,
        "declined with RATE",
    );
}

#[tokio::test]
async fn short_reflected_and_stale_packets_are_no_answer() {
    let port = udp_server(|request| {
        let short = reply(request, 1, b"GPS\0", 0)[..47].to_vec();
        vec![short, request.to_vec(), reply(&[0; 48], 1, b"GPS\0", 0)]
    });
    assert_silent(NTP, "", &port.await.to_string(), "no NTP answer").await;
}
