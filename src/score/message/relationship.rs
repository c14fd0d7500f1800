//! The owner's table of senders and domains. Nothing is guessed about a sender who is not in it.

use std::collections::BTreeMap;

use serde::Deserialize;

/// For each address or domain in lower case, how much its messages matter, from 0 to 1.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, f64>")]
pub(crate) struct Relationships(BTreeMap<String, f64>);

impl TryFrom<BTreeMap<String, f64>> for Relationships {
    type Error = String;

    fn try_from(table: BTreeMap<String, f64>) -> Result<Self, String> {
        if let Some((sender, strength)) = table.iter().find(|(_, strength)| !(0.0..=1.0).contains(*strength)) {
            return Err(format!("'{sender}' has {strength}; give it a share of the signal's weight, from 0 to 1"));
        }

        Ok(Self(table.iter().map(|(sender, strength)| (key(sender), *strength)).collect()))
    }
}

/// An entry as it is looked up, so that `*@Example.com` and `example.com` are one domain.
fn key(sender: &str) -> String {
    sender.trim().trim_start_matches(['*', '@']).to_lowercase()
}

impl Relationships {
    /// The most specific entry for a sender: the address, then its domain, then each domain above that.
    pub(crate) fn of(&self, from: &str) -> Option<(&str, f64)> {
        let address = address(from).to_lowercase();
        let domain = address.rsplit_once('@').map(|(_, domain)| domain);
        let domains = std::iter::successors(domain, |domain| domain.split_once('.').map(|(_, parent)| parent));
        let (entry, strength) = std::iter::once(&*address).chain(domains).find_map(|key| self.0.get_key_value(key))?;
        Some((entry, *strength))
    }
}

/// The address in "Name <address>". Anyone can put anything in the name, so the name is never matched.
pub(crate) fn address(from: &str) -> &str {
    from.rsplit_once('<').map_or(from, |(_, address)| address).trim().trim_end_matches('>')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_entry_wins_and_look_alikes_get_none() {
        let table: Relationships =
            toml::from_str("'@Example.com' = 0.5\n'chief@example.com' = 1\n'on-call' = 0.8").unwrap();
        assert_eq!(table.of("Chief <Chief@example.com>"), Some(("chief@example.com", 1.0)));
        assert_eq!(table.of("desk@eu.example.com"), Some(("example.com", 0.5)));
        assert_eq!(table.of("on-call"), Some(("on-call", 0.8)));
        for stranger in ["chief@example.com <x@other.example>", "x@notexample.com", "x@example.com.other.example", ""] {
            assert_eq!(table.of(stranger), None, "{stranger}");
        }
    }

    #[test]
    fn points_in_place_of_a_share_are_refused() {
        let error = toml::from_str::<Relationships>("'example.com' = 20").unwrap_err().to_string();
        assert!(error.contains("from 0 to 1"), "{error}");
    }
}
