//! Draws the mapping screen's current step.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{Kind, Mapper};
use crate::action::Action;
use crate::screen::{Screen, Target};
use crate::text::wrapped;

pub(crate) fn draw(screen: &mut Screen, mapper: &Mapper, likeliest_key: &str, over: Rect) {
    let theme = screen.theme;
    let step = &mapper.steps[mapper.at];
    let (title, help) = step.kind.title_and_help();
    let choices = step.kind.choices();
    let inner = screen.dialog(over, 140, usize::MAX, &format!("Mapping {}", mapper.loader.request.title()), title);
    screen.target(over, Target::Button(Action::Nothing));
    let width = usize::from(inner.width);
    let failure = mapper.failure.iter().filter(|_| matches!(step.kind, Kind::Fields | Kind::Doubt(_)));
    let mut words: Vec<_> =
        failure.flat_map(|(_, error)| wrapped(&format!("⚠ {error:#}"), width, theme.caution())).collect();
    words.extend(wrapped(help, width, theme.quiet()));
    if step.kind == Kind::Fields {
        words.extend(wrapped(&format!("The roles: {}.", choices.join(", ")), width, theme.quiet()));
    }
    if step.kind == Kind::Fields && mapper.failure.is_none() && step.caveat().is_some() {
        let other_way = format!("If nobody has judged these yet, {likeliest_key} reads them likeliest first.");
        words.extend(wrapped(&other_way, width, theme.accent()));
    }
    words.push(Span::styled(step.caveat().unwrap_or_default(), theme.caution()).into());
    screen.lines(inner, &words);
    let used = (words.len() as u16).min(inner.height / 2);
    let body = Rect { y: inner.y + used, height: inner.height - used, ..inner };
    let name_width = step.rows.iter().map(|row| row.name.width() + 2).max().unwrap_or(0).min(width * 2 / 5);
    let window = mapper.cursor.window(step.rows.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        let row = &step.rows[index];
        let is_current = index == mapper.cursor.at;
        let mut pen = screen.pen(body, line);
        pen.row_button(Action::Click(index)).left(&row.name, name_width, theme.strong());
        if step.kind == Kind::Fields {
            let role = row.choice.map_or(if is_current { "no role" } else { "·" }, |choice| choices[choice]);
            pen.left(&if is_current { format!("‹ {role} ›") } else { format!("  {role}") }, 16, theme.accent());
        } else {
            for (choice, word) in choices.iter().enumerate() {
                let (mark, style) = match row.choice {
                    _ if step.kind == Kind::Severities => {
                        ("", if is_current { theme.accent() } else { theme.border() })
                    }
                    chosen if chosen == Some(choice) => ("◉ ", theme.accent()),
                    _ => ("○ ", theme.quiet()),
                };
                pen.button(&format!("{mark}{word}"), style, Action::Choose(index, choice)).skip(2);
            }
        }
        pen.skip(1).put(&row.aside, theme.quiet());
        if step.kind == Kind::Severities && (index == 0 || index + 1 == step.rows.len()) {
            pen.skip(2).put(if index == 0 { "LEAST severe" } else { "MOST severe" }, theme.caution());
        }
        if is_current {
            screen.highlight(body, line);
        }
    }
    screen.scrollbar(body, window.start, body.height.into(), step.rows.len());
    screen.drawn.dialog_page = body.height.into();
}
