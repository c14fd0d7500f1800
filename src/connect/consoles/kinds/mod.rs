//! The kinds of console. A new kind is a file that implements `Console`, and a line here.

mod defender;
mod elastic;
mod github;
mod imap;
mod kind;
mod opensearch;
mod paging;
mod search_answer;
mod sentinel;

use self::kind::Kind;

pub(crate) const KINDS: [Kind; 6] =
    [opensearch::KIND, imap::KIND, github::KIND, elastic::KIND, sentinel::KIND, defender::KIND];
