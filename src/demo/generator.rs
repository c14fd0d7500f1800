//! What a demo provides, and how its items are written to a file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use eyre::{Result, WrapErr};
use serde_json::Value;

use crate::dataset::Request;
use crate::queue::Record;
use crate::read::Input;

/// Takes each item, as a JSON object. For CSV, all items must have the same keys in the same order.
pub type Emit<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

/// What an unlabelled item would be reviewed as. It is there for a replay, and kept from whoever reviews the demo.
pub(super) const ANSWER: &str = "label_expected";

pub struct Demo {
    pub name: &'static str,
    pub about: &'static str,
    /// How many items it has unless told otherwise.
    pub rows: usize,
    /// The model, mapping and goals that show it best.
    pub request: fn() -> Result<Request>,
    pub(super) make: fn(&Order, Emit) -> Result<()>,
    /// The demo whose items this one answers too, and is compared with.
    pub(super) compared_with: Option<&'static Demo>,
}

pub struct Order<'a> {
    pub rows: usize,
    pub seed: u64,
    /// The model that will score the items.
    pub model: Option<&'a str>,
}

impl Demo {
    /// Writes the demo's files in `folder`, and returns the request that opens them.
    pub fn stage(&self, order: &Order, folder: &Path, mut request: Request) -> Result<Request> {
        let written = |demo: &Demo, name: &str| {
            let path = folder.join(format!("synthetic-{name}"));
            demo.write_without(Some(ANSWER), order, &path).map(|()| Input::Path(path))
        };
        request.inputs = vec![match self.compared_with {
            Some(first) => written(first, "a")?,
            None => written(self, self.name)?,
        }];
        if self.compared_with.is_some() {
            request.others.files.insert(0, written(self, "b")?);
        }
        Ok(request)
    }

    pub fn write(&self, order: &Order, path: &Path) -> Result<()> {
        self.write_without(None, order, path)
    }

    fn write_without(&self, field: Option<&str>, order: &Order, path: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let mut file = BufWriter::new(File::create(path)?);
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
                self.write_csv(order, &mut file)?;
            } else {
                (self.make)(order, &mut |mut item| {
                    if let (Some(fields), Some(field)) = (item.as_object_mut(), field) {
                        fields.shift_remove(field);
                    }
                    Ok(writeln!(file, "{item}")?)
                })?;
            }
            Ok(file.flush()?)
        };
        write().wrap_err_with(|| format!("cannot write {}", path.display()))
    }

    fn write_csv(&self, order: &Order, file: impl Write) -> Result<()> {
        let (mut table, mut has_header) = (csv::Writer::from_writer(file), false);
        (self.make)(order, &mut |item| {
            let Value::Object(fields) = item else { return Ok(()) };
            if !std::mem::replace(&mut has_header, true) {
                table.write_record(fields.keys())?;
            }
            Ok(table.write_record(fields.values().map(Record::show))?)
        })?;
        Ok(table.flush()?)
    }
}
