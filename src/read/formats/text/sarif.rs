//! SARIF logs. A result's severity lies in the result's rule, so each result gains what its run says about it.
//!
//! This module walks the log, and [`super::sarif_run`] knows the standard.

use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use cutline_core::queue::WarningKind;
use eyre::{Result, WrapErr, ensure};
use serde_json::Value;

use super::json_cursor::Cursor;
use super::json_record;
use super::sarif_run::Run;
use super::transcode::Emitter;
use crate::formats::context::ReadContext;
use crate::formats::spool::NO_SPOOL;

/// Emits every result of every run as a record.
pub(crate) fn read(cursor: &mut Cursor, emitter: &mut Emitter, name: &str, context: &ReadContext) -> Result<()> {
    while cursor.peek_or_end()?.is_some() {
        cursor.each_key(&mut |cursor, key| match key {
            "runs" => each_result(cursor, &mut |cursor| {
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

/// Passes a list of runs or of results. A tool that failed writes `null` there.
fn each_result(cursor: &mut Cursor, visit: &mut dyn FnMut(&mut Cursor) -> Result<()>) -> Result<()> {
    ensure!(cursor.peek()? == b'[', cursor.fault("a run has no list of results, so its tool failed; run it again"));
    cursor.each_entry(&mut |cursor| visit(cursor))
}

/// Passes an object, and returns the object parsed.
fn object(cursor: &mut Cursor) -> Result<Value> {
    let parsed = json_record::parse(cursor.text()?);
    Ok(parsed.map_err(|fault| cursor.fault(&format!("a part of the run: {fault}")))?.into())
}

/// Emits one run's results. The rules that results refer to may come later in the run, so the results wait in a
/// temporary file. False when the tool says that it failed.
fn run(cursor: &mut Cursor, emitter: &mut Emitter) -> Result<bool> {
    let mut tool = Value::Null;
    let mut invocations = Vec::new();
    let mut files = Vec::new();
    let mut waiting = BufWriter::new(tempfile::tempfile().wrap_err(NO_SPOOL)?);
    let mut has_results = false;
    cursor.each_key(&mut |cursor, key| match key {
        "tool" => {
            tool = object(cursor)?;
            Ok(())
        }
        "results" => {
            has_results = true;
            each_result(cursor, &mut |cursor| writeln!(waiting, "{}", cursor.text()?).wrap_err(NO_SPOOL))
        }
        "invocations" if cursor.peek()? == b'[' => cursor.each_entry(&mut |cursor| {
            invocations.push(object(cursor)?);
            Ok(())
        }),
        "artifacts" if cursor.peek()? == b'[' => cursor.each_entry(&mut |cursor| {
            files.push(object(cursor)?["location"]["uri"].clone());
            Ok(())
        }),
        _ => cursor.value(),
    })?;
    let succeeded = has_results && invocations.iter().all(|invocation| invocation["executionSuccessful"] != false);
    let run = Run::new(tool, invocations, files);
    let mut results = waiting.into_inner().wrap_err(NO_SPOOL)?;
    results.rewind()?;
    for result in BufReader::new(results).lines() {
        emitter.emit(&run.describe(&result?))?;
    }
    Ok(succeeded)
}
