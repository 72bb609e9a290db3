//! The fields that a `FieldMask` may name.

use crate::schema::field::camel_case;
use crate::schema::{Field, Item, Message};
use crate::search::OptionFilter;
use crate::validation::{Fields, Value, ValueType};

pub(super) fn is_mask(field: Field) -> bool {
    ValueType::of(field).element_type().well_known() == Some("FieldMask")
}

/// The paths for `mask`, the best first. `set` has the other fields of `holder`. A mask that
/// selects what is read has none unless it is required, since an empty one selects everything.
pub(super) fn paths(
    mask: Field,
    is_required: bool,
    holder: Message,
    set: &Fields,
    response: Option<Message>,
) -> Vec<String> {
    let says = |words: &[&str], name: &str| words.iter().any(|it| name.to_lowercase().contains(it));
    let (name, holder_name) = (mask.name(), Item::Message(holder).name());
    let updates = ["update", "patch"];
    let is_update = says(&updates, &name)
        || says(&updates, &holder_name) && !says(&["read", "response"], &name);
    if !is_update && !is_required {
        return Vec::new();
    }
    let resource = resource(holder, mask);
    let none = Fields::new();
    let (target, set) = match (resource, response) {
        (_, Some(response)) if !is_update => (listed(response).unwrap_or(response), &none),
        (Some((field, resource)), _) => match set.get(&*field.name()) {
            Some(Value::Message(inner)) => (resource, inner),
            _ => (resource, &none),
        },
        _ => (holder, set),
    };
    let mut fields: Vec<_> = target.fields().filter(|it| !is_mask(*it)).collect();
    // To name a field that the request does not set would clear it.
    fields.sort_by_cached_key(|it| (is_update && is_fixed(*it), !set.contains_key(&*it.name())));
    let names = fields.iter().map(|it| it.name().into_owned());
    names.filter(|it| has_json_form(it)).collect()
}

/// A message that is declared by the project, and not one of the well-known types.
fn own_message<'a>(value_type: &ValueType<'a>) -> Option<Message<'a>> {
    value_type
        .message()
        .filter(|_| value_type.well_known().is_none())
}

/// Whether an update leaves the field alone: it names the resource, is set by the server, or says
/// how to update.
fn is_fixed(field: Field) -> bool {
    let names = [
        "name",
        "id",
        "uid",
        "parent",
        "etag",
        "allow_missing",
        "force",
        "validate_only",
    ];
    let has = |behavior| {
        OptionFilter::new(&format!("field_behavior={behavior}")).matches(Item::Field(field))
    };
    names.contains(&&*field.name())
        || field.name().ends_with("_id")
        || ["OUTPUT_ONLY", "IDENTIFIER", "IMMUTABLE"]
            .into_iter()
            .any(has)
}

/// The field that holds what is updated. A request may also have the resource's fields itself.
fn resource<'a>(holder: Message<'a>, mask: Field) -> Option<(Field<'a>, Message<'a>)> {
    let holder_name = Item::Message(holder).name();
    let subject = holder_name
        .trim_start_matches("Update")
        .trim_end_matches("Request");
    let mask_name = camel_case(&mask.name(), true);
    let changeable = holder.fields().filter(|it| !is_mask(*it) && !is_fixed(*it));
    let is_alone = changeable.count() == 1;
    let held = holder.fields().filter_map(|field| {
        let message = own_message(&ValueType::of(field))?;
        let spellings = [
            camel_case(&field.name(), true),
            Item::Message(message).name().into(),
        ];
        let is_like =
            |it: &String| subject.contains(it) || !subject.is_empty() && it.contains(subject);
        let signs = [
            mask_name.starts_with(&spellings[0]) && spellings[0] != "Update",
            spellings.iter().any(|it| subject.ends_with(it)),
            spellings.iter().any(is_like),
            is_alone || OptionFilter::new("required").matches(Item::Field(field)),
        ];
        Some((signs.iter().position(|it| *it)?, field, message))
    });
    let (_, field, message) = held.min_by_key(|(rank, ..)| *rank)?;
    Some((field, message))
}

/// The mask of a list's request selects the fields of each item.
fn listed(response: Message) -> Option<Message> {
    let is_list = Item::Message(response).name().starts_with("List");
    let mut lists = response.fields().filter(|it| is_list && it.is_repeated());
    lists.find_map(|it| own_message(&ValueType::of(it).element_type()))
}

/// JSON spells a path in lowerCamelCase, from which some names cannot be told.
fn has_json_form(name: &str) -> bool {
    let mut later_words = name.split('_').skip(1);
    !name.contains(|it: char| it.is_ascii_uppercase())
        && later_words.all(|word| word.starts_with(|it: char| it.is_ascii_lowercase()))
}
