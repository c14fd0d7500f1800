//! Tells from a field's name that it holds the incident or the case which an item belongs to.

use cutline_core::queue::name_words;

/// The nouns that name a group, best first. A ticket is not among them, since one ticket is often opened for a whole
/// class of alerts.
const NOUNS: [&str; 4] = ["incident", "case", "offense", "investigation"];
/// What may follow the noun, best first.
const KEYS: [&str; 15] = [
    "id",
    "ids",
    "uid",
    "uuid",
    "guid",
    "number",
    "num",
    "nbr",
    "no",
    "nr",
    "ref",
    "reference",
    "identifier",
    "key",
    "url",
];
/// Only an incident or a case is known by these endings. The name of an offense, or the word alone, says its kind.
const LOOSE_ENDINGS: [&str; 2] = ["", "name"];
/// Before the noun, these give it another meaning. A SIEM calls a detection rule a use case.
const OTHER_MEANINGS: [&str; 6] = ["use", "test", "is", "has", "sub", "edge"];
/// A name that ends in the noun, with no key after it, may have only these before it. `major_incident` is a flag.
const LINKS: [&str; 5] = ["parent", "related", "linked", "associated", "cutline"];

/// How well a name suggests a group: the less, the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GroupLikeness {
    noun: usize,
    words_before: usize,
    /// The name is `incident` or `case` with no key after it, so its values may be yes and no.
    pub(crate) is_bare: bool,
    key: usize,
}

pub(crate) fn group_likeness(name: &str) -> Option<GroupLikeness> {
    let words = name_words(name);
    let is_last_of_path = name.rsplit_once('.').is_some_and(|(_, last)| name_words(last).len() == 1);
    let start = words.iter().rposition(|word| noun_in(word).is_some())?;
    let noun = noun_in(&words[start])?;
    let rest = words[start..].concat();
    let (_, ending) = rest.split_once(NOUNS[noun])?;
    let before = words[..start].last().map(String::as_str);
    if before.is_some_and(|word| OTHER_MEANINGS.contains(&word)) {
        return None;
    }
    if !matches!(NOUNS[noun], "incident" | "case") && LOOSE_ENDINGS.contains(&ending) {
        return None;
    }
    let is_bare = ending.is_empty();
    let stands_alone = rest == NOUNS[noun] && (is_last_of_path || before.is_none_or(|word| LINKS.contains(&word)));
    let key = if is_bare {
        stands_alone.then_some(0)?
    } else {
        KEYS.iter().chain(&LOOSE_ENDINGS).position(|key| *key == ending)?
    };
    Some(GroupLikeness { noun, words_before: start, is_bare, key })
}

/// An acronym may run into "incident", as in `SOCIncidentId`. Too many other words end in "case" to allow it that.
fn noun_in(word: &str) -> Option<usize> {
    if word.contains(NOUNS[0]) { Some(0) } else { NOUNS.iter().position(|noun| word.starts_with(noun)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_incident_or_a_case_is_known_in_any_spelling() {
        let names = "IncidentId,incident_id,INCIDENTID,IncidentID,Incident #,Incident No.,incident.id,incident,case,\
            case_number,casenumber,kibana.alert.case_ids,alert.incident,parent_incident,ProviderIncidentId,SOCIncidentId,\
            IncidentName,incident_url,offense_id,investigation_id";
        for name in names.split(',') {
            assert!(group_likeness(name).is_some(), "{name}");
        }
    }

    #[test]
    fn what_only_describes_an_incident_is_no_group() {
        let names = "IncidentGrade,incident_type,incident.severity,incident_type_id,is_incident,major_incident,\
            use_case,UseCaseId,usecase,test_case_id,showcase_id,cases,incident_count,ticket_id,ticket,id,\
            offense,offense_name,use_case_name";
        for name in names.split(',') {
            assert_eq!(group_likeness(name), None, "{name}");
        }
    }

    #[test]
    fn the_plainest_name_of_an_incident_comes_first() {
        let names = ["incident_id", "incident_key", "incident", "parent_incident_id", "case_id"];
        assert!(names.map(group_likeness).is_sorted_by(|a, b| a < b));
    }
}
