//! Tells a person's own message from advertising, news and what a program sent.

use cutline_core::queue::Cell;
use serde::Deserialize;

use super::evidence::{Field, Span};
use super::fields::Message;
use super::own_text;
use super::phrases::Phrases;
use super::relationship::address;
use super::tokens::Tokens;
use crate::language::letters;

/// The `genres` table of the model file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct GenreWords {
    automatic_senders: Vec<String>,
    automatic: Vec<String>,
    advertising: Vec<String>,
    news: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Automatic,
    Advertising,
    News,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "GenreWords")]
pub(crate) struct Genres {
    senders: Vec<String>,
    phrases: Phrases<Meaning>,
}

#[derive(Debug, Default)]
pub(crate) struct Genre {
    /// Why the message is taken for mail that a program made, or that went to many.
    pub bulk: Option<Bulk>,
    /// The message advertises or tells news, so what sounds pressing in it is not the writer's own matter.
    pub(crate) is_broadcast: bool,
}

/// The evidence that a message is bulk mail.
#[derive(Clone, Debug)]
pub(crate) enum Bulk {
    Headers,
    Sender,
    AutomaticReply,
    Words(Vec<Span>),
}

impl From<GenreWords> for Genres {
    fn from(words: GenreWords) -> Self {
        let lists = [
            (&words.automatic, Meaning::Automatic),
            (&words.advertising, Meaning::Advertising),
            (&words.news, Meaning::News),
        ];

        Genres {
            phrases: Phrases::from_lists(&lists),
            senders: words.automatic_senders.iter().map(|name| letters(name)).collect(),
        }
    }
}

impl Default for Genres {
    fn default() -> Self {
        GenreWords::default().into()
    }
}

impl Genres {
    /// `own` is the subject and the sender's own text, and `ending` the signature and the footer.
    pub(crate) fn of(
        &self,
        message: &Message,
        own: [(Field, &Tokens); 2],
        ending: &Tokens,
        has_problem: bool,
    ) -> Genre {
        let cues = self.cues(&own);

        let mut automatic = spans(&cues, Meaning::Automatic);
        automatic.extend(spans(&self.cues(&[(Field::Body, ending)]), Meaning::Automatic));

        // Someone who complains of an offer or of a notice uses its words too.
        let is_one_person = !(cues.is_empty() && automatic.is_empty())
            && own.iter().any(|(_, tokens)| tokens.words.iter().any(|word| matches!(*word, "i" | "my" | "me")));
        let bulk = self
            .by_envelope(message)
            .or_else(|| (!automatic.is_empty() && !is_one_person).then_some(Bulk::Words(automatic)));

        let advertising = spans(&cues, Meaning::Advertising);
        let is_advert = !is_one_person && !has_problem && advertising.len() >= if bulk.is_some() { 1 } else { 2 };
        let is_news = spans(&cues, Meaning::News).len() >= 2
            && !own.iter().any(|(_, tokens)| super::voice::is_personal(&tokens.words));
        Genre { bulk: bulk.or(is_advert.then_some(Bulk::Words(advertising))), is_broadcast: is_advert || is_news }
    }

    fn by_envelope(&self, message: &Message) -> Option<Bulk> {
        let mailbox = letters(address(&message.from).split('@').next().unwrap_or_default());
        if own_text::is_automatic_reply(&message.subject) {
            Some(Bulk::AutomaticReply)
        } else if is_set(&message.bulk) && !is_set(&message.discussion) {
            Some(Bulk::Headers)
        } else {
            self.senders.iter().any(|name| mailbox.contains(name)).then_some(Bulk::Sender)
        }
    }

    /// The listed phrases that the texts have, each phrase once.
    fn cues(&self, texts: &[(Field, &Tokens)]) -> Vec<(Meaning, Span)> {
        let mut said = foldhash::HashSet::default();
        let mut cues = Vec::new();
        for &(field, tokens) in texts {
            let mut from = 0;
            while let Some(at) = self.phrases.openings.next_in(&tokens.openings, from) {
                from = at + 1;
                if let Some((&meaning, length)) = self.phrases.starting(&tokens.words[at..])
                    && said.insert(&tokens.words[at..at + length])
                {
                    cues.push((meaning, Span { field, range: tokens.span(at..at + length) }));
                }
            }
        }
        cues
    }
}

/// Where the cues with the `wanted` meaning stand.
fn spans(cues: &[(Meaning, Span)], wanted: Meaning) -> Vec<Span> {
    cues.iter().filter(|(meaning, _)| *meaning == wanted).map(|(_, span)| span.clone()).collect()
}

fn is_set(flag: &str) -> bool {
    Cell::Text(flag).flag().value() == Some(true)
}
