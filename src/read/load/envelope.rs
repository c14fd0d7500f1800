//! Refuses a file whose records lie in an envelope that is not known.

use cutline_core::queue::{Role, counted};
use eyre::{Result, bail};
use serde_json::{Map, Value};

use super::loader::Loader;
use crate::formats::envelope::{is_judged, likeliest_path};
use crate::mapping::role_names;

impl Loader {
    /// Fails when the records look like envelopes. Objects with nothing to judge them by, around lists of objects,
    /// would otherwise pass for a very short queue.
    pub fn refuse_unknown_envelope(&self) -> Result<()> {
        let sample = self.source.sample();
        let roles = self.roles();
        let Some(first) = sample.first() else { return Ok(()) };
        let Some((path, len)) = likeliest_path(&first.fields) else { return Ok(()) };
        if self.mapping.preset.is_some() || roles.keys().copied().any(is_judged) {
            return Ok(());
        }
        let entry = first.get(&format!("{path}.0")).and_then(Value::as_object);
        let mut inner_roles =
            entry.into_iter().flat_map(Map::keys).filter_map(|key| role_names::role_of(key, &self.mapping));
        let signs = [
            inner_roles.any(is_judged),
            sample.len() == 1 && !self.source.is_live(),
            !roles.contains_key(&Role::Id) && !roles.contains_key(&Role::Title),
        ];
        if signs.into_iter().filter(|&sign| sign).count() >= 2 {
            let records = counted(len as u64, "record");
            bail!("{} looks like an envelope around {records}; read them with --records {path}", first.place);
        }
        Ok(())
    }
}
