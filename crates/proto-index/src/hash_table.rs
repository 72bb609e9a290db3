//! A table that is built once, and finds all the values of one hash.

pub(crate) struct HashTable<T> {
    /// In order.
    entries: Vec<(u64, T)>,
    /// Where the entries of each bucket start. A binary search of them all would miss the cache
    /// at nearly every step.
    starts: Vec<u32>,
}

/// A greater hash is never in an earlier bucket.
fn bucket(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

impl<T: Ord> FromIterator<(u64, T)> for HashTable<T> {
    fn from_iter<I: IntoIterator<Item = (u64, T)>>(entries: I) -> HashTable<T> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable();
        entries.shrink_to_fit();
        let buckets = entries.len() + 1;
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
    /// In order of value.
    pub(crate) fn get(&self, hash: u64) -> &[(u64, T)] {
        let bucket = bucket(hash, self.starts.len() - 1);
        let near = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        let rest = &near[near.partition_point(|(other, _)| *other < hash)..];
        &rest[..rest.partition_point(|(other, _)| *other == hash)]
    }
}
