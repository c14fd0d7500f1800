//! What a triager's answer must hold, and how it joins its item.

use cutline_core::policy::PolicyScope;
use cutline_core::queue::{Cell, Record, same_name};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::breakdown::number;
use serde_json::{Map, Value, json};

/// The fields to add, or why there are none.
pub type AskResult = Result<Value, String>;

/// In an endpoint's answers: whether the confidence is `logprob` or `stated`.
pub const CONFIDENCE_KIND: &str = PolicyScope::CONFIDENCE_KIND;
/// In every answer: which triager gave it, so that a policy can tell another from the one that it was chosen on.
pub(crate) const TRIAGER: &str = PolicyScope::TRIAGER;
/// In an endpoint's answers: what the model wrote, whichever kind the confidence is.
pub(crate) const STATED_CONFIDENCE: &str = "stated_confidence";
/// Fields that describe an answer. Those of an earlier answer would be false of a new one, and would sway a triager.
pub(crate) const ABOUT_ANSWER: [&str; 3] = [CONFIDENCE_KIND, STATED_CONFIDENCE, TRIAGER];

/// What a triager is asked for: a verdict with a confidence, or a paper's grade.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerKind {
    Verdict,
    Screening,
}

impl AnswerKind {
    pub fn of(evaluation: &Evaluation) -> AnswerKind {
        if evaluation.model.as_ref().is_some_and(|model| model.card.takes_grades()) {
            AnswerKind::Screening
        } else {
            AnswerKind::Verdict
        }
    }

    /// The name of the built-in rubric that asks for this kind of answer.
    pub fn rubric(self) -> &'static str {
        match self {
            AnswerKind::Verdict => "alerts",
            AnswerKind::Screening => "screening",
        }
    }

    pub fn fields(self) -> [&'static str; 3] {
        match self {
            AnswerKind::Verdict => ["verdict", "confidence", "reason"],
            AnswerKind::Screening => ["score", "criteria_hit", "reason"],
        }
    }

    /// The names that [`AnswerKind::fields`] get in the output. Where `verdict` holds the queue's truth, the answer
    /// takes another name.
    pub fn names_in(self, evaluation: &Evaluation) -> [String; 3] {
        let telling = evaluation.telling_fields().truth;
        let verdict_is_truth = telling.iter().any(|name| same_name(name, "verdict"));
        self.fields()
            .map(|field| if field == "verdict" && verdict_is_truth { "triage_verdict" } else { field }.to_owned())
    }

    /// Checks one line that the triager printed, and puts it in the form that a queue reads.
    pub fn read(self, line: &Value) -> AskResult {
        match self {
            AnswerKind::Verdict => read_verdict(line),
            AnswerKind::Screening => read_screening(line),
        }
    }

    /// An item's fields with its answer added. A value that the answer would replace is kept as `earlier_…`. Without an
    /// answer the item escalates.
    pub fn added(self, fields: Map<String, Value>, outcome: &AskResult, names: &[String; 3]) -> Value {
        let about: &[&str] = if self == AnswerKind::Verdict { &ABOUT_ANSWER } else { &[TRIAGER] };
        let mut kept = Map::new();
        for (name, value) in fields {
            let mut replaced = names.iter().map(String::as_str).chain(about.iter().copied());
            match replaced.find(|own| same_name(own, &name)) {
                Some(_) if Record::show(&value).is_empty() => {}
                Some(own) => _ = kept.insert(format!("earlier_{own}"), value),
                None => _ = kept.insert(name, value),
            }
        }
        let mut item = Value::Object(kept);
        let answer = outcome.clone().unwrap_or_else(|why| {
            let verdict = (self == AnswerKind::Verdict).then_some("escalate");
            json!({"verdict": verdict, "reason": format!("No usable answer: {why}.")})
        });
        for (name, field) in names.iter().zip(self.fields()) {
            item[name] = answer[field].clone();
        }
        for field in about.iter().copied().filter(|field| answer.get(field).is_some()) {
            item[field] = answer[field].clone();
        }
        item
    }
}

fn read_verdict(line: &Value) -> AskResult {
    let verdict = line["verdict"].as_str().filter(|verdict| !Cell::Text(verdict).is_absent());
    let verdict = verdict.ok_or_else(|| wrong(line, "verdict", "a word such as close or escalate"))?;
    let confidence = number_in(line, "confidence").filter(|confidence| (0.0..=1.0).contains(confidence));
    let confidence = confidence.ok_or_else(|| wrong(line, "confidence", "a number from 0 to 1"))?;
    let reason = Record::show(&line["reason"]);
    Ok(json!({"verdict": verdict.trim(), "confidence": number(confidence), "reason": reason}))
}

fn read_screening(line: &Value) -> AskResult {
    let score = number_in(line, "score").filter(|score| [0.0, 1.0, 2.0, 3.0].contains(score));
    let score = score.ok_or_else(|| wrong(line, "score", "0, 1, 2 or 3"))?;
    let field = if line["criteria_hit"].is_null() { "criteria" } else { "criteria_hit" };
    let criteria = serde_json::from_value::<Option<Vec<String>>>(line[field].clone());
    let criteria = criteria.map_err(|_| wrong(line, field, "a list of criteria"))?.unwrap_or_default();
    let reason = Record::show(&line["reason"]);
    Ok(json!({"score": number(score), "criteria_hit": criteria, "reason": reason}))
}

/// A field's number, read as a queue would read it, so that `"90%"` is 0.9.
fn number_in(line: &Value, field: &str) -> Option<f64> {
    Cell::Text(&Record::show(&line[field])).number().value()
}

/// Says that a field of an answer is missing, or is not what is `wanted`.
fn wrong(line: &Value, field: &str, wanted: &str) -> String {
    match &line[field] {
        Value::Null => format!("the answer has no {field}"),
        value => format!("its {field} is {}, not {wanted}", value.to_string().chars().take(30).collect::<String>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_confidence(confidence: Value) -> AskResult {
        AnswerKind::Verdict.read(&json!({"verdict": "close", "confidence": confidence}))
    }

    fn with_score(score: Value) -> AskResult {
        AnswerKind::Screening.read(&json!({"score": score, "criteria": ["C1"], "reason": "fits"}))
    }

    #[test]
    fn a_confidence_is_a_fraction_or_a_percentage_with_its_sign() {
        for good in [json!(0.9), json!("0.9"), json!("90%"), json!([0.9])] {
            assert_eq!(with_confidence(good).unwrap()["confidence"], 0.9);
        }
        for bad in [json!(90), json!(-0.1), json!("high"), json!(true), json!(null), json!([0.9, 0.1]), json!("NaN")] {
            assert!(with_confidence(bad.clone()).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_screening_score_is_one_of_four() {
        assert_eq!(with_score(json!(2)), Ok(json!({"score": 2, "criteria_hit": ["C1"], "reason": "fits"})));
        assert!([json!(4), json!(1.5), json!(-1), json!(null)].into_iter().all(|bad| with_score(bad).is_err()));
    }

    #[test]
    fn an_earlier_verdict_does_not_stand_in_for_a_missing_answer() {
        let fields = json!({"Verdict": "close", "confidence": 1}).as_object().unwrap().clone();
        let item = AnswerKind::Verdict.added(
            fields,
            &Err("silence".to_owned()),
            &AnswerKind::Verdict.fields().map(String::from),
        );
        assert_eq!((&item["verdict"], &item["confidence"]), (&json!("escalate"), &Value::Null));
        assert_eq!((item.get("Verdict"), &item["earlier_verdict"]), (None, &json!("close")));
    }
}
