//! Consoles on loopback, with synthetic alerts. They share one state, so that one test can run against every kind.

mod command;
mod github;
mod http;
mod imap;
mod jira;
mod microsoft;
mod openapi;
mod search;

use std::io::{BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard};

pub use http::{Request, Response};

pub const SECRET: &str = "made-up/secret+1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Github,
    Opensearch,
    Elastic,
    Sentinel,
    Defender,
    Imap,
    /// IMAP with the habits of Microsoft 365.
    Exchange,
    Dependabot,
    Issues,
    Jira,
    JiraDataCenter,
    Command,
}

impl Kind {
    pub fn is_mail(self) -> bool {
        matches!(self, Kind::Imap | Kind::Exchange)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alert {
    pub number: u64,
    pub is_severe: bool,
    pub is_closed: bool,
    /// In the console's own words.
    pub reason: Option<String>,
    pub comments: Vec<String>,
    pub assignee: Option<String>,
    pub revision: u64,
}

impl Alert {
    /// Two alerts share each day, so that paging by time meets ties.
    fn time(&self) -> String {
        format!("2026-03-{:02}T09:00:00Z", self.number.div_ceil(2))
    }

    fn time_of_update(&self) -> String {
        format!("2026-04-01T09:00:{:02}Z", self.revision)
    }

    fn severity(&self) -> &'static str {
        if self.is_severe { "high" } else { "low" }
    }
}

#[derive(Clone, Default)]
pub struct State {
    pub alerts: Vec<Alert>,
    /// Every change that a request made, such as `close 3`.
    pub writes: Vec<String>,
    pub requests: usize,
    /// Only the latest one's token is good.
    pub sign_ins: u32,
    /// The time of every comment and closure.
    now: jiff::Timestamp,
    /// What a scroll has yet to send, and the size of its pages.
    scroll: (Vec<serde_json::Value>, usize, usize),
}

impl State {
    pub fn alert(&mut self, number: u64) -> &mut Alert {
        self.find(number).unwrap()
    }

    fn find(&mut self, number: u64) -> Option<&mut Alert> {
        self.alerts.iter_mut().find(|alert| alert.number == number)
    }

    /// As a person would change it.
    pub fn edit(&mut self, number: u64, change: impl FnOnce(&mut Alert)) {
        change(self.alert(number));
        self.alert(number).revision += 1;
    }

    fn set_closed(&mut self, number: u64, is_closed: bool, reason: Option<&str>) {
        self.edit(number, |alert| (alert.is_closed, alert.reason) = (is_closed, reason.map(String::from)));
        self.writes.push(format!("{} {number}", if is_closed { "close" } else { "reopen" }));
    }

    fn comment(&mut self, number: u64, comment: &str) {
        self.edit(number, |alert| alert.comments.push(comment.to_owned()));
        self.writes.push(format!("comment {number}"));
    }

