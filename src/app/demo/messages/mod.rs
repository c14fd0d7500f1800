//! A synthetic fortnight of one team's inbox, with the truth about which messages needed a person.

mod script;

use std::sync::Arc;

use cutline_core::policy::Goals;
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::{Request, load_model};
use eyre::Result;
use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::Offset;
use serde_json::{Value, json};

use self::script::{Scene, Script};
use super::generator::pick;
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "messages",
    about: "a fortnight of mail, with urgency, sentiment and tiers",
    rows: 1500,
    request,
    make,
    compared_with: None,
};

/// Monday 2 March 2026.
const START: i64 = 1_772_409_600;
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The evening of the second Friday.
const END: i64 = START + 11 * DAY + 18 * HOUR;
const RELATIONSHIPS: [(&str, f64); 6] = [
    ("sales@example.com", 0.5),
    ("legal@example.com", 0.7),
    ("freight.example", 0.6),
    ("finance@example.com", 1.0),
    ("bank.example", 0.8),
    ("shop.example", 0.5),
];
const COLLEAGUE: &str = "Support Desk <desk@example.com>";
const GREETINGS: [&str; 4] = ["Hi,\n\n", "Hello,\n\n", "Hi all,\n\n", ""];
const SIGN_OFFS: [&str; 4] = ["Thanks,", "Best regards,", "Cheers,", "-- "];

fn request() -> Result<Request> {
    let card = load_model("message")?.edited(|file| {
        for (sender, share) in RELATIONSHIPS {
            file["settings"]["relationships"][sender] = toml_edit::value(share);
        }
    })?;
    let goals = Goals { budget: Some(50.0), minutes: 2.0, ..Goals::default() };
    Ok(Request { model: Some(Arc::new(card)), now: Some(Timestamp::from_second(END)?), goals, ..Request::default() })
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let script = Script::load()?;
    let mut random = Rng::with_seed(order.seed);
    let mut messages = Vec::new();
    while messages.len() < order.rows {
        let number = messages.len() + 1;
        messages.extend(conversation(script.choose(&mut random), number, &mut random)?);
    }
    messages.truncate(order.rows);
    messages.order_by_key(|(time, _)| *time);
    for (_, message) in messages {
        emit(message)?;
    }
    Ok(())
}

/// A first message and perhaps some replies, each with its time. Their ids count up from `number`.
fn conversation(scene: &Scene, number: usize, random: &mut Rng) -> Result<Vec<(i64, Value)>> {
    let working_day = pick(&[0, 1, 2, 3, 4, 7, 8, 9, 10, 11], random);
    let mut time = START + working_day * DAY + random.i64(8 * HOUR..17 * HOUR);
    let offset = Offset::from_hours(pick(&[0, 0, 1, 1, -1], random))?;
    let opening = scene.opening(random, offset.to_datetime(Timestamp::from_second(time)?).date())?;
    let is_real = random.f64() < scene.real;
    let replies = if random.u8(..3) == 0 { scene.replies.len() } else { 0 };

    let mut messages = Vec::new();
    let mut previous: Option<(&str, String)> = None;
    for turn in 0..=replies {
        let sent = Timestamp::from_second(time)?;
        let from = if turn % 2 == 1 && !scene.flares { COLLEAGUE } else { opening.from };
        let text = match turn {
            0 => opening.body.clone(),
            _ => script::fill(&scene.replies[turn - 1], &opening.topic, offset.to_datetime(sent).date(), random)?,
        };
        let quote = previous.map(|(writer, text)| {
            format!("\n\n{writer} wrote:\n{}", textwrap::indent(&textwrap::fill(&text, 70), "> "))
        });
        // A thread that flares is routine until its last messages, unless it began as an emergency.
        let needs_person = is_real && (!scene.flares || scene.real > 0.9 || turn + 2 > scene.replies.len());
        messages.push((
            time,
            json!({
                "id": format!("m{:05}@example.com", number + turn),
                "time": sent.display_with_offset(offset).to_string(),
                "from": from,
                "to": "team@example.com",
                "subject": if turn == 0 { opening.subject.clone() } else { format!("Re: {}", opening.subject) },
                "thread": format!("m{number:05}@example.com"),
                "priority": if turn == 0 { opening.priority } else { "" },
                "bulk": scene.bulk,
                "truth": if needs_person { "real" } else { "benign" },
                "body": dress(&text, from, scene.bulk, random) + &quote.unwrap_or_default(),
            }),
        ));
        previous = Some((from, text));
        time += if scene.flares && turn >= 2 { random.i64(300..1200) } else { random.i64(HOUR..4 * HOUR) };
        if time > END {
            break;
        }
    }
    Ok(messages)
}

/// Adds what surrounds the words of real mail.
fn dress(text: &str, from: &str, is_bulk: bool, random: &mut Rng) -> String {
    let text = textwrap::fill(text, 72);
    if is_bulk {
        return format!(
            "{text}\n\nYou are receiving this because you signed up.\nTo unsubscribe, reply immediately with STOP."
        );
    }
    let name = from.split(" <").next().unwrap_or(from);
    let greeting = pick(&GREETINGS, random);
    let sign_off = pick(&SIGN_OFFS, random);
    format!("{greeting}{text}\n\n{sign_off}\n{name}")
}
