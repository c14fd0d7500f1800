//! What a triager's answer must hold, and how it joins its item.

use cutline_core::queue::{Cell, Record, same_name};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::breakdown::number;
use serde_json::{Map, Value, json};

/// The fields to add, or why there are none.
pub type AskResult = Result<Value, String>;

/// In an endpoint's answers: whether the confidence is `logprob` or `stated`.
pub const CONFIDENCE_KIND: &str = "confidence_kind";
/// In an endpoint's answers: what the model wrote, whichever kind the confidence is.
pub(crate) const STATED_CONFIDENCE: &str = "stated_confidence";
/// What these say of an earlier confidence would be false of a new one, and would sway a triager.
pub(crate) const ABOUT_CONFIDENCE: [&str; 2] = [CONFIDENCE_KIND, STATED_CONFIDENCE];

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

    /// The names that [`AnswerKind::fields`] get in the output. One that holds the queue's truth is left to it.
    pub fn names_in(self, evaluation: &Evaluation) -> [String; 3] {
        let telling = evaluation.telling_fields().truth;
        self.fields().map(|field| match field == "verdict" && telling.iter().any(|name| same_name(name, field)) {
            true => "triage_verdict".to_owned(),
            false => field.to_owned(),
        })
    }

    /// One line that the triager printed, in the form that a queue reads.
    pub fn read(self, line: &Value) -> AskResult {
        let wrong = |field: &str, wanted: &str| match &line[field] {
            Value::Null => format!("the answer has no {field}"),
            value => format!("its {field} is {}, not {wanted}", value.to_string().chars().take(30).collect::<String>()),
        };
        let number_in = |field: &str| Cell::Text(&Record::show(&line[field])).number().value();
        let reason = Record::show(&line["reason"]);
        if self == AnswerKind::Verdict {
            let verdict = line["verdict"].as_str().filter(|verdict| !Cell::Text(verdict).is_absent());
            let verdict = verdict.ok_or_else(|| wrong("verdict", "a word such as close or escalate"))?;
            let confidence = number_in("confidence").filter(|confidence| (0.0..=1.0).contains(confidence));
            let confidence = confidence.ok_or_else(|| wrong("confidence", "a number from 0 to 1"))?;
            return Ok(json!({"verdict": verdict.trim(), "confidence": number(confidence), "reason": reason}));
        }
        let score = number_in("score").filter(|score| [0.0, 1.0, 2.0, 3.0].contains(score));
        let score = score.ok_or_else(|| wrong("score", "0, 1, 2 or 3"))?;
        let field = if line["criteria_hit"].is_null() { "criteria" } else { "criteria_hit" };
        let criteria = serde_json::from_value::<Option<Vec<String>>>(line[field].clone());
        let criteria = criteria.map_err(|_| wrong(field, "a list of criteria"))?.unwrap_or_default();
        Ok(json!({"score": number(score), "criteria_hit": criteria, "reason": reason}))
    }

    /// A value that the answer would replace is kept as `earlier_…`. Without an answer the item escalates.
    pub fn added(self, fields: Map<String, Value>, outcome: &AskResult, names: &[String; 3]) -> Value {
        let about = ABOUT_CONFIDENCE.into_iter().filter(|_| self == AnswerKind::Verdict);
        let replaced =
            |name: &str| names.iter().map(String::as_str).chain(about.clone()).find(|own| same_name(own, name));
        let kept = fields.into_iter().filter_map(|(name, value)| match replaced(&name) {
            Some(own) => (!Record::show(&value).is_empty()).then(|| (format!("earlier_{own}"), value)),
            None => Some((name, value)),
        });
        let mut item = Value::Object(kept.collect());
        let answer = outcome.clone().unwrap_or_else(|why| {
            let verdict = (self == AnswerKind::Verdict).then_some("escalate");
            json!({"verdict": verdict, "reason": format!("No usable answer: {why}.")})
        });
        for (name, field) in names.iter().zip(self.fields()) {
            item[name] = answer[field].clone();
        }
        for field in about.filter(|field| answer.get(field).is_some()) {
            item[field] = answer[field].clone();
        }
        item
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confidence_is_a_fraction_or_a_percentage_with_its_sign() {
        let read = |confidence: Value| AnswerKind::Verdict.read(&json!({"verdict": "close", "confidence": confidence}));
        for good in [json!(0.9), json!("0.9"), json!("90%"), json!([0.9])] {
            assert_eq!(read(good).unwrap()["confidence"], 0.9);
        }
        for bad in [json!(90), json!(-0.1), json!("high"), json!(true), json!(null), json!([0.9, 0.1]), json!("NaN")] {
            assert!(read(bad.clone()).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_screening_score_is_one_of_four() {
        let read =
            |score: Value| AnswerKind::Screening.read(&json!({"score": score, "criteria": ["C1"], "reason": "fits"}));
        assert_eq!(read(json!(2)), Ok(json!({"score": 2, "criteria_hit": ["C1"], "reason": "fits"})));
        assert!([json!(4), json!(1.5), json!(-1), json!(null)].into_iter().all(|bad| read(bad).is_err()));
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
