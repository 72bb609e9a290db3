//! Fills a message, field by field, with values that its rules accept.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::candidates::{self, Candidates, is_leaf};
use super::hints::Hints;
use super::masks;
use super::place::Place;
use crate::schema::{Field, Item, ItemId, Message, Type};
use crate::search::OptionFilter;
use crate::validation::{Fields, MessageRules, Rules, Validator, Value, ValueType, Violation};

/// Required fields are filled in below any depth, and can branch without end.
const MOST_VALUES: usize = 10_000;
/// Parsers refuse about 100 levels.
const MOST_NESTING: usize = 32;
pub(super) const MOST_ITEMS: usize = 256;
/// The search ends when it has made and checked values of this much [`weight`]. Each place that is
/// left then takes one of the first values that are offered for it.
const MOST_WORK: usize = 500_000;
/// The weight of a value does not tell how long the loops of an expression run.
const MOST_TIME: Duration = Duration::from_secs(5);
const ROUNDS: usize = 24;

/// The first level that is too deep has this many plain fields, which says more than `{}`.
const SAMPLED_FIELDS: usize = 2;

pub(super) struct Builder<'a> {
    pub(super) validator: Validator<'a>,
    /// What the RPC returns, whose fields a mask may select.
    response: Option<Message<'a>>,
    /// This many levels have all of their fields.
    depth: usize,
    pub(super) enclosing: Vec<ItemId>,
    pub(super) values: usize,
    pub(super) work: usize,
    start: Instant,
    omissions: Omissions,
    output_only: OptionFilter,
    deprecated: OptionFilter,
    required: OptionFilter,
}

