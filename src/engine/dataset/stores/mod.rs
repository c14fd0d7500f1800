//! Which store a request uses.
//!
//! A store that the user has named is the only one. Otherwise a single file has its own, beside it. A policy that was
//! saved without `--store` has a shared store, so that its evidence adds up and a stop holds for every file. A file that
//! such a policy decides gets a link to that store (`links.rs`), by which a command without the policy finds it.
//!
//! A file that has a store already keeps it while it is only looked at or reviewed. Before the policy closes any of its
//! items, `joining.rs` brings what that store holds into the shared one.

mod joining;
mod links;

use std::path::{Path, PathBuf};

use cutline_read::Input;
use eyre::{OptionExt, Result};
use jiff::Timestamp;

use crate::dataset::{Mode, Request};
use crate::store::{Stop, Store};

impl Request {
    /// Opens the request's store, if there is one. None is made.
    pub fn existing_store(&self) -> Result<Option<Store>> {
        self.store_path().map_or(Ok(None), |path| Store::open(&path))
    }

    /// The path of the store, for a command that must write one.
    pub fn needed_store_path(&self) -> Result<PathBuf> {
        self.store_path().ok_or_eyre("only a single file has a store of its own; name one with --store PATH")
    }

    /// The named store, else the one that a single file has, else the policy's shared store, else a new one beside the file.
    pub fn store_path(&self) -> Option<PathBuf> {
        if let Some(named) = &self.store {
            return Some(links::behind_name(named));
        }
        let own = self.own_store_name().map(|name| links::in_use_for(&name));
        own.clone().filter(|own| own.exists()).or_else(|| self.shared_store_path()).or(own)
    }

    /// The store that a command about the policy itself means: the shared one, once that exists.
    pub fn policys_store_path(&self) -> Option<PathBuf> {
        self.shared_store_path().filter(|shared| shared.exists()).or_else(|| self.store_path())
    }

    /// The stop that holds for this queue: its store's, or its policy's. An excerpt has none, since it is decided for a
    /// push, which looks for a stop itself before each write.
    pub(in crate::dataset) fn stop_in_force(&self) -> Result<Option<Stop>> {
        if self.mode == Mode::Excerpt {
            return Ok(None);
        }
        let mut paths: Vec<PathBuf> = self.shared_store_path().into_iter().chain(self.store_path()).collect();
        paths.dedup();
        for path in paths {
            let Some(store) = Store::open(&path)? else { continue };
            if let Some(stop) = store.stop_in_force(self.now.unwrap_or_else(Timestamp::now))? {
                return Ok(Some(stop));
            }
        }
        Ok(None)
    }

    /// Links a single file to the shared store, if that is the store in use.
    pub(in crate::dataset) fn link_own_store(&self) {
        let shared = self.shared_store_path().filter(|shared| self.store_path().as_ref() == Some(shared));
        if let Some((name, shared)) = self.own_store_name().zip(shared) {
            // The policy finds its store without the link, so a folder that cannot be written is no fault.
            _ = links::point(&name, &shared);
        }
    }

    /// `None` when the user has named a store.
    fn shared_store_path(&self) -> Option<PathBuf> {
        self.shared_store.as_deref().filter(|_| self.store.is_none()).map(links::behind_name)
    }

    fn own_store_name(&self) -> Option<PathBuf> {
        match self.inputs.as_slice() {
            [input] => store_name_of(input),
            _ => None,
        }
    }
}

/// The usual name of the store of a file or a folder. A pipe has none.
fn store_name_of(input: &Input) -> Option<PathBuf> {
    let Input::Path(path) = input else { return None };
    if !path.is_file() && !path.is_dir() {
        return None;
    }
    // A folder may be called `.`, which is no name to add to.
    let named = if path.file_name().is_some() { path.clone() } else { path.canonicalize().ok()? };
    Some(store_name_beside(named.components().as_path()))
}

pub(in crate::dataset) fn store_name_beside(file: &Path) -> PathBuf {
    file.with_added_extension("cutline")
}
