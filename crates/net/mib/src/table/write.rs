//! Facts to the bytes of a table. The same facts, in any order, give the same bytes.

use std::collections::{HashMap, HashSet};

use super::layout::{
    CHECKSUM_AT, FINGERPRINT_AT, IndexRecord, LabelRecord, MAGIC, ModuleRecord, NONE, NameRecord,
    NodeRecord, ObjectRecord, Record, SECTIONS, Section, StringRecord, SyntaxRecord, TypeRecord,
    checksum, flag,
};
use crate::facts::{Definition, Facts, Indexing, Symbol, SyntaxFacts};

/// The SMI allows one step, but real modules augment a row that augments another.
const MAX_AUGMENTS_CHAIN: usize = 8;

pub(crate) fn write(mut facts: Facts, fingerprint: u64) -> Vec<u8> {
    facts.modules.sort_by(|a, b| a.name.cmp(&b.name));
    facts
        .types
        .sort_by(|a, b| (&a.0, &a.1.name).cmp(&(&b.0, &b.1.name)));
    facts.definitions.sort_by(|a, b| {
        breadth_first(&a.oid)
            .cmp(&breadth_first(&b.oid))
            .then_with(|| a.precedence().cmp(&b.precedence()))
    });

    let mut writer = Writer::default();
    let nodes = writer.nodes(&facts.definitions);
    let shadowed = writer.names(&facts.definitions);
    writer.objects(&facts.definitions, &nodes, &shadowed);
    for (module, syntax) in &facts.types {
        let (module, syntax) = (writer.string(module), writer.syntax(syntax));
        writer.push(TypeRecord { module, syntax });
    }
    for module in &facts.modules {
        let (name, problem) = (writer.string(&module.name), writer.string(&module.problem));
        writer.push(ModuleRecord { name, problem });
    }

    let mut bytes = writer.finish(fingerprint);
    for definition in &facts.definitions {
        bytes.extend(definition.description.as_bytes());
    }
    bytes
}

fn breadth_first(oid: &[u32]) -> (usize, &[u32]) {
    (oid.len(), oid)
}

#[derive(Default)]
struct Writer<'a> {
    sections: [Vec<u8>; SECTIONS],
    strings: HashMap<&'a str, u32>,
    syntaxes: HashMap<&'a SyntaxFacts, u32>,
}

impl<'a> Writer<'a> {
    fn count<R: Record>(&self) -> u32 {
        (self.sections[R::SECTION as usize].len() / R::BYTES) as u32
    }

    fn push<R: Record>(&mut self, record: R) -> u32 {
        let id = self.count::<R>();
        record.write(&mut self.sections[R::SECTION as usize]);
        id
    }

    fn string(&mut self, string: &'a str) -> u32 {
        if let Some(&id) = self.strings.get(string) {
            return id;
        }
        let text = &mut self.sections[Section::Text as usize];
        text.extend(string.as_bytes());
        let text_end = text.len() as u32;
        let id = self.push(StringRecord { text_end });
        self.strings.insert(string, id);
        id
    }

    fn syntax(&mut self, syntax: &'a SyntaxFacts) -> u32 {
        if let Some(&id) = self.syntaxes.get(syntax) {
            return id;
        }
        for (number, name) in &syntax.labels {
            let (number, name) = (number.cast_unsigned(), self.string(name));
            self.push(LabelRecord { number, name });
        }
        let record = SyntaxRecord {
            name: self.string(&syntax.name),
            base: syntax.base as u32,
            hint: self.string(&syntax.hint),
            fixed_size: syntax.fixed_size.unwrap_or(NONE),
            labels_end: self.count::<LabelRecord>(),
        };
        let id = self.push(record);
        self.syntaxes.insert(syntax, id);
        id
    }

