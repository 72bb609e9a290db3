//! The bytes of a table. Every number is little-endian.
//!
//! | Part | Holds |
//! |---|---|
//! | header | `MAGIC`, the checksum of the body, the fingerprint of the sources, each section's size |
//! | body | Every [`Section`] in order: arrays of fixed-size records, then the text of the strings |
//! | descriptions | Their text, in the order of the objects. It stays on disk |
//!
//! A field named `…_end` closes a run of another section, which the record before it opens.

/// The last byte is the version. A cache of any other version is compiled again, so change it
/// with the layout or with what the compiler extracts.
pub(super) const MAGIC: &[u8; 8] = b"NETMIB\0\x01";
pub(super) const CHECKSUM_AT: usize = 8;
pub(super) const FINGERPRINT_AT: usize = 16;
pub(super) const SIZES_AT: usize = 24;
pub(super) const HEADER_BYTES: usize = SIZES_AT + 4 * SECTIONS;

/// Stands for an absent number.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) enum Section {
    Nodes,
    Objects,
    Names,
    Indexes,
    Syntaxes,
    Labels,
    Types,
    Modules,
    Strings,
    Text,
}

pub(super) const SECTIONS: usize = Section::Text as usize + 1;

pub(crate) trait Record {
    const SECTION: Section;
    const BYTES: usize;

    fn read(bytes: &[u8]) -> Self;
    fn write(&self, bytes: &mut Vec<u8>);
}

macro_rules! record {
    ($(#[$doc:meta])* $name:ident in $section:ident { $($field:ident),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(crate) struct $name {
            $(pub(crate) $field: u32,)+
        }

        impl Record for $name {
            const SECTION: Section = Section::$section;
            const BYTES: usize = size_of::<$name>();

            fn read(bytes: &[u8]) -> Self {
                let [$($field),+] = bytes.as_chunks::<4>().0 else {
                    unreachable!("a record is read from exactly its own bytes")
                };
                $name { $($field: u32::from_le_bytes(*$field),)+ }
            }

            fn write(&self, bytes: &mut Vec<u8>) {
                $(bytes.extend(self.$field.to_le_bytes());)+
            }
        }
    };
}

record! {
    /// The OID tree, breadth first, so that a node's children are one sorted run.
    NodeRecord in Nodes { parent, arc, children_end, objects_end }
}
record! {
    /// These records are sorted by node, then by precedence. `flags` is a byte each of kind,
    /// access, status and the bits in [`flag`].
    ObjectRecord in Objects {
        node, name, module, flags, syntax, units, default, summary, index_end, description_end
    }
}
record! {
    /// These records are sorted by the object's name, then by precedence.
    NameRecord in Names { object }
}
record! { IndexRecord in Indexes { object } }
record! { SyntaxRecord in Syntaxes { name, base, hint, fixed_size, labels_end } }
record! { LabelRecord in Labels { number, name } }
record! { TypeRecord in Types { module, syntax } }
record! { ModuleRecord in Modules { name, problem } }
record! { StringRecord in Strings { text_end } }

pub(crate) mod flag {
    pub(crate) const BUILT_IN: u8 = 1;
    pub(crate) const SMI_V1: u8 = 2;
    /// The bare name resolves to another OID.
    pub(crate) const SHADOWED: u8 = 4;
    pub(crate) const LAST_INDEX_IMPLIED: u8 = 8;
}

/// Notices damage and change, not forgery. Unlike std's hasher, it is the same in every release.
pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    let mix =
        |sum: u64, word: u64| (sum.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (words, rest) = bytes.as_chunks::<8>();
    let mut sum = bytes.len() as u64;
    for word in words {
        sum = mix(sum, u64::from_le_bytes(*word));
    }
    rest.iter().fold(sum, |sum, &byte| mix(sum, byte.into()))
}
