//! How a command that needs only a store is told which one.

use std::path::{Path, PathBuf};

use cutline_engine::dataset::{PolicyFile, Request};
use cutline_read::Input;
use eyre::{OptionExt, Result, ensure};
use jiff::Timestamp;

#[derive(clap::Args)]
pub struct NamedStore {
    /// The queue whose store is meant
    #[arg(value_name = "QUEUE")]
    queue: Option<PathBuf>,
    /// The store [default: the policy's, or QUEUE.cutline]
    #[arg(long, value_name = "PATH")]
    store: Option<PathBuf>,
    /// A policy file that names the store
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The present, such as 2026-08-06T17:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = super::options::moment)]
    pub now: Option<Timestamp>,
}

impl NamedStore {
    /// The policy's request, with the store and the queue that the arguments name.
    pub fn to_request(&self) -> Result<Request> {
        let mut request = self.policy.as_deref().map_or(Ok(Request::default()), PolicyFile::read)?;
        let is_store = self.queue.as_ref().is_some_and(|path| is_store(path));
        request.store = self.store.clone().or(self.queue.clone().filter(|_| is_store)).or(request.store);
        request.inputs = self.queue.iter().filter(|_| !is_store).cloned().map(Input::Path).collect();
        request.now = self.now;
        Ok(request)
    }

    /// A store that is not there is refused, since stopping a mistyped one would leave the real one running.
    pub fn existing_path(&self) -> Result<PathBuf> {
        let path = self.to_request()?.policys_store_path();
        let path = path.ok_or_eyre("name the store with --store PATH, a --policy that names it, or its queue")?;
        ensure!(path.exists(), "there is no store at {}; `cutline apply` and `cutline run` make one", path.display());
        Ok(path)
    }
}

/// The argument may name a queue or its store. What does not exist is taken for a store, and reported as one.
fn is_store(path: &Path) -> bool {
    let is_missing = !path.is_file() && !path.is_dir();
    is_missing || path.extension().is_some_and(|end| end == "cutline")
}
