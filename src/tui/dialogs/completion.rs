//! What Tab offers in a prompt.

use cutline_app::state::Content;
use cutline_core::queue::condition::{written_name, written_value};
use cutline_engine::dataset::filter::Filter;

use crate::component::Context;

/// Where in the typed text a completion starts, and what could stand there.
pub(crate) type Completions = (usize, Vec<String>);

/// Those that start with `typed` first, and then those that hold it.
fn narrowed(options: impl IntoIterator<Item = String>, typed: &str) -> Vec<String> {
    let typed = typed.to_lowercase();
    let mut options: Vec<String> =
        options.into_iter().filter(|option| option.to_lowercase().contains(&typed)).collect();
    options.sort_by_key(|option| !option.to_lowercase().starts_with(&typed));
    let mut seen = foldhash::HashSet::default();
    options.retain(|option| seen.insert(option.to_lowercase()));
    options
}

/// The last word, from a fixed list.
pub(crate) fn word(typed: &str, options: &[String]) -> Completions {
    let start = typed.trim_end_matches(|letter: char| !letter.is_whitespace()).len();
    (start, narrowed(options.to_vec(), &typed[start..]))
}

/// The last word, from the values that the queue's fields are seen to hold.
pub(crate) fn search(typed: &str, cx: &Context) -> Completions {
    let fields = cx.list.profile().fields.iter().filter(|field| cx.state.may_show(Content::Field(&field.name)));
    let values = fields.flat_map(|field| &field.values).filter(|(_, count)| *count > 1).map(|(value, _)| value.clone());
    let (start, values) = word(typed, &values.collect::<Vec<_>>());
    let quoted =
        |value: String| if value.contains([' ', '/']) { format!("\"{}\"", value.replace('"', "")) } else { value };
    (start, values.into_iter().filter(|_| start < typed.len()).map(quoted).collect())
}

/// A field's name, a comparison or one of that field's values, by what has been typed before.
pub(crate) fn condition(typed: &str, cx: &Context) -> Completions {
    let (tokens, start) = tokens(typed);
    let evaluation = cx.state.evaluation();
    let partial = typed[start..].trim_start_matches(['"', '\'', '`']);
    let is_operator = |token: &&str| token.starts_with(['=', '<', '>', '!']) || matches!(*token, "in" | "contains");
    let clause = tokens.rsplit(|token| matches!(*token, "and" | "or" | "(")).next().unwrap_or_default();
    let clause: Vec<&str> = clause.iter().copied().filter(|token| *token != "not").collect();
    let words = |words: &[&str]| narrowed(words.iter().map(|word| word.to_string()), partial);
    let options = match clause[..] {
        [] => {
            let own = Filter::own_names(evaluation).into_iter().map(String::from);
            let fields = cx.list.profile().fields.iter().map(|field| field.name.clone());
            let names = own.chain(fields).filter(|name| cx.state.may_show(Content::Field(name)));
            narrowed(names, partial).iter().map(|name| written_name(name)).collect()
        }
        [_] => words(&["==", "!=", ">=", "<=", ">", "<", "contains", "in"]),
        [name, .., last] if is_operator(&last) || matches!(last, "[" | ",") => {
            let name = name.trim_matches('`');
            let seen = cx.list.profile().field(name).filter(|_| cx.state.may_show(Content::Field(name)));
            let seen = || seen.iter().flat_map(|field| &field.values).map(|(value, _)| value.clone()).collect();
            narrowed(Filter::own_values(name, evaluation, cx.state.reviews().by_row()).unwrap_or_else(seen), partial)
                .iter()
                .map(|value| written_value(name, value))
                .collect()
        }
        _ => words(&["and", "or"]),
    };
    (start, options)
}

/// The finished tokens, and where the unfinished one starts.
fn tokens(typed: &str) -> (Vec<&str>, usize) {
    static TOKEN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#""[^"]*"?|'[^']*'?|`[^`]*`?|[=<>!]+|[()\[\],]|[^\s=<>!()\[\],]+"#)
            .expect("the pattern is a constant")
    });
    let mut found: Vec<regex::Match> = TOKEN.find_iter(typed).collect();
    let is_unfinished = |last: &mut regex::Match| {
        last.end() == typed.len() && !last.as_str().starts_with(['=', '<', '>', '!', '(', '[', ']', ')', ','])
    };
    let start = found.pop_if(is_unfinished).map_or(typed.len(), |last| last.start());
    (found.iter().map(regex::Match::as_str).collect(), start)
}
