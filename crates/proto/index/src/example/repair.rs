//! Changes a value until its CEL rules hold: a best-first search, whose steps each change one
//! thing that the rules mention.

use ::cel::{Context, IdedExpr};
use foldhash::HashSet;

use super::builder::{Builder, MOST_ITEMS, weight};
use super::candidates::{self, is_leaf};
use super::distance::distance;
use super::hints::Hints;
use super::place::Place;
use crate::schema::{Item, Message};
use crate::validation::{Fields, Value};

/// One search leaves work for others.
const MOST_WORK: usize = 60_000;
const MOST_TRIES: usize = 2000;
const ROUNDS: usize = 3;
const MOST_PER_LEAF: usize = 64;
const MOST_PER_PART: usize = 256;
/// Each step is a copy, so a heavier value is not searched from.
const MOST_WEIGHT: usize = 1000;

impl<'a> Builder<'a> {
    /// Calls `visit` with each CEL rule of the place and of its message, but none further within.
    fn visit_rules(
        &self,
        place: Place<'_, 'a>,
        value: &Value,
        mut visit: impl FnMut(&IdedExpr, &Context),
    ) {
        let value_type = &place.rules.value_type;
        let message = value_type.message().map(|it| self.validator.rules(it));
        let of_message = message.iter().flat_map(|it| &it.expressions);
        for expression in place.rules.expressions.iter().chain(of_message) {
            if let Ok(program) = expression.program() {
                visit(
                    program,
                    &self.validator.scope(expression, value, value_type),
                );
            }
        }
    }

    pub(super) fn hints(&self, place: Place<'_, 'a>, value: &Value) -> Hints {
        let mut hints = Hints::default();
        self.visit_rules(place, value, |program, scope| hints.gather(program, scope));
        hints
    }

    fn distance(&self, place: Place<'_, 'a>, value: &Value) -> f64 {
        let mut sum = 0.0;
        self.visit_rules(place, value, |program, scope| {
            sum += distance(program, true, scope)
        });
        sum
    }

    /// The value with the fewest violations that is found from `start`.
    pub(super) fn repair(&mut self, place: Place<'_, 'a>, start: Value) -> Value {
        if self.is_exhausted()
            || weight(&start) > MOST_WEIGHT
            || self.distance(place, &start) == 0.0
        {
            return start;
        }
        // Of the values that the search makes, only those that it keeps count.
        let others = self.values.saturating_sub(weight(&start));
        let found = self.search(place, start);
        self.values = others + weight(&found);
        found
    }

    fn search(&mut self, place: Place<'_, 'a>, start: Value) -> Value {
        let mut best = (self.check(place, &start).len(), start.clone());
        let mut seen = HashSet::from_iter([format!("{start:?}")]);
        let (mut pending, end) = (vec![(0.0, start)], self.work + MOST_WORK);
        while best.0 > 0
            && let Some(at) =
                (0..pending.len()).min_by(|a, b| f64::total_cmp(&pending[*a].0, &pending[*b].0))
        {
            let (_, value) = pending.remove(at);
            let hints = self.hints(place, &value);
            for next in self.steps(place, &value, &hints) {
                if seen.len() > MOST_TRIES || self.work > end || self.is_exhausted() {
                    return best.1;
                }
                if !seen.insert(format!("{next:?}")) {
                    continue;
                }
                let (violations, distance) =
                    (self.check(place, &next).len(), self.distance(place, &next));
                if violations < best.0 {
                    best = (violations, next.clone());
                    if distance == 0.0 || violations == 0 {
                        return next;
                    }
                }
                pending.push((violations as f64 + distance, next));
            }
        }
        best.1
    }

    /// The values that differ from `value` in one thing.
    fn steps(&mut self, place: Place<'_, 'a>, value: &Value, hints: &Hints) -> Vec<Value> {
        let value_type = &place.rules.value_type;
        let steps = match (value, value_type.message()) {
            _ if self.is_exhausted() => None,
            _ if is_leaf(value_type) => {
                let source = self.candidates(place, hints, Some(value));
                let offered = (0..ROUNDS).flat_map(|round| source.round(round));
                Some(offered.chain(candidates::zero(value_type)).collect())
            }
            (Value::Message(set), Some(message)) => {
                self.enclosing.push(Item::Message(message).id());
                let steps = self.message_steps(message, set, hints);
                self.enclosing.pop();
                Some(steps.into_iter().map(Value::Message).collect())
            }
            (Value::List(items), _) => self.list_steps(place, items, hints),
            (Value::Map(pairs), _) => self.map_steps(place, pairs, hints),
            _ => None,
        };
        let mut steps: Vec<_> = steps.unwrap_or_default();
        self.work += steps.iter().map(weight).sum::<usize>();
        steps.retain(|it| weight(it) <= MOST_WEIGHT);
        steps
    }

