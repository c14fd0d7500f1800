//! What Tab offers in a prompt.

use cutline_app::state::Content;
use cutline_core::queue::condition::{written_name, written_value};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::filter::Filter;

use crate::component::Context;

/// Where in the typed text a completion starts, and what could stand there.
pub(crate) type Completions = (usize, Vec<String>);

/// The options that start with `typed`, and then the options that hold it further on. Letter case is ignored.
fn narrowed(options: impl IntoIterator<Item = String>, typed: &str) -> Vec<String> {
    let typed = typed.to_lowercase();
    let mut options: Vec<String> =
        options.into_iter().filter(|option| option.to_lowercase().contains(&typed)).collect();
    options.order_by_key(|option| !option.to_lowercase().starts_with(&typed));
    let mut seen = foldhash::HashSet::default();
    options.retain(|option| seen.insert(option.to_lowercase()));
    options
}

/// Completes the last word from a fixed list.
pub(crate) fn word(typed: &str, options: &[String]) -> Completions {
    let start = typed.trim_end_matches(|letter: char| !letter.is_whitespace()).len();
    (start, narrowed(options.to_vec(), &typed[start..]))
}

/// Completes the last word from the values that the queue's fields are seen to hold.
pub(crate) fn search(typed: &str, cx: &Context) -> Completions {
    let fields = cx.list.profile().fields.iter().filter(|field| cx.state.may_show(Content::Field(&field.name)));
    let values = fields.flat_map(|field| &field.values).filter(|(_, count)| *count > 1).map(|(value, _)| value.clone());
    let (start, values) = word(typed, &values.collect::<Vec<_>>());

    (start, values.into_iter().filter(|_| start < typed.len()).map(quoted).collect())
}

/// A value as one term of a search, where a space would split it and a slash could start a regular expression.
fn quoted(value: String) -> String {
    if value.contains([' ', '/']) { format!("\"{}\"", value.replace('"', "")) } else { value }
}

/// Completes a field's name, a comparison or one of that field's values, by what has been typed before.
pub(crate) fn condition(typed: &str, cx: &Context) -> Completions {
    const COMPARISONS: [&str; 8] = ["==", "!=", ">=", "<=", ">", "<", "contains", "in"];
    const CONJUNCTIONS: [&str; 2] = ["and", "or"];
    let (tokens, start) = tokens(typed);
    let partial = typed[start..].trim_start_matches(['"', '\'', '`']);
    let clause = tokens.rsplit(|token| matches!(*token, "and" | "or" | "(")).next().unwrap_or_default();
    let clause: Vec<&str> = clause.iter().copied().filter(|token| *token != "not").collect();
    let options = match clause[..] {
        [] => field_names(partial, cx),
        [_] => narrowed(COMPARISONS.map(String::from), partial),
        [name, .., last] if precedes_value(last) => field_values(name.trim_matches('`'), partial, cx),
        _ => narrowed(CONJUNCTIONS.map(String::from), partial),
    };
    (start, options)
}

fn precedes_value(token: &str) -> bool {
    token.starts_with(['=', '<', '>', '!']) || matches!(token, "in" | "contains" | "[" | ",")
}

/// The names that every filter knows and then the queue's own fields, as a condition writes them.
fn field_names(partial: &str, cx: &Context) -> Vec<String> {
    let own = Filter::own_names(cx.state.evaluation()).into_iter().map(String::from);
    let fields = cx.list.profile().fields.iter().map(|field| field.name.clone());
    let names = own.chain(fields).filter(|name| cx.state.may_show(Content::Field(name)));
    narrowed(names, partial).iter().map(|name| written_name(name)).collect()
}

/// The values that a field can have, as a condition writes them.
fn field_values(name: &str, partial: &str, cx: &Context) -> Vec<String> {
    let known = Filter::own_values(name, cx.state.evaluation(), cx.state.reviews().by_row());
    let values = known.unwrap_or_else(|| seen_values(name, cx));
    narrowed(values, partial).iter().map(|value| written_value(name, value)).collect()
}

/// The values that the profile has seen in a field, unless a blind review hides the field.
fn seen_values(name: &str, cx: &Context) -> Vec<String> {
    let field = cx.list.profile().field(name).filter(|_| cx.state.may_show(Content::Field(name)));
    field.iter().flat_map(|field| &field.values).map(|(value, _)| value.clone()).collect()
}

/// The finished tokens of a condition, and where the token that is being typed starts.
fn tokens(typed: &str) -> (Vec<&str>, usize) {
    static TOKEN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#""[^"]*"?|'[^']*'?|`[^`]*`?|[=<>!]+|[()\[\],]|[^\s=<>!()\[\],]+"#)
            .expect("the pattern is a constant")
    });
    let mut found: Vec<regex::Match> = TOKEN.find_iter(typed).collect();
    let unfinished = found.pop_if(|last| last.end() == typed.len() && !is_punctuation(last.as_str()));
    let start = unfinished.map_or(typed.len(), |last| last.start());
    (found.iter().map(regex::Match::as_str).collect(), start)
}

/// A bracket, a comma or an operator is finished as soon as it is typed.
fn is_punctuation(token: &str) -> bool {
    token.starts_with(['=', '<', '>', '!', '(', '[', ']', ')', ','])
}
