//! The compare view answers one question: which triager should close, or all of them together?
//!
//! One job counts every candidate. `standings` sets the candidates side by side, `curves` charts what each misses as it
//! clears more, and `disagreements` lists the items that they decide differently.

mod curves;
mod disagreements;
mod standings;

use cutline_app::state::{Command, Content, Derived, Event, Lane, LoadReason, Topic};
use cutline_core::policy::Bar;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::triagers::comparison::{Candidate, Comparison};
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::comparison as words;
use cutline_engine::explain::dashboard;
use cutline_engine::store::Judgement;
use eyre::{OptionExt, Result, ensure};
use ratatui::layout::{Constraint, Layout, Rect};

use self::curves::Curve;
use self::disagreements::Disagreements;
use crate::action::Action;
use crate::actions::saving;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::dialogs::Picker;
use crate::panel::Panel;
use crate::screen::Screen;
use crate::ui_state::SavedChoice;
use crate::widgets::footer::{self, hint};

const TITLE: &str = "Which triager should close?";

/// How the candidates' bars are set, and the counts that a job has made for those bars.
pub(crate) struct Compare {
    /// Whether all candidates stand at the slider's bar, and not each at its best bar. `None` until the user has
    /// chosen.
    follows_slider: Option<bool>,
    compared: Derived<bool, Compared>,
    disagreements: Disagreements,
}

/// All that the job has counted.
struct Compared {
    comparison: Comparison,
    overlap: Overlap,
    /// A curve for each candidate.
    curves: Vec<Curve>,
}

impl Default for Compare {
    fn default() -> Compare {
        let compared = Derived::new("compare", Lane::Newest);
        Compare { follows_slider: None, compared, disagreements: Disagreements::default() }
    }
}

impl Compare {
    /// Until the user has chosen, a bar that was asked for applies to every candidate.
    fn follows_slider(&self, evaluation: &Evaluation) -> bool {
        self.follows_slider.unwrap_or(evaluation.request.bar.is_some())
    }

    /// The rows that the triagers decide differently.
    fn rows(&self) -> &[usize] {
        self.compared.get().map_or(&[], |compared| &compared.overlap.disagreements)
    }

    /// Asks which candidate to save as the policy. The winner is offered first.
    fn choose(&self, cx: &mut Context) -> Result<()> {
        cx.state.settled()?;
        let comparison =
            &self.compared.get().filter(|_| !self.compared.is_pending()).ok_or_eyre("Still counting.")?.comparison;
        let mut candidates: Vec<Candidate> =
            comparison.candidates().filter(|each| each.setting().bar != Bar::None).cloned().collect();
        ensure!(!candidates.is_empty(), dashboard::NO_CERTIFIED_CANDIDATE);
        candidates.sort_by_key(|each| comparison.winner().is_none_or(|winner| winner.name != each.name));
        let mut choices = Vec::new();
        for each in &candidates {
            let aside = format!("bar {} · {}", words::bar(each), words::standing(comparison, each));
            choices.push((each.name.clone(), aside));
        }
        cx.open(Picker::with_asides("Save which as the policy?", choices, move |place, cx| {
            let chosen = candidates.swap_remove(place);
            let help = format!("Use it as: cutline apply {} --policy FILE", words::arguments(&chosen));
            cx.open(saving::prompt("Save the policy", &help, "policy.toml", move |cx| {
                let candidate = chosen.name.clone();
                cx.ui.saved_choice =
                    Some(SavedChoice { candidate, bar: chosen.setting().bar, sliders: cx.state.setting() });
                Ok(saving::policy_writer(cx.state.settled()?.clone(), cx))
            }));
        }));
        Ok(())
    }

    /// Draws the standings at the top, and under them the disagreements, beside the curves on a wide screen.
    fn draw_compared(&self, screen: &mut Screen, cx: &DrawContext, compared: &Compared, area: Rect) {
        const LEAST_BELOW: u16 = 8;
        let Compared { comparison, overlap, curves } = compared;
        let lines = standings::lines(cx, comparison, overlap, usize::from(area.width).saturating_sub(4));
        let height = (lines.len() as u16 + 2).min(area.height.saturating_sub(LEAST_BELOW).max(7));
        let [upper, lower] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        let bars = if comparison.has_best_bars { dashboard::EACH_AT_BEST_BAR } else { "all at one bar" };
        let inner = screen.panel(upper, TITLE, bars);
        screen.lines(inner, &lines);
        let has_curves = curves.iter().any(Curve::is_drawable) && lower.width >= 100;
        let width = if has_curves { lower.width.saturating_sub(55).min(lower.width * 2 / 5) } else { 0 };
        let [left, right] = Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(lower);
        if has_curves {
            curves::draw(screen, cx, comparison, curves, left);
        }
        self.disagreements.draw(screen, cx, comparison, overlap, right);
    }
}

