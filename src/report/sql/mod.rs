//! Queries for a warehouse.
