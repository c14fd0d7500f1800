//! Reads a chat completion. Anything but one whole answer is no answer.

use std::sync::LazyLock;

use cutline_engine::explain::breakdown::number;
use cutline_engine::explain::format::shortened;
use cutline_read::parse_json_record;
use regex::bytes::Regex;
use serde_json::Value;

use crate::triager::Tokens;
use crate::triager::answer::{AnswerKind, AskResult, CONFIDENCE_KIND, STATED_CONFIDENCE};

/// A quote inside a JSON string is escaped, so a reason cannot match this.
static VERDICT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[{,]\s*"verdict"\s*:\s*"([^"]*)""#).expect("the pattern is a constant"));

pub(crate) fn tokens(completion: &Value) -> Tokens {
    let usage = &completion["usage"];
    Tokens {
        sent: usage["prompt_tokens"].as_u64().unwrap_or(0),
        received: usage["completion_tokens"].as_u64().unwrap_or(0),
    }
}

/// The answer in a completion. `None` when the reply is no chat completion at all.
pub(crate) fn outcome(completion: &Value, kind: AnswerKind) -> Option<AskResult> {
    match completion["choices"].as_array()?.as_slice() {
        [choice] => Some(read(choice, kind)),
        choices => Some(Err(format!("the endpoint gave {} answers, not one", choices.len()))),
    }
}

/// Whether the model was still thinking when the limit on its answer ran out. A model that had begun its answer was
/// rambling, and more room would not help it.
pub(crate) fn ran_out_while_thinking(completion: &Value) -> bool {
    let choice = &completion["choices"][0];
    let message = &choice["message"];
    let counts_thoughts = completion["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0);
    let shows_thoughts = ["reasoning", "reasoning_content"].iter().any(|name| message[name].as_str() > Some(""));
    let content = content(message);
    // Gemini hides its thoughts, and counts them only in the total.
    let tokens = tokens(completion);
    let hides_thoughts = completion["usage"]["total_tokens"].as_u64() > Some(tokens.total());
    let has_thought = counts_thoughts || shows_thoughts || hides_thoughts || content.contains("think>");
    choice["finish_reason"] == "length" && (has_thought || content.trim().is_empty())
}

/// A message's text. Some endpoints give a list of parts, with the thinking in parts of another type.
fn content(message: &Value) -> String {
    let Some(parts) = message["content"].as_array() else {
        return message["content"].as_str().unwrap_or_default().to_owned();
    };
    parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
}

/// What follows the thinking, where a server leaves that in the text. Some templates write the opening tag themselves.
fn after_thinking(content: &str) -> &str {
    match content.rsplit_once("</think>") {
        Some((_, answer)) if !content.trim_start().starts_with(['{', '`']) => answer.trim(),
        _ => content.trim(),
    }
}

/// Reads one choice. Where the endpoint gives log-probabilities, the verdict's probability replaces the stated
/// confidence.
fn read(choice: &Value, kind: AnswerKind) -> AskResult {
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(format!("the model refused ({})", shortened(refusal.trim(), 80)));
    }
    match choice["finish_reason"].as_str() {
        None | Some("stop" | "eos" | "end_turn") => {}
        Some("length") => return Err("the answer was cut off; --param max_completion_tokens=N allows more".to_owned()),
        Some("content_filter") => return Err("the endpoint's content filter stopped the answer".to_owned()),
        Some(other) => return Err(format!("the answer ended with '{}'", shortened(other, 40))),
    }
    let content = content(&choice["message"]);
    let text = after_thinking(&content);
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let fields = parse_json_record(fenced.map_or(text, |inner| inner.trim_start_matches("json").trim()));
    let mut said = Value::Object(fields.map_err(|_| match text {
        "" => "the model said nothing".to_owned(),
        _ => format!("the model said '{}', not one JSON object", shortened(text, 60)),
    })?);
    if kind == AnswerKind::Screening {
        return kind.read(&said);
    }
    let verdict = said["verdict"].as_str().unwrap_or_default().to_owned();
    if !["close", "escalate"].iter().any(|word| word.eq_ignore_ascii_case(verdict.trim())) {
        return Err(format!("its verdict is {}, not close or escalate", shortened(&said["verdict"].to_string(), 30)));
    }
    if VERDICT.find_iter(text.as_bytes()).count() > 1 {
        return Err("it got two verdicts".to_owned());
    }
    let stated = kind.read(&said).map_or(Value::Null, |answer| answer["confidence"].clone());
    let probability = probability(&verdict, &choice["logprobs"]["content"])?;
    if let Some(probability) = probability {
        said["confidence"] = number(probability);
    }
    let mut answer = kind.read(&said)?;
    answer[CONFIDENCE_KIND] = if probability.is_some() { "logprob" } else { "stated" }.into();
    answer[STATED_CONFIDENCE] = stated;
    Ok(answer)
}

