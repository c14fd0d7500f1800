//! SQL for a warehouse: a query that counts a table into weighted rows, and the decision as an expression.

mod condition;
mod counting;
mod day;
mod decision;
mod dialect;
mod exceptions;
mod learned;
mod plan;
mod reading;
mod scorecard;
mod steps;

pub use counting::Counting;
pub use decision::{Naming, decision};
pub use dialect::Dialect;
pub use plan::Plan;

use crate::explain::format::inert;

/// Paragraphs as comment lines. One that starts with a space is a command, and is not wrapped.
fn comment(paragraphs: &[String]) -> String {
    let options = textwrap::Options::new(100).word_splitter(textwrap::WordSplitter::NoHyphenation);
    // Spark expands `${…}` even in a comment, and a line break in a name would end the comment.
    let safe = paragraphs.iter().map(|paragraph| inert(paragraph).replace("${", "$ {"));
    let wrapped = safe.map(|text| if text.starts_with(' ') { text } else { textwrap::fill(&text, &options) });
    let text = wrapped.collect::<Vec<_>>().join("\n");
    // The blank line matters to Spark, which carries a comment that ends in a backslash on to the next line.
    text.lines().map(|line| format!("-- {line}").trim_end().to_owned() + "\n").collect::<String>() + "\n"
}