    /// As [`Builder::steps`], without the values that break the rules of a leaf.
    fn inner_steps(&mut self, place: Place<'_, 'a>, value: &Value, hints: &Hints) -> Vec<Value> {
        if !is_leaf(&place.rules.value_type) {
            return self
                .steps(place, value, hints)
                .into_iter()
                .take(MOST_PER_PART)
                .collect();
        }
        let mut valid = Vec::new();
        let own_hints = self.hints(place, value);
        for step in [
            self.steps(place, value, hints),
            self.steps(place, value, &own_hints),
        ]
        .concat()
        {
            let is_new = valid.len() < MOST_PER_LEAF && step != *value && !valid.contains(&step);
            if is_new && self.check(place, &step).iter().all(|it| it.is_undecided) {
                valid.push(step);
            }
        }
        valid
    }

    /// Earlier fields tend to matter more, so later ones are changed first. An example with a field
    /// says more than one without it, so removals come last.
    fn message_steps(&mut self, message: Message<'a>, set: &Fields, hints: &Hints) -> Vec<Fields> {
        let rules = self.validator.rules(message);
        let (mut additions, mut changes, mut removals) = (Vec::new(), Vec::new(), Vec::new());
        for (field, own) in rules.fields.iter().rev() {
            let name = field.name();
            let is_read = hints.read.contains(&*name);
            if !is_read && !hints.tested.contains(&*name) {
                continue;
            }
            let paths = self.paths(*field, true, message, set);
            let place = Place::new(own, &name, &paths);
            let with = |value| {
                let mut set = set.clone();
                rules.assign(&mut set, &name, value);
                set
            };
            let added = (!rules.is_set(set, &name))
                .then(|| self.value(place, true))
                .flatten();
            if let Some(value) = added.as_ref().or(set.get(&*name)).filter(|_| is_read) {
                let steps = self.inner_steps(place, value, hints).into_iter();
                changes.extend(steps.filter(|it| own.counts_as_set(it)).map(with));
            }
            additions.extend(added.map(with));
            if !self.is_required(*field) {
                let mut without = set.clone();
                removals.extend(without.remove(&*name).map(|_| without));
            }
        }
        additions.reverse();
        [additions, changes, removals].concat()
    }

    fn list_steps(
        &mut self,
        place: Place<'_, 'a>,
        items: &[Value],
        hints: &Hints,
    ) -> Option<Vec<Value>> {
        let (element, mut lists) = (place.elements()?, Vec::new());
        for (at, item) in items.iter().enumerate().rev().take(4) {
            let others = self.inner_steps(element, item, hints);
            for (number, other) in others.iter().enumerate() {
                let mut list = items.to_vec();
                list[at] = other.clone();
                lists.push(list);
                if at + 1 == items.len() && weight(other) * items.len() <= MOST_WEIGHT {
                    // A condition on all items is met by changing all of them.
                    lists.push(
                        others
                            .iter()
                            .cycle()
                            .skip(number)
                            .take(items.len())
                            .cloned()
                            .collect(),
                    );
                    lists.push([items, std::slice::from_ref(other)].concat());
                }
            }
        }
        for size in hints.sizes(MOST_ITEMS).chain([items.len() + 1, 0]) {
            lists.extend(self.several(element, items.to_vec(), size, true));
        }
        Some(lists.into_iter().map(Value::List).collect())
    }

    fn map_steps(
        &mut self,
        place: Place<'_, 'a>,
        pairs: &[(Value, Value)],
        hints: &Hints,
    ) -> Option<Vec<Value>> {
        let mut maps = Vec::new();
        for (at, (key, value)) in pairs.iter().enumerate().take(4) {
            let with = |pair| [&pairs[..at], &[pair], &pairs[at + 1..]].concat();
            let keys = self.inner_steps(place.keys()?, key, hints).into_iter();
            for key in keys.filter(|key| pairs.iter().all(|it| it.0 != *key)) {
                let pair = (key, value.clone());
                maps.extend([with(pair.clone()), [pairs, &[pair]].concat()]);
            }
            let values = self
                .inner_steps(place.elements()?, value, hints)
                .into_iter();
            maps.extend(values.map(|value| with((key.clone(), value))));
        }
        let sizes = hints.sizes(MOST_ITEMS).chain([pairs.len() + 1, 0]);
        let resized = sizes.filter_map(|size| self.map(place, size, true));
        Some(maps.into_iter().map(Value::Map).chain(resized).collect())
    }
}
