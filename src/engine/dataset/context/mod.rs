//! What a person wants to know beside an item. All of it is shown, and none of it decides.
//!
//! | file | question |
//! |---|---|
//! | `index.rs` | Which other items are in its incident, or about its entities? |
//! | `surroundings.rs` | What else happened here? |
//! | `precedent.rs` | Have we seen this before, in any export? |

mod index;
mod precedent;
mod surroundings;

pub use index::{ContextIndex, Incidents, Link, Related};
pub use precedent::Precedents;
pub use surroundings::{Activity, EntityContext, Happening, IncidentContext, Surroundings};
