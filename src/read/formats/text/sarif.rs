//! SARIF logs. A result's severity lies in its rule, so each result gains what its run says about it.

use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};

use cutline_core::queue::WarningKind;
use eyre::{Result, WrapErr, ensure};
use serde_json::Value;

use super::json_cursor::Cursor;
use super::json_record;
use super::sarif_run::Run;
use super::transcode::Emitter;
use crate::formats::context::ReadContext;
use crate::formats::spool::NO_SPOOL;

pub(crate) fn read(
    cursor: &mut Cursor<impl Read>,
    emitter: &mut Emitter,
    name: &str,
    context: &ReadContext,
) -> Result<()> {
    while cursor.peek_or_end()?.is_some() {
        each_key(cursor, |cursor, key| match key {
            "runs" => each_entry(cursor, |cursor| {
                if !run(cursor, emitter)? {
                    context.warn(
                        WarningKind::Incomplete,
                        format!("{name} may lack results, since a tool failed in one of its runs; run it again."),
                    );
                }
                Ok(())
            }),
            _ => cursor.value(),
        })?;
        cursor.forget(0);
    }
    Ok(())
}

fn each_key<R: Read>(cursor: &mut Cursor<R>, mut visit: impl FnMut(&mut Cursor<R>, &str) -> Result<()>) -> Result<()> {
    ensure!(cursor.peek()? == b'{', cursor.unexpected("an object"));
    cursor.enter()?;
    while !cursor.leaves(b'}')? {
        let mark = cursor.mark();
        let key = cursor.key()?;
        visit(cursor, &key)?;
        cursor.separator(b'}')?;
        cursor.forget(mark);
    }
    Ok(())
}

fn each_entry<R: Read>(cursor: &mut Cursor<R>, mut visit: impl FnMut(&mut Cursor<R>) -> Result<()>) -> Result<()> {
    ensure!(cursor.peek()? == b'[', cursor.fault("a run has no list of results, so its tool failed; run it again"));
    cursor.enter()?;
    while !cursor.leaves(b']')? {
        let mark = cursor.mark();
        visit(cursor)?;
        cursor.separator(b']')?;
        cursor.forget(mark);
    }
    Ok(())
}

fn text(cursor: &mut Cursor<impl Read>) -> Result<&str> {
    let mark = cursor.mark();
    cursor.value()?;
    cursor.since(mark)
}

/// What results refer to may come after them, so they wait in a temporary file. False when the tool says that it failed.
fn run(cursor: &mut Cursor<impl Read>, emitter: &mut Emitter) -> Result<bool> {
    let mut tool = Value::Null;
    let mut invocations = Vec::new();
    let mut files = Vec::new();
    let mut waiting = BufWriter::new(tempfile::tempfile().wrap_err(NO_SPOOL)?);
    let mut has_results = false;
    let object = |cursor: &mut Cursor<_>| -> Result<Value> {
        let parsed = json_record::parse(text(cursor)?);
        Ok(parsed.map_err(|fault| cursor.fault(&format!("a part of the run: {fault}")))?.into())
    };
    each_key(cursor, |cursor, key| match key {
        "tool" => object(cursor).map(|parsed| tool = parsed),
        "results" => {
            has_results = true;
            each_entry(cursor, |cursor| writeln!(waiting, "{}", text(cursor)?).wrap_err(NO_SPOOL))
        }
        "invocations" if cursor.peek()? == b'[' => {
            each_entry(cursor, |cursor| object(cursor).map(|parsed| invocations.push(parsed)))
        }
        "artifacts" if cursor.peek()? == b'[' => {
            each_entry(cursor, |cursor| object(cursor).map(|parsed| files.push(parsed["location"]["uri"].clone())))
        }
        _ => cursor.value(),
    })?;
    let succeeded = has_results && invocations.iter().all(|invocation| invocation["executionSuccessful"] != false);
    let run = Run::new(tool, invocations, files);
    let mut results = waiting.into_inner().wrap_err(NO_SPOOL)?;
    results.rewind()?;
    BufReader::new(results).lines().try_for_each(|result| emitter.emit(&run.describe(&result?)))?;
    Ok(succeeded)
}