    /// Writes the tree, and returns each OID's node.
    fn nodes(&mut self, definitions: &'a [Definition]) -> HashMap<&'a [u32], u32> {
        let mut prefixes = HashSet::from([&[][..]]);
        for definition in definitions {
            let mut oid = &definition.oid[..];
            while prefixes.insert(oid) {
                oid = &oid[..oid.len() - 1];
            }
        }
        let mut oids = Vec::from_iter(prefixes);
        oids.sort_unstable_by_key(|oid| breadth_first(oid));
        let ids: HashMap<_, _> = oids.iter().copied().zip(0..).collect();

        let (mut children_end, mut objects_end) = (1, 0);
        for &oid in &oids {
            children_end += oids[children_end..]
                .iter()
                .take_while(|child| child[..child.len() - 1] == *oid)
                .count();
            objects_end += definitions[objects_end..]
                .iter()
                .take_while(|definition| definition.oid == oid)
                .count();
            let (arc, parent) = oid
                .split_last()
                .map_or((0, NONE), |(&arc, parent)| (arc, ids[parent]));
            self.push(NodeRecord {
                parent,
                arc,
                children_end: children_end as u32,
                objects_end: objects_end as u32,
            });
        }
        ids
    }

    /// Writes the index of names, and returns the objects whose bare name means another OID.
    fn names(&mut self, definitions: &[Definition]) -> HashSet<u32> {
        let mut sorted: Vec<(&Definition, u32)> = definitions.iter().zip(0..).collect();
        sorted.sort_by(|(a, _), (b, _)| {
            (a.symbol.name.cmp(&b.symbol.name)).then_with(|| a.precedence().cmp(&b.precedence()))
        });
        let mut shadowed = HashSet::new();
        for namesakes in sorted.chunk_by(|(a, _), (b, _)| a.symbol.name == b.symbol.name) {
            for &(definition, object) in namesakes {
                self.push(NameRecord { object });
                if definition.oid != namesakes[0].0.oid {
                    shadowed.insert(object);
                }
            }
        }
        shadowed
    }

    fn objects(
        &mut self,
        definitions: &'a [Definition],
        nodes: &HashMap<&[u32], u32>,
        shadowed: &HashSet<u32>,
    ) {
        let ids: HashMap<&Symbol, u32> = definitions.iter().map(|it| &it.symbol).zip(0..).collect();
        let mut description_end = 0;
        for (definition, id) in definitions.iter().zip(0..) {
            let (index, is_last_implied) = index(definition, definitions, &ids).unwrap_or_default();
            for object in index {
                self.push(IndexRecord { object });
            }
            let bit = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
            let flags = [
                definition.kind as u8,
                definition.access as u8,
                definition.status as u8,
                bit(definition.is_built_in, flag::BUILT_IN)
                    | bit(definition.is_smi_v1, flag::SMI_V1)
                    | bit(shadowed.contains(&id), flag::SHADOWED)
                    | bit(is_last_implied, flag::LAST_INDEX_IMPLIED),
            ];
            description_end += definition.description.len() as u32;
            let record = ObjectRecord {
                node: nodes[&definition.oid[..]],
                name: self.string(&definition.symbol.name),
                module: self.string(&definition.symbol.module),
                flags: u32::from_le_bytes(flags),
                syntax: (definition.syntax.as_ref()).map_or(NONE, |syntax| self.syntax(syntax)),
                units: self.string(&definition.units),
                default: self.string(&definition.default),
                summary: self.string(&definition.summary),
                index_end: self.count::<IndexRecord>(),
                description_end,
            };
            self.push(record);
        }
    }

    fn finish(self, fingerprint: u64) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.resize(FINGERPRINT_AT, 0);
        bytes.extend(fingerprint.to_le_bytes());
        for section in &self.sections {
            bytes.extend((section.len() as u32).to_le_bytes());
        }
        for section in &self.sections {
            bytes.extend(section);
        }
        let sum = checksum(&bytes[FINGERPRINT_AT..]);
        bytes[CHECKSUM_AT..FINGERPRINT_AT].copy_from_slice(&sum.to_le_bytes());
        bytes
    }
}

/// The objects that index a row, and whether the last is implied. None if one of them is unknown.
fn index<'a>(
    mut row: &'a Definition,
    definitions: &'a [Definition],
    ids: &HashMap<&Symbol, u32>,
) -> Option<(Vec<u32>, bool)> {
    for _ in 0..MAX_AUGMENTS_CHAIN {
        match &row.index {
            Indexing::Augments(base) => row = &definitions[*ids.get(base)? as usize],
            Indexing::Own {
                objects,
                is_last_implied,
            } => {
                let objects = objects.iter().map(|object| ids.get(object).copied());
                return Some((objects.collect::<Option<_>>()?, *is_last_implied));
            }
        }
    }
    None
}
