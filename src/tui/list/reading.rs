//! An item as a person reads it: a title, its running text, and its other fields.

use std::sync::LazyLock;

use cutline_core::queue::{Marks, Queue, Record, Role, is_hidden, shown_name};
use cutline_engine::dataset::plain_text::{plain_fields, plain_value};
use regex::Regex;

/// Fields with these names are running text however short they are.
const BODY_NAMES: [&str; 9] =
    ["body", "text", "description", "abstract", "content", "message", "comment", "details", "full_log"];
/// A value longer than this is running text, if it has a space in it.
const LONGEST_FACT: usize = 160;
/// A title field longer than this is treated like any other field, and so can be running text.
const LONGEST_TITLE: usize = 300;

/// An item's fields as plain text, sorted into what is read as paragraphs and what is looked up.
#[derive(Default)]
pub(crate) struct ItemText {
    /// One line. An item with no title of its own is known by the opening of its text.
    pub title: String,
    /// Whether the title is the item's own, and not merely the opening of its text.
    pub(crate) has_title: bool,
    /// The names and values of the fields that are running text, in the file's order.
    pub texts: Vec<(String, String)>,
    /// The names and values of all other fields.
    pub facts: Vec<(String, String)>,
}

impl ItemText {
    /// An excluded item shows nothing, since the check may be about who may read it.
    pub(crate) fn of(queue: &Queue, row: usize, record: &Record, telling: &[String]) -> ItemText {
        if queue.marks[row].has(Marks::EXCLUDED) {
            return ItemText { title: queue.id_of(record), ..ItemText::default() };
        }
        let fields = plain_fields(record).into_iter();
        let (texts, facts): (Vec<_>, Vec<_>) = fields.partition(|(name, text)| is_running_text(queue, name, text));
        let own = queue.roles.get(&Role::Title).and_then(|field| record.get(field)).map(plain_value);
        let own = own.filter(|title| !title.is_empty());
        let opening = texts.iter().find(|(name, _)| !is_hidden(name, telling));
        let title = match own.as_ref().or(opening.map(|(_, text)| text)) {
            _ if record.fault.is_some() => format!("{} could not be parsed", record.place.short()),
            Some(title) => one_line(title),
            None => queue.id_of(record),
        };
        let has_title = own.is_some() && texts.iter().all(|(name, _)| !has_role(queue, name, Role::Title));
        ItemText { title, has_title, texts, facts }
    }

    /// A field's text, whatever the letter case of its name.
    pub(crate) fn field(&self, name: &str) -> Option<&str> {
        self.fields().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, text)| text.as_str())
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &(String, String)> {
        self.facts.iter().chain(&self.texts)
    }

    /// The item's web addresses, each once and with the field that holds it. Addresses in short fields come first.
    pub(crate) fn links(&self) -> Vec<(&str, String)> {
        static LINK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)\bhttps?://[^\s\p{C}<>"]*[^\s\p{C}<>".,;:!?')\]]"#).expect("the pattern is a constant")
        });
        let mut links: Vec<(&str, String)> = Vec::new();
        for (name, text) in self.fields() {
            let doi = (name.eq_ignore_ascii_case("doi") && text.starts_with("10."))
                .then(|| format!("https://doi.org/{text}"));
            for link in LINK.find_iter(doi.as_ref().unwrap_or(text)).take(20) {
                if links.iter().all(|(_, known)| known != link.as_str()) {
                    links.push((name, link.as_str().to_owned()));
                }
            }
        }
        links
    }
}

/// The opening of a text, with every run of white space as one space.
pub(crate) fn one_line(text: &str) -> String {
    text[..text.floor_char_boundary(2 * LONGEST_TITLE)].split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a field is read as paragraphs. The triager's reason and a short title have places of their own.
fn is_running_text(queue: &Queue, name: &str, text: &str) -> bool {
    let is_prose = text.len() > LONGEST_FACT && text.contains(' ') || text.contains('\n');
    let is_body = BODY_NAMES.contains(&name.rsplit('.').next().unwrap_or(name).to_lowercase().as_str());
    // What a rule calls its description or message is the title of its alerts.
    let may_head = !is_body || queue.roles.contains_key(&Role::Rule);
    let is_heading = has_role(queue, name, Role::Title) && text.len() <= LONGEST_TITLE && may_head;
    // A short description deep in an alert is that of some part of it, such as a program.
    let is_of_part = !is_prose && shown_name(name).ends_with(".description") && queue.roles.contains_key(&Role::Rule);
    !has_role(queue, name, Role::Reason) && !is_heading && !is_of_part && (is_prose || is_body)
}

fn has_role(queue: &Queue, name: &str, role: Role) -> bool {
    queue.roles.get(&role).is_some_and(|field| field.eq_ignore_ascii_case(name))
}
