//! `ntp`: one client exchange (RFC 5905). It only reads the clock.

use std::hash::{BuildHasher, RandomState};
use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use net_model::{Alarming, Invalid, Measure, Measurement, Measures, PollingKind, Unit};
use net_text::catalogue;

use super::addresses::first_answer;
use super::endpoint::Endpoint;
use super::{
    Check, Destination, INTEGER, Key, Keys, PollingType, Probe, TEXT, answered, invalid_params,
    parse_mode, rtt_and, timed,
};
use crate::fault::Fault;
use crate::transport::Peer;
use crate::{Poll, Prober};

pub(super) const TYPE: PollingType = PollingType {
    kind: PollingKind::new("ntp"),
    modes_help: "",
    params_help: "",
    destination: Destination::AnyHost,
    uses_snmp: false,
    matches_twsnmp: true,
    measures: |_| Measures::only(MEASURES),
    parse: |mode, params, _| NtpCheck::parse(mode, params).map(Check::new),
};

const MEASURES: &[Measure<'static>] = &[
    Measure::RTT,
    Measure::time("offset", "offset_ms", Alarming::Either(50.0)),
    Measure::new("stratum", Unit::Plain, Alarming::Never),
];

const KEYS: [Key; 4] = [
    ("stratum", INTEGER),
    ("refid", INTEGER),
    ("reference", TEXT),
    ("offset", INTEGER),
];

const PORT: u16 = 123;
const PACKET_BYTES: usize = 48;
const VERSION_4_CLIENT: u8 = 4 << 3 | 3;
const MODE_SERVER: u8 = 4;
const LEAP_UNSYNCHRONISED: u8 = 3;
const SECONDS_FROM_1900_TO_1970: u128 = 2_208_988_800;
const NANOSECONDS: u128 = 1_000_000_000;
/// The kiss codes by which a server declines to tell the time (section 7.4).
const REFUSALS: [&str; 3] = ["DENY", "RSTR", "RATE"];

#[derive(Debug)]
struct NtpCheck(Endpoint);

impl NtpCheck {
    fn parse(mode: &str, params: &str) -> Result<NtpCheck, Invalid> {
        parse_mode(TYPE.kind, mode, &[("", ())])?;
        let endpoint = Endpoint::parse(params, PORT);
        endpoint
            .map(NtpCheck)
            .ok_or_else(|| invalid_params(catalogue::ntp_params()))
    }
}

#[async_trait]
impl Probe for NtpCheck {
    fn keys(&self) -> Keys {
        rtt_and(&KEYS)
    }

    fn host<'a>(&'a self, node_host: &'a str) -> &'a str {
        self.0.host(node_host)
    }

    async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let peers = self.0.peers(prober, poll).await?;
        let exchange = |peer: Peer| async move {
            // The server echoes this field, so a random one identifies its answer.
            let nonce = RandomState::new().hash_one(()).to_be_bytes();
            let mut request = [0; PACKET_BYTES];
            request[0] = VERSION_4_CLIENT;
            request[40..].copy_from_slice(&nonce);
            let sent = NtpTime::of(SystemTime::now());
            let answer = peer.ask(&request, |packet| Reply::parse(packet, nonce));
            let (reply, elapsed) = peer.within("NTP", poll.timeout, answer).await?;
            Ok(reply.judge(peer, sent, elapsed))
        };
        let attempt = |peer| prober.sockets.run(poll.previous, move || exchange(peer));
        first_answer(&peers, attempt).await?
    }
}

/// Seconds since 1900, in 32.32 fixed point. It wraps in 2036, so only differences mean anything.
#[derive(Clone, Copy)]
struct NtpTime(u64);

impl NtpTime {
    fn of(time: SystemTime) -> NtpTime {
        let since_1970 = time
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let since_1900 = since_1970.as_nanos() + SECONDS_FROM_1900_TO_1970 * NANOSECONDS;
        NtpTime(((since_1900 << 32) / NANOSECONDS) as u64)
    }

    fn nanoseconds_since(self, earlier: NtpTime) -> i64 {
        let difference = i128::from(self.0.wrapping_sub(earlier.0) as i64);
        ((difference * NANOSECONDS as i128) >> 32) as i64
    }
}

struct Reply {
    leap: u8,
    stratum: u8,
    refid: [u8; 4],
    received: NtpTime,
    transmitted: NtpTime,
}

impl Reply {
    fn parse(packet: &[u8], nonce: [u8; 8]) -> Option<Reply> {
        let packet: &[u8; PACKET_BYTES] = packet.first_chunk()?;
        let time = |at: usize| Some(NtpTime(u64::from_be_bytes(*packet[at..].first_chunk()?)));
        (packet[0] & 7 == MODE_SERVER && packet[24..32] == nonce).then_some(Reply {
            leap: packet[0] >> 6,
            stratum: packet[1],
            refid: *packet[12..].first_chunk()?,
            received: time(32)?,
            transmitted: time(40)?,
        })
    }

    /// A kiss code or a clock's name; from stratum 2, the server's own server.
    fn reference(&self) -> String {
        let is_text = self
            .refid
            .iter()
            .all(|it| *it == 0 || it.is_ascii_graphic());
        match self.stratum {
            0 | 1 if is_text => String::from_utf8_lossy(&self.refid).replace('\0', ""),
            _ => Ipv4Addr::from(self.refid).to_string(),
        }
    }

    fn judge(&self, peer: Peer, sent: NtpTime, elapsed: Duration) -> Result<Measurement, Fault> {
        let reference = self.reference();
        if self.stratum == 0 && REFUSALS.contains(&reference.as_str()) {
            return Err(Fault::Target(catalogue::ntp_declined(peer, reference)));
        }
        let held = self.transmitted.nanoseconds_since(self.received);
        let round_trip = elapsed.saturating_sub(Duration::from_nanos(held.try_into().unwrap_or(0)));
        let offset = self.received.nanoseconds_since(sent) - super::nanoseconds(round_trip / 2);
        let values = timed(round_trip)
            .with("stratum", i64::from(self.stratum))
            .with("refid", i64::from(u32::from_be_bytes(self.refid)))
            .with("reference", reference)
            .with("offset", offset);
        let adrift = self.leap == LEAP_UNSYNCHRONISED || !(1..16).contains(&self.stratum);
        let unmet = adrift.then(|| catalogue::ntp_unsynchronised(peer));
        Ok(answered(values, unmet))
    }
}
