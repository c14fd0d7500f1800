//! Comments that no name or value can break out of.

use cutline_engine::explain::format::inert;

/// Paragraphs as comment lines. A paragraph that starts with a space is a command, and is not wrapped.
pub(crate) fn comment(paragraphs: &[String]) -> String {
    let options = textwrap::Options::new(100).word_splitter(textwrap::WordSplitter::NoHyphenation);
    // Spark expands `${…}` even in a comment, and a line break in a name would end the comment.
    let safe = paragraphs.iter().map(|paragraph| inert(paragraph).replace("${", "$ {"));
    let wrapped = safe.map(|text| if text.starts_with(' ') { text } else { textwrap::fill(&text, &options) });
    let text = wrapped.collect::<Vec<_>>().join("\n");
    // The blank line matters to Spark, which carries a comment that ends in a backslash on to the next line.
    text.lines().map(|line| format!("-- {line}").trim_end().to_owned() + "\n").collect::<String>() + "\n"
}
