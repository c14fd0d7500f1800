//! Turns keys and the mouse into actions, by the key table and by what the last frame made clickable.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::action::{Action, Motion, Way};
use super::app::App;
use super::screen::Target;
use crate::policy::Setting;

const WHEEL_LINES: isize = 3;

/// A slider that is held. It keeps the track as it was at the press, wherever the pointer goes.
pub struct Drag {
    track: Rect,
    columns: Vec<Action>,
    /// What Esc goes back to.
    undo: Action,
}

impl Drag {
    fn action_at(&self, x: u16) -> Action {
        let column = usize::from(x.saturating_sub(self.track.x));
        self.columns.get(column).or(self.columns.last()).copied().unwrap_or(Action::Nothing)
    }
}

impl App {
    pub fn handle(&mut self, event: &Event) {
        match event {
            Event::Key(key) if !key.is_release() => self.press(*key),
            Event::Mouse(mouse) => self.point(*mouse),
            // Pasted text is for a prompt. Anywhere else its letters would be taken for reviews.
            Event::Paste(text) => self.paste(text),
            Event::Resize(..) => self.drag = None,
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.toast = None;
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            self.done = true;
        } else if let Some(drag) = self.drag.take_if(|_| key.code == KeyCode::Esc) {
            self.update(drag.undo);
        } else if !self.dialog_takes_key(key) {
            self.update(self.preferences.keymap.action(self.view, key).unwrap_or(Action::Nothing));
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let action = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => self.press_at(at),
            MouseEventKind::Drag(MouseButton::Left) => self.drag.as_ref().map(|drag| drag.action_at(at.x)),
            MouseEventKind::Up(MouseButton::Left) => self.drag.take().map(|drag| drag.action_at(at.x)),
            MouseEventKind::ScrollUp => Some(self.wheel_at(at, Way::Down)),
            MouseEventKind::ScrollDown => Some(self.wheel_at(at, Way::Up)),
            _ => None,
        };
        self.update(action.unwrap_or(Action::Nothing));
    }

    fn target_at(&self, at: Position) -> Option<&(Rect, Target)> {
        self.drawn.targets.iter().rev().find(|(area, _)| area.contains(at))
    }

    fn press_at(&mut self, at: Position) -> Option<Action> {
        (self.toast, self.drag) = (None, None);
        match self.target_at(at)?.clone() {
            (_, Target::Button(action)) => Some(action),
            (track, Target::Track(columns)) => {
                let undo = match columns.first()? {
                    Action::SetKnob(knob, _) => self.knob_as_it_is(*knob),
                    _ => Action::Set(self.setting()),
                };
                Some(self.drag.insert(Drag { track, columns, undo }).action_at(at.x))
            }
            (_, Target::Points(points)) => {
                // A cell is about twice as tall as it is wide.
                let distance = |point: &Position| {
                    u32::from(point.x.abs_diff(at.x)).pow(2) + 4 * u32::from(point.y.abs_diff(at.y)).pow(2)
                };
                points.iter().min_by_key(|(point, _)| distance(point)).map(|(_, action)| *action)
            }
        }
    }

    fn wheel_at(&self, at: Position, way: Way) -> Action {
        match self.target_at(at) {
            Some((_, Target::Track(columns))) if matches!(columns.first(), Some(Action::SetBar(_))) => {
                Action::BarFine(way)
            }
            _ => Action::Move(Motion::Wheel(way.sign() * WHEEL_LINES)),
        }
    }

    pub fn setting(&self) -> Setting {
        self.evaluation.setting
    }
}
