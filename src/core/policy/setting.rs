//! The two thresholds, and what the bar cuts.

use std::fmt;
use std::str::FromStr;

use eyre::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::queue::{Cell, Level, Role, Scale};

/// The two thresholds that a user moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub bar: Bar,
    pub floor: Floor,
}

/// The threshold on the confidence or the score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bar {
    /// Closes nothing.
    None,
    /// A value in the units of the number that the bar cuts.
    At(f64),
}

impl Bar {
    /// Lets the verdict decide in a queue that has no number to cut.
    pub const OPEN: Bar = Bar::At(0.0);

    pub fn value(self) -> Option<f64> {
        match self {
            Bar::None => None,
            Bar::At(value) => Some(value),
        }
    }
}

impl FromStr for Bar {
    type Err = String;

    fn from_str(text: &str) -> Result<Bar, String> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Bar::None);
        }
        let number = Cell::Text(text).number().value();
        number.map(Bar::At).ok_or_else(|| format!("'{text}' is not a bar; write a number such as 0.85 or 85%, or none"))
    }
}

/// Prints every digit, so that the text typed back gives the same bar.
impl fmt::Display for Bar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bar::None => f.pad("none"),
            Bar::At(value) if *value != 0.0 && !(1e-9..1e15).contains(&value.abs()) => f.pad(&format!("{value:e}")),
            Bar::At(value) => f.pad(&value.to_string()),
        }
    }
}

/// The severity at and above which nothing is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    At(Level),
    Off,
}

impl Floor {
    /// The floor at the scale's high level, or off when the scale has no such level.
    pub fn default_on(scale: &Scale) -> Floor {
        scale.high().map_or(Floor::Off, Floor::At)
    }

    /// Reads the name of a level of `scale`, or `off`.
    pub fn parse(text: &str, scale: &Scale) -> Result<Floor> {
        if let Some(level) = scale.find(text) {
            return Ok(Floor::At(level));
        }
        if text.trim().eq_ignore_ascii_case("off") {
            return Ok(Floor::Off);
        }
        ensure!(
            !scale.is_empty(),
            "a floor at '{text}' needs a severity, and the queue has none; name its field with \
             --map severity=FIELD, or use --floor off"
        );
        bail!("'{text}' is not a severity; the floor is one of {} or off", scale.names().join(", "))
    }

    /// Every floor of a scale, from the strictest to off.
    pub fn all(scale: &Scale) -> Vec<Floor> {
        scale.levels().map(|(level, _)| Floor::At(level)).chain([Floor::Off]).collect()
    }

    /// The floor's place in [`Floor::all`] on a scale of `levels`.
    pub fn position(self, levels: usize) -> usize {
        match self {
            Floor::At(level) => usize::from(level.0).min(levels),
            Floor::Off => levels,
        }
    }

    /// How many buckets the floor lets through: one for each level under it and, when it is off, one for an unknown
    /// level.
    pub(crate) fn open_buckets(self, levels: usize) -> usize {
        self.position(levels) + usize::from(self == Floor::Off)
    }

    pub fn name(self, scale: &Scale) -> &str {
        match self {
            Floor::At(level) => scale.name(level).unwrap_or("off"),
            Floor::Off => "off",
        }
    }

    /// Whether the floor lets an item of this level be closed.
    #[inline]
    pub fn lets_through(self, level: Level) -> bool {
        match self {
            Floor::At(floor) => level < floor,
            Floor::Off => true,
        }
    }
}

/// The number that the bar cuts. Each becomes a *risk*, and an item clears the bar when its risk is
/// under the bar's *limit*, so the counting code has one direction to deal with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    /// Closes at the bar and above.
    Confidence,
    /// Closes under the bar.
    Score,
    /// Closes over the bar.
    InvertedScore,
    /// There is no number, and the verdict decides.
    Verdict,
    /// There is neither a verdict nor a score, so nothing closes.
    #[default]
    Nothing,
}

impl Cut {
    /// What the bar cuts: what was `asked`, else the confidence, the score or the verdict, as far as `has` finds them.
    pub fn choose(asked: Option<Cut>, invert: bool, has: impl Fn(Role) -> bool) -> Cut {
        match asked {
            Some(Cut::Score) if invert => Cut::InvertedScore,
            Some(cut) => cut,
            None if invert && has(Role::Score) => Cut::InvertedScore,
            None if has(Role::Verdict) && has(Role::Confidence) => Cut::Confidence,
            None if has(Role::Score) => Cut::Score,
            None if has(Role::Verdict) => Cut::Verdict,
            None => Cut::Nothing,
        }
    }

    /// The roles without which the cut decides nothing.
    pub fn roles(self) -> &'static [Role] {
        match self {
            Cut::Confidence => &[Role::Verdict, Role::Confidence],
            Cut::Score | Cut::InvertedScore => &[Role::Score],
            Cut::Verdict => &[Role::Verdict],
            Cut::Nothing => &[],
        }
    }

    /// Refuses a cut that lacks a role, or that `invert` has no score to turn round for.
    pub fn checked(self, invert: bool, has: impl Fn(Role) -> bool) -> Result<Cut> {
        if let Some(role) = self.roles().iter().find(|&&role| !has(role)) {
            bail!("this cut needs a {role}, and there is none; name its field with --map {role}=FIELD");
        }
        ensure!(
            !invert || self == Cut::InvertedScore,
            "--invert turns a score round, and the bar cuts none here; name one with --map score=FIELD"
        );
        Ok(self)
    }

    pub fn has_number(self) -> bool {
        !matches!(self, Cut::Verdict | Cut::Nothing)
    }

    /// Whether a higher bar closes fewer items.
    pub fn tightens_upward(self) -> bool {
        self != Cut::Score
    }

    /// Turns a value into a risk, and a risk back into its value.
    #[inline]
    pub fn risk(self, value: f64) -> f64 {
        if self == Cut::Score { value } else { 0.0 - value }
    }

    /// The limit of a bar: an item clears the bar when its risk is under this.
    pub fn limit(self, bar: Bar) -> f64 {
        match (self, bar) {
            // Only what an exception closes lies under this.
            (Cut::Nothing, _) | (_, Bar::None) => f64::MIN,
            (Cut::Verdict, _) => f64::INFINITY,
            (Cut::Confidence, Bar::At(value)) => self.risk(value).next_up(),
            (Cut::Score | Cut::InvertedScore, Bar::At(value)) => self.risk(value),
        }
    }

    /// Refuses a confidence bar outside 0 to 1.
    pub fn check(self, bar: Bar) -> Result<()> {
        match (self, bar) {
            (Cut::Confidence, Bar::At(value)) if value > 1.0 && value <= 100.0 => {
                bail!("a confidence bar runs from 0 to 1; write {value}% or {}", Cell::fraction_of_percent(value))
            }
            (Cut::Confidence, Bar::At(value)) if !(0.0..=1.0).contains(&value) => {
                bail!("a confidence bar runs from 0 to 1, and {value} is outside that")
            }
            _ => Ok(()),
        }
    }
}
