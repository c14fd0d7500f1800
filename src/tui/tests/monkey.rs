//! Thousands of seeded keys, clicks, drags and resizes, with jobs finishing late and out of order.
//!
//! The keys are drawn from the tests' keymap, so a new key is pressed here without being named.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use cutline_app::state::Lane;
use cutline_core::policy::Counts;
use fastrand::Rng;

use super::harness::{Driver, preferences};
use crate::keys::{Binding, Keymap, NAMED_KEYS};
use crate::panel::Panel;
use crate::terminal::Message;

/// The bindings that end the program, stop it, or start another program.
const LEFT_OUT: [&str; 3] = ["quit", "suspend", "open_link"];
/// Letters that are in no binding, for prompts to take as text.
const UNBOUND_LETTERS: [char; 3] = ['9', 'é', '警'];
/// These keys are pressed more often than the rest, so that dialogs are answered and closed.
const FREQUENT_KEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [Enter, Enter, Esc, Esc, Esc, Tab, PageDown, Backspace, Down]
};
const MOUSE_KINDS: [MouseEventKind; 7] = {
    use MouseEventKind::*;
    const LEFT: MouseButton = MouseButton::Left;
    [Down(LEFT), Down(LEFT), Drag(LEFT), Drag(LEFT), Up(LEFT), ScrollDown, ScrollUp]
};

fn keymap() -> Keymap {
    preferences().keymap
}

/// Every row of the key table that may be pressed in a test.
fn bindings() -> Vec<Binding> {
    keymap().bindings().iter().filter(|binding| !LEFT_OUT.contains(&binding.name)).cloned().collect()
}

/// The key press that the table calls `name`.
fn key_named(name: &str) -> KeyEvent {
    if name == "shift-tab" {
        return KeyCode::BackTab.into();
    }
    for (prefix, modifier) in
        [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT), ("shift-", KeyModifiers::SHIFT)]
    {
        if let Some(rest) = name.strip_prefix(prefix) {
            let key = key_named(rest);
            return KeyEvent::new(key.code, key.modifiers | modifier);
        }
    }
    if let Some(&(code, _)) = NAMED_KEYS.iter().find(|(_, known)| *known == name) {
        return code.into();
    }
    match name.parse() {
        Ok(letter) => KeyCode::Char(letter).into(),
        Err(_) => KeyCode::F(name.strip_prefix('f').unwrap().parse().unwrap()).into(),
    }
}

fn keys_to_press() -> Vec<KeyEvent> {
    let mut keys: Vec<KeyEvent> =
        bindings().iter().flat_map(|binding| &binding.keys).map(|name| key_named(name)).collect();
    keys.extend(UNBOUND_LETTERS.map(|letter| KeyEvent::from(KeyCode::Char(letter))));
    keys
}

fn random_size(random: &mut Rng) -> (u16, u16) {
    match random.u8(..5) {
        0 => (1, 1),
        1 => (80, 24),
        2 => (40, 12),
        3 => (random.u16(1..200), random.u16(1..60)),
        _ => (random.u16(40..90), random.u16(12..30)),
    }
}

fn random_event(random: &mut Rng, keys: &[KeyEvent], driver: &mut Driver) -> Event {
    match random.u8(..20) {
        0 => {
            driver.size = random_size(random);
            Event::Resize(driver.size.0, driver.size.1)
        }
        1..7 => {
            // The pointer may lie a little outside the window, as it does in a drag.
            let column = random.u16(..driver.size.0 + 3);
            let row = random.u16(..driver.size.1 + 3);
            let kind = random.choice(MOUSE_KINDS).unwrap();
            Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
        }
        7..11 => Event::Key(random.choice(FREQUENT_KEYS).unwrap().into()),
        _ => Event::Key(*random.choice(keys).unwrap()),
    }
}

/// Runs some of the waiting jobs, in any order except that writes keep theirs.
fn finish_some_jobs(random: &mut Rng, driver: &mut Driver) {
    while !driver.jobs.is_empty() && random.u8(..4) > 0 {
        let mut index = random.usize(..driver.jobs.len());
        if driver.jobs[index].lane == Lane::Writes {
            index = driver.jobs.iter().position(|job| job.lane == Lane::Writes).unwrap();
        }
        driver.jobs.remove(index).run(&|| ());
    }
}

/// Sends random events, and then checks that the matrix still agrees with the decision on each item.
fn pester(mut driver: Driver, seed: u64, events: usize) {
    driver.app.confine_files_to(driver.folder.path());
    let keys = keys_to_press();
    let mut random = Rng::with_seed(seed);
    for _ in 0..events {
        let event = random_event(&mut random, &keys, &mut driver);
        driver.app.handle(Message::Input(event));
        if let Some(due) = driver.app.next_tick() {
            driver.app.tick(due);
        }
        finish_some_jobs(&mut random, &mut driver);
        driver.draw();
    }
    let evaluation = driver.settle().evaluation();
    let mut counted = Counts::default();
    for row in 0..evaluation.queue.len() {
        counted.add(evaluation.decider().outcome(row, evaluation.setting), evaluation.queue.weight_of(row));
    }
    assert_eq!(evaluation.figures().counts, counted);
}

#[test]
fn each_key_that_is_drawn_reaches_its_binding() {
    let keymap = keymap();
    for binding in bindings() {
        for name in &binding.keys {
            let action = keymap.action(binding.scope.home(Panel::Items), key_named(name));
            assert_eq!(action, Some(binding.action), "{name}");
        }
    }
}

#[test]
fn a_typed_name_cannot_lead_out_of_the_temporary_folder() {
    let elsewhere = tempfile::tempdir().unwrap();
    let outside = elsewhere.path().join("page.html");
    let mut driver = Driver::demo("alerts", Some(60));
    driver.app.confine_files_to(driver.folder.path());
    driver.keys(&format!("R{}\n", outside.display()));
    assert!(driver.folder.path().join("page.html").exists());
    assert!(!outside.exists());
}

#[test]
fn an_empty_queue() {
    pester(Driver::csv(""), 1, 1000);
}

#[test]
fn a_queue_of_one() {
    pester(Driver::csv("id,time,severity,score,truth\na,2026-03-01,low,5,tp\n"), 2, 1500);
}

#[test]
fn a_queue_with_holes() {
    pester(Driver::csv("id,severity,verdict,truth\na,low,close,tp\nb,?,,fp\n\"c,high\nd,low,close,\n"), 3, 1500);
}

#[test]
fn a_large_queue() {
    pester(Driver::demo("alerts", Some(3000)), 4, 1500);
}

#[test]
fn queues_under_the_other_models() {
    for (name, seed) in ["history", "memory", "screening", "messages"].into_iter().zip(5..) {
        pester(Driver::demo(name, Some(60)), seed, 500);
    }
}
