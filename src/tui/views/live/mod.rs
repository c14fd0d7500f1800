//! The Live view: is the policy in use still safe?
//!
//! It has a tab for each part of the answer. `overview` gives the state, with the `months` as a chart, and stops or
//! resumes the policy. `checking` serves the sample. `log` lists the closures and the reviews. Each reads the store on a
//! thread, and none of them depends on the sliders, which only preview.

mod checking;
mod log;
mod months;
mod overview;

use cutline_app::state::Event;
use ratatui::layout::Rect;

use self::checking::Checking;
use self::log::{List, Log};
use self::overview::Overview;
use crate::action::Action;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::Way;
use crate::panel::LiveTab;
use crate::screen::{Screen, TabLabel};
use crate::widgets::footer::hint;

impl LiveTab {
    const ALL: [LiveTab; 5] = [LiveTab::Status, LiveTab::Check, LiveTab::Closures, LiveTab::Sample, LiveTab::Reviews];

    fn name(self) -> &'static str {
        ["Status", "Check", "Closures", "Sample", "Reviews"][self as usize]
    }

    fn next(self, way: Way) -> LiveTab {
        way.cycle(&LiveTab::ALL, &self).unwrap_or_default()
    }

    fn list(self) -> Option<List> {
        match self {
            LiveTab::Status | LiveTab::Check => None,
            LiveTab::Closures => Some(List::Closures),
            LiveTab::Sample => Some(List::Sample),
            LiveTab::Reviews => Some(List::Reviews),
        }
    }
}

pub(crate) struct Live {
    tab: LiveTab,
    overview: Overview,
    checking: Checking,
    log: Log,
}

impl Default for Live {
    fn default() -> Live {
        let log = Log::of(List::Closures);
        Live { tab: LiveTab::Status, overview: Overview::default(), checking: Checking::default(), log }
    }
}

impl Live {
    fn show(&mut self, tab: LiveTab) {
        if tab != self.tab {
            self.checking = Checking::default();
            self.log = Log::of(tab.list().unwrap_or(List::Closures));
        }
        self.tab = tab;
    }

    fn shown(&self) -> &dyn View {
        match self.tab {
            LiveTab::Status => &self.overview,
            LiveTab::Check => &self.checking,
            _ => &self.log,
        }
    }

    fn shown_mut(&mut self) -> &mut dyn View {
        match self.tab {
            LiveTab::Status => &mut self.overview,
            LiveTab::Check => &mut self.checking,
            _ => &mut self.log,
        }
    }
}

impl View for Live {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let is_log = self.tab.list().is_some();
        match action {
            Action::ShowLive(tab) => self.show(tab),
            Action::NextTab(way) => self.show(self.tab.next(way)),
            Action::NextAuditList => {
                let next = self.tab.next(Way::Up);
                self.show(if next.list().is_some() { next } else { LiveTab::Closures });
            }
            Action::Stop | Action::Resume | Action::SaveReport => return self.overview.update(action, cx),
            Action::Search | Action::Export if !is_log => {
                self.show(LiveTab::Closures);
                return self.log.update(action, cx);
            }
            _ if self.shown_mut().update(action, cx) => {}
            Action::Back => self.show(LiveTab::Status),
            // The queue's own cursor is not on screen here, so a key that judges or reopens must not reach it.
            Action::Review(_) | Action::Reopen | Action::Note => {}
            _ => return false,
        }
        true
    }

    fn reply(&mut self, about: Action, text: String, cx: &mut Context) {
        self.log.reply(about, text, cx);
    }

    fn notice(&mut self, event: &Event, cx: &mut Context) {
        self.checking.notice(event, cx);
        if matches!(event, Event::Applied(_)) {
            self.show(LiveTab::Closures);
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.shown_mut().refresh(cx);
    }

    fn scrolled_to(&mut self, top: usize) {
        self.shown_mut().scrolled_to(top);
    }

    fn controls(&self, _: &DrawContext, _: Rect) -> Controls {
        Controls::None
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let tabs = LiveTab::ALL.map(|tab| TabLabel {
            name: tab.name(),
            action: Action::ShowLive(tab),
            is_shown: tab == self.tab,
        });
        screen.tabs = tabs.into();
        self.shown().draw(screen, cx, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let next = ["check", "closures", "sample", "reviews", "status"][self.tab as usize];
        let mut hints = self.shown().hints(cx);
        hints.insert(hints.len().min(3), hint(Action::NextTab(Way::Up), next));
        hints
    }
}
