//! A synthetic literature search with no labels. The question is whether exercise helps sleep, in trials. Most papers
//! have one or two of those three things, and each thing goes by several names.

use cutline_engine::dataset::Request;
use eyre::Result;
use fastrand::Rng;
use serde_json::json;

use super::generator::{ANSWER, Titles, pick};
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "backlog",
    about: "papers with no labels, to read likeliest first: find the trials of exercise for sleep",
    rows: 300,
    request: || Ok(Request::default()),
    make,
    compared_with: None,
};

const RELEVANT_SHARE: f64 = 0.13;

/// A name, and a sentence that goes with it.
type Part = (&'static str, &'static str);

const EXERCISE: [Part; 6] = [
    ("Brisk walking", "Sessions of moderate exercise were held three times a week."),
    ("Resistance training", "A coach supervised each exercise session and raised the load weekly."),
    ("Tai chi", "Classes of this gentle physical activity lasted an hour."),
    ("Stationary cycling", "Aerobic training was kept at a moderate heart rate."),
    ("Yoga", "Supervised classes were followed by physical activity at home."),
    ("Swimming", "Aerobic exercise sessions took place in a heated pool."),
];
const OTHER_CAUSES: [Part; 10] = [
    ("Melatonin", "Capsules were taken each evening at a fixed dose."),
    ("Bright light", "Lamps were used for half an hour after breakfast."),
    ("Talking therapy", "A psychologist led weekly sessions by telephone."),
    ("Coffee", "Daily caffeine intake was taken from a food diary."),
    ("Shift work", "Rosters came from the employers' records."),
    ("A low-salt diet", "A dietitian planned the meals and checked a food diary."),
    ("Vitamin D", "Tablets were taken daily, and blood levels checked."),
    ("Traffic noise", "Exposure was modelled for each home address."),
    ("Screen time", "An app logged how long each phone was in use."),
    ("Acupuncture", "Needles were placed in weekly sessions at a clinic."),
];
const SLEEP: [Part; 4] = [
    ("sleep quality", "Sleep was rated on a questionnaire each morning."),
    ("insomnia", "A diary recorded the time taken to fall asleep."),
    ("night waking", "A wrist sensor counted awakenings and the hours asleep."),
    ("time asleep", "Sleep stages were recorded overnight in a laboratory."),
];
const OTHER_EFFECTS: [Part; 8] = [
    ("blood pressure", "A nurse took three readings at each visit."),
    ("knee pain", "Pain and stiffness were rated on a questionnaire."),
    ("memory", "Recall of word lists was tested in a laboratory."),
    ("body weight", "Weight and waist size were measured monthly."),
    ("bone density", "The hip and spine were scanned twice."),
    ("low mood", "Symptoms of depression were rated in an interview."),
    ("falls", "A diary recorded each fall and any injury."),
    ("blood sugar", "Fasting glucose was measured each morning."),
];
const TRIALS: [Part; 3] = [
    ("a randomised trial", "We assigned # at random to the programme or to usual care."),
    ("a controlled trial", "In this trial, # were randomised to the programme or a waiting list."),
    ("a crossover trial", "We randomised # to the order of a treatment and a control period."),
];
const OTHER_DESIGNS: [Part; 4] = [
    ("a survey", "We posted a survey to #, and most replied."),
    ("a cohort study", "We followed # for six years."),
    ("an interview study", "We interviewed # about their experience."),
    ("a review of records", "We searched the hospital records of #."),
];
const PEOPLE: [&str; 6] = ["older adults", "students", "nurses", "new parents", "office workers", "cancer survivors"];
const FINDINGS: [&str; 5] = [
    "The difference was small but lasted.",
    "We found no clear effect.",
    "The effect was largest in those who were worst off at the start.",
    "Many dropped out, so the result is uncertain.",
    "Larger studies are needed.",
];

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let mut random = Rng::with_seed(order.seed);
    let mut titles = Titles::default();
    for number in 1..=order.rows {
        let is_relevant = random.f64() < RELEVANT_SHARE;
        // A paper that is not relevant must lack at least one of the three things.
        let lacking = random.usize(..3);
        let cause = pick_part(&EXERCISE, &OTHER_CAUSES, is_relevant, lacking != 0, &mut random);
        let effect = pick_part(&SLEEP, &OTHER_EFFECTS, is_relevant, lacking != 1, &mut random);
        let design = pick_part(&TRIALS, &OTHER_DESIGNS, is_relevant, lacking != 2, &mut random);
        let people = pick(&PEOPLE, &mut random);
        let finding = pick(&FINDINGS, &mut random);
        let method = design.1.replace('#', &format!("{} {people}", random.u32(24..400)));
        emit(json!({
            "id": format!("p{number}"),
            "title": titles.distinct(format!("{} and {} in {people}: {}", cause.0, effect.0, design.0)),
            "abstract": format!("{method} {} {} {finding}", cause.1, effect.1),
            "year": random.u32(2005..2026),
            // The order never reads a field whose name starts so.
            ANSWER: if is_relevant { "yes" } else { "no" },
        }))?;
    }
    Ok(())
}

/// A relevant paper always has one of the `wanted` parts. Another paper sometimes has one, where it `may_fit`.
fn pick_part(wanted: &[Part], others: &[Part], is_relevant: bool, may_fit: bool, random: &mut Rng) -> Part {
    let is_wanted = is_relevant || may_fit && random.f64() < 0.3;
    pick(if is_wanted { wanted } else { others }, random)
}
