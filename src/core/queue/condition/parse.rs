//! The grammar of conditions. `not` binds tightest, then `and`, then `or`.

use std::str::FromStr;

use winnow::combinator::{alt, cut_err, delimited, eof, fail, not, opt, preceded, repeat, separated, terminated};
use winnow::error::{ContextError, ErrMode, StrContext};
use winnow::stream::Location;
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, ModalResult, Parser, Stateful};

use super::{Condition, Constant, FieldTest, Literal, Logic, Operator, Quoting};
use crate::queue::{Cell, same_name};

/// Deeper nesting is refused, so that no text can overflow the stack.
const DEEPEST: usize = 48;

/// The quotes that word processors and chat programs put in the place of straight ones, in several languages.
const CURLY_DOUBLE: [char; 6] = ['“', '”', '„', '‟', '«', '»'];
const CURLY_SINGLE: [char; 4] = ['‘', '’', '‚', '‛'];

/// What people bring from other query languages, and what to write here.
const FOREIGN_OPERATORS: [(&[&str], &str); 6] = [
    (&["like", "ilike", "-like", "glob"], "write a wildcard with == and *, such as host == dc-*"),
    (
        &["matches", "match", "regex", "regexp", "rlike", "=~", "!~", "~"],
        "regular expressions are not supported; write a wildcard or a list, such as host in [dc-*, db-01]",
    ),
    (
        &["startswith", "starts", "endswith", "ends", "begins"],
        "write a wildcard, such as host == dc-* or host == *.test",
    ),
    (&["has", "has_any", "includes", "!contains"], "write contains, or == to match one of a cell's several values"),
    (&["between"], "write both ends, such as port >= 1 and port <= 1024"),
    (&[":"], "write == between a field and its value, such as host == dc-01"),
];

/// What the parser has gathered so far.
#[derive(Debug, Default)]
struct Found {
    fields: Vec<String>,
    comparisons: Vec<FieldTest>,
    depth: usize,
}

impl Found {
    /// The index of a field, which is added if it is new.
    fn field(&mut self, name: String) -> usize {
        let fields = &mut self.fields;
        fields.iter().position(|known| same_name(known, &name)).unwrap_or_else(|| {
            fields.push(name);
            fields.len() - 1
        })
    }

    /// Adds a comparison, and returns the logic that refers to it.
    fn compare(&mut self, field: usize, operator: Operator, values: Vec<Literal>) -> Logic {
        self.comparisons.push(FieldTest { field, operator, values });
        Logic::Compare(self.comparisons.len() - 1)
    }
}

type Input<'text, 'found> = Stateful<LocatingSlice<&'text str>, &'found mut Found>;

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Condition, String> {
        let mut found = Found::default();
        let input = Stateful { input: LocatingSlice::new(text), state: &mut found };
        let end = preceded(spaces, eof).context(StrContext::Label("a comparison, 'and' or 'or'"));
        let parsed = terminated(any_of, end).parse(input);
        let root = parsed.map_err(|error| refusal(error.inner(), &text[error.offset()..]))?;
        Ok(Condition::new(text, found.fields, found.comparisons, root))
    }
}

/// Says what was expected where parsing stopped, which is at the start of `rest`.
fn refusal(error: &ContextError, rest: &str) -> String {
    let wanted = error.context().find_map(|context| match context {
        StrContext::Label(label) => Some(*label),
        _ => None,
    });
    let place = match rest.trim() {
        "" => "at the end".to_owned(),
        rest => format!("at '{}'", rest.chars().take(30).collect::<String>()),
    };
    let remedy = remedy_at(rest).map(|remedy| format!("; {remedy}")).unwrap_or_default();
    format!("expected {} {place}{remedy}", wanted.unwrap_or("a field name"))
}

