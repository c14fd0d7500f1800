//! Drives the state with no screen, and with jobs that finish in any order.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_core::mapping::FieldNames;
use cutline_core::policy::{Bar, Counts, Goals, Outcome, Setting};
use cutline_core::queue::Role;
use cutline_engine::dataset::{Mode, OutputKind, PolicyFile, QueueLoader, Request, load_model};
use cutline_engine::store::Judgement::{Benign, Real};
use cutline_read::Input;

use super::*;

const MODEL: &str = "name = \"own\"\nrange = [0, 100]\n[[signal]]\nname = \"risk\"\nweight = 50\n";

fn csv_row(n: u32) -> String {
    format!("i{n},{},{},fp\n", f64::from(n) / 1000.0, if n >= 900 { "tp" } else { "fp" })
}

/// A state whose jobs wait until the test runs them.
struct Sitting {
    state: TriageState,
    waiting: Vec<Job>,
    folder: tempfile::TempDir,
}

impl Sitting {
    /// 1,000 items scored from 0 to 49.95, of which the top 100 are real.
    fn open() -> Sitting {
        let folder = tempfile::tempdir().unwrap();
        let queue = folder.path().join("q.csv");
        let model = folder.path().join("own.toml");

        std::fs::write(&queue, format!("id,risk,truth,other\n{}", (0..1000).map(csv_row).collect::<String>())).unwrap();
        std::fs::write(&model, MODEL).unwrap();
        let request = Request {
            inputs: vec![Input::Path(queue)],
            model: Some(Arc::new(load_model(model.to_str().unwrap()).unwrap())),
            model_path: Some(model),
            mode: Mode::MEASURE,
            ..Request::default()
        };
        let mut sitting = Sitting { state: TriageState::new(request, false).unwrap(), waiting: Vec::new(), folder };
        sitting.settle();
        sitting
    }

    fn ask(&mut self, command: Command) -> &mut Sitting {
        self.state.execute(command);
        self.collect()
    }

    fn collect(&mut self) -> &mut Sitting {
        self.waiting.extend(self.state.take_jobs().into_iter().filter(|job| job.name != "watch"));
        self
    }

    fn finish(&mut self, index: usize) -> &mut Sitting {
        self.waiting.remove(index).run(&|| ());
        self.state.receive();
        self.collect()
    }

    fn finish_newest(&mut self) -> &mut Sitting {
        self.finish(self.waiting.len() - 1)
    }

    fn settle(&mut self) -> &mut Sitting {
        while !self.collect().waiting.is_empty() {
            self.finish(0);
        }
        self
    }

    fn set_bar(&mut self, bar: f64) -> &mut Sitting {
        self.ask(Command::Set(Setting { bar: Bar::At(bar), ..self.state.setting() }))
    }

    fn load_with_truth(&mut self, field: &str) -> &mut Sitting {
        let mut request = Request::clone(&self.state.evaluation().request);
        request.read_options.mapping.fields.insert(Role::Truth, FieldNames::One(field.to_owned()));
        self.ask(Command::Load(request.into(), LoadReason::Mapping))
    }

    fn save_policy(&mut self, replace: bool) -> PathBuf {
        let path = self.folder.path().join("p.toml");
        let evaluation = self.state.settled().unwrap().clone();
        let writer = FileWriter::new(OutputKind::Policy, move |output| {
            PolicyFile::of(&evaluation).write(output).map(|()| String::new())
        });
        self.state.take_events();
        self.ask(Command::Save { path: path.clone(), writer, replace }).settle();
        path
    }

    fn score_of_500(&self) -> f64 {
        self.state.evaluation().queue.score_of(500).unwrap()
    }

    /// The matrix, once it is known to agree with the decision of every row.
    #[track_caller]
    fn counts(&self) -> Counts {
        let evaluation = self.state.evaluation();
        let mut counted = Counts::default();
        for row in 0..evaluation.queue.len() {
            counted.add(evaluation.decider().outcome(row, evaluation.setting), 1);
        }
        assert_eq!(evaluation.figures().counts, counted);
        counted
    }

    #[track_caller]
    fn real(&self) -> u64 {
        self.counts().of(Outcome::Caught) + self.counts().of(Outcome::Missed)
    }
}

#[test]
fn a_queue_is_tuned_reviewed_and_saved() {
    let mut sitting = Sitting::open();
    sitting.ask(Command::SetGoals(Goals { max_miss: 0.1, ..Goals::default() }));
    let evaluation = sitting.state.evaluation();
    let bar = evaluation.best_bar(evaluation.setting.floor).unwrap();
    assert_eq!(sitting.set_bar(bar.value().unwrap()).counts().of(Outcome::Cleared), 900);
    sitting.ask(Command::Review(vec![1, 2], Real)).ask(Command::Review(vec![3], Real)).ask(Command::Undo).settle();
    assert_eq!((sitting.counts().of(Outcome::Missed), sitting.state.reviews().today()), (2, 2));

    let path = sitting.save_policy(false);
    let inputs = sitting.state.evaluation().request.inputs.clone();
    let again = QueueLoader::new(Request { inputs, ..PolicyFile::read(&path).unwrap() }).unwrap();
    let again = again.load(|_| Ok(())).unwrap();
    assert_eq!((again.figures(), again.goals.max_miss_edited), (sitting.state.evaluation().figures(), true));

    let saved = std::fs::read_to_string(&path).unwrap();
    sitting.set_bar(1.0).save_policy(false);
    assert!(matches!(sitting.state.take_events()[..], [Event::FileExists(..)]));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), saved);
    assert_ne!(std::fs::read_to_string(sitting.save_policy(true)).unwrap(), saved);
}

