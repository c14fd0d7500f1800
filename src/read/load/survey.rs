//! The values that a field holds, and what the mapping makes of each value. The mapping screen shows this.

use cutline_core::mapping::Words;
use cutline_core::queue::{Cell, Level, Reading, Truth, Verdict};
use cutline_core::sorting::Ordered;
use eyre::Result;
use foldhash::HashMap;

use super::loader::Loader;

const RECORDS_SURVEYED: usize = 20_000;

/// The distinct values of one field.
pub struct Survey {
    /// How many of the first records were looked at.
    pub records: usize,
    /// Most frequent first. A blank is the empty text.
    pub values: Vec<SurveyedValue>,
}

/// One distinct value, and how it would read in each role that is read by words.
pub struct SurveyedValue {
    pub text: String,
    pub count: usize,
    pub truth: Reading<Truth>,
    pub level: Reading<Level>,
    pub verdict: Reading<Verdict>,
}

impl SurveyedValue {
    fn new(text: String, count: usize, words: &Words) -> SurveyedValue {
        let cell = Cell::Text(&text);
        SurveyedValue { truth: words.truth(cell), level: words.level(cell), verdict: words.verdict(cell), count, text }
    }
}

impl Loader {
    /// Counts the values of `field` in the first records, and never waits on live input.
    pub fn survey(&self, field: &str) -> Result<Survey> {
        let mut counts: HashMap<String, usize> = HashMap::default();
        let mut records = 0;
        self.source.derive(&self.mapping)?;
        self.source.joins.match_by(&self.roles(), self.id_scope(), &self.mapping)?;
        self.source.read_first(RECORDS_SURVEYED, &[field.to_owned()], &mut |table| {
            for cell in table.columns[0].iter().take(RECORDS_SURVEYED - records) {
                *counts.entry(cell.text().into_owned()).or_default() += 1;
                records += 1;
            }
        })?;
        let mut mapping = self.mapping.clone();
        if self.learns_levels() {
            Words::learn_levels(&mut mapping, &counts.keys().cloned().collect::<Vec<_>>());
        }
        let words = Words::new(&mapping)?;
        let mut values: Vec<_> =
            counts.into_iter().map(|(text, count)| SurveyedValue::new(text, count, &words)).collect();
        values.order_by(|a, b| b.count.cmp(&a.count).then_with(|| a.text.cmp(&b.text)));
        Ok(Survey { records, values })
    }
}
