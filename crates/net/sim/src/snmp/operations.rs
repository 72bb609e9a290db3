//! GET, GETNEXT, GETBULK and SET (RFC 3416), and what version 1 makes of them (RFC 3584).

use async_snmp::{
    ErrorIndex, Oid, OutboundErrorStatus as Status, Pdu, PduType, ResponsePdu, Value, VarBind,
    Version,
};

use super::objects::Objects;
use crate::scenario::{Bulk, NumericOid, Quirks};

/// Room for all of a message but its values.
const HEADER_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// A known user, at a lower security level than it must use.
    Denied,
    Read,
    Write,
}

pub(super) struct Request<'a> {
    pub(super) pdu: &'a Pdu,
    pub(super) version: Version,
    pub(super) access: Access,
    pub(super) max_message_bytes: usize,
}

/// An error status, with the position, from 1, of the value at fault.
type Failure = (Status, Option<u32>);

impl Request<'_> {
    /// Returns `None` if the request gets no reply.
    pub(super) fn perform(&self, objects: &mut Objects, quirks: &Quirks) -> Option<ResponsePdu> {
        let outcome = match self.pdu.pdu_type() {
            _ if self.access == Access::Denied => Err((Status::AuthorizationError, None)),
            PduType::GetRequest => self.get_all(objects, quirks)?,
            PduType::GetNextRequest => self.each(|oid| self.next(oid, objects, quirks)),
            PduType::GetBulkRequest => self.bulk(objects, quirks)?,
            PduType::SetRequest => self.set(objects),
            _ => return None,
        };
        let outcome = outcome.and_then(|values| {
            let too_many = quirks.too_big_above.is_some_and(|most| values.len() > most);
            let bytes: usize = values.iter().map(VarBind::encoded_size).sum();
            let fails = |it: &VarBind| {
                !it.value.is_exception()
                    && quirks.failing.as_ref().is_some_and(|oid| oid.0 == it.oid)
            };
            if too_many || bytes > self.room() {
                Err((Status::TooBig, None))
            } else if self.pdu.pdu_type() != PduType::SetRequest && values.iter().any(fails) {
                Err((Status::GenErr, Some(1)))
            } else {
                Ok(values)
            }
        });
        let id = match self.pdu.request_id() {
            id if quirks.short_request_id => id & 0xFFFF,
            id => id,
        };
        let response = match outcome {
            Ok(values) => ResponsePdu::success(self.version, id, values),
            Err((status, position)) => {
                let position = position.map(|own| quirks.error_index.unwrap_or(own));
                self.refusal(id, (status, position))
            }
        };
        response.ok()
    }

    fn is_v1(&self) -> bool {
        self.version == Version::V1
    }

    fn room(&self) -> usize {
        self.max_message_bytes.saturating_sub(HEADER_BYTES)
    }

    fn refusal(&self, id: i32, (status, position): Failure) -> async_snmp::Result<ResponsePdu> {
        let status = match status {
            Status::NoAccess | Status::NotWritable | Status::NoCreation if self.is_v1() => {
                Status::NoSuchName
            }
            Status::WrongType | Status::WrongValue if self.is_v1() => Status::BadValue,
            other => other,
        };
        let echoed = if status == Status::TooBig && !self.is_v1() {
            Vec::new()
        } else {
            self.pdu.varbinds().to_vec()
        };
        let index = position
            .map(|position| ErrorIndex::new(position, echoed.len()))
            .transpose()?;
        ResponsePdu::new(self.version, id, status, index, echoed)
    }

    fn each(&self, read: impl Fn(&Oid) -> VarBind) -> Result<Vec<VarBind>, Failure> {
        let answer = |(position, asked): (u32, &VarBind)| match read(&asked.oid) {
            found if self.is_v1() && found.value.is_exception() => {
                Err((Status::NoSuchName, Some(position)))
            }
            found => Ok(found),
        };
        (1..).zip(self.pdu.varbinds()).map(answer).collect()
    }

    fn visible(&self, oid: &Oid, objects: &Objects, quirks: &Quirks) -> Option<Value> {
        objects
            .get(oid, quirks)
            .filter(|value| !(self.is_v1() && matches!(value, Value::Counter64(_))))
    }

    fn get(&self, oid: &Oid, objects: &Objects, quirks: &Quirks) -> VarBind {
        let value = self
            .visible(oid, objects, quirks)
            .unwrap_or_else(|| objects.absence(oid, quirks));
        VarBind::new(oid.clone(), value)
    }

    fn get_all(&self, objects: &Objects, quirks: &Quirks) -> Option<Result<Vec<VarBind>, Failure>> {
        let asked = self.pdu.varbinds();
        let position = |quirk: &Option<NumericOid>| {
            let NumericOid(oid) = quirk.as_ref()?;
            (1..)
                .zip(asked)
                .find(|(_, it)| it.oid == *oid)
                .map(|(position, _)| position)
        };
        let exceeds = |limit: Option<usize>| limit.is_some_and(|most| asked.len() > most);
        if exceeds(quirks.drop_get_above) || position(&quirks.ignored).is_some() {
            return None;
        }
        if let Some(position) = position(&quirks.failing) {
            return Some(Err((Status::GenErr, Some(position))));
        }
        if exceeds(quirks.refuse_get_above) {
            return Some(Err((Status::NoSuchName, Some(1))));
        }
        // A small buffer is full before the agent comes to an absent object.
        if exceeds(quirks.too_big_above) {
            return Some(Err((Status::TooBig, None)));
        }
        let mut values = self.each(|oid| self.get(oid, objects, quirks));
        if let (Ok(values), Some(most)) = (&mut values, quirks.cut_get_to) {
            values.truncate(most);
        }
        if let (Ok(values), Some(most)) = (&mut values, quirks.fill_get_to) {
            (values.iter_mut().skip(most)).for_each(|it| it.value = Value::Null);
        }
        Some(values)
    }

    fn next(&self, oid: &Oid, objects: &Objects, quirks: &Quirks) -> VarBind {
        std::iter::successors(objects.successor(oid, quirks), |oid| {
            objects.successor(oid, quirks)
        })
        // A cycle may hold nothing visible.
        .take(objects.len())
        .find_map(|oid| {
            self.visible(&oid, objects, quirks)
                .map(|value| VarBind::new(oid, value))
        })
        .unwrap_or_else(|| VarBind::new(oid.clone(), Value::EndOfMibView))
    }

    fn bulk(&self, objects: &Objects, quirks: &Quirks) -> Option<Result<Vec<VarBind>, Failure>> {
        let (single, repetitions) = self.pdu.get_bulk_fields()?;
        let asked = self.pdu.varbinds();
        let single = asked.len().min(single as usize);
        let repeaters = asked.len() - single;
        let wanted = repeaters
            .saturating_mul(repetitions as usize)
            .saturating_add(single);
        match quirks.bulk {
            _ if quirks.drop_bulk_above.is_some_and(|most| wanted > most) => return None,
            Bulk::Ignored => return None,
            Bulk::Empty => return Some(Ok(Vec::new())),
            Bulk::Error => return Some(Err((Status::GenErr, Some(1)))),
            Bulk::End => {
                return Some(self.each(|oid| VarBind::new(oid.clone(), Value::EndOfMibView)));
            }
            Bulk::Echo => {
                return Some(self.each(|oid| match self.visible(oid, objects, quirks) {
                    Some(value) => VarBind::new(oid.clone(), value),
                    None => self.next(oid, objects, quirks),
                }));
            }
            Bulk::Stuck => {
                return Some(Ok(vec![
                    self.next(&asked.first()?.oid, objects, quirks);
                    wanted.min(100)
                ]));
            }
            Bulk::Answered => {}
        }

        let (mut values, mut bytes) = (Vec::<VarBind>::new(), 0);
        for position in 0..wanted {
            let starts_later_row =
                position >= asked.len() && (position - single).is_multiple_of(repeaters);
            if starts_later_row
                && values[position - repeaters..]
                    .iter()
                    .all(|value| value.value == Value::EndOfMibView)
            {
                break;
            }
            let previous = asked
                .get(position)
                .unwrap_or_else(|| &values[position - repeaters]);
            let value = self.next(&previous.oid, objects, quirks);
            bytes += value.encoded_size();
            if bytes > self.room() {
                break;
            }
            values.push(value);
        }
        Some(Ok(values))
    }

    /// All or nothing.
    fn set(&self, objects: &mut Objects) -> Result<Vec<VarBind>, Failure> {
        let changes = self.pdu.varbinds();
        for (position, change) in (1..).zip(changes) {
            let allowed = if self.access == Access::Write {
                objects.check_set(&change.oid, &change.value)
            } else {
                Err(Status::NoAccess)
            };
            allowed.map_err(|status| (status, Some(position)))?;
        }
        changes
            .iter()
            .for_each(|change| objects.set(&change.oid, &change.value));
        Ok(changes.to_vec())
    }
}
