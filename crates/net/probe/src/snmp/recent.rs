//! A bounded cache.

use std::collections::HashMap;
use std::hash::Hash;

use parking_lot::Mutex;

/// The cache keeps at least this many of the most recently used entries, and at most twice as many.
const GENERATION: usize = 32_768;

pub(super) struct Recent<K, V>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    young: HashMap<K, V>,
    old: HashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Recent(Mutex::new(Generations {
            young: HashMap::new(),
            old: HashMap::new(),
        }))
    }
}

impl<K: Clone + Eq + Hash, V: Clone + Default> Recent<K, V> {
    pub(super) fn get_or_default(&self, key: &K) -> V {
        self.with_entry(key, |value| value.clone())
    }

    /// Returns the value that it replaced, or the default.
    pub(super) fn replace(&self, key: &K, value: V) -> V {
        self.with_entry(key, |entry| std::mem::replace(entry, value))
    }

    fn with_entry(&self, key: &K, access: impl FnOnce(&mut V) -> V) -> V {
        let Generations { young, old } = &mut *self.0.lock();
        if let Some(value) = young.get_mut(key) {
            return access(value);
        }
        let value = old.remove(key).unwrap_or_default();
        if young.len() >= GENERATION {
            *old = std::mem::take(young);
        }
        access(young.entry(key.clone()).or_insert(value))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn an_entry_in_use_stays_while_the_others_are_dropped() {
        let recent = Recent::<usize, Arc<()>>::default();
        let (used, unused) = (recent.get_or_default(&0), recent.get_or_default(&1));
        for key in 2..3 * GENERATION {
            recent.get_or_default(&key);
            recent.get_or_default(&0);
        }
        assert_eq!(
            (Arc::strong_count(&used), Arc::strong_count(&unused)),
            (2, 1)
        );
    }
}
