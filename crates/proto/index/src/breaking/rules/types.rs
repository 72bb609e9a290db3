//! Which types can take each other's place.
//!
//! <https://protobuf.dev/programming-guides/proto3/#updating>

use foldhash::HashSet;
use proto_syntax::Scalar;

use crate::breaking::Level;
use crate::breaking::member::Holds;
use crate::breaking::report::Report;
use crate::schema::{Enum, Item};

/// The least strict level at which the change breaks, or `None` if the types are the same.
pub(super) fn breaks_at(report: &mut Report, old: &Holds, new: &Holds) -> Option<Level> {
    let unresolved = [old, new]
        .into_iter()
        .filter(|it| matches!(it, Holds::Unresolved(_)));
    report
        .unresolved
        .extend(unresolved.map(|it| it.name().to_owned()));
    let is_same = match (old, new) {
        (Holds::Scalar(old), Holds::Scalar(new)) => {
            return (old != new).then(|| of_scalars(*old, *new));
        }
        (Holds::Enum(old), Holds::Enum(new)) if old.full_name() != new.full_name() => {
            return Some(if was_moved(*old, *new) {
                Level::Source
            } else {
                Level::Wire
            });
        }
        (Holds::Scalar(_), _) | (_, Holds::Scalar(_)) => false,
        (Holds::Unresolved(_), _) | (_, Holds::Unresolved(_)) => {
            may_mean(old, new) || may_mean(new, old)
        }
        (Holds::Enum(_), Holds::Enum(_))
        | (Holds::Group(_), Holds::Group(_))
        | (Holds::Message(_) | Holds::Map(..), Holds::Message(_) | Holds::Map(..)) => {
            old.name() == new.name()
        }
        _ => false,
    };
    (!is_same).then_some(Level::Wire)
}

/// Whether `written` is a name that was not found, and may be short for the other.
fn may_mean(written: &Holds, other: &Holds) -> bool {
    let scope = other.name().strip_suffix(written.name());
    matches!(written, Holds::Unresolved(_))
        && scope.is_some_and(|it| it.is_empty() || it.ends_with('.'))
}

/// Whether `new` is `old` in another scope, perhaps with more values.
fn was_moved(old: Enum, new: Enum) -> bool {
    let values: HashSet<_> = new.values().map(|it| (it.name(), it.number())).collect();
    Item::Enum(old).name() == Item::Enum(new).name()
        && old
            .values()
            .all(|it| values.contains(&(it.name(), it.number())))
}

fn of_scalars(old: Scalar, new: Scalar) -> Level {
    use Scalar::*;
    let share = |group: &[Scalar]| group.contains(&old) && group.contains(&new);
    let same_in_json = [
        [Int32, Uint32],
        [Int64, Uint64],
        [Fixed32, Sfixed32],
        [Fixed64, Sfixed64],
    ];
    if same_in_json.iter().any(|group| share(group)) {
        Level::Source
    } else if share(&[Int32, Uint32, Int64, Uint64, Bool])
        || share(&[Sint32, Sint64])
        // Not the other way, since bytes need not be UTF-8.
        || (old, new) == (String, Bytes)
    {
        Level::Json
    } else {
        Level::Wire
    }
}
