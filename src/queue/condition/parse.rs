//! The grammar of conditions. `not` binds tightest, then `and`, then `or`.

use std::str::FromStr;

use winnow::ascii::multispace0;
use winnow::combinator::{alt, cut_err, delimited, eof, fail, opt, preceded, separated, terminated};
use winnow::error::{ContextError, ErrMode, StrContext};
use winnow::stream::Location;
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, ModalResult, Parser, Stateful};

use super::{Comparison, Condition, Constant, Literal, Logic, Operator};
use crate::queue::{Cell, same_name};

const DEEPEST: usize = 48;

#[derive(Debug, Default)]
struct Found {
    fields: Vec<String>,
    comparisons: Vec<Comparison>,
    depth: usize,
}

type Input<'text, 'found> = Stateful<LocatingSlice<&'text str>, &'found mut Found>;

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Condition, String> {
        let mut found = Found::default();
        let input = Stateful { input: LocatingSlice::new(text), state: &mut found };
        let end = preceded(multispace0, eof).context(StrContext::Label("a comparison, 'and' or 'or'"));
        let root = terminated(any_of, end).parse(input).map_err(|error| {
            let wanted = error.inner().context().find_map(|context| match context {
                StrContext::Label(label) => Some(*label),
                _ => None,
            });
            let place = match text[error.offset()..].trim() {
                "" => "at the end".to_owned(),
                rest => format!("at '{}'", rest.chars().take(30).collect::<String>()),
            };
            format!("expected {} {place}", wanted.unwrap_or("a field name"))
        })?;
        Ok(Condition { text: text.to_owned(), fields: found.fields, comparisons: found.comparisons, root })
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

fn comparison(input: &mut Input) -> ModalResult<Logic> {
    let name = preceded(multispace0, alt((quoted('`'), quoted('"'), word)))
        .context(StrContext::Label("a field name"))
        .parse_next(input)?;
    let fields = &mut input.state.fields;
    let field = fields.iter().position(|known| same_name(known, name)).unwrap_or_else(|| {
        fields.push(name.to_owned());
        fields.len() - 1
    });
    if opt(keyword("is")).parse_next(input)?.is_some() {
        let absent = alt((keyword("missing"), (keyword("not"), keyword("present")).void()));
        let state = cut_err(alt((keyword("present").value(true), absent.value(false))));
        let is_present = state.context(StrContext::Label("'present' or 'missing'")).parse_next(input)?;
        let here = input.current_token_start();
        let (values, comparisons) =
            (vec![Literal { value: Constant::Flag(true), span: here..here }], &mut input.state.comparisons);
        comparisons.push(Comparison { field, operator: Operator::Present, values });
        let present = Logic::Compare(comparisons.len() - 1);
        return Ok(if is_present { present } else { Logic::Not(Box::new(present)) });
    }
    let tests = if opt((keyword("not"), keyword("in"))).parse_next(input)?.is_some() {
        list(input)?.into_iter().map(|value| (Operator::NotEqual, vec![value])).collect()
    } else if opt(keyword("in")).parse_next(input)?.is_some() {
        vec![(Operator::Equal, list(input)?)]
    } else if let Some(operator) = opt(operator).parse_next(input)? {
        vec![(operator, vec![literal(input, operator == Operator::Contains)?])]
    } else {
        let here = input.current_token_start();
        vec![(Operator::Equal, vec![Literal { value: Constant::Flag(true), span: here..here }])]
    };
    let comparisons = &mut input.state.comparisons;
    let parts = tests.into_iter().map(|(operator, values)| {
        comparisons.push(Comparison { field, operator, values });
        Logic::Compare(comparisons.len() - 1)
    });
    Ok(joined(parts.collect(), Logic::All))
}

fn operator(input: &mut Input) -> ModalResult<Operator> {
    alt((
        alt((symbol("=="), symbol("="))).value(Operator::Equal),
        symbol("!=").value(Operator::NotEqual),
        symbol("<=").value(Operator::LessOrEqual),
        symbol(">=").value(Operator::GreaterOrEqual),
        symbol("<").value(Operator::Less),
        symbol(">").value(Operator::Greater),
        keyword("contains").value(Operator::Contains),
    ))
    .parse_next(input)
}

fn list(input: &mut Input) -> ModalResult<Vec<Literal>> {
    let open = preceded(multispace0, one_of(['[', '('])).context(StrContext::Label("a list such as [low, medium]"));
    let close = preceded(multispace0, one_of([']', ')'])).context(StrContext::Label("',' or the end of the list"));
    let values = separated(1.., |input: &mut Input| literal(input, false), symbol(","));
    cut_err(delimited(open, values, close)).parse_next(input)
}

fn literal(input: &mut Input, always_text: bool) -> ModalResult<Literal> {
    let text = |text: &str| Constant::Text(text.chars().flat_map(char::to_lowercase).collect());
    let bare = |word: &str| match (word.to_ascii_lowercase().parse(), Cell::Text(word).number().value()) {
        (Ok(flag), _) if !always_text => Constant::Flag(flag),
        (_, Some(number)) if !always_text => Constant::Number(number),
        _ => text(word),
    };
    let value = alt((quoted('"').map(text), quoted('\'').map(text), word.map(bare)));
    cut_err(preceded(multispace0, value.with_span()))
        .context(StrContext::Label("a value"))
        .map(|(value, span)| Literal { value, span })
        .parse_next(input)
}

fn word<'text>(input: &mut Input<'text, '_>) -> ModalResult<&'text str> {
    take_while(1.., |c: char| !c.is_whitespace() && !"()[],<>=!'\"`&|".contains(c)).parse_next(input)
}

fn quoted<'text, 'found>(quote: char) -> impl Parser<Input<'text, 'found>, &'text str, ErrMode<ContextError>> {
    delimited(quote, take_till(0.., quote), cut_err(quote).context(StrContext::Label("a closing quote")))
}

fn keyword<'text, 'found>(name: &'static str) -> impl Parser<Input<'text, 'found>, (), ErrMode<ContextError>> {
    preceded(multispace0, word.verify(move |word: &str| word.eq_ignore_ascii_case(name))).void()
}

fn symbol<'text, 'found>(text: &'static str) -> impl Parser<Input<'text, 'found>, (), ErrMode<ContextError>> {
    preceded(multispace0, text).void()
}
