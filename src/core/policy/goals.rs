//! What a setting is judged against.

use crate::queue::Cell;

/// What the queue's owner wants, and the assumptions behind the figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goals {
    /// An analyst's minutes per item.
    pub minutes: f64,
    /// Items that people can read in a day.
    pub budget: Option<f64>,
    /// The share of incidents that may be missed.
    pub max_miss: f64,
    /// The target was changed with the results in view.
    pub max_miss_edited: bool,
    /// The owner declares that the labelled items are a random sample of the queue.
    pub labels_random: bool,
    /// How many ways to decide were compared on these labels. They share the chance of a wrong certificate.
    pub candidates: u32,
    /// Stands in for the days that the items' times span.
    pub days: Option<u32>,
}

impl Default for Goals {
    fn default() -> Goals {
        Goals {
            minutes: 10.0,
            budget: None,
            max_miss: 0.05,
            max_miss_edited: false,
            labels_random: false,
            candidates: 1,
            days: None,
        }
    }
}

impl Goals {
    /// Reads a share such as `5%` or `0.05`, strictly between none and all.
    pub fn parse_share(text: &str) -> Result<f64, String> {
        let share = Cell::Text(text).number().value().filter(|share| *share > 0.0 && *share < 1.0);
        share.ok_or_else(|| "write a share between 0 and 1, such as 5% or 0.05".to_owned())
    }

    /// Reads a number of minutes or of items, from zero up.
    pub fn parse_amount(text: &str) -> Result<f64, String> {
        let amount = text.trim().parse().ok().filter(|amount: &f64| (0.0..1e15).contains(amount));
        amount.ok_or_else(|| "write a number from 0 up, such as 200 or 7.5".to_owned())
    }
}