impl View for Compare {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        if cx.state.evaluation().triagers.0.is_empty() || !cx.state.may_show(Content::Conclusions) {
            return false;
        }
        let len = self.rows().len();
        match action {
            // The action passes on, so that the slider moves as well.
            Action::Bar(_) | Action::BarFine(_) | Action::SetBar(_) | Action::TypeBar => {
                self.follows_slider = Some(true);
                return false;
            }
            Action::BestBar => self.follows_slider = Some(false),
            Action::SavePolicy => cx.attempt(|cx| self.choose(cx)),
            Action::Move(motion) => self.disagreements.cursor.go(motion, len, cx.drawn.page),
            Action::Click(index) => self.disagreements.cursor.go(Motion::To(index), len, cx.drawn.page),
            Action::Review(judgement) => {
                if let Some(&row) = self.rows().get(self.disagreements.cursor.at) {
                    cx.run(Command::Review(vec![row], judgement));
                }
            }
            _ => return false,
        }
        true
    }

    fn notice(&mut self, event: &Event, cx: &mut Context) {
        if matches!(event, Event::Loaded(_) | Event::RowsChanged) {
            self.disagreements = Disagreements::default();
        }
        let others = &cx.state.evaluation().request.others;
        if matches!(event, Event::Loaded(LoadReason::Opening)) && !others.files.is_empty() && !others.must_agree {
            cx.show(Panel::Triagers);
            cx.ui.has_chosen_view = true;
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        let evaluation = cx.state.evaluation();
        if evaluation.triagers.0.is_empty() || state.loading().is_partial() || !state.may_show(Content::Conclusions) {
            return;
        }
        let follows_slider = self.follows_slider(evaluation);
        cx.derive(&mut self.compared, Topic::Setting, follows_slider, || {
            let evaluation = evaluation.clone();
            move || {
                let comparison = Comparison::of(&evaluation, follows_slider.then_some(evaluation.setting.bar))?;
                let curves = comparison.candidates().map(Curve::of).collect();
                Ok(Compared { overlap: comparison.overlap(), curves, comparison })
            }
        });
        if let Some(compared) = self.compared.get() {
            self.disagreements.refresh(&compared.overlap.disagreements, cx);
        }
    }

    fn scrolled_to(&mut self, top: usize) {
        self.disagreements.cursor.top = top;
    }

    fn controls(&self, _: &DrawContext, _: Rect) -> Controls {
        Controls::Line
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let why_not = match self.compared.get() {
            _ if !cx.state.may_show(Content::Conclusions) => "A blind review hides what the triagers said.".to_owned(),
            _ if cx.state.loading().is_partial() => "The queue is still being read.".to_owned(),
            _ if cx.evaluation.triagers.0.is_empty() => format!(
                "{} names a file in which another triager, or another prompt, answers about the same {}. This view then \
                 shows which of them clears more, where they disagree, and what closing only when all agree would do.",
                cx.key(Action::AddTriager),
                cx.terms.items
            ),
            None => "Counting…".to_owned(),
            Some(compared) => return self.draw_compared(screen, cx, compared, area),
        };
        let inner = screen.panel(area, TITLE, "");
        screen.message(inner, &why_not);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let add = hint(Action::AddTriager, "add a triager");
        if cx.evaluation.triagers.0.is_empty() {
            return vec![add];
        }
        let bars = if self.follows_slider(cx.evaluation) {
            hint(Action::BestBar, "best bars")
        } else {
            footer::sideways("one bar")
        };
        let review = (vec![Action::Review(Judgement::Real), Action::Review(Judgement::Benign)], "review");
        [vec![hint(Action::SavePolicy, "save a choice"), bars, add, review], footer::floor(cx)].concat()
    }
}
