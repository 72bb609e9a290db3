//! A table that is built once, and finds all the values of one hash.

pub(crate) struct HashTable<T> {
    /// In order.
    entries: Vec<(u32, T)>,
    /// Where the entries of each bucket start. A binary search of them all would miss the cache
    /// at nearly every step.
    starts: Vec<u32>,
}

/// A greater hash is never in an earlier bucket.
fn bucket(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * buckets as u64) >> 32) as usize
}

impl<T: Ord> FromIterator<(u32, T)> for HashTable<T> {
    fn from_iter<I: IntoIterator<Item = (u32, T)>>(entries: I) -> HashTable<T> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable();
        entries.shrink_to_fit();
        let buckets = entries.len() / 2 + 1;
        let mut starts = vec![0; buckets + 1];
        for (hash, _) in &entries {
            starts[bucket(*hash, buckets) + 1] += 1;
        }
        for position in 1..starts.len() {
            starts[position] += starts[position - 1];
        }
        HashTable { entries, starts }
    }
}

impl<T> HashTable<T> {
    /// In order of value. Those of other keys may be among them, since the hashes are short.
    pub(crate) fn get(&self, hash: u32) -> &[(u32, T)] {
        let bucket = bucket(hash, self.starts.len() - 1);
        let near = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        with_hash(near, hash)
    }
}

/// `entries` is in order.
pub(crate) fn with_hash<T>(entries: &[(u32, T)], hash: u32) -> &[(u32, T)] {
    equal_range(entries, hash, |(hash, _)| *hash)
}

/// `sorted` is in order of `key`.
pub(crate) fn equal_range<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|it| key(it) < wanted)..];
    &rest[..rest.partition_point(|it| key(it) == wanted)]
}
