//! The options of one declaration, and where each of them lands in its descriptor.

use foldhash::HashMap;
use proto_index::{Entry, Shape, Site};
use proto_syntax::OptionSetting;

use crate::file::Encoder;
use crate::value::Retention;

/// By where the first part of each setting's name is written.
pub(crate) type OptionPaths = HashMap<u32, OptionPath>;

pub(crate) struct OptionPath {
    /// From the options message down. It is `None` if the option has source retention.
    pub(crate) numbers: Option<Vec<u32>>,
    /// Whether the options message is left once those with source retention are taken out.
    pub(crate) has_holder: bool,
}

impl<'a> Encoder<'a> {
    pub(crate) fn options(&mut self, number: u32, site: Site<'a>) {
        if !site.settings.is_empty() {
            self.some_options(number, site, site.options());
        }
    }

    pub(crate) fn some_options(
        &mut self,
        number: u32,
        site: Site<'a>,
        settings: impl Iterator<Item = &'a OptionSetting>,
    ) {
        let entries: Vec<_> = settings.map(|setting| site.read(setting)).collect();
        let open = self.wire.open(number);
        self.wire.fields(entries.iter(), Retention::Runtime);
        let has_holder = self.wire.close_unless_empty(open);
        let Some(paths) = &mut self.option_paths else {
            return;
        };
        let mut counts = HashMap::default();
        for entry in &entries {
            // A map's features come again for its entry type, which has no place in the source.
            (paths.entry(entry.setting.name[0].span().start)).or_insert_with(|| OptionPath {
                numbers: path(entry, &mut counts),
                has_holder,
            });
        }
    }
}

/// `counts` has how many settings each repeated field has had so far.
fn path(outermost: &Entry, counts: &mut HashMap<Vec<u32>, u32>) -> Option<Vec<u32>> {
    let (mut numbers, mut retention) = (Vec::new(), Retention::Runtime);
    for field in outermost.path().filter_map(|entry| entry.field) {
        if retention.drops(field) {
            return None;
        }
        numbers.push(field.number() as u32);
        if field.is_repeated() {
            let count = counts.entry(numbers.clone()).or_default();
            numbers.push(*count);
            *count += 1;
        } else if numbers.len() < outermost.setting.name.len()
            && let Shape::Group(_) = field.shape()
        {
            retention = Retention::All;
        }
    }
    Some(numbers)
}
