//! One stable sort for all the short lists that are ranked by a number.
//!
//! The standard sort is compiled anew for each element type and closure, which slows the build. This one sorts places,
//! so it is compiled once. It allocates, so code that runs for every item should use the standard sort.

/// Sorts `items` from the greatest `key` to the least, by [`f64::total_cmp`]. Equals keep their order.
pub(crate) fn sort_greatest_first<T>(items: &mut Vec<T>, key: impl Fn(&T) -> f64) {
    let keys: Vec<f64> = items.iter().map(key).collect();
    let mut unsorted: Vec<Option<T>> = items.drain(..).map(Some).collect();
    items.extend(places_greatest_first(&keys).into_iter().filter_map(|place| unsorted[place].take()));
}

fn places_greatest_first(keys: &[f64]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..keys.len()).collect();
    places.sort_by(|&a, &b| keys[b].total_cmp(&keys[a]));
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_keep_their_order() {
        let mut items = vec![('a', 1.0), ('b', -0.0), ('c', 2.0), ('d', 0.0), ('e', 1.0)];
        sort_greatest_first(&mut items, |item| item.1);
        assert_eq!(items.iter().map(|item| item.0).collect::<String>(), "caedb");
    }
}