/// What to write in place of the text at which parsing stopped.
fn remedy_at(rest: &str) -> Option<&'static str> {
    let rest = rest.trim_start().to_lowercase();
    let rest = rest.strip_prefix("not ").unwrap_or(&rest);
    let first_word = rest.split([' ', '(', '"', '\'']).next()?;
    let foreign = FOREIGN_OPERATORS.iter().find(|(names, _)| {
        names.iter().any(|name| first_word == *name || name.ends_with(['~', ':']) && first_word.starts_with(name))
    });
    match foreign {
        Some((_, remedy)) => Some(remedy),
        None if rest.starts_with([',', '|']) => Some("write several values as a list, such as host in [a, b]"),
        None if rest.starts_with(char::is_alphanumeric) => {
            Some("write and or or between comparisons, and put a value with spaces in quotes")
        }
        None => None,
    }
}

fn any_of(input: &mut Input) -> ModalResult<Logic> {
    let parts = separated(1.., cut_err(all_of), alt((keyword("or"), symbol("||")))).parse_next(input)?;
    Ok(joined(parts, Logic::Any))
}

fn all_of(input: &mut Input) -> ModalResult<Logic> {
    let parts = separated(1.., cut_err(term), alt((keyword("and"), symbol("&&")))).parse_next(input)?;
    Ok(joined(parts, Logic::All))
}

fn joined(mut parts: Vec<Logic>, join: fn(Vec<Logic>) -> Logic) -> Logic {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}

/// A negation, a condition in brackets, or a comparison.
fn term(input: &mut Input) -> ModalResult<Logic> {
    if input.state.depth == DEEPEST {
        return cut_err(fail).context(StrContext::Label("less nesting")).parse_next(input);
    }
    input.state.depth += 1;
    let logic = alt((
        preceded(keyword("not"), cut_err(term)).map(|inner| Logic::Not(Box::new(inner))),
        delimited(symbol("("), any_of, cut_err(symbol(")")).context(StrContext::Label("')'"))),
        comparison,
    ))
    .parse_next(input);
    input.state.depth -= 1;
    logic
}

/// A field and what is asked of it. A field that stands alone is asked whether it is true.
fn comparison(input: &mut Input) -> ModalResult<Logic> {
    let name = preceded(spaces, alt((quoted('`'), quoted('"'), curly_quoted, word.map(String::from))))
        .context(StrContext::Label("a field name"))
        .parse_next(input)?;
    let field = input.state.field(name);
    if opt(keyword("is")).parse_next(input)?.is_some() {
        return presence(input, field);
    }
    let tests = if opt((keyword("not"), keyword("in"))).parse_next(input)?.is_some() {
        list(input)?.into_iter().map(|value| (Operator::NotEqual, vec![value])).collect()
    } else if opt(keyword("in")).parse_next(input)?.is_some() {
        vec![(Operator::Equal, list(input)?)]
    } else if let Some(operator) = opt(operator).parse_next(input)? {
        vec![(operator, vec![literal(input, operator == Operator::Contains)?])]
    } else {
        let here = input.current_token_start();
        vec![(Operator::Equal, vec![Literal::implied(Constant::Flag(true), here)])]
    };
    let parts = tests.into_iter().map(|(operator, values)| input.state.compare(field, operator, values));
    Ok(joined(parts.collect(), Logic::All))
}

/// What follows `FIELD is`.
fn presence(input: &mut Input, field: usize) -> ModalResult<Logic> {
    let absent = alt((keyword("missing"), (keyword("not"), keyword("present")).void()));
    let state = cut_err(alt((keyword("present").value(true), absent.value(false))));
    let is_present = state.context(StrContext::Label("'present' or 'missing'")).parse_next(input)?;
    let here = input.current_token_start();
    let values = vec![Literal::implied(Constant::Flag(true), here)];
    let present = input.state.compare(field, Operator::Present, values);
    Ok(if is_present { present } else { Logic::Not(Box::new(present)) })
}

