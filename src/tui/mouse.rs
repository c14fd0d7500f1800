//! Turns the mouse into actions, by what the last frame made clickable.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::action::Action;
use super::cursor::{Motion, Way};
use super::screen::{Drawn, Target};

const WHEEL_LINES: isize = 3;

#[derive(Default)]
pub(crate) struct Mouse {
    drag: Option<Drag>,
}

/// A slider that is held. It keeps the track as it was at the press, wherever the pointer goes.
struct Drag {
    track: Rect,
    columns: Vec<Action>,
    undo: Action,
}

impl Drag {
    fn action_at(&self, x: u16) -> Action {
        let column = usize::from(x.saturating_sub(self.track.x));
        self.columns.get(column).or(self.columns.last()).copied().unwrap_or(Action::Nothing)
    }
}

impl Mouse {
    pub(crate) fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Ends a drag, and returns what would put its slider back.
    pub(crate) fn let_go(&mut self) -> Option<Action> {
        self.drag.take().map(|drag| drag.undo)
    }

    pub(crate) fn action(&mut self, mouse: MouseEvent, drawn: &Drawn) -> Action {
        let at = Position::new(mouse.column, mouse.row);
        let target = drawn.targets.iter().rev().find(|(area, _)| area.contains(at));
        let action = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => self.press(target, at),
            MouseEventKind::Drag(MouseButton::Left) => self.drag.as_ref().map(|drag| drag.action_at(at.x)),
            MouseEventKind::Up(MouseButton::Left) => self.drag.take().map(|drag| drag.action_at(at.x)),
            MouseEventKind::ScrollUp => Some(wheel(target, Way::Down)),
            MouseEventKind::ScrollDown => Some(wheel(target, Way::Up)),
            _ => None,
        };
        action.unwrap_or(Action::Nothing)
    }

    fn press(&mut self, target: Option<&(Rect, Target)>, at: Position) -> Option<Action> {
        self.drag = None;
        match target?.clone() {
            (_, Target::Button(action)) => Some(action),
            (track, Target::Track(columns, undo)) => {
                Some(self.drag.insert(Drag { track, columns, undo }).action_at(at.x))
            }
            (_, Target::Text) => None,
        }
    }
}

fn wheel(target: Option<&(Rect, Target)>, way: Way) -> Action {
    match target {
        Some((_, Target::Track(columns, _))) if matches!(columns.first(), Some(Action::SetBar(_))) => {
            Action::BarFine(way)
        }
        Some((_, Target::Text)) => Action::ScrollText(way.sign()),
        _ => Action::Move(Motion::Wheel(way.sign() * WHEEL_LINES)),
    }
}
