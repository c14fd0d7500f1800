//! Opens a source: reads the first records to learn the fields, and reads the files that are to be joined.

use std::io::{self, Read};
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::Cell;
use eyre::{Result, ensure};
use serde_json::{Map, Value};

use super::folder;
use super::inputs::{NESTED_FIELDS_SAMPLED, Source};
use super::join::{JoinedFile, Joins};
use crate::formats::ReadContext;
use crate::input::{Input, Pace, ReadOptions};
use crate::mapping::presets;

impl Source {
    /// Opens inputs, and reads only as far as the first records.
    pub fn open(inputs: &[Input], options: ReadOptions) -> Result<Source> {
        Source::open_at(Pace::Bulk, inputs, options)
    }

    /// Opens inputs whose records may be wanted before all of them have come.
    pub fn open_at(pace: Pace, inputs: &[Input], options: ReadOptions) -> Result<Source> {
        Source::open_with(pace, inputs, options, Box::new(io::stdin()))
    }

    /// A few records that are at hand as text. No file is read or written for them.
    pub fn in_memory(text: Vec<u8>, mut options: ReadOptions) -> Result<Source> {
        options.mapping = presets::with_preset(options.mapping)?;
        Source::start(&[Input::Stdin], ReadContext::in_memory(options), Box::new(io::Cursor::new(text)))
    }

    /// Like [`Source::open_at`], with `stdin` to stand for `-`.
    pub(crate) fn open_with(
        pace: Pace,
        inputs: &[Input],
        mut options: ReadOptions,
        stdin: Box<dyn Read + Send>,
    ) -> Result<Source> {
        let pipes = inputs.iter().chain(&options.join).filter(|input| **input == Input::Stdin).count();
        ensure!(pipes < 2, "standard input can be read only once, and - is named {pipes} times");
        options.mapping = presets::with_preset(options.mapping)?;
        Source::start(inputs, ReadContext::new(options, pace), stdin)
    }

    fn start(inputs: &[Input], context: ReadContext, stdin: Box<dyn Read + Send>) -> Result<Source> {
        let context = Arc::new(context);
        let inputs = folder::expand(inputs, &context)?;
        let mut source = Source::unread(inputs, context, stdin);
        source.set_rules(&source.options().mapping)?;
        source.read_sample()?;
        source.note_sampled_fields();
        source.find_embedded_json();
        let joined = source.options().join.iter().map(|input| read_joined(input, &source.context));
        source.joins = Joins::new(joined.collect::<Result<_>>()?);
        source.joins.announce(&source.context);
        Ok(source)
    }

    /// Adds the dotted path of each value in the sample to the known fields.
    fn note_sampled_fields(&self) {
        for record in self.sample.iter().filter(|record| record.fault.is_none()) {
            let paths = record.leaves().into_iter().map(|(path, _)| path).enumerate();
            let paths =
                paths.filter(|(index, path)| *index < NESTED_FIELDS_SAMPLED || record.fields.contains_key(&**path));
            self.context.fields.add(pairs_in(&record.fields, ""));
            self.context.fields.add(paths.map(|(_, path)| path));
        }
    }
}

/// The paths of the objects that are one value each, as ServiceNow writes them.
fn pairs_in(fields: &Map<String, Value>, prefix: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for (key, value) in fields {
        match value.as_object() {
            Some(inner) if Cell::is_pair(inner) => paths.push(format!("{prefix}{key}")),
            Some(inner) => paths.extend(pairs_in(inner, &format!("{prefix}{key}."))),
            None => {}
        }
    }
    paths
}

/// Reads a file to join as a source of its own. Of the queue's options, only the encoding applies to that file.
fn read_joined(input: &Input, context: &ReadContext) -> Result<JoinedFile> {
    let mapping = Mapping { encoding: context.options.mapping.encoding.clone(), ..Mapping::default() };
    let source = Source::open(std::slice::from_ref(input), ReadOptions { mapping, ..ReadOptions::default() })?;
    source.to_joined_file(input.name(), context)
}
