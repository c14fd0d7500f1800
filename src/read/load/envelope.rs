//! Tells when a source's records are only envelopes around the real records, which would pass for a very short queue.
//!
//! The readers open the envelopes that they know. For any other, the first records are searched. If they leave no doubt
//! where the real records are, the caller opens the source again with that path. Otherwise the source is refused, with
//! the paths to choose from.

use cutline_core::mapping::is_index;
use cutline_core::queue::{Record, Records, Role, Roles, counted};
use eyre::{Report, Result, eyre};

use super::loader::Loader;
use crate::formats::collections::{Collection, Collections, can_be_judged};
use crate::formats::envelope::is_judged;
use crate::mapping::role_names;

/// How many other paths a refusal names.
const PATHS_NAMED: usize = 4;

/// Records that seem to be envelopes.
pub struct Envelope {
    /// The path of the real records, when there is only one place where they can be.
    pub sure_path: Option<String>,
    /// The error that names the paths to choose from.
    pub refusal: Report,
}

impl Loader {
    /// Fails when the records look like envelopes.
    pub fn refuse_unknown_envelope(&self) -> Result<()> {
        self.unknown_envelope().map_or(Ok(()), |envelope| Err(envelope.refusal))
    }

    /// `None` when the records look like items, or when the user has said where the records are.
    pub fn unknown_envelope(&self) -> Option<Envelope> {
        let sample = self.source.sample();
        let first = sample.first()?;
        let roles = self.roles();
        let has_said = self.mapping.preset.is_some() || self.source.options().mapping.records.is_some();
        if has_said || roles.iter().any(|(role, field)| is_judged(*role) && self.is_surely(*role, field)) {
            return None;
        }
        let mut collections = Collections::new(&self.mapping);
        for record in sample {
            collections.search(&record.fields);
        }
        let places = collections.likeliest();
        if places.is_empty() || !self.are_envelopes(&places, &roles) {
            return None;
        }
        let outer = self.source.path_of_records();
        let is_sure = matches!(places.as_slice(), [only] if !only.is_in_list)
            && outer.is_none()
            && self.has_one_record()
            && !roles.contains_key(&Role::Id)
            && !can_be_judged(&first.fields, &self.mapping);
        Some(Envelope {
            sure_path: is_sure.then(|| places[0].path.clone()),
            refusal: refusal(first, &places, &outer.unwrap_or_default()),
        })
    }

    /// Whether a field has its role because it was mapped or by its very name, rather than by a likeness.
    fn is_surely(&self, role: Role, field: &str) -> bool {
        self.mapping.fields.contains_key(&role)
            && self.source.sample().iter().any(|record| record.text(field).is_some())
            || role_names::role_named(field) == Some(role)
            || self.source.joined_fields().iter().any(|joined| joined == field)
            || self.source.origin_of(field).is_some()
    }

    fn has_one_record(&self) -> bool {
        self.source.sample().len() == 1 && !self.source.is_open_ended() && !self.source.is_live()
    }

    /// Whether the records are more likely envelopes around one of `places` than items that list something.
    fn are_envelopes(&self, places: &[Collection], roles: &Roles) -> bool {
        let inner = &places[0];
        let is_named = roles.contains_key(&Role::Id) || roles.contains_key(&Role::Title);
        if let Some(severity) =
            roles.get(&Role::Severity).filter(|_| !self.mapping.fields.contains_key(&Role::Severity))
        {
            let keys: Vec<&str> = severity.split('.').filter(|step| !is_index(step)).collect();
            let is_of_entries = places.iter().any(|place| keys.join(".").starts_with(&format!("{}.", place.path)));
            // A report's own settings may hold a level too, so one record with many findings is an envelope all the same.
            let lists_findings =
                self.has_one_record() && inner.is_judged && inner.len > 1 && (inner.is_named || !is_named);
            if !lists_findings && (is_named || !is_of_entries) {
                return false;
            }
        }
        let signs = [inner.is_judged, self.has_one_record(), !is_named];
        signs.into_iter().filter(|&sign| sign).count() >= 2
    }
}

/// `outer` is the path at which the reader found the envelopes.
fn refusal(first: &Record, places: &[Collection], outer: &str) -> Report {
    let prefix = if outer.is_empty() { String::new() } else { format!("{outer}.") };
    let records = counted(places[0].len as u64, "record");
    let others: Vec<String> =
        places[1..].iter().take(PATHS_NAMED).map(|other| format!("{prefix}{}", other.path)).collect();
    let others = if others.is_empty() { String::new() } else { format!(" (others are under {})", others.join(", ")) };
    eyre!(
        "{} looks like an envelope around {records}; read them with --records {prefix}{}{others}, or take it for one \
         item with --records {}",
        first.place,
        places[0].path,
        if outer.is_empty() { "." } else { outer }
    )
}
