//! Thousands of seeded keys, clicks, drags and resizes, with jobs finishing late and out of order.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use cutline_app::state::Lane;
use fastrand::Rng;

use super::harness::Driver;
use crate::terminal::Message;

fn random_event(random: &mut Rng, driver: &mut Driver) -> Event {
    const LETTERS: &str = "hl,.BF[]{}cmoOpPTMDAjkgGd/fsSzy axnrbuU0123456!i@t?é警vv:#JKeC>~";
    const CODES: [KeyCode; 9] = {
        use KeyCode::*;
        [Enter, Enter, Esc, Esc, Esc, Tab, PageDown, Backspace, Down]
    };
    const KINDS: [MouseEventKind; 7] = {
        use MouseEventKind::*;
        const LEFT: MouseButton = MouseButton::Left;
        [Down(LEFT), Down(LEFT), Drag(LEFT), Drag(LEFT), Up(LEFT), ScrollDown, ScrollUp]
    };
    match random.u8(..20) {
        0 => {
            driver.size = [
                (1, 1),
                (80, 24),
                (40, 12),
                (random.u16(1..200), random.u16(1..60)),
                (random.u16(40..90), random.u16(12..30)),
            ][random.usize(..5)];
            Event::Resize(driver.size.0, driver.size.1)
        }
        1..7 => {
            let column = random.u16(..driver.size.0 + 3);
            let row = random.u16(..driver.size.1 + 3);
            Event::Mouse(MouseEvent {
                kind: KINDS[random.usize(..KINDS.len())],
                column,
                row,
                modifiers: KeyModifiers::NONE,
            })
        }
        7..11 => Event::Key(CODES[random.usize(..CODES.len())].into()),
        _ => Event::Key(KeyCode::Char(random.choice(LETTERS.chars().collect::<Vec<_>>()).unwrap()).into()),
    }
}

fn pester(mut driver: Driver, seed: u64, events: usize) {
    let mut random = Rng::with_seed(seed);
    for _ in 0..events {
        let event = random_event(&mut random, &mut driver);
        driver.app.handle(Message::Input(event));
        driver.app.next_tick().inspect(|&due| driver.app.tick(due));
        while !driver.jobs.is_empty() && random.u8(..4) > 0 {
            let index = random.usize(..driver.jobs.len());
            let first_write = driver.jobs.iter().position(|job| job.lane == Lane::Writes);
            let index = first_write.filter(|_| driver.jobs[index].lane == Lane::Writes).unwrap_or(index);
            driver.jobs.remove(index).run(&|| ());
        }
        driver.draw();
        // Those would land in the working folder.
        driver.jobs.retain(|job| job.name != "save");
    }
    let evaluation = driver.settle().evaluation();
    let mut counted = cutline_core::policy::Counts::default();
    (0..evaluation.queue.len()).for_each(|row| {
        counted.add(evaluation.decider().outcome(row, evaluation.setting), evaluation.queue.weight_of(row))
    });
    assert_eq!(evaluation.figures().counts, counted);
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
