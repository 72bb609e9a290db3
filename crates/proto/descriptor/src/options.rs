//! The options of one declaration, and where each of them lands in its descriptor.

use std::rc::Rc;

use foldhash::HashMap;
use proto_index::{Entry, Field, Item, Shape, Site};
use proto_syntax::{File, OptionSetting, Span};

use crate::file::Encoder;
use crate::numbers::field;
use crate::value::Retention;
use crate::wire::Wire;

/// By where the first part of each setting's name is written.
pub(crate) type OptionPaths = HashMap<u32, OptionPath>;

#[derive(Clone)]
pub(crate) struct OptionPath {
    /// From the options message down. It is `None` if the option has source retention.
    pub(crate) numbers: Option<Rc<[u32]>>,
    /// Whether the options message is left once those with source retention are taken out.
    pub(crate) has_holder: bool,
}

/// The bytes and paths of fields' options, by their text. Most fields repeat those of another.
pub(crate) struct FieldOptions<'a>(HashMap<&'a str, (Vec<u8>, Vec<OptionPath>)>);

impl FieldOptions<'_> {
    /// `None` if a message declares extensions, since a name may then mean two things in the file.
    pub(crate) fn new(file: &File) -> Option<Self> {
        let is_uniform = file.tree().extends.iter().all(|it| it.parent.is_none());
        is_uniform.then(|| FieldOptions(HashMap::default()))
    }
}

impl<'a> Encoder<'a> {
    pub(crate) fn options(&mut self, number: u32, site: Site<'a>) {
        if !site.settings.is_empty() {
            let paths = write_options(&mut self.wire, number, site, site.options());
            self.option_paths
                .extend(site.options().map(start).zip(paths));
        }
    }

    pub(crate) fn field_options(&mut self, own: Field<'a>) {
        let site = Site::of(Item::Field(own));
        let (Some(known), Some(first)) = (&mut self.field_options, site.settings.first()) else {
            return self.options(field::OPTIONS, site);
        };
        let text = self.file.syntax().text(Span {
            start: start(first),
            end: own.syntax().comments.head_end(),
        });
        let (bytes, paths) = known.0.entry(text).or_insert_with(|| {
            let mut wire = Wire::default();
            let paths = write_options(&mut wire, field::OPTIONS, site, site.options());
            (wire.0, paths)
        });
        self.wire.0.extend_from_slice(bytes);
        self.option_paths
            .extend(site.options().map(start).zip(paths.iter().cloned()));
    }
}

fn start(setting: &OptionSetting) -> u32 {
    setting.name[0].span().start
}

/// Writes the options message as the field `number`, and returns the path of each setting.
pub(crate) fn write_options<'a>(
    wire: &mut Wire,
    number: u32,
    site: Site<'a>,
    settings: impl Iterator<Item = &'a OptionSetting>,
) -> Vec<OptionPath> {
    let entries: Vec<_> = settings.map(|setting| site.read(setting)).collect();
    let open = wire.open(number);
    wire.fields(entries.iter(), Retention::Runtime);
    let has_holder = wire.close_unless_empty(open);
    let mut counts = HashMap::default();
    let path = |entry| OptionPath {
        numbers: path(entry, &mut counts).map(Rc::from),
        has_holder,
    };
    entries.iter().map(path).collect()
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