#[derive(Default)]
pub(super) struct Omissions {
    /// Optional fields were left out for being deep.
    pub(super) is_cut: bool,
    pub(super) unresolved: BTreeSet<String>,
    /// The full names of optional fields, each with a rule that no value was found for.
    pub(super) unmet: BTreeMap<String, String>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(response: Option<Message<'a>>) -> Builder<'a> {
        Builder {
            validator: Validator::new(),
            response,
            depth: 0,
            enclosing: Vec::new(),
            values: 0,
            work: 0,
            start: Instant::now(),
            omissions: Omissions::default(),
            output_only: OptionFilter::new("field_behavior=OUTPUT_ONLY"),
            deprecated: OptionFilter::new("deprecated"),
            required: OptionFilter::new("required"),
        }
    }

    /// A value in which `depth` levels have all of their fields.
    pub(super) fn build(&mut self, rules: &Rules<'a>, depth: usize) -> (Value, Omissions) {
        (self.depth, self.values) = (depth, 0);
        let value = self.value(Place::new(rules, "text", &[]), false);
        (
            value.unwrap_or(Value::Null),
            std::mem::take(&mut self.omissions),
        )
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.work > MOST_WORK || self.start.elapsed() > MOST_TIME
    }

    pub(super) fn check(&mut self, place: Place<'_, 'a>, value: &Value) -> Vec<Violation> {
        self.work += weight(value);
        place.check(&self.validator, value)
    }

    /// The best value that was found, which may break rules. A message is put within itself only
    /// where a rule leaves no other way, which is what `is_needed` says.
    pub(super) fn value(&mut self, place: Place<'_, 'a>, is_needed: bool) -> Option<Value> {
        let (rules, value_type) = (place.rules, &place.rules.value_type);
        let size = |least, most| {
            let wanted = rules.count(least).filter(|it| *it <= MOST_ITEMS);
            wanted
                .unwrap_or(1)
                .max(1)
                .min(rules.count(most).unwrap_or(MOST_ITEMS))
        };
        let first = match value_type {
            _ if is_leaf(value_type) => self.leaf(place)?,
            ValueType::Single(Type::Message(message)) => self.message(*message, is_needed)?,
            ValueType::Single(unresolved) => {
                self.omissions
                    .unresolved
                    .insert(unresolved.name().to_owned());
                return None;
            }
            ValueType::List(_) => {
                let size = size("min_items", "max_items");
                Value::List(self.several(place.elements()?, Vec::new(), size, is_needed)?)
            }
            ValueType::Map(..) => self.map(place, size("min_pairs", "max_pairs"), is_needed)?,
        };
        Some(self.repair(place, first))
    }

    pub(super) fn map(
        &mut self,
        place: Place<'_, 'a>,
        size: usize,
        is_needed: bool,
    ) -> Option<Value> {
        let mut keys = self.several(place.keys()?, Vec::new(), size, is_needed)?;
        keys.dedup();
        let values = self.several(place.elements()?, Vec::new(), keys.len(), is_needed)?;
        Some(Value::Map(keys.into_iter().zip(values).collect()))
    }

    /// Brings `items` to `size`, with values that differ while there are such.
    pub(super) fn several(
        &mut self,
        place: Place<'_, 'a>,
        mut items: Vec<Value>,
        size: usize,
        is_needed: bool,
    ) -> Option<Vec<Value>> {
        if items.is_empty() {
            items.push(self.value(place, is_needed)?);
        }
        let mut has_more = is_leaf(&place.rules.value_type) && !self.is_exhausted();
        let hints = match has_more {
            true => self.hints(place, &items[0]),
            false => Hints::default(),
        };
        while items.len() < size && self.values <= MOST_VALUES {
            let other = has_more
                .then(|| self.other_leaf(place, &hints, &items))
                .flatten();
            has_more = other.is_some();
            let next = other.unwrap_or_else(|| items[items.len() - 1].clone());
            self.values += weight(&next);
            items.push(next);
        }
        items.truncate(size);
        Some(items)
    }

    /// A valid value, or else the first that is offered.
    fn leaf(&mut self, place: Place<'_, 'a>) -> Option<Value> {
        let value_type = &place.rules.value_type;
        let hints = self.hints(place, &value_type.zero());
        self.other_leaf(place, &hints, &[]).or_else(|| {
            let offered = self.candidates(place, &hints, None).round(0).into_iter();
            let offered: Vec<_> = offered.chain(candidates::zero(value_type)).collect();
            offered
                .into_iter()
                .min_by_key(|it| self.check(place, it).len())
        })
    }

    /// A valid value that is not among `taken`.
    fn other_leaf(
        &mut self,
        place: Place<'_, 'a>,
        hints: &Hints,
        taken: &[Value],
    ) -> Option<Value> {
        let source = self.candidates(place, hints, taken.last());
        let rounds = if self.is_exhausted() { 1 } else { ROUNDS };
        let offered = (taken.len()..)
            .take(rounds)
            .flat_map(|round| source.round(round));
        let mut refused = Vec::new();
        for value in offered.chain(candidates::zero(&place.rules.value_type)) {
            if !taken.contains(&value) && !refused.contains(&value) {
                if self.check(place, &value).is_empty() {
                    return Some(value);
                }
                refused.push(value);
            }
        }
        None
    }

    pub(super) fn candidates<'c>(
        &self,
        place: Place<'c, 'a>,
        hints: &'c Hints,
        current: Option<&'c Value>,
    ) -> Candidates<'c> {
        Candidates {
            place,
            hints,
            current,
            now: self.validator.now,
        }
    }

    fn message(&mut self, message: Message<'a>, is_needed: bool) -> Option<Value> {
        let id = Item::Message(message).id();
        let repeats = self.enclosing.iter().filter(|it| **it == id).count();
        if repeats > usize::from(is_needed) || self.enclosing.len() >= MOST_NESTING {
            return None;
        }
        let (rules, mut set) = (self.validator.rules(message), Fields::new());
        self.enclosing.push(id);
        self.fill_fields(message, &rules, &mut set);
        self.fill_required_oneofs(message, &rules, &mut set);
        self.enclosing.pop();
        Some(Value::Message(set))
    }

    fn fill_fields(&mut self, message: Message<'a>, rules: &MessageRules<'a>, set: &mut Fields) {
        let is_needed = |own| !self.validator.check(own, None).is_empty();
        let mut fields: Vec<_> = (rules.fields.iter().map(|it| (it, is_needed(&it.1)))).collect();
        // A mask names what is set beside it, and a needed field is its oneof's choice.
        fields.sort_by_cached_key(|(it, is_needed)| (masks::is_mask(it.0), !is_needed));
        let level = self.enclosing.len();
        for ((field, own), is_needed) in fields {
            let is_required = is_needed || self.is_required(*field);
            let is_unwanted = self.output_only.matches(Item::Field(*field))
                || !is_required && self.deprecated.matches(Item::Field(*field));
            if is_unwanted && !is_needed && !field.is_required()
                || rules.rivals(&field.name()).any(|it| rules.is_set(set, it))
            {
                continue;
            }
            let is_sample = level == self.depth + 1 && set.len() < SAMPLED_FIELDS && is_plain(own);
            if level > self.depth && !is_required && !is_sample || self.is_full() {
                self.omissions.is_cut = true;
                continue;
            }
            let Some(value) = self.field(message, *field, own, set, is_needed) else {
                continue;
            };
            if !is_required && let Some(rule) = self.broken_rule(own, &value) {
                let name = Item::Field(*field).full_name().into_owned();
                self.omissions.unmet.insert(name, rule);
            } else {
                set.insert(field.name().into_owned(), value);
            }
        }
    }

    fn fill_required_oneofs(
        &mut self,
        message: Message<'a>,
        rules: &MessageRules<'a>,
        set: &mut Fields,
    ) {
        for oneof in rules.oneofs.iter().filter(|it| it.is_required) {
            if oneof.fields.iter().any(|it| rules.is_set(set, it)) {
                continue;
            }
            let is_free = |name: &str| !rules.rivals(name).any(|it| rules.is_set(set, it));
            let is_member = |name: &str| oneof.fields.iter().any(|it| it == name);
            let mut members: Vec<_> = rules
                .fields
                .iter()
                .filter(|it| is_member(&it.0.name()))
                .collect();
            members.sort_by_cached_key(|(field, own)| {
                let is_unwanted =
                    [&self.output_only, &self.deprecated].map(|it| it.matches(Item::Field(*field)));
                (!is_free(&field.name()), is_unwanted, !is_plain(own))
            });
            let mut best = None;
            for (field, own) in members {
                let found = (!self.is_full()).then(|| self.field(message, *field, own, set, true));
                let Some(value) = found.flatten().filter(|it| own.counts_as_set(it)) else {
                    continue;
                };
                let is_valid = self.broken_rule(own, &value).is_none();
                if best.is_none() || is_valid {
                    best = Some((field.name(), value));
                }
                if is_valid {
                    break;
                }
            }
            if let Some((name, value)) = best {
                self.omissions
                    .unmet
                    .remove(&format!("{}.{name}", message.full_name()));
                rules.assign(set, &name, value);
            }
        }
    }

    fn field(
        &mut self,
        message: Message<'a>,
        field: Field<'a>,
        rules: &Rules<'a>,
        set: &Fields,
        is_needed: bool,
    ) -> Option<Value> {
        let is_required = is_needed || self.is_required(field);
        let (name, paths) = (field.name(), self.paths(field, is_required, message, set));
        self.values += 1;
        self.value(Place::new(rules, &name, &paths), is_needed)
    }

    fn broken_rule(&mut self, rules: &Rules<'a>, value: &Value) -> Option<String> {
        let mut violations = self.check(Place::new(rules, "", &[]), value).into_iter();
        Some(violations.find(|it| !it.is_undecided)?.rule)
    }

    pub(super) fn paths(
        &self,
        field: Field,
        is_required: bool,
        holder: Message,
        set: &Fields,
    ) -> Vec<String> {
        match masks::is_mask(field) {
            true => masks::paths(field, is_required, holder, set, self.response),
            false => Vec::new(),
        }
    }

    /// Whether its label or any option says so.
    pub(super) fn is_required(&self, field: Field) -> bool {
        self.required.matches(Item::Field(field))
    }

    fn is_full(&self) -> bool {
        self.enclosing.len() > 1 && self.values > MOST_VALUES
    }
}

fn is_plain(rules: &Rules) -> bool {
    matches!(rules.value_type.element(), Type::Scalar(_) | Type::Enum(_))
        && !matches!(rules.value_type, ValueType::Map(..))
}

/// About what it costs to copy or check a value: one for each of its parts.
pub(super) fn weight(value: &Value) -> usize {
    1 + match value {
        Value::Message(fields) => fields.values().map(weight).sum(),
        Value::List(items) => items.iter().map(weight).sum(),
        Value::Map(pairs) => pairs
            .iter()
            .map(|(key, value)| weight(key) + weight(value))
            .sum(),
        _ => value.as_bytes().map_or(0, |it| it.len() / 128),
    }
}

/// The fields that are set, at any depth.
pub(super) fn count(value: &Value) -> usize {
    match value {
        Value::Message(fields) => fields.values().map(|it| 1 + count(it)).sum(),
        Value::List(items) => items.iter().map(count).sum(),
        Value::Map(pairs) => pairs.iter().map(|(_, value)| count(value)).sum(),
        _ => 0,
    }
}