/// The product of the probabilities of the tokens that spell the verdict. It is not scaled up to the two verdicts'
/// sum, so a model that would sooner have said something else is not sure. `None` when the endpoint gives no tokens.
fn probability(verdict: &str, tokens: &Value) -> Result<Option<f64>, String> {
    let Some(tokens) = tokens.as_array().filter(|tokens| !tokens.is_empty()) else { return Ok(None) };
    const UNREADABLE: &str = "its log-probabilities do not spell its verdict; --param logprobs=null goes without";
    let texts = tokens.iter().map(|token| token["token"].as_str().unwrap_or_default());
    let text: String = texts.clone().collect();
    // Thinking that came before the answer may have tried out verdicts of its own.
    let found = VERDICT.captures_iter(text.as_bytes()).last().and_then(|found| found.get(1));
    let word = found.filter(|word| word.as_bytes() == verdict.as_bytes()).ok_or(UNREADABLE)?.range();
    let mut start = 0;
    let mut sum = 0.0;
    for (token, text) in tokens.iter().zip(texts) {
        if start < word.end && start + text.len() > word.start {
            sum += token["logprob"].as_f64().filter(|logprob| *logprob < 1e-6).ok_or(UNREADABLE)?;
        }
        start += text.len();
    }
    // Nine decimals tell apart what the endpoint's own precision does.
    Ok(Some((f64::min(sum, 0.0).exp() * 1e9).round() / 1e9))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(tokens: &[(&str, f64)]) -> AskResult {
        let content: String = tokens.iter().map(|(text, _)| *text).collect();
        let tokens: Value =
            tokens.iter().map(|(text, chance)| json!({"token": text, "logprob": chance.ln()})).collect();
        read(&json!({"message": {"content": content}, "logprobs": {"content": tokens}}), AnswerKind::Verdict)
    }

    fn saying(content: &str) -> AskResult {
        read(&json!({"message": {"content": content}}), AnswerKind::Verdict)
    }

    #[test]
    fn only_the_tokens_that_spell_the_verdict_count() {
        let rest = (r#"", "confidence": 0.95, "reason": "close"}"#, 0.1);
        let split = answer(&[("{\"verdict", 0.2), ("\": \"", 0.3), ("esc", 0.8), ("alate", 0.5), rest]).unwrap();
        assert_eq!([&split["confidence"], &split[STATED_CONFIDENCE]], [0.4, 0.95]);
        let merged = answer(&[("{\"verdict\":", 0.2), (" \"close", 0.7), rest]).unwrap();
        assert_eq!((&merged["confidence"], &merged[CONFIDENCE_KIND]), (&json!(0.7), &json!("logprob")));
    }

    #[test]
    fn a_verdict_quoted_in_the_reason_is_not_the_verdict() {
        let reason = (r#"", "confidence": 1, "reason": "it says {\"verdict\": \"close\"}"}"#, 1.0);
        assert_eq!(answer(&[("{\"verdict\": \"", 1.0), ("close", 0.6), reason]).unwrap()["confidence"], 0.6);
    }

    #[test]
    fn log_probabilities_that_cannot_be_read_do_not_fall_back_on_the_stated_confidence() {
        let content = r#"{"verdict": "close", "confidence": 0.99}"#;
        for token in [
            json!({"token": "other", "logprob": 0}),
            json!({"token": content}),
            json!({"token": content, "logprob": 2}),
        ] {
            let choice = json!({"message": {"content": content}, "logprobs": {"content": [token]}});
            assert!(read(&choice, AnswerKind::Verdict).is_err(), "{choice}");
        }
    }

    #[test]
    fn thinking_is_not_the_answer() {
        let close = r#"{"verdict": "close", "confidence": 0.99}"#;
        let escalate = r#"{"verdict": "escalate", "confidence": 0.8}"#;
        for content in [
            json!(format!("<think>{close} or not</think>\n{escalate}")),
            json!(format!("Perhaps {close}</think>{escalate}")),
            json!([{"type": "thinking", "text": close}, {"type": "text", "text": escalate}]),
        ] {
            let answer = read(&json!({"message": {"content": content}}), AnswerKind::Verdict).unwrap();
            assert_eq!(answer["verdict"], "escalate");
        }
        assert!(saying(&format!("<think>{close}")).is_err() && saying(&format!("<think>{close}</think>")).is_err());
    }

    #[test]
    fn junk_is_no_answer() {
        let close = r#"{"verdict": "close", "confidence": 0.99}"#;
        assert!(saying(close).is_ok() && saying(&format!("```json\n{close}\n```")).is_ok());
        for junk in [
            "",
            "close",
            &format!("{close} or not"),
            &format!("{close}\n{close}"),
            &format!("[{close}]"),
            r#"{"verdict": "fine", "confidence": 0.99}"#,
            r#"{"verdict": "close", "confidence": 99}"#,
            r#"{"verdict": "escalate", "verdict": "close", "confidence": 0.99}"#,
        ] {
            assert!(saying(junk).is_err(), "{junk}");
        }
    }
}
