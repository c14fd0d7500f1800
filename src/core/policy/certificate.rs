//! The verdict on a setting: certified, unproven or refuted. It is made here from the [`Evidence`], and every command
//! and view shows it as it is.
//!
//! A setting is certified when the labels or a random sample bound its long-run miss rate by the target, and no known
//! misses speak against it. The labels' bound is Learn-then-Test with one fixed sequence for each floor.

use super::evidence::{KnownMisses, MissBound, incidents_needed};
use super::{Evidence, Floor, Goals, Sample, Setting};
use crate::queue::Truth;

/// What the evidence says of a setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Certification {
    /// 95% sure that the long-run miss rate is within the target.
    Certified,
    /// There is not enough evidence either way.
    Unproven(Obstacle),
    /// These misses show that the miss rate is over the target.
    Refuted(KnownMisses),
}

/// Why a setting is unproven.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// The model or an exception was fitted to all of these labels.
    Voided,
    /// A condition chose the rows.
    Selected,
    /// Most items are unreadable and none closes. Nothing is missed then, but the setting has not been tried.
    Untried,
    /// These misses would refute the setting, unless the escalations that have no label hold many more incidents.
    UnlabelledEscalations(KnownMisses),
    /// The labels were declared a random sample, yet closed items have clearly fewer.
    LabelsNotRandom,
    /// Even with no miss, so few incidents could not certify the setting.
    TooFewIncidents,
    /// The labelled items alone would certify the setting.
    UnlabelledClosures,
    /// The misses are too many to certify the setting, and too few to refute it.
    TooManyMisses,
}

impl Certification {
    /// The verdict's name in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Certification::Certified => "certified",
            Certification::Unproven(_) => "unproven",
            Certification::Refuted(_) => "refuted",
        }
    }
}

/// The verdict, with the figures behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    pub verdict: Certification,
    pub max_miss: f64,
    /// What the labels alone show, by the count of incidents that binds.
    pub labels: MissBound,
    /// `None` unless `apply` or a plan has drawn some of these items.
    pub sample: Option<Sample>,
    /// The sample certifies the setting or could, where the labels alone do not.
    rests_on_sample: bool,
    /// Labels on closures could certify the setting, and a plan lists which closures.
    pub wants_plan: bool,
    /// The fewest real incidents that can certify anything.
    pub incidents_needed: u64,
    /// Real items that a check excluded, which no bound covers.
    pub real_excluded: u64,
}

impl Certificate {
    pub fn is_certified(&self) -> bool {
        self.verdict == Certification::Certified
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self.verdict, Certification::Refuted(_))
    }

    pub fn obstacle(&self) -> Option<&Obstacle> {
        if let Certification::Unproven(obstacle) = &self.verdict { Some(obstacle) } else { None }
    }

    /// The sample, when the verdict rests on it.
    pub fn deciding_sample(&self) -> Option<&Sample> {
        self.sample.as_ref().filter(|_| self.rests_on_sample)
    }

    /// The sample, when it is what certifies the setting.
    fn certifying_sample(&self) -> Option<&Sample> {
        self.deciding_sample().filter(|sample| sample.passes())
    }

    /// The incidents behind the verdict: the sample's when the sample certifies, and else the labels'.
    pub fn incidents(&self) -> u64 {
        self.certifying_sample().map_or(self.labels.incidents, |sample| sample.test.caught + sample.errors())
    }

    /// The misses among [`Certificate::incidents`].
    pub fn missed(&self) -> u64 {
        self.certifying_sample().map_or(self.labels.missed, Sample::errors)
    }

    /// The most that the long-run miss rate can be, with 95% confidence.
    pub fn upper_bound(&self) -> f64 {
        self.certifying_sample().map_or(self.labels.upper_bound, Sample::upper_bound)
    }
}

impl Evidence {
    /// Whether the verdict is [`Certification::Certified`]. It is quick enough to ask of every bar.
    pub fn certifies(&self, setting: Setting, goals: &Goals) -> bool {
        let limit = self.limit(setting);
        self.cannot_speak_for(setting).is_none()
            && (self.labels_certify(setting, goals) || self.sample_passes(setting.floor, limit, goals))
            && self.misses_against(setting.floor, limit, goals).next().is_none()
    }

    /// The part of [`Evidence::certifies`] that fails for good once it has failed, as the limit grows.
    pub(super) fn is_within_target(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        (self.labels_are_within(floor, limit, goals) || self.sample_passes(floor, limit, goals))
            && self.misses_against(floor, limit, goals).next().is_none()
    }

