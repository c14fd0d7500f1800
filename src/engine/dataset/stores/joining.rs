//! Brings the stores that a policy's queues had before into the policy's shared store.

use std::path::{Path, PathBuf};

use cutline_read::Input;
use eyre::{Result, ensure};

use super::{links, store_name_beside, store_name_of};
use crate::dataset::Request;
use crate::dataset::output::place::is_same_file;
use crate::store::Store;

impl Request {
    /// Makes the policy's shared store the one in use, if there is one. Call it before a queue is read in order to close
    /// its items.
    pub fn join_shared_store(&mut self) -> Result<()> {
        for name in self.inputs.iter().filter_map(store_name_of) {
            self.take_in_stores_under(&name)?;
        }
        let Some(shared) = self.shared_store_path() else { return Ok(()) };
        if let Some(name) = self.own_store_name().filter(|name| links::in_use_for(name).exists()) {
            _ = links::point(&name, &shared);
        }
        // In a folder that cannot be written, no link leads past the file's own store.
        if !self.store_path().is_some_and(|path| is_same_file(&path, &shared)) {
            self.store = Some(shared);
        }
        Ok(())
    }

    /// Names the store for the items of a console, whose `source` file stands for its queue, and returns its path.
    pub fn join_store_of_source(&mut self, source: &Path) -> Result<PathBuf> {
        let name = store_name_beside(source);
        self.take_in_stores_under(&name)?;
        let path = match self.shared_store_path() {
            Some(shared) => {
                _ = links::point(&name, &shared);
                shared
            }
            None => self.store_of_source(source),
        };
        Ok(self.store.insert(path).clone())
    }

    /// The store that has the closures of a console so far. Nothing is written.
    pub fn store_of_source(&self, source: &Path) -> PathBuf {
        let of_source = Request { inputs: vec![Input::Path(source.to_owned())], ..self.clone() };
        of_source.policys_store_path().unwrap_or_else(|| store_name_beside(source))
    }

    /// A queue may have a store of its own name, and a link to another policy's store.
    fn take_in_stores_under(&self, name: &Path) -> Result<()> {
        self.take_in(&links::in_use_for(name))?;
        if links::in_use_for(name) == name { Ok(()) } else { self.take_in(name) }
    }

    /// A store in which a policy has run becomes the shared store, while there is none yet. Of any other, the shared store
    /// takes over the decisions and the stop.
    fn take_in(&self, path: &Path) -> Result<()> {
        let Some((name, shared)) = self.shared_store.as_ref().zip(self.shared_store_path()) else { return Ok(()) };
        if is_same_file(path, &shared) {
            return Ok(());
        }
        let Some(earlier) = Store::open(path)? else { return Ok(()) };
        if !shared.exists() && earlier.has_runs()? && links::point(name, path).is_ok() {
            return Ok(());
        }
        ensure!(
            !earlier.has_orders_for_a_console()?,
            "the store {0} knows what was written to a console, and the policy has another store, {1}; go on with the \
             first by --store {0}, and save the policy with that flag",
            path.display(),
            shared.display()
        );
        Request { store: Some(shared), ..self.clone() }.create_store()?.take_over(&earlier)
    }
}
