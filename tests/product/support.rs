//! A scratch folder in which to run `cutline`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_cutline");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Folder {
        let folder = Folder::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A shell in this folder, with `cutline` on its path and the fixtures at `$FIXTURES`.
    pub fn shell(&self, script: &str) -> Command {
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("PATH", path).env("FIXTURES", fixture("")).env("HOME", self.0.path()).env_remove("XDG_CONFIG_HOME");
        command
    }

    pub fn run(&self, script: &str) -> Ran {
        let output = self.shell(script).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Ran {
        assert_eq!(self.code, 0, "{}", self.err);
        self
    }

    /// The JSON that a successful run printed.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.ok().out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The matrix of `eval --json`: caught, noise, cleared, missed.
    #[track_caller]
    pub fn cells(self) -> [u64; 4] {
        let report = self.json();
        ["tp", "fp", "tn", "fn"].map(|cell| report["confusion"][cell].as_u64().unwrap())
    }

    #[track_caller]
    pub fn fails(&self, code: i32, naming: &str) {
        assert!(
            self.code == code && self.err.contains(naming),
            "exit {}, wanted {code} and '{naming}': {}",
            self.code,
            self.err
        );
    }
}
