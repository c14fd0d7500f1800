//! The model tab. A learned model has a view of its own, and any other model gets the view of weights.

use cutline_app::state::{Event, TriageState};
use ratatui::layout::Rect;

use super::learned::{LearnedView, model_of};
use super::model::ModelView;
use crate::action::Action;
use crate::component::{Context, DrawContext, Hint, View};
use crate::screen::Screen;

/// Hands everything to the view that suits the model in use.
#[derive(Default)]
pub(crate) struct ModelTab {
    weights: ModelView,
    learned: LearnedView,
}

impl ModelTab {
    fn shown(&self, state: &TriageState) -> &dyn View {
        if model_of(state).is_some() { &self.learned } else { &self.weights }
    }

    fn shown_mut(&mut self, state: &TriageState) -> &mut dyn View {
        if model_of(state).is_some() { &mut self.learned } else { &mut self.weights }
    }
}

impl View for ModelTab {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        self.shown_mut(cx.state).update(action, cx)
    }

    fn reply(&mut self, about: Action, text: String, cx: &mut Context) {
        self.shown_mut(cx.state).reply(about, text, cx);
    }

    fn notice(&mut self, event: &Event, cx: &mut Context) {
        self.weights.notice(event, cx);
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.shown_mut(cx.state).refresh(cx);
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        self.shown(cx.state).draw(screen, cx, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        self.shown(cx.state).hints(cx)
    }
}
