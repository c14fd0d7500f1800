//! Finds a queue's entities and columns: those that the user names, else the preset's, else fields with usual names.

use cutline_core::mapping::{Mapping, is_index};
use cutline_core::queue::{Entity, Outline, Record, same_name, shown_name};

use super::presets;

/// An item's context and precedent are looked up for each entity, so their number is limited.
const MOST_ENTITIES: usize = 10;
/// A smaller sample does not show whether a value is a stand-in.
const LEAST_SAMPLE: usize = 20;

/// One sort of entity.
struct Sort {
    label: &'static str,
    family: &'static str,
    /// The usual names, best first, in lower case and without punctuation. A name may be the end of a path.
    names: &'static str,
}

/// The most telling first.
const SORTS: [Sort; 19] = [
    Sort {
        label: "host",
        family: "host",
        names: "host hostname agentname devicename devicehostname devicednsname computer computername machine \
                machinename endpoint server asset assetname device deviceid instanceid cmdbci \
                cmdbcidisplayvalue",
    },
    Sort {
        label: "user",
        family: "user",
        names: "user username userprincipalname upn accountupn accountname targetusername dstuser srcuser actor \
                principal userid userlogin",
    },
    Sort { label: "sender", family: "sender", names: "from sender senderaddress fromaddress" },
    Sort {
        label: "source",
        family: "address",
        names: "srcip sourceip sourceaddress src clientip remoteip remoteipdetailsipaddressv4",
    },
    Sort { label: "destination", family: "address", names: "destip dstip destinationip destinationaddress dest dst" },
    Sort { label: "address", family: "address", names: "ip ipaddress" },
    Sort {
        label: "file",
        family: "file",
        names: "file filepath filename targetfilename syscheckpath locationpath sha256 filehash \
                dependencymanifestpath gitlablocation snyklocation trivylocation",
    },
    Sort { label: "process", family: "process", names: "process processname eventdataimage" },
    Sort { label: "package", family: "package", names: "package packagename pkgname artifactname" },
    Sort {
        label: "resource",
        family: "resource",
        names: "resource resourceid resourcesid resourcesuid s3bucketdetailsname",
    },
    Sort {
        label: "requester",
        family: "sender",
        names: "requester requesterid reporter callerid customer requestername reporterdisplayname \
                calleriddisplayvalue authorlogin",
    },
    Sort { label: "domain", family: "domain", names: "domain httphostname tlssni" },
    Sort { label: "repository", family: "repository", names: "repositoryfullname" },
    Sort { label: "target", family: "target", names: "gitlabtarget grypetarget snyktarget trivytarget" },
    Sort { label: "account", family: "account", names: "awsaccountid accountuid" },
    Sort { label: "service", family: "service", names: "servicesummary" },
    Sort { label: "component", family: "component", names: "componentsname" },
    Sort { label: "observable", family: "observable", names: "observablesdata artifactsdata" },
    Sort { label: "entity", family: "entity", names: "entity" },
];

/// The outline of a queue with these fields. `sample` has some of its records, and may be empty.
pub fn find(mapping: &Mapping, fields: &[String], sample: &[Record]) -> Outline {
    // A built-in preset is asked each time, so that a policy's text does not change when the preset's columns do.
    let preset = presets::built_in_of(mapping).unwrap_or_default();
    let columns = if mapping.columns.is_empty() { &preset.columns } else { &mapping.columns };
    let named = match (&mapping.entities, &preset.entities) {
        (Some(own), _) => located(own.names(), mapping, fields),
        (None, Some(of_preset)) => with_usual(located(of_preset.names(), mapping, fields), mapping, fields),
        (None, None) => with_usual(Vec::new(), mapping, fields),
    };
    Outline {
        entities: named.into_iter().take(MOST_ENTITIES).map(|field| entity(field, sample)).collect(),
        columns: columns.iter().filter_map(|column| fields_of_column(column, mapping, fields)).collect(),
    }
}

/// The members of `fields` that `names` stand for, each once.
fn located(names: &[String], mapping: &Mapping, fields: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    for field in names.iter().filter_map(|name| mapping.locate(name, fields)) {
        if !found.contains(field) && !holds_fields(field, fields) {
            found.push(field.clone());
        }
    }
    found
}

/// When a preset's entities are not in this file, or there is no preset: the best named field of each sort.
fn with_usual(of_preset: Vec<String>, mapping: &Mapping, fields: &[String]) -> Vec<String> {
    if !of_preset.is_empty() {
        return of_preset;
    }
    let mut best: Vec<Option<(usize, &String)>> = vec![None; SORTS.len()];
    for field in fields.iter().take(2000) {
        let Some((sort, rank)) = sort_of(field) else { continue };
        let is_withheld = mapping.withhold.iter().any(|held| same_name(held, field));
        let is_better = best[sort].is_none_or(|(known, _)| rank < known);
        if is_better && !is_withheld && !holds_fields(field, fields) {
            best[sort] = Some((rank, field));
        }
    }
    best.into_iter().flatten().map(|(_, field)| field.clone()).collect()
}

