//! SQLite: reviews, closures and the policies behind them.
