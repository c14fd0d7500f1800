//! Choosing a field to slice by, fold by or learn from. Typing narrows the choices.

use ratatui::layout::Rect;
use tui_input::Input;

use super::Dialog;
use crate::dataset::filter::is_hidden;
use crate::queue::Role;
use crate::tui::action::{Action, Motion, View};
use crate::tui::app::App;
use crate::tui::cursor::Cursor;
use crate::tui::screen::Screen;

const PAGE: usize = 12;
const UNFOLDED: &str = "(nothing)";

pub struct Picker {
    title: &'static str,
    choices: Vec<String>,
    pub input: Input,
    pub cursor: Cursor,
}

impl Picker {
    fn narrowed(&self) -> Vec<&String> {
        let typed = self.input.value().trim().to_lowercase();
        let mut choices: Vec<&String> =
            self.choices.iter().filter(|choice| choice.to_lowercase().contains(&typed)).collect();
        choices.sort_by_key(|choice| choice.to_lowercase() != typed);
        choices
    }
}

impl App {
    pub fn field_choices(&self) -> Vec<String> {
        let hidden = self.hidden_fields();
        let names = self.evaluation.key_names().into_iter();
        names.filter(|name| !(is_hidden(name, &hidden) || self.preferences.blind && name == "truth")).collect()
    }

    pub fn choose_field(&mut self) {
        let (evaluation, mut choices) = (&self.evaluation, self.field_choices());
        let title = match self.view {
            View::Slices => "Slice by",
            View::Model => {
                // Learning from the truth itself, or from a period, would say nothing of the next item.
                let given = |name: &String| {
                    [Role::Truth, Role::Time, Role::Id]
                        .iter()
                        .any(|role| evaluation.queue.roles.get(role) == Some(name))
                };
                choices.retain(|name| {
                    evaluation.queue.find_field(name).is_some()
                        && !given(name)
                        && !is_hidden(name, &evaluation.mapping.withhold)
                });
                choices.splice(..0, (evaluation.mapping.keys.len() > 1).then(|| evaluation.mapping.keys.join(", ")));
                "Items are alike when they share"
            }
            _ => {
                let group = evaluation.queue.roles.get(&Role::Group);
                choices.sort_by_key(|name| Some(name) != group);
                choices.splice(..0, self.list.query.fold.as_ref().map(|_| UNFOLDED.to_owned()));
                "Fold by"
            }
        };
        self.dialog =
            Some(Dialog::Picker(Picker { title, choices, input: Input::default(), cursor: Cursor::default() }));
    }

    pub(super) fn picker_takes(&mut self, mut picker: Picker, action: Action) {
        let chosen = match action {
            Action::Back => return,
            Action::Open => picker.narrowed().get(picker.cursor.at).map(|choice| choice.to_string()),
            Action::Click(index) => picker.narrowed().get(index).map(|choice| choice.to_string()),
            Action::Move(motion) => {
                let (len, motion) = (
                    picker.narrowed().len(),
                    if let Motion::Wheel(lines) = motion { Motion::Line(lines) } else { motion },
                );
                picker.cursor.go(motion, len, PAGE);
                None
            }
            _ => None,
        };
        match (chosen, self.view) {
            (None, _) => self.dialog = Some(Dialog::Picker(picker)),
            (Some(field), View::Slices) => self.slice_by(field),
            (Some(keys), View::Model) if keys == self.evaluation.mapping.keys.join(", ") => {
                self.score_by_history(self.evaluation.mapping.keys.clone())
            }
            (Some(key), View::Model) => self.score_by_history(vec![key]),
            (Some(field), _) => self.change_query(|query| {
                (query.slice, query.fold) = (None, Some(field).filter(|field| field != UNFOLDED))
            }),
        }
    }
}

pub fn draw(screen: &mut Screen, picker: &Picker, over: Rect) {
    let (theme, choices) = (screen.theme, picker.narrowed());
    let inner = screen.dialog(over, 56, picker.choices.len().clamp(1, PAGE) + 3, picker.title, "type to narrow");
    super::draw_input(screen, &picker.input, inner, theme.text());
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = picker.cursor.window(choices.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        screen.pen(body, line).row_button(Action::Click(index)).at(2).put(choices[index], theme.text());
        if index == picker.cursor.at {
            screen.highlight(body, line);
        }
    }
    if choices.is_empty() {
        screen.message(body, "No field has that in its name.");
    }
    screen.scrollbar(body, window.start, body.height.into(), choices.len());
}