fn operator(input: &mut Input) -> ModalResult<Operator> {
    alt((
        alt((symbol("=="), terminated(symbol("="), not('~')))).value(Operator::Equal),
        alt((symbol("!="), symbol("<>"))).value(Operator::NotEqual),
        symbol("<=").value(Operator::LessOrEqual),
        symbol(">=").value(Operator::GreaterOrEqual),
        symbol("<").value(Operator::Less),
        symbol(">").value(Operator::Greater),
        keyword("contains").value(Operator::Contains),
    ))
    .parse_next(input)
}

fn list(input: &mut Input) -> ModalResult<Vec<Literal>> {
    let open = preceded(spaces, one_of(['[', '('])).context(StrContext::Label("a list such as [low, medium]"));
    let close = preceded(spaces, one_of([']', ')'])).context(StrContext::Label("',' or the end of the list"));
    let values = separated(1.., |input: &mut Input| literal(input, false), symbol(","));
    cut_err(delimited(open, values, close)).parse_next(input)
}

/// A value. With `always_text`, a bare word is not read as a number or a flag.
fn literal(input: &mut Input, always_text: bool) -> ModalResult<Literal> {
    let value = alt((
        preceded((keyword("exactly"), spaces), alt((quoted('"'), quoted('\''), curly_quoted)))
            .map(|text| (text, Quoting::Exactly)),
        alt((quoted('"'), quoted('\''))).map(|text| (text, Quoting::Straight)),
        curly_quoted.map(|text| (text, Quoting::Curly)),
        word.map(|word| (word.to_owned(), Quoting::Bare)),
    ));
    let ((written, quoting), span) =
        cut_err(preceded(spaces, value.with_span())).context(StrContext::Label("a value")).parse_next(input)?;
    let is_typed = quoting == Quoting::Bare && !always_text;
    let value = if is_typed { bare_constant(&written) } else { Constant::text(&written) };
    Ok(Literal { value, written, quoting, span })
}

fn bare_constant(word: &str) -> Constant {
    match word.to_ascii_lowercase().parse() {
        Ok(flag) => Constant::Flag(flag),
        Err(_) => Cell::Text(word).number().value().map_or_else(|| Constant::text(word), Constant::Number),
    }
}

fn spaces(input: &mut Input) -> ModalResult<()> {
    take_while(0.., char::is_whitespace).void().parse_next(input)
}

fn word<'text>(input: &mut Input<'text, '_>) -> ModalResult<&'text str> {
    take_while(1.., |c: char| !c.is_whitespace() && !"()[],<>=!'\"`&|".contains(c)).parse_next(input)
}

/// Text in quotes. A quote inside is doubled, as in SQL, so that a backslash needs no escape.
fn quoted<'text, 'found>(quote: char) -> impl Parser<Input<'text, 'found>, String, ErrMode<ContextError>> {
    let run = delimited(quote, take_till(0.., quote), cut_err(quote).context(StrContext::Label("a closing quote")));
    repeat(1.., run).map(move |runs: Vec<&str>| runs.join(&quote.to_string()))
}

fn curly_quoted(input: &mut Input) -> ModalResult<String> {
    let opening = one_of((CURLY_DOUBLE, CURLY_SINGLE)).parse_next(input)?;
    let closing: &[char] = if CURLY_DOUBLE.contains(&opening) { &CURLY_DOUBLE } else { &CURLY_SINGLE };
    let end = cut_err(one_of(closing)).context(StrContext::Label("a closing quote"));
    terminated(take_till(0.., closing), end).map(String::from).parse_next(input)
}

fn keyword<'text, 'found>(name: &'static str) -> impl Parser<Input<'text, 'found>, (), ErrMode<ContextError>> {
    preceded(spaces, word.verify(move |word: &str| word.eq_ignore_ascii_case(name))).void()
}

fn symbol<'text, 'found>(text: &'static str) -> impl Parser<Input<'text, 'found>, (), ErrMode<ContextError>> {
    preceded(spaces, text).void()
}
