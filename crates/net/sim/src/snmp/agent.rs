//! A datagram in, a datagram out.

use std::time::Duration;

use async_snmp::message::{CommunityMessage, Message, V3Message};
use async_snmp::v3::report_oids;
use async_snmp::{
    CommunityVersion, DecodeConfig, MAX_UDP_PAYLOAD, Pdu, PduType, ResponsePdu, Version,
};
use net_model::Secret;

use super::mistype::mistype_opaques;
use super::objects::Objects;
use super::operations::{Access, Request};
use super::usm::{Fault, Opened, Usm};
use crate::scenario::{DeviceSpec, Quirks};

/// What an agent has received. A request that a quirk leaves unanswered counts too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requests {
    pub get: u64,
    pub get_next: u64,
    pub get_bulk: u64,
    pub set: u64,
    /// The largest max-repetitions of a GETBULK.
    pub most_repetitions: u32,
    /// v3 messages with no engine ID, or an outdated one.
    pub discoveries: u64,
    /// v3 messages outside the time window, as after a reboot.
    pub out_of_time: u64,
    /// Requests with a wrong community, user, password, security level or context.
    pub rejected: u64,
}

pub(crate) struct Agent {
    pub(crate) objects: Objects,
    pub(crate) requests: Requests,
    pub(crate) up: bool,
    quirks: Quirks,
    /// The number of replies since the quirks were set.
    replies: u64,
    community: Option<Secret>,
    write_community: Option<Secret>,
    context: String,
    usm: Usm,
}

pub(super) struct Reply {
    pub(super) datagram: Vec<u8>,
    pub(super) copies: usize,
    pub(super) delay: Duration,
    pub(super) from_other_address: bool,
}

impl Agent {
    pub(crate) fn new(device: DeviceSpec) -> Result<Agent, String> {
        Ok(Agent {
            usm: Usm::new(&device.snmp.users).map_err(|problem| problem.to_string())?,
            objects: Objects::new(&device)?,
            requests: Requests::default(),
            up: true,
            quirks: device.snmp.quirks,
            replies: 0,
            community: device.snmp.community,
            write_community: device.snmp.write_community,
            context: device.snmp.context,
        })
    }

    pub(crate) fn set_quirks(&mut self, quirks: Quirks) {
        (self.quirks, self.replies) = (quirks, 0);
    }

    pub(crate) fn reboot(&mut self) {
        self.objects.reboot();
        self.usm.reboot();
    }

    pub(crate) fn change_engine_id(&mut self) {
        self.usm.change_engine_id();
    }

    pub(super) fn receive(&mut self, datagram: &[u8]) -> Option<Reply> {
        if !self.up {
            return None;
        }
        let answer = self
            .answer(datagram)
            .inspect_err(|fault| tracing::debug!("a simulated agent dropped a message: {fault}"));
        let datagram = answer.ok()??;
        self.replies += 1;
        let quirks = &self.quirks;
        let delayed = quirks.delay_first.is_none_or(|first| self.replies <= first);
        quirks
            .silent_after
            .is_none_or(|most| self.replies <= most)
            .then(|| Reply {
                datagram,
                copies: if quirks.duplicate_replies { 2 } else { 1 },
                delay: Duration::from_millis(if delayed { quirks.delay_ms.into() } else { 0 }),
                from_other_address: quirks.reply_from_other_address,
            })
    }

    fn answer(&mut self, datagram: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        match Message::decode(datagram.to_vec().into(), DecodeConfig::default())?.value {
            Message::Community(message) => self.answer_community(&message),
            Message::V3(message) => self.answer_v3(&message, datagram),
        }
    }

    fn answer_community(&mut self, message: &CommunityMessage) -> Result<Option<Vec<u8>>, Fault> {
        let is = |community: &Option<Secret>| {
            community
                .as_ref()
                .is_some_and(|community| message.community().matches(community.expose()))
        };
        let access = if is(&self.write_community) {
            Access::Write
        } else if is(&self.community) {
            Access::Read
        } else {
            self.requests.rejected += 1;
            return Ok(None);
        };
        let (pdu, version) = (
            message.pdu().standard().ok_or("it is a trap")?,
            message.version(),
        );
        let Some(response) = self.perform(Request {
            pdu,
            version,
            access,
            max_message_bytes: MAX_UDP_PAYLOAD,
        }) else {
            return Ok(None);
        };
        let version = if version == Version::V1 {
            CommunityVersion::V1
        } else {
            CommunityVersion::V2c
        };
        let mut datagram = CommunityMessage::new(version, message.community(), response)?
            .encode()?
            .to_vec();
        if self.quirks.opaque_as_ip_address {
            mistype_opaques(&mut datagram);
        }
        Ok(Some(datagram))
    }

    fn answer_v3(
        &mut self,
        message: &V3Message,
        datagram: &[u8],
    ) -> Result<Option<Vec<u8>>, Fault> {
        let uptime = self.objects.uptime();
        let (envelope, opened) = self.usm.open(message, datagram, uptime)?;
        let (context, response) = match opened {
            Opened::Refused(counter) => {
                if counter == report_oids::unknown_engine_ids() {
                    self.requests.discoveries += 1;
                } else if counter == report_oids::not_in_time_windows() {
                    self.requests.out_of_time += 1;
                } else {
                    self.requests.rejected += 1;
                }
                let id = message.pdu().map_or(0, Pdu::request_id);
                ("", Some(self.usm.report(id, counter)?))
            }
            Opened::Request(scoped, _) if scoped.context_name != self.context.as_bytes() => {
                self.requests.rejected += 1;
                return Ok(None);
            }
            Opened::Request(scoped, access) => {
                let max_message_bytes = message
                    .global_data()
                    .msg_max_size()
                    .as_usize()
                    .min(MAX_UDP_PAYLOAD);
                let response = self.perform(Request {
                    pdu: &scoped.pdu,
                    version: Version::V3,
                    access,
                    max_message_bytes,
                });
                (self.context.as_str(), response)
            }
        };
        response
            .map(|response| {
                self.usm
                    .seal(envelope, context, response, uptime, &self.quirks)
            })
            .transpose()
    }

    fn perform(&mut self, request: Request<'_>) -> Option<ResponsePdu> {
        let requests = &mut self.requests;
        match request.pdu.pdu_type() {
            _ if request.access == Access::Denied => requests.rejected += 1,
            PduType::GetRequest => requests.get += 1,
            PduType::GetNextRequest => requests.get_next += 1,
            PduType::GetBulkRequest => requests.get_bulk += 1,
            PduType::SetRequest => requests.set += 1,
            _ => {}
        }
        if let Some((_, repetitions)) = request.pdu.get_bulk_fields() {
            requests.most_repetitions = requests.most_repetitions.max(repetitions);
        }
        request.perform(&mut self.objects, &self.quirks)
    }
}