    /// Why these labels cannot speak for the setting at all.
    pub(super) fn cannot_speak_for(&self, setting: Setting) -> Option<Obstacle> {
        if self.is_selected() {
            Some(Obstacle::Selected)
        } else if self.is_voided() || self.limit(setting) < self.least_limit() {
            Some(Obstacle::Voided)
        } else {
            self.is_untried(setting).then_some(Obstacle::Untried)
        }
    }

    fn labels_certify(&self, setting: Setting, goals: &Goals) -> bool {
        self.labels_are_within(setting.floor, self.limit(setting), goals)
            && !(goals.labels_random && self.closed_are_labelled_less(setting))
    }

    /// The verdict on a setting, with its figures. Use [`Evidence::certifies`] to ask about many settings.
    pub fn certificate(&self, setting: Setting, goals: &Goals) -> Certificate {
        let labels = self.binding_bound(setting.floor, self.limit(setting), goals);
        let sample = self.sample(setting, goals);
        let verdict = self.verdict(setting, goals, &labels);
        let is_open = is_open_to_labels(&verdict);
        let sample_can_pass = sample.as_ref().is_some_and(|sample| sample.next_stop.is_some());
        let rests_on_sample = match verdict {
            Certification::Certified => !self.labels_certify(setting, goals),
            _ => is_open && sample_can_pass,
        };
        Certificate {
            wants_plan: is_open && (sample_can_pass || self.plan_could_pass(setting, goals, &verdict)),
            verdict,
            max_miss: goals.max_miss,
            labels,
            sample,
            rests_on_sample,
            incidents_needed: incidents_needed(self.levels(), goals),
            real_excluded: self.index().excluded(Truth::Real),
        }
    }

    fn verdict(&self, setting: Setting, goals: &Goals, labels: &MissBound) -> Certification {
        if self.certifies(setting, goals) {
            return Certification::Certified;
        }
        let barred = self.cannot_speak_for(setting);
        // Chosen rows can overstate the misses as easily as hide them.
        if barred != Some(Obstacle::Selected)
            && let Some(verdict) = self.verdict_of_known_misses(setting, goals)
        {
            return verdict;
        }
        Certification::Unproven(barred.unwrap_or_else(|| self.obstacle(setting, goals, labels)))
    }

    /// `None` when no part of the data has too many known misses.
    fn verdict_of_known_misses(&self, setting: Setting, goals: &Goals) -> Option<Certification> {
        let against: Vec<KnownMisses> = self.misses_against(setting.floor, self.limit(setting), goals).collect();
        let counts = self.index().counts(setting);
        let refuting = against.iter().find(|known| goals.labels_random || known.holds_beside(&counts, goals.max_miss));
        match refuting {
            Some(known) => Some(Certification::Refuted(known.clone())),
            None => Some(Certification::Unproven(Obstacle::UnlabelledEscalations(against.into_iter().next()?))),
        }
    }

    /// What stands in the way of a setting that the labels may speak for and do not refute.
    fn obstacle(&self, setting: Setting, goals: &Goals, labels: &MissBound) -> Obstacle {
        if goals.labels_random && self.closed_are_labelled_less(setting) {
            Obstacle::LabelsNotRandom
        } else if labels.labelled_incidents() < incidents_needed(self.levels(), goals) {
            Obstacle::TooFewIncidents
        } else if labels.labelled_alone_are_within(goals.max_miss) {
            Obstacle::UnlabelledClosures
        } else {
            Obstacle::TooManyMisses
        }
    }

    /// Whether a plan is sure to have a way to pass, without a look at where the known misses stand in the order.
    fn plan_could_pass(&self, setting: Setting, goals: &Goals, verdict: &Certification) -> bool {
        if !self.can_be_sampled() || self.index().counts(setting).of(super::Outcome::Closed) == 0 {
            return false;
        }
        let as_labelled = Goals { labels_random: false, ..*goals };
        let labels = self.binding_bound(setting.floor, self.limit(setting), &as_labelled);
        let has_uneven_labels = *verdict == Certification::Unproven(Obstacle::LabelsNotRandom);
        labels.labelled_alone_are_within(goals.max_miss) && (!goals.labels_random || has_uneven_labels)
            || self.first_stop_is_in_reach(setting, goals)
    }
}

/// Whether labels on closures are what stands between this verdict and a certificate.
fn is_open_to_labels(verdict: &Certification) -> bool {
    use Obstacle::{LabelsNotRandom, TooFewIncidents, TooManyMisses, UnlabelledClosures};
    matches!(verdict, Certification::Unproven(LabelsNotRandom | TooFewIncidents | UnlabelledClosures | TooManyMisses))
}
