//! The compare view answers one question: which triager should close, or all of them together?
//!
//! One of them decides at a time, and is what every other view shows. One job counts every candidate. `standings` sets the candidates side by side, `curves` charts what each misses as it
//! clears more, and `disagreements` lists the items that they decide differently.

mod curves;
mod disagreements;
mod standings;

use cutline_app::state::{Command, Content, Derived, Event, Lane, LoadReason, Topic};
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::triagers::comparison::Comparison;
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::dashboard;
use cutline_engine::store::Judgement;
use eyre::Result;
use ratatui::layout::{Constraint, Layout, Rect};

use self::curves::Curve;
use self::disagreements::Disagreements;
use crate::action::Action;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::{Motion, Way};
use crate::panel::Panel;
use crate::screen::Screen;
use crate::widgets::footer::{self, hint, hints};

const TITLE: &str = "Who should close?";

/// The counts that a job has made for each candidate, and the user's place among the disagreements.
pub(crate) struct Compare {
    compared: Derived<(), Compared>,
    disagreements: Disagreements,
}

/// All that the job has counted.
struct Compared {
    comparison: Comparison,
    overlap: Overlap,
    /// A curve for each candidate.
    curves: Vec<Curve>,
    /// Whether some candidate clears anything at a certified bar, wherever the slider stands.
    has_best: bool,
}

impl Compared {
    /// The candidate that decides stands at the slider's bar, so that its row is the setting on screen. While that is
    /// its best bar, the others stand at theirs, and otherwise at the slider's too.
    fn of(evaluation: &Evaluation, deciding: usize) -> Result<Compared> {
        let bar = evaluation.setting.bar;
        let mut comparison = Comparison::of(evaluation, None)?;
        let has_best = comparison.winner().is_some();
        if comparison.candidates().nth(deciding).is_none_or(|own| own.setting().bar != bar) {
            comparison = Comparison::of(evaluation, Some(bar))?;
        }
        let curves = comparison.candidates().map(Curve::of).collect();
        Ok(Compared { overlap: comparison.overlap(), curves, comparison, has_best })
    }
}

impl Default for Compare {
    fn default() -> Compare {
        let compared = Derived::new("compare", Lane::Newest);
        Compare { compared, disagreements: Disagreements::default() }
    }
}

impl Compare {
    /// The rows that the triagers decide differently.
    fn rows(&self) -> &[usize] {
        self.compared.get().map_or(&[], |compared| &compared.overlap.disagreements)
    }

    /// Lets the next candidate decide.
    fn choose_next(&self, cx: &mut Context) {
        let Some(compared) = self.compared.get() else { return };
        let next = Way::Up.step(cx.state.deciding_triager(), compared.comparison.candidates().count());
        cx.run(Command::ChooseTriager(Some(next)));
    }

    /// Draws the standings at the top, and under them the disagreements, beside the curves on a wide screen.
    fn draw_compared(&self, screen: &mut Screen, cx: &DrawContext, compared: &Compared, area: Rect) {
        const LEAST_BELOW: u16 = 8;
        let Compared { comparison, overlap, curves, .. } = compared;
        let most = area.height.saturating_sub(LEAST_BELOW).max(7) - 2;
        let lines = standings::lines(cx, comparison, overlap, usize::from(area.width).saturating_sub(4), most.into());
        let height = lines.len() as u16 + 2;
        let [upper, lower] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        let bars = if comparison.has_best_bars { dashboard::EACH_AT_BEST_BAR } else { "all at one bar" };
        let inner = screen.panel(upper, if area.width >= 100 { TITLE } else { "" }, bars);
        screen.lines(inner, &lines);
        for place in 0..comparison.candidates().count() {
            screen.pen(inner, 1 + place).row_button(Action::Heading(place));
        }
        screen.highlight(inner, 1 + cx.state.deciding_triager());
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
            Action::BestBar if self.compared.get().is_some_and(|compared| compared.has_best) => {
                cx.run(Command::ChooseTriager(None))
            }
            Action::Select => self.choose_next(cx),
            Action::Heading(place) => cx.run(Command::ChooseTriager(Some(place))),
            Action::Move(motion) => self.disagreements.cursor.go(motion, len, cx.drawn.page),
            Action::Click(index) if index != self.disagreements.cursor.at => {
                self.disagreements.cursor.go(Motion::To(index), len, cx.drawn.page)
            }
            Action::Click(_) | Action::Open => {
                if let Some(compared) = self.compared.get() {
                    self.disagreements.open(&compared.comparison, self.rows(), cx);
                }
            }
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
        let request = &cx.state.evaluation().request;
        let is_new = matches!(event, Event::Loaded(LoadReason::Opening | LoadReason::Triagers));
        if !is_new || request.others.files.is_empty() || request.others.must_agree {
            return;
        }
        if Panel::Triagers.is_offered(cx.state) {
            cx.show(Panel::Triagers);
            cx.ui.has_chosen_view = true;
            // A bar that was asked for is the user's setting, and is not replaced by a better one.
            if request.bar.is_none() {
                cx.run(Command::ChooseTriager(None));
            }
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        if !Panel::Triagers.is_offered(state) || state.loading().is_partial() {
            return;
        }
        cx.derive(&mut self.compared, Topic::Setting, (), || {
            let evaluation = state.to_compare();
            let deciding = state.deciding_triager();
            move || Compared::of(&evaluation, deciding)
        });
        if let Some(compared) = self.compared.get() {
            self.disagreements.refresh(&compared.overlap.disagreements, cx);
        }
    }

    fn scrolled_to(&mut self, top: usize) {
        self.disagreements.cursor.top = top;
    }

    fn controls(&self, _: &DrawContext, screen: Rect) -> Controls {
        if screen.height >= 46 { Controls::Full } else { Controls::Compact }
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
        let add = hint(Action::AddTriager, "add_triager");
        if cx.evaluation.triagers.0.is_empty() {
            return vec![add];
        }
        let review = (vec![Action::Review(Judgement::Real), Action::Review(Judgement::Benign)], "review");
        let own = hints(&[(Action::Select, "next triager"), (Action::BestBar, "best"), (Action::Open, "open")]);
        let saving = hints(&[(Action::SavePolicy, "save")]);
        [own, saving, footer::next_panel(cx), footer::sliders(cx), vec![review, add]].concat()
    }
}
