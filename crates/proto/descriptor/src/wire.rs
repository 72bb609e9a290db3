//! The wire format, written in one pass: a message's length is filled in when it ends.

#[derive(Clone, Copy)]
pub(crate) enum WireType {
    Varint = 0,
    Fixed64 = 1,
    Length = 2,
    StartGroup = 3,
    EndGroup = 4,
    Fixed32 = 5,
}

#[derive(Default)]
pub(crate) struct Wire(pub(crate) Vec<u8>);

/// A length-delimited field that has been begun.
#[must_use]
pub(crate) struct Open {
    tag: usize,
    content: usize,
}

impl Wire {
    pub(crate) fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    pub(crate) fn tag(&mut self, number: u32, wire_type: WireType) {
        self.varint(u64::from(number) << 3 | wire_type as u64);
    }

    pub(crate) fn integer(&mut self, number: u32, value: impl Into<i64>) {
        self.tag(number, WireType::Varint);
        self.varint(value.into() as u64);
    }

    /// Writes nothing for false.
    pub(crate) fn flag(&mut self, number: u32, is_set: bool) {
        if is_set {
            self.integer(number, 1);
        }
    }

    pub(crate) fn bytes(&mut self, number: u32, value: impl AsRef<[u8]>) {
        self.tag(number, WireType::Length);
        self.varint(value.as_ref().len() as u64);
        self.0.extend_from_slice(value.as_ref());
    }

    /// Writes a full name with its leading dot.
    pub(crate) fn type_name(&mut self, number: u32, full_name: &str) {
        self.tag(number, WireType::Length);
        self.varint(full_name.len() as u64 + 1);
        self.0.push(b'.');
        self.0.extend_from_slice(full_name.as_bytes());
    }

    pub(crate) fn open(&mut self, number: u32) -> Open {
        let tag = self.0.len();
        self.tag(number, WireType::Length);
        // Most lengths take one byte. For the others, `close` makes room.
        self.0.push(0);
        Open {
            tag,
            content: self.0.len(),
        }
    }

    pub(crate) fn close(&mut self, Open { content, .. }: Open) {
        let end = self.0.len();
        if let Ok(length @ ..0x80) = u8::try_from(end - content) {
            self.0[content - 1] = length;
            return;
        }
        self.varint((end - content) as u64);
        self.0[content - 1] = self.0.remove(end);
        let rest = self.0.len() - end;
        self.0[content..].rotate_right(rest);
    }

    /// Takes the field back if nothing was written in it, and says whether it stays.
    pub(crate) fn close_unless_empty(&mut self, open: Open) -> bool {
        let stays = self.0.len() > open.content;
        match stays {
            true => self.close(open),
            false => self.0.truncate(open.tag),
        }
        stays
    }
}
