//! The small values that an item carries.

use serde::{Deserialize, Serialize};

/// What an item turned out to be. Arrays that go by truth have this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    Real,
    Benign,
    #[default]
    Unlabelled,
}

impl Truth {
    pub const ALL: [Truth; 3] = [Truth::Real, Truth::Benign, Truth::Unlabelled];

    /// The truth of an item with two copies: real if either copy is, and else benign if either is.
    pub fn of_copies(self, other: Truth) -> Truth {
        Truth::ALL[(self as usize).min(other as usize)]
    }

    pub fn name(self) -> &'static str {
        match self {
            Truth::Real => "real",
            Truth::Benign => "benign",
            Truth::Unlabelled => "unlabelled",
        }
    }
}

/// What the triager said to do with an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Close,
    Escalate,
    Missing,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Close => "close",
            Verdict::Escalate => "escalate",
            Verdict::Missing => "",
        }
    }
}

/// What a policy's exceptions make of an item, before a floor or a bar is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Excepted {
    /// The exception's place in the policy. It means nothing without an effect.
    pub by: u16,
    pub effect: Effect,
    /// The effect that a bound may count on. It closes all that `effect` does.
    pub as_evidence: Effect,
}

/// What an exception does to one item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effect {
    #[default]
    None,
    /// A missing value leaves it open whether the item must escalate, or meet a stricter bar.
    Open,
    Escalate,
    Close,
    ClearsOwnBar,
    FailsOwnBar,
    /// A missing value leaves it open whether a looser bar applies, which the item would fail. So the item never
    /// closes.
    MayFailOwnBar,
    /// No exception, but the policy's scope, keeps the item open.
    OutOfScope,
    /// No exception, but a stop, keeps the item open.
    Stopped,
}

/// What went wrong with an item while it was read or scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Marks = Marks(0);
    /// The record could not be parsed, or its weight could not be read.
    pub const BROKEN: Marks = Marks(1);
    /// The severity could not be read. The next four marks say the same of their own roles.
    pub const SEVERITY: Marks = Marks(1 << 1);
    pub const VERDICT: Marks = Marks(1 << 2);
    pub const CONFIDENCE: Marks = Marks(1 << 3);
    pub const SCORE: Marks = Marks(1 << 4);
    pub const TIME: Marks = Marks(1 << 5);
    /// The model lacked an input.
    pub const UNSCORED: Marks = Marks(1 << 6);
    /// The item failed one of its model's checks.
    pub const EXCLUDED: Marks = Marks(1 << 7);

    const FLAGS: [(Marks, &str); 7] = [
        (Marks::BROKEN, "unreadable_record"),
        (Marks::SEVERITY, "unreadable_severity"),
        (Marks::VERDICT, "unreadable_verdict"),
        (Marks::CONFIDENCE, "unreadable_confidence"),
        (Marks::SCORE, "unreadable_score"),
        (Marks::TIME, "unreadable_time"),
        (Marks::UNSCORED, "unscored"),
    ];

    #[inline]
    pub const fn with(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }

    #[inline]
    pub const fn without(self, other: Marks) -> Marks {
        Marks(self.0 & !other.0)
    }

    /// Whether any of `other` is set.
    #[inline]
    pub const fn has(self, other: Marks) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether any mark is set but [`Marks::EXCLUDED`].
    #[inline]
    pub const fn any_unreadable(self) -> bool {
        self.without(Marks::EXCLUDED).0 != 0
    }

    /// The names of the marks that are set, as outputs write them.
    pub fn flags(self) -> impl Iterator<Item = &'static str> {
        Marks::FLAGS.into_iter().filter(move |(mark, _)| self.has(*mark)).map(|(_, name)| name)
    }
}
