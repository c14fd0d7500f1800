//! The sign-off report.