    /// The writes but for comments.
    pub fn changes(&self) -> Vec<&str> {
        self.writes.iter().map(String::as_str).filter(|write| !write.starts_with("comment")).collect()
    }
}

pub enum Fault {
    Answer(Response),
    /// The request is carried out, and its answer changed.
    Garble(Box<dyn FnOnce(&mut Response) + Send>),
    /// No answer comes. The sender is told, and the connection stays until the client goes; without one it is dropped.
    Silence {
        takes_effect: bool,
        tell: Option<Sender<()>>,
    },
}

type Hook = Box<dyn FnMut(&Request, &mut State) -> Option<Fault> + Send>;

struct Shared {
    kind: Kind,
    url: String,
    state: Mutex<State>,
    hook: Mutex<Hook>,
}

impl Shared {
    /// `None` when the connection is to end.
    fn exchange(
        &self,
        request: &Request,
        client: &mut impl Read,
        serve: impl FnOnce(&mut State) -> Response,
    ) -> Option<Response> {
        let mut state = self.state.lock().unwrap();
        state.requests += 1;
        let fault = self.hook.lock().unwrap()(request, &mut state);
        match fault {
            None => Some(serve(&mut state)),
            Some(Fault::Answer(response)) => Some(response),
            Some(Fault::Garble(garble)) => {
                let mut response = serve(&mut state);
                garble(&mut response);
                Some(response)
            }
            Some(Fault::Silence { takes_effect, tell }) => {
                if takes_effect {
                    serve(&mut state);
                }
                drop(state);
                _ = tell?.send(());
                _ = client.read(&mut [0]);
                None
            }
        }
    }
}

pub struct StandIn(Arc<Shared>);

impl StandIn {
    /// With seven open alerts of low severity.
    pub fn start(kind: Kind) -> StandIn {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{}://{}", if kind.is_mail() { "imap" } else { "http" }, listener.local_addr().unwrap());
        let alerts = (1..=7).map(|number| Alert { number, ..Alert::default() }).collect();
        let state = Mutex::new(State { alerts, now: jiff::Timestamp::now(), ..State::default() });
        let shared = Arc::new(Shared { kind, url, state, hook: Mutex::new(Box::new(|_, _| None)) });
        let for_listener = shared.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = for_listener.clone();
                stream.set_nodelay(true).unwrap();
                let converse: fn(&Shared, BufReader<TcpStream>) -> Option<()> =
                    if kind.is_mail() { imap::converse } else { http::converse };
                std::thread::spawn(move || converse(&shared, BufReader::new(stream)));
            }
        });
        StandIn(shared)
    }

    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// It panics once a request has broken the vendor's rules, since that poisons the lock.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().expect("a request or an answer broke the specification")
    }

    /// `hook` sees each request first.
    pub fn on_request(&self, hook: impl FnMut(&Request, &mut State) -> Option<Fault> + Send + 'static) {
        *self.0.hook.lock().unwrap() = Box::new(hook);
    }

    pub fn mend(&self) {
        self.on_request(|_, _| None);
    }

    /// The source file. Every address in it is this stand-in's.
    pub fn source(&self) -> String {
        let kind = self.0.kind;
        let url = self.url();
        let sign_in = format!("tenant = 'acme'\nclient_id = 'app'\nclient_secret_env = 'SECRET'\nlogin_url = '{url}'");
        let own = match kind {
            Kind::Github | Kind::Dependabot | Kind::Issues => {
                "repository = 'acme/shop'\ntoken_env = 'SECRET'".to_owned()
            }
            Kind::Opensearch => {
                "index = 'alerts-*'\nclosed_when = 'status == closed'\nuser = 'ann'\npassword_env = 'SECRET'".to_owned()
            }
            Kind::Elastic => "space = 'soc'\napi_key_env = 'SECRET'".to_owned(),
            Kind::Sentinel => format!("subscription = 's'\nresource_group = 'g'\nworkspace = 'w'\n{sign_in}"),
            Kind::Defender => sign_in,
            Kind::Imap => "user = 'ann'\npassword_env = 'SECRET'\nmove_to = 'Done'".to_owned(),
            Kind::Exchange => {
                "user = 'ann'\npassword_env = 'SECRET'\nmove_to = 'Done'\ndismiss_to = 'Dismissed'".to_owned()
            }
            Kind::Jira => "project = 'HELP'\nuser = 'ann'\ntoken_env = 'SECRET'".to_owned(),
            Kind::JiraDataCenter => "project = 'HELP'\ntoken_env = 'SECRET'".to_owned(),
            Kind::Command => {
                let port = url.rsplit(':').next().unwrap();
                return format!(
                    "kind = 'command'\nretries = 2\nrun = ['bash', '-c', '''{}''', '{port}']\n",
                    command::PROGRAM
                );
            }
        };
        let name = match kind {
            Kind::Exchange => "imap".to_owned(),
            Kind::Issues => "github-issues".to_owned(),
            Kind::JiraDataCenter => "jira".to_owned(),
            _ => format!("{kind:?}"),
        };
        format!("kind = '{name}'\nurl = '{url}'\npage_size = 3\npause = 0\nretries = 2\n{own}\n")
    }
}
