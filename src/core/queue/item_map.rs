//! Values that belong to items, found again by any row that is the same item.

use foldhash::HashMap;

use super::identity::{Identity, Occasion};

/// A map from identities to values. Being the same item is not plain equality: see [`Occasion::is_same`].
pub struct ItemMap<T> {
    /// Each id's values, by occasion and then in the order that they came.
    by_key: HashMap<String, Vec<(Occasion, T)>>,
}

impl<T> Default for ItemMap<T> {
    fn default() -> ItemMap<T> {
        ItemMap { by_key: HashMap::default() }
    }
}

impl<T> Extend<(Identity, T)> for ItemMap<T> {
    fn extend<I: IntoIterator<Item = (Identity, T)>>(&mut self, values: I) {
        let mut unsorted = foldhash::HashSet::default();
        for (Identity { key, occasion }, value) in values {
            if self.by_key.get(&key).and_then(|known| known.last()).is_some_and(|last| last.0 > occasion) {
                unsorted.insert(key.clone());
            }
            self.by_key.entry(key).or_insert_with(|| Vec::with_capacity(1)).push((occasion, value));
        }
        for key in unsorted {
            self.by_key.entry(key).or_default().sort_by_key(|(occasion, _)| *occasion);
        }
    }
}

impl<T> FromIterator<(Identity, T)> for ItemMap<T> {
    fn from_iter<I: IntoIterator<Item = (Identity, T)>>(values: I) -> ItemMap<T> {
        let mut map = ItemMap::default();
        map.extend(values);
        map
    }
}

impl<T> ItemMap<T> {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
    }

    /// The values of every item that has this id.
    pub fn under(&self, key: &str) -> &[(Occasion, T)] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn retain_under(&mut self, key: &str, keep: impl Fn(&T) -> bool) {
        if let Some(values) = self.by_key.get_mut(key) {
            values.retain(|(_, value)| keep(value));
        }
    }

    /// The values of this very item. The look-up stays quick when many items share the id.
    pub fn of(&self, key: &str, occasion: Occasion) -> impl Iterator<Item = &T> + use<'_, T> {
        let all = self.under(key);
        let (undated, dated) = all.split_at(all.partition_point(|(other, _)| other.time.is_none()));
        let dated = if occasion.time.is_some() { run_of(dated, |other| other.time, occasion.time) } else { dated };
        let undated = match occasion.title {
            Some(_) => {
                [run_of(undated, |other| other.title, None), run_of(undated, |other| other.title, occasion.title)]
            }
            None => [undated, &[]],
        };
        let candidates = undated.into_iter().flatten().chain(dated);
        candidates.filter(move |(other, _)| other.is_same(occasion)).map(|(_, value)| value)
    }
}

/// The entries whose `key` is `wanted`, in a list that is sorted by that key.
fn run_of<T, K: Ord>(sorted: &[(Occasion, T)], key: impl Fn(&Occasion) -> K, wanted: K) -> &[(Occasion, T)] {
    let rest = &sorted[sorted.partition_point(|(occasion, _)| key(occasion) < wanted)..];
    &rest[..rest.partition_point(|(occasion, _)| key(occasion) == wanted)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::Time;

    #[test]
    fn it_finds_what_comparing_with_each_finds() {
        let occasions = (0..4).flat_map(|second| [None, Some("a"), Some("b")].map(|title| (second, title)));
        let occasions: Vec<_> =
            occasions.rev().map(|(second, title)| Occasion::new(Time::from_seconds(second), title)).collect();
        let identities = occasions.iter().map(|&occasion| Identity { key: "k".to_owned(), occasion });
        let map: ItemMap<usize> = identities.zip(0..).collect();
        for &occasion in &occasions {
            let mut found: Vec<usize> = map.of("k", occasion).copied().collect();
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter((0..12).filter(|&other| occasions[other].is_same(occasion))));
        }
    }
}
