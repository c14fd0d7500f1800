//! Turns the mouse into actions, by what the last frame made clickable.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::action::Action;
use super::cursor::{Motion, Way};
use super::screen::{Drawn, Target};

/// How many lines of a list one notch of the wheel scrolls.
const WHEEL_LINES: isize = 3;

/// What must be remembered between two events of the mouse.
#[derive(Default)]
pub(crate) struct Mouse {
    drag: Option<Drag>,
}

/// A slider that is held. The drag keeps the track as it was at the press, wherever the pointer goes.
struct Drag {
    track: Rect,
    /// The action for each column of the track.
    columns: Vec<Action>,
    /// Puts the slider back where it was at the press.
    undo: Action,
}

impl Drag {
    /// A pointer beyond either end of the track counts as at that end.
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

    /// What an event of the mouse asks for. Where targets overlap, the target that was drawn last wins.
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

    /// Clicks a button, or takes hold of a slider.
    fn press(&mut self, target: Option<&(Rect, Target)>, at: Position) -> Option<Action> {
        self.drag = None;
        match target?.clone() {
            (_, Target::Button(action)) => Some(action),
            (track, Target::Track(columns, undo)) => {
                Some(self.drag.insert(Drag { track, columns, undo }).action_at(at.x))
            }
            (_, Target::Field(place)) => Some(Action::OpenField(place)),
            (_, Target::Text) => None,
        }
    }
}

/// The wheel moves the bar over its track, scrolls the reading pane over its text, and elsewhere scrolls the list.
fn wheel(target: Option<&(Rect, Target)>, way: Way) -> Action {
    match target {
        Some((_, Target::Track(columns, _))) if matches!(columns.first(), Some(Action::SetBar(_))) => {
            Action::BarFine(way)
        }
        Some((_, Target::Text | Target::Field(_))) => Action::ScrollText(way.sign()),
        _ => Action::Move(Motion::Wheel(way.sign() * WHEEL_LINES)),
    }
}
