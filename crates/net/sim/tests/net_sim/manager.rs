//! A manager that sends exactly what it is told to, and hides nothing that comes back.

use std::net::SocketAddr;
use std::time::Duration;

use async_snmp::message::CommunityMessage;
use async_snmp::{
    CommunityVersion, DecodeConfig, ErrorStatus, Oid, Pdu, PduBody, StandardPduType, Value, VarBind,
};
use net_sim::Device;
use tokio::net::UdpSocket;

pub(crate) const SYS_UP_TIME: &str = "1.3.6.1.2.1.1.3.0";
pub(crate) const SYS_NAME: &str = "1.3.6.1.2.1.1.5.0";
pub(crate) const IF_DESCR: &str = "1.3.6.1.2.1.2.2.1.2";

pub(crate) const SWITCH: &str = r#"
name = "switch"
uptime = 1000
interface = [{ name = "a", in_bps = 8, in_octets = 4294967000 }, { name = "b" }, { name = "c", index = 10 }]
[snmp]
community = "public"
write_community = "private"
values = { "1.3.6.1.4.1.32473.1.0" = { counter64 = 5000, per_minute = 1 } }
"#;

pub(crate) struct Manager {
    pub(crate) device: Device,
    pub(crate) version: CommunityVersion,
    pub(crate) community: &'static str,
    socket: UdpSocket,
}

pub(crate) fn oid(text: &str) -> Oid {
    text.parse().unwrap()
}

fn request(id: i32, pdu_type: StandardPduType, values: Vec<VarBind>) -> Pdu {
    Pdu::from_raw_parts(
        id,
        PduBody::Standard {
            pdu_type,
            error_status: 0,
            error_index: 0,
        },
        values,
    )
}

pub(crate) fn get(id: i32, name: &str) -> Pdu {
    request(
        id,
        StandardPduType::GetRequest,
        vec![VarBind::null(oid(name))],
    )
}

pub(crate) fn next(name: &str) -> Pdu {
    request(
        1,
        StandardPduType::GetNextRequest,
        vec![VarBind::null(oid(name))],
    )
}

pub(crate) fn set(values: &[(&str, Value)]) -> Pdu {
    request(
        1,
        StandardPduType::SetRequest,
        values
            .iter()
            .map(|(name, value)| VarBind::new(oid(name), value.clone()))
            .collect(),
    )
}

pub(crate) fn bulk(non_repeaters: u32, max_repetitions: u32, names: &[&str]) -> Pdu {
    let values = names.iter().map(|name| VarBind::null(oid(name))).collect();
    Pdu::from_raw_parts(
        1,
        PduBody::GetBulk {
            non_repeaters,
            max_repetitions,
        },
        values,
    )
}

pub(crate) fn texts(reply: &Pdu) -> Vec<&str> {
    reply
        .varbinds()
        .iter()
        .map(|value| value.value.as_str().unwrap())
        .collect()
}

impl Manager {
    pub(crate) async fn of_switch(quirks: &str) -> Manager {
        let device = Device::start(SWITCH).await.unwrap();
        device.set_quirks(quirks).unwrap();
        let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        Manager {
            device,
            version: CommunityVersion::V2c,
            community: "public",
            socket,
        }
    }

    pub(crate) async fn send_bytes(&self, datagram: &[u8]) {
        self.socket
            .send_to(datagram, self.device.snmp_address().unwrap())
            .await
            .unwrap();
    }

    pub(crate) async fn send(&self, pdu: Pdu) {
        self.send_bytes(
            &CommunityMessage::new(self.version, self.community, pdu)
                .unwrap()
                .encode()
                .unwrap(),
        )
        .await;
    }

    pub(crate) async fn receive_within(&self, wait: Duration) -> Option<(Pdu, SocketAddr)> {
        let mut buffer = vec![0; 65_535];
        let (length, sender) = tokio::time::timeout(wait, self.socket.recv_from(&mut buffer))
            .await
            .ok()?
            .unwrap();
        let message =
            CommunityMessage::decode(buffer[..length].to_vec().into(), DecodeConfig::default())
                .unwrap();
        Some((message.value.into_pdu().unwrap(), sender))
    }

    pub(crate) async fn receive(&self) -> (Pdu, SocketAddr) {
        self.receive_within(Duration::from_secs(30))
            .await
            .expect("a reply")
    }

    pub(crate) async fn ask(&self, pdu: Pdu) -> Pdu {
        self.send(pdu).await;
        self.receive().await.0
    }

    pub(crate) async fn status(&self, pdu: Pdu) -> ErrorStatus {
        self.ask(pdu).await.error_status_enum()
    }

    pub(crate) async fn successor(&self, name: &str) -> Oid {
        self.ask(next(name)).await.into_varbinds().remove(0).oid
    }

    pub(crate) async fn ignores(&self, pdu: Pdu) -> bool {
        self.send(pdu).await;
        self.receive_within(Duration::from_millis(200))
            .await
            .is_none()
    }

    pub(crate) async fn read(&self, name: &str) -> Value {
        self.ask(get(1, name)).await.into_varbinds().remove(0).value
    }

    pub(crate) async fn number(&self, name: &str) -> u64 {
        self.read(name).await.as_u64().unwrap()
    }
}