#[test]
fn an_older_rescoring_never_replaces_a_newer_one() {
    let mut sitting = Sitting::open();
    sitting.ask(Command::TurnKnob(0, 20.0)).ask(Command::TurnKnob(0, 80.0));
    assert!(sitting.state.settled().is_err());
    assert_eq!(sitting.finish_newest().settle().score_of_500(), 40.0);
    assert!(sitting.state.settled().is_ok());
}

#[test]
fn what_the_user_did_during_a_rescoring_is_kept() {
    let mut sitting = Sitting::open();
    sitting.ask(Command::TurnKnob(0, 100.0)).set_bar(10.0).ask(Command::Review(vec![5], Real)).finish_newest().settle();
    assert_eq!((sitting.score_of_500(), sitting.state.setting().bar), (50.0, Bar::At(10.0)));
    assert_eq!(sitting.counts().of(Outcome::Missed), 1);
}

#[test]
fn scores_of_the_unedited_model_do_not_bring_the_certificate_back() {
    let mut sitting = Sitting::open();
    sitting.ask(Command::Review((0..300).collect(), Real)).finish(0).ask(Command::TurnKnob(0, 80.0)).finish(0);
    assert!(sitting.score_of_500() == 25.0 && sitting.state.evaluation().evidence.is_voided());
}

#[test]
fn an_older_load_never_replaces_a_newer_one() {
    let mut sitting = Sitting::open();
    assert_eq!(sitting.load_with_truth("truth").load_with_truth("other").finish_newest().settle().real(), 0);
    assert_eq!(sitting.state.loading().loader().unwrap().reader.roles()[&Role::Truth], "other");
}

#[test]
fn a_rescoring_of_the_last_reading_is_done_again_on_the_new_one() {
    let mut sitting = Sitting::open();
    sitting.ask(Command::TurnKnob(0, 80.0)).load_with_truth("other").finish_newest();
    assert_eq!((sitting.finish(0).real(), sitting.settle().score_of_500(), sitting.real()), (0, 40.0, 0));
}

#[test]
fn a_broken_model_file_keeps_the_last_good_model() {
    let mut sitting = Sitting::open();
    for text in [&MODEL.replace("50", "20"), "name = 3"] {
        std::fs::write(sitting.folder.path().join("own.toml"), text).unwrap();
        assert_eq!(sitting.ask(Command::ReloadModelFile).settle().score_of_500(), 10.0);
    }
    assert!(sitting.state.warnings().next().unwrap().text.contains("last good model"));
}

fn request(derived: &mut Derived<char, i32>, state: &TriageState, key: char, value: i32) -> Option<Job> {
    derived.request(state, Topic::Setting, key, || move || Ok(value))
}

#[test]
fn a_derived_value_is_the_newest_for_the_key_that_is_wanted() {
    let mut sitting = Sitting::open();
    let mut derived = Derived::new("test", Lane::Newest);
    let other = request(&mut derived, &sitting.state, 'a', 1);
    let old = request(&mut derived, &sitting.state, 'b', 2);
    assert!(request(&mut derived, &sitting.state, 'b', 3).is_none());
    let new = request(&mut derived, &sitting.set_bar(3.0).state, 'b', 4);
    for job in [new, old, other] {
        job.unwrap().run(&|| ());
    }
    assert!(derived.receive(&sitting.state).unwrap() && !derived.is_pending());
    assert_eq!(derived.get(), Some(&4));
}

#[test]
fn any_order_of_jobs_ends_in_the_same_figures() {
    for seed in 0..6 {
        let mut sitting = Sitting::open();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut is_real: Vec<bool> = (0..1000).map(|row| row >= 900).collect();
        let mut weight: f64 = 50.0;
        for _ in 0..25 {
            match random.u8(..6) {
                0 => _ = sitting.load_with_truth("truth"),
                1 | 2 => {
                    weight = f64::from(random.u8(1..50) * 2);
                    sitting.ask(Command::TurnKnob(0, weight));
                }
                _ => {
                    let first = random.usize(..700);
                    let real = random.bool();
                    let rows = first..first + [1, 120, 300][random.usize(..3)];
                    is_real[rows.clone()].fill(real);
                    sitting.ask(Command::Review(rows.collect(), if real { Real } else { Benign }));
                }
            }
            while !sitting.waiting.is_empty() && random.bool() {
                let index = random.usize(..sitting.waiting.len());
                let first_write = sitting.waiting.iter().position(|job| job.lane == Lane::Writes);
                sitting.finish(first_write.filter(|_| sitting.waiting[index].lane == Lane::Writes).unwrap_or(index));
            }
        }
        let real = is_real.iter().filter(|&&real| real).count() as u64;
        assert_eq!((sitting.settle().real(), sitting.score_of_500()), (real, weight / 2.0), "seed {seed}");
    }
}