fn holds_fields(field: &str, fields: &[String]) -> bool {
    fields.iter().any(|other| other.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
}

/// The place among [`SORTS`] that a field's name suggests, and the place of that name among the sort's names. The last
/// two steps of a path are tried before the last alone, so that `source.ip` is a source.
fn sort_of(field: &str) -> Option<(usize, usize)> {
    let mut steps = field.rsplit('.').filter(|step| !is_index(step));
    let last = plain(steps.next()?);
    let last_two = steps.next().map(|outer| plain(outer) + &last);
    // A name under another, such as `predecoder.hostname`, comes after every name that stands whole.
    let penalty = if shown_name(field).contains('.') { 100 } else { 0 };
    for (name, penalty) in last_two.map(|name| (name, 0)).into_iter().chain([(last, penalty)]) {
        for (place, sort) in SORTS.iter().enumerate() {
            if let Some(rank) = sort.names.split(' ').position(|usual| usual == name) {
                return Some((place, rank + penalty));
            }
        }
    }
    None
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn entity(field: String, sample: &[Record]) -> Entity {
    let stand_in = stand_in(&field, sample);
    match sort_of(&field) {
        Some((place, _)) => {
            Entity { field, label: SORTS[place].label.to_owned(), family: SORTS[place].family.to_owned(), stand_in }
        }
        None => Entity { label: shown_name(&field), family: shown_name(&field).to_lowercase(), field, stand_in },
    }
}

/// The number that over half of the sample has, when the others are mostly different from each other. A busy host
/// among a few hosts is no stand-in, and neither is a name.
fn stand_in(field: &str, sample: &[Record]) -> Option<String> {
    if sample.len() < LEAST_SAMPLE {
        return None;
    }
    let mut counts: foldhash::HashMap<u64, usize> = foldhash::HashMap::default();
    for text in sample.iter().filter_map(|record| record.borrowed_text(field)) {
        *counts.entry(text.parse().ok()?).or_default() += 1;
    }
    let (&commonest, &count) = counts.iter().max_by_key(|(_, count)| **count)?;
    // An export that numbers its values gives the missing value the last number.
    let is_last = counts.keys().all(|&other| other <= commonest);
    let are_others_varied = counts.len() * 2 > sample.len() - count;
    (count * 2 > sample.len() && is_last && are_others_varied).then(|| commonest.to_string())
}

/// A column is a field, or several with colons between them. `None` when the queue lacks the first.
fn fields_of_column(column: &str, mapping: &Mapping, fields: &[String]) -> Option<Vec<String>> {
    if let Some(field) = mapping.locate(column, fields) {
        return Some(vec![field.clone()]);
    }
    mapping.locate(column.split(':').next()?, fields)?;
    Some(column.split(':').filter_map(|name| mapping.locate(name, fields)).cloned().collect())
}

#[cfg(test)]
mod tests {
    use cutline_core::mapping::FieldNames;
    use cutline_core::queue::Place;

    use super::*;

    fn names(text: &str) -> Vec<String> {
        text.split(' ').map(String::from).collect()
    }

    fn labelled(outline: &Outline) -> Vec<String> {
        outline.entities.iter().map(|entity| format!("{} {}", entity.label, entity.field)).collect()
    }

    #[test]
    fn the_best_named_field_of_each_sort_is_an_entity() {
        let fields = names("id DeviceId source source.ip manager.name AccountName DeviceName user user.name title");
        let outline = find(&Mapping::default(), &fields, &[]);
        assert_eq!(labelled(&outline), ["host DeviceName", "user user.name", "source source.ip"]);
    }

    #[test]
    fn the_user_wins_over_the_preset_and_the_preset_over_names() {
        let fields = names("_source.agent.name _source.predecoder.hostname _source.data.srcip _source.site");
        let mut mapping = Mapping { preset: Some("wazuh".into()), within: names("_source"), ..Mapping::default() };
        assert_eq!(labelled(&find(&mapping, &fields, &[])), ["host _source.agent.name", "source _source.data.srcip"]);
        mapping.entities = Some(FieldNames::One("site".into()));
        assert_eq!(labelled(&find(&mapping, &fields, &[])), ["site _source.site"]);
        mapping.entities = Some(FieldNames::Several(Vec::new()));
        assert!(find(&mapping, &fields, &[]).entities.is_empty());
    }

    #[test]
    fn a_long_path_in_a_preset_gets_a_short_label() {
        let fields = ["repository.full_name", "service.action.awsApiCallAction.remoteIpDetails.ipAddressV4"];
        assert_eq!(fields.map(|field| entity(field.to_owned(), &[]).label), ["repository", "source"]);
    }

    #[test]
    fn a_column_keeps_the_fields_that_the_file_has() {
        let mapping = Mapping { columns: names("file:line:column gone:line"), ..Mapping::default() };
        assert_eq!(find(&mapping, &names("file line"), &[]).columns, [names("file line")]);
    }

    fn hosts(values: impl Iterator<Item = u64>) -> Vec<Record> {
        let mut records = Vec::new();
        for value in values {
            let fields = [("host".to_owned(), value.into())].into_iter().collect();
            records.push(Record { place: Place::Record("".into(), 0), fields, fault: None });
        }
        records
    }

    #[test]
    fn the_last_code_stands_for_none_and_a_busy_host_does_not() {
        assert_eq!(stand_in("host", &hosts((0..10).chain([900; 30]))).as_deref(), Some("900"));
        assert_eq!(stand_in("host", &hosts([1; 10].into_iter().chain([2; 30]))), None);
    }
}
