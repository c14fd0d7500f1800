//! A signed-in IMAP connection that is made again whenever it is lost.

use std::cell::Cell;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use eyre::{Report, Result, bail, ensure, eyre};
use imap::Error;
use imap::types::Mailbox;

use crate::net::{self, Address, Auth, Options, Stream};

/// The limit on the answers to one step: the largest message that cutline reads, and some room.
const MOST_BYTES: u64 = 300 << 20;

/// The standard's codes for a fault that may pass, and the words of Microsoft 365 when it is busy.
const PASSING_FAULTS: [&str; 6] =
    ["[LIMIT]", "[UNAVAILABLE]", "[INUSE]", "[SERVERBUG]", "Server Unavailable", "authenticated but not connected"];

pub(crate) type Session = imap::Session<Limited>;

/// An account on an IMAP server. The connection is made when the first step needs it.
pub(crate) struct Server {
    pub address: Address,
    pub(crate) user: String,
    auth: Auth,
    options: Options,
    /// The open session, with the name and the state of the mailbox that it has selected.
    session: Option<(Session, Option<(String, Mailbox)>)>,
    /// How many more bytes the current step may read.
    allowance: Arc<AtomicU64>,
}

impl Server {
    pub(crate) fn new(address: Address, user: String, auth: Auth, options: Options) -> Server {
        Server { address, user, auth, options, session: None, allowance: Arc::default() }
    }

    /// Runs a step that only reads, with retries.
    pub(crate) fn read<T>(
        &mut self,
        mailbox: &str,
        step: impl Fn(&mut Session, &Mailbox) -> imap::Result<T>,
    ) -> Result<T> {
        self.options.retry.clone().run(|| self.once(mailbox, &step))
    }

    /// Runs a step once, with `mailbox` selected. A failure may be transient.
    pub(crate) fn once<T>(
        &mut self,
        mailbox: &str,
        step: impl Fn(&mut Session, &Mailbox) -> imap::Result<T>,
    ) -> Result<T> {
        self.allowance.store(MOST_BYTES, Relaxed);
        // The session is put back only after a success, since a failure may leave an answer half read.
        let (mut session, selected) = match self.session.take() {
            Some(kept) => kept,
            None => (self.sign_in()?, None),
        };
        let selected = match selected.filter(|(name, _)| name == mailbox) {
            Some((_, selected)) => selected,
            None => session.select(encoded(mailbox)).map_err(|error| self.failure(error, Some(mailbox)))?,
        };
        let done = step(&mut session, &selected).map_err(|error| self.failure(error, Some(mailbox)))?;
        session.take_all_unsolicited().for_each(drop);
        self.session = Some((session, Some((mailbox.to_owned(), selected))));
        Ok(done)
    }

    fn sign_in(&self) -> Result<Session> {
        let stream = Limited { stream: net::connect(&self.address, &self.options)?, allowance: self.allowance.clone() };
        let mut client = imap::Client::new(stream);
        let greeting = client.read_greeting().map_err(|error| self.failure(error, None))?;
        if greeting.starts_with(b"* BYE") {
            return Err(net::transient(format!("{} is turning connections away", self.address), None));
        }
        ensure!(greeting.starts_with(b"* "), "{} does not speak IMAP; check the port", self.address);
        let (mechanism, response) = match &self.auth {
            Auth::Basic { user, password } => ("PLAIN", format!("\0{user}\0{}", password.reveal())),
            Auth::Bearer(token) => ("XOAUTH2", self.xoauth2(token)),
            Auth::SignIn(sign_in) => ("XOAUTH2", self.xoauth2(&sign_in.token()?)),
            Auth::None | Auth::ApiKey(_) | Auth::AzureKey(_) => bail!("IMAP takes a password or a token"),
        };
        let signed_in = match &self.auth {
            // Every server has LOGIN, which takes only ASCII.
            Auth::Basic { user, password } if response.is_ascii() => client.login(user, password.reveal()),
            _ => client.authenticate(mechanism, &Once(Cell::new(response))),
        };
        signed_in.map_err(|(error, _)| self.failure(error, None))
    }

    /// The response that signs in with a token.
    fn xoauth2(&self, token: &net::Secret) -> String {
        format!("user={}\x01auth=Bearer {}\x01\x01", self.user, token.reveal())
    }

    /// The error for a step in `mailbox`, or for signing in when there is no mailbox yet.
    fn failure(&self, error: Error, mailbox: Option<&str>) -> Report {
        let said = match &error {
            Error::No(no) => no.information.clone(),
            Error::Bad(bad) => bad.information.clone(),
            Error::Io(error) if error.kind() == io::ErrorKind::WouldBlock => "it timed out".to_owned(),
            Error::Io(error) => error.to_string(),
            Error::Bye(bye) => bye.information.clone(),
            Error::ConnectionLost => "the connection was lost".to_owned(),
            _ => "the answer could not be read".to_owned(),
        };
        let may_pass = match &error {
            Error::No(_) | Error::Bad(_) => PASSING_FAULTS.iter().any(|words| said.contains(words)),
            Error::Io(error) => error.kind() != io::ErrorKind::FileTooLarge,
            other => matches!(other, Error::Bye(_) | Error::ConnectionLost),
        };
        let step = mailbox.map_or("signing in".to_owned(), |mailbox| format!("the mailbox {mailbox}"));
        let message = format!("{} failed at {step} ({})", self.address, self.auth.quote(&said));
        match mailbox {
            _ if said.to_lowercase().contains("throttled") => net::rate_limit(message, net::wait::in_words(&said)),
            _ if may_pass => net::transient(message, None),
            None => net::refusal(401, format!("{message}; {}", self.auth.remedy())),
            Some(_) => eyre!(message),
        }
    }
}

/// Gives its response to the first challenge only. A second challenge is an error report, which wants an empty answer.
struct Once(Cell<String>);

impl imap::Authenticator for Once {
    type Response = String;

    fn process(&self, _: &[u8]) -> String {
        self.0.take()
    }
}

/// A stream that fails when its allowance is spent, because the IMAP client holds an answer whole, however long it goes
/// on.
pub(crate) struct Limited {
    stream: Box<dyn Stream>,
    allowance: Arc<AtomicU64>,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        let Some(left) = self.allowance.load(Relaxed).checked_sub(read as u64) else {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("its answer is over {} MiB", MOST_BYTES >> 20),
            ));
        };
        self.allowance.store(left, Relaxed);
        Ok(read)
    }
}

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// A mailbox's name in IMAP's modified UTF-7.
pub(crate) fn encoded(name: &str) -> String {
    let units: Vec<u16> = name.encode_utf16().collect();
    units.chunk_by(|one, next| (*one < 0x80) == (*next < 0x80)).map(encoded_run).collect()
}

/// Encodes a run of UTF-16 units that are either all ASCII or all beyond it.
fn encoded_run(units: &[u16]) -> String {
    if units[0] < 0x80 {
        return String::from_utf16_lossy(units).replace('&', "&-");
    }
    let bytes: Vec<u8> = units.iter().flat_map(|unit| unit.to_be_bytes()).collect();
    format!("&{}-", BASE64_STANDARD_NO_PAD.encode(bytes).replace('/', ","))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mailbox_name_is_encoded_as_imap_wants_it() {
        assert_eq!(["Entwürfe", "R&D", "台北"].map(super::encoded), ["Entw&APw-rfe", "R&-D", "&U,BTFw-"]);
    }
}
