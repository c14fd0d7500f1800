//! The fields of a stored closure that a blind check may show. The closure's queue is long gone, so its policy says
//! which fields held the triager's answer.

use cutline_core::queue::seen::SEEN_FIELD;
use cutline_core::queue::{Role, is_hidden, pulled, shown_name};
use cutline_read::role_named;

use crate::dataset::plain_text::plain_fields;
use crate::store::{Closure, Policy};

const TELLING_ROLES: [Role; 6] = [Role::Truth, Role::Verdict, Role::Confidence, Role::Reason, Role::Score, Role::Group];

impl Policy {
    /// The fields that this policy knows to give an answer away. It parses the policy, so keep the result.
    pub fn telling_fields(&self) -> Vec<String> {
        let own = ["cutline", pulled::CLOSURE, SEEN_FIELD].into_iter().chain(pulled::STAMPS);
        let mut telling: Vec<String> = own.map(String::from).collect();
        let Some(mapping) = self.mapping() else { return telling };
        for names in TELLING_ROLES.iter().filter_map(|role| mapping.fields.get(role)) {
            telling.extend_from_slice(names.names());
        }
        telling.extend(mapping.withhold);
        // A text gives away whatever is taken out of it.
        let derived = mapping.derive.iter().filter(|(name, _)| is_hidden(name, &telling));
        let origins: Vec<String> = derived.map(|(_, rule)| rule.from.clone()).collect();
        [telling, origins].concat()
    }
}

impl Closure {
    /// The item's fields without the `telling` ones, any that goes by a usual name for an answer, and its id and title.
    pub fn blind_fields(&self, telling: &[String]) -> Vec<(String, String)> {
        let subject = &self.entry.subject;
        let mut shown = Vec::new();
        for (name, text) in plain_fields(&self.entry.record()) {
            let is_an_answer = role_named(&name).is_some_and(|role| TELLING_ROLES.contains(&role));
            let is_said =
                Some(&text) == subject.title.as_ref() || text == subject.id && role_named(&name) == Some(Role::Id);
            if !is_an_answer && !is_said && !is_hidden(&name, telling) && Some(text.as_str()) != self.entry.reason() {
                shown.push((shown_name(&name), text));
            }
        }
        shown
    }
}
