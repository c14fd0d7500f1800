//! The scenes of the synthetic inbox, and the filling of their blanks.

use eyre::{OptionExt, Result};
use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Script {
    scene: Vec<Scene>,
}

/// One kind of conversation. Its texts are templates for [`fill`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scene {
    /// How often the scene is chosen, relative to the others.
    share: usize,
    /// The chance that the conversation needs a person.
    pub real: f64,
    from: Vec<String>,
    topics: Vec<String>,
    subjects: Vec<String>,
    bodies: Vec<String>,
    #[serde(default)]
    priorities: Vec<String>,
    #[serde(default)]
    pub(crate) replies: Vec<String>,
    /// The sender keeps writing without an answer, and ever sooner.
    #[serde(default)]
    pub(crate) flares: bool,
    #[serde(default)]
    pub(crate) bulk: bool,
}

/// The first message of a conversation.
pub(crate) struct Opening<'a> {
    pub from: &'a str,
    pub(crate) priority: &'a str,
    pub topic: String,
    pub subject: String,
    pub body: String,
}

impl Script {
    pub(crate) fn load() -> Result<Script> {
        Ok(toml::from_str(include_str!("scenes.toml"))?)
    }

    pub(crate) fn choose(&self, random: &mut Rng) -> &Scene {
        let tickets: Vec<&Scene> =
            self.scene.iter().flat_map(|scene| std::iter::repeat_n(scene, scene.share)).collect();
        tickets[random.usize(..tickets.len())]
    }
}

impl Scene {
    pub(crate) fn opening(&self, random: &mut Rng, today: Date) -> Result<Opening<'_>> {
        let topic = fill(one_of(&self.topics, random), "", today, random)?;
        let mut subject = fill(one_of(&self.subjects, random), &topic, today, random)?;
        subject[..1].make_ascii_uppercase();
        let body = fill(one_of(&self.bodies, random), &topic, today, random)?;
        Ok(Opening {
            from: one_of(&self.from, random),
            priority: one_of(&self.priorities, random),
            topic,
            subject,
            body,
        })
    }
}

fn one_of<'a>(choices: &'a [String], random: &mut Rng) -> &'a str {
    random.choice(choices).map_or("", String::as_str)
}

/// Fills the innermost blanks first, so that a choice may hold another blank.
pub(crate) fn fill(template: &str, topic: &str, today: Date, random: &mut Rng) -> Result<String> {
    let mut text = template.to_owned();
    while let Some(start) = text.rfind('{') {
        let end = start + text[start..].find('}').ok_or_eyre("a blank is not closed")?;
        let mut working_days =
            today.series(1.day()).skip(1).filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday));
        let value = match &text[start + 1..end] {
            "topic" => Some(topic.to_owned()),
            "number" => Some(random.u32(10_000..100_000).to_string()),
            "soon" => working_days.nth(random.usize(..2)).map(|day| day.strftime("%A").to_string()),
            "later" => working_days.nth(random.usize(10..30)).map(|day| day.strftime("%-d %B").to_string()),
            choices => random.choice(choices.split('|').collect::<Vec<_>>()).map(String::from),
        };
        text.replace_range(start..=end, &value.unwrap_or_default());
    }
    Ok(text)
}
