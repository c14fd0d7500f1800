//! Who may read a file, so that an output made from the file is no easier to read.

/// The people who may read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    Everyone,
    /// The owner, and the group with this id. On Windows the id is a hash of the accounts that have rights.
    Group(u32),
    Owner,
    /// The owner, and a group to which the owner gives the file afterwards. This suits a console or a pipe, which has
    /// no permissions of its own to follow.
    Invited,
}

impl Readers {
    /// The people who may read both files.
    pub fn and(self, other: Readers) -> Readers {
        match (self, other) {
            (Readers::Everyone, readers) | (readers, Readers::Everyone) => readers,
            (Readers::Invited, Readers::Group(_)) | (Readers::Group(_), Readers::Invited) => Readers::Invited,
            _ if self == other => self,
            _ => Readers::Owner,
        }
    }
}
