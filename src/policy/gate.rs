//! Whether a setting passes on an export. `--check`, the report and the dashboard all show this one verdict.

use super::plan::allowed_misses;
use super::{Certificate, Figures, Goals, Index, Obstacle, Sample, SampleSource};

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub certificate: Certificate,
    /// The audit sample and the plans that speak of the export's items, the most telling first.
    pub samples: Vec<Sample>,
    /// Most items are unreadable and none closes. Nothing is missed then, but the setting has not been tried.
    pub untried: bool,
    /// `None` without a budget. A budget that cannot be checked is not kept.
    pub within_budget: Option<bool>,
}

/// What a verdict on the miss rate rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence<'a> {
    Certificate(&'a Certificate),
    Sample(&'a Sample),
}

impl Gate {
    /// The evidence that meets the target or, when none does, the one to work on.
    pub fn evidence(&self) -> Evidence<'_> {
        match self.samples.first().filter(|_| !self.certificate.certified()) {
            Some(sample) => Evidence::Sample(sample),
            None => Evidence::Certificate(&self.certificate),
        }
    }

    pub fn meets_target(&self) -> bool {
        match self.evidence() {
            Evidence::Certificate(certificate) => certificate.certified(),
            Evidence::Sample(sample) => sample.meets(self.certificate.max_miss),
        }
    }

    /// It falls short for want of labels on what it closes, and a plan for labelling could settle that.
    pub fn wants_plan(&self) -> bool {
        let Certificate { max_miss, incidents, missed, unlabelled_missed, obstacle, .. } = self.certificate;
        let (caught, known) = (incidents - missed, missed - unlabelled_missed);
        let has_room = unlabelled_missed > 0 && caught > 0 && known <= allowed_misses(caught, max_miss);
        match self.evidence() {
            _ if self.meets_target() || self.untried => false,
            // An audit sample is final for its items.
            Evidence::Sample(sample) if sample.source == SampleSource::Audit => has_room && sample.sampled == 0,
            Evidence::Sample(_) => has_room || self.has_plan_under_way(),
            Evidence::Certificate(_) => has_room || obstacle == Some(Obstacle::LabelsNotRandom),
        }
    }

    pub fn has_plan_under_way(&self) -> bool {
        matches!(self.evidence(), Evidence::Sample(plan) if plan.source != SampleSource::Audit && plan.waiting() > 0)
    }

    pub fn passes(&self) -> bool {
        self.meets_target() && !self.untried && self.within_budget != Some(false)
    }
}

impl Index {
    pub fn gate(&self, figures: &Figures, goals: &Goals) -> Gate {
        let samples = self.samples.under(self, figures.setting);
        let mut samples: Vec<Sample> = samples.filter(|_| self.has_evidence_for(figures.setting).is_ok()).collect();
        // The newest try comes first, unless another passes.
        samples.sort_by_key(|sample| !sample.meets(goals.max_miss));
        Gate {
            certificate: figures.certificate,
            samples,
            untried: self.unreadable * 2 > figures.counts.total() && figures.counts.closed() == 0,
            within_budget: goals.budget.map(|_| figures.load.over_budget == Some(false)),
        }
    }
}
