//! Encodes what a receiver sends back. An inform's variables are echoed as they came, which
//! async-snmp's own types would refuse for a malformed one.

use async_snmp::ber::{EncodeBuf, tag};
use async_snmp::message::MsgGlobalData;
use async_snmp::{Oid, Value, VarBind};

use crate::snmp::pdu::Pdu;

/// `content` pushes the parts last to first, as an [`EncodeBuf`] wants them.
fn encode(
    tag: u8,
    content: impl FnOnce(&mut EncodeBuf) -> async_snmp::Result<()>,
) -> Option<Vec<u8>> {
    let mut buffer = EncodeBuf::new();
    buffer.push_constructed(tag, content).ok()?;
    Some(buffer.finish_vec())
}

pub(super) fn response(inform: &Pdu) -> Option<Vec<u8>> {
    let request_id = inform.header.first()?;
    encode(tag::pdu::RESPONSE, |buffer| {
        buffer.push_sequence(|list| {
            list.push_bytes(&inform.list);
            Ok(())
        })?;
        buffer.push_integer(0);
        buffer.push_integer(0);
        buffer.push_bytes(&request_id.encoded);
        Ok(())
    })
}

/// The report's request ID is 0, which RFC 3412, section 7.1, gives a report of a message that was not read.
pub(super) fn report(counter: Oid, count: u32) -> Option<Vec<u8>> {
    encode(tag::pdu::REPORT, |buffer| {
        buffer.push_sequence(|list| VarBind::new(counter, Value::Counter32(count)).encode(list))?;
        (0..3).for_each(|_| buffer.push_integer(0));
        Ok(())
    })
}

pub(super) fn with_community(version: i32, community: &[u8], pdu: &[u8]) -> Option<Vec<u8>> {
    encode(tag::universal::SEQUENCE, |buffer| {
        buffer.push_bytes(pdu);
        buffer.push_octet_string(community)?;
        buffer.push_integer(version);
        Ok(())
    })
}

pub(super) fn scoped(engine_id: &[u8], context: &[u8], pdu: &[u8]) -> Option<Vec<u8>> {
    encode(tag::universal::SEQUENCE, |buffer| {
        buffer.push_bytes(pdu);
        buffer.push_octet_string(context)?;
        buffer.push_octet_string(engine_id)
    })
}

/// `data` is a scoped PDU, or its ciphertext if the header says so.
pub(super) fn v3(header: &MsgGlobalData, parameters: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    encode(tag::universal::SEQUENCE, |buffer| {
        if header.msg_flags().security_level.requires_priv() {
            buffer.push_octet_string(data)?;
        } else {
            buffer.push_bytes(data);
        }
        buffer.push_octet_string(parameters)?;
        header.encode(buffer)?;
        buffer.push_integer(3);
        Ok(())
    })
}
