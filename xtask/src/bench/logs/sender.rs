//! Syslog lines and traps, sent to loopback at a steady rate.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::thread::sleep;
use std::time::{Duration, Instant};

use net_model::Log;

/// Far more than a block of the store holds, so that compression gains nothing from repeats.
const DIFFERENT_MESSAGES: u32 = 50_000;

pub(super) struct Sender {
    messages: Vec<Vec<u8>>,
}

impl Sender {
    pub(super) fn new(log: Log) -> Sender {
        let message = if log == Log::Syslog {
            syslog_line
        } else {
            link_trap
        };
        let scrambled = (0..DIFFERENT_MESSAGES).map(|number| number.wrapping_mul(2_654_435_761));
        Sender {
            messages: scrambled.map(message).collect(),
        }
    }

    /// With no `rate`, it sends as fast as it can. Returns the rate that it achieved.
    pub(super) fn send(&self, port: u16, count: u32, rate: Option<u32>) -> io::Result<f64> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.connect((Ipv4Addr::LOCALHOST, port))?;
        let start = Instant::now();
        for (sent, message) in (0..count).zip(self.messages.iter().cycle()) {
            if let Some(rate) = rate.filter(|rate| sent % (rate / 1000) == 0) {
                sleep((Duration::from_secs(1) * sent / rate).saturating_sub(start.elapsed()));
            }
            socket.send(message)?;
        }
        Ok(f64::from(count) / start.elapsed().as_secs_f64())
    }
}

fn syslog_line(seed: u32) -> Vec<u8> {
    let [a, b, c, d] = seed.to_be_bytes();
    let (port, process) = (seed % 60_000, seed % 30_011);
    let text = match d % 3 {
        0 => format!(
            "sshd[{process}]: Failed password for user{a} from 10.{a}.{b}.{c} port {port} ssh2"
        ),
        1 => format!(
            "kernel: DROP IN=eth{} SRC=10.{a}.{b}.{c} DST=10.0.0.{d} LEN={b} PROTO=TCP SPT={port} DPT=443",
            a % 4
        ),
        _ => format!(
            "dhcpd[{process}]: DHCPACK on 10.{a}.{b}.{c} to 00:1b:21:{a:02x}:{b:02x}:{c:02x} via eth0"
        ),
    };
    format!("<{}>Dec 25 09:00:00 host{} {text}", 24 + c % 8, b % 50).into_bytes()
}

/// A v2c linkUp with its three objects.
fn link_trap(seed: u32) -> Vec<u8> {
    let tlv = |tag: u8, parts: &[&[u8]]| {
        let content = parts.concat();
        // BER's long form, which may also be used for a short length.
        [&[tag, 0x81, content.len() as u8][..], &content].concat()
    };
    let binding = |oid: &[u8], value: &[u8]| tlv(0x30, &[&tlv(6, &[oid]), value]);
    let (index, number) = (1 + (seed % 48) as u8, (seed >> 2 | 1 << 24).to_be_bytes());
    let interface =
        |column: u8, value: u8| binding(&[43, 6, 1, 2, 1, 2, 2, 1, column, index], &[2, 1, value]);
    let bindings = [
        binding(&[43, 6, 1, 2, 1, 1, 3, 0], &tlv(0x43, &[&number])),
        binding(
            &[43, 6, 1, 6, 3, 1, 1, 4, 1, 0],
            &tlv(6, &[&[43, 6, 1, 6, 3, 1, 1, 5, 4]]),
        ),
        interface(1, index),
        interface(7, 1),
        interface(8, 1),
    ];
    let pdu = tlv(
        0xa7,
        &[
            &tlv(2, &[&number]),
            &[2, 1, 0, 2, 1, 0],
            &tlv(0x30, &[&bindings.concat()]),
        ],
    );
    tlv(0x30, &[&[2, 1, 1], &tlv(4, &[b"public"]), &pdu])
}
