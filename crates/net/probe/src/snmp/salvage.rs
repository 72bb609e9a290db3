//! Reads an answer that came for a request, but that async-snmp rejected.

use async_snmp::ber::tag;
use async_snmp::v3::{EngineState, TIME_WINDOW};
use async_snmp::{ErrorStatus, MasterKeys};
use bytes::Bytes;

use super::Problem;
use super::pdu::{Message, Pdu};
use super::session::Answer;
use super::usm::{Sealed, security_level};

/// What the answer to a v3 request must prove.
pub(super) struct V3Request<'a> {
    pub(super) user: &'a str,
    pub(super) context: &'a str,
    pub(super) keys: Option<MasterKeys>,
    pub(super) engine: EngineState,
}

/// The transport has matched the datagram's version, community and ID to the request.
pub(super) fn salvage(datagram: Bytes, v3: Option<&V3Request<'_>>) -> Option<Answer> {
    let pdu = match (Message::read(datagram)?, v3) {
        (Message::Community { pdu, .. }, None) => pdu,
        (Message::V3(message), Some(request)) => request.open(&Sealed::read(message)?)?,
        _ => return None,
    };
    let (tag::pdu::RESPONSE, [_, status, position]) = (pdu.tag, &pdu.header[..]) else {
        return None;
    };
    Some(match status.number()? {
        0 => Ok(pdu.variables()),
        status => Err(Problem::refused(
            ErrorStatus::from_i32(status as i32),
            position.number()?.try_into().unwrap_or(0),
        )),
    })
}

impl V3Request<'_> {
    fn open(&self, answer: &Sealed) -> Option<Pdu> {
        let parameters = &answer.parameters;
        // RFC 3414, section 3.2, step 7b.
        let is_timely = self.engine.authenticated_time().is_none_or(|known| {
            let earliest = known.latest_received_time().saturating_sub(TIME_WINDOW);
            (parameters.engine_boots(), parameters.engine_time()) >= (known.boots(), earliest)
        });
        let opened = answer.open(self.keys.as_ref()).ok()?;
        (is_timely
            && answer.flags().security_level == security_level(self.keys.as_ref())
            && parameters.engine_id() == self.engine.engine_id()
            && parameters.username() == self.user.as_bytes()
            && opened.context_name == self.context.as_bytes())
        .then_some(opened.pdu)
    }
}
