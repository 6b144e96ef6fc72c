//! The simulator's side. It serves one client at a time, and time stands still without one.

use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use headland_model::time::Nanos;
use subtle::ConstantTimeEq;

use super::frame::{self, Frame, Hello, Kind, ServerMessage, VERSION};
use super::socket::{Socket, TIMEOUT, cause};
use crate::backend::{Backend, LocalBackend};
use crate::error::{BadInput, Error, Result};
use crate::outlet::{Outlet, Payload};
use crate::parameters::Values;
use crate::protocol::Event;
use crate::scenario::Scenario;

/// Connections that have not said hello yet.
const MAX_CALLERS: usize = 32;
const MAX_TIMEOUT_S: f64 = 3600.0;
/// The longest that the loop sleeps.
const NAP: Duration = Duration::from_millis(20);
/// While steps are due, what they publish leaves this often.
const FLUSH_PERIOD: Duration = Duration::from_millis(1);
/// So that a flood of frames cannot keep the simulation from stepping.
const FRAMES_PER_STEP: usize = 256;

/// What the server's user grants.
pub struct Terms {
    /// Where to listen, as HOST:PORT.
    pub address: String,
    /// What a client must give. Beyond loopback there must be one.
    pub token: Option<String>,
    /// Folders whose files a client may name, besides the scenario's own files.
    pub readable: Vec<PathBuf>,
    /// Folders in which a client may save snapshots, and read too.
    pub writable: Vec<PathBuf>,
    /// The environment variables that a client's xacro may read.
    pub variables: Vec<String>,
}

/// `headland serve`: a session for one client at a time.
pub struct Server {
    address: SocketAddr,
    callers: Receiver<(SocketAddr, io::Result<Caller>)>,
    scenario: Scenario,
    writable: Vec<PathBuf>,
    backend: LocalBackend,
    /// Those that the backend was started with.
    parameters: Values,
    /// A client has had the run that the backend holds.
    is_begun: bool,
}

struct Caller {
    socket: Socket,
    parameters: Values,
}

/// The connection as the session's outlet.
struct Connection<'a> {
    socket: Socket,
    log: &'a dyn Fn(&Event),
    /// The run is over, perhaps with an error.
    end: Option<Option<String>>,
}

impl Outlet for Connection<'_> {
    fn deliver(&mut self, topic: usize, time: Nanos, payload: Payload) -> Result<()> {
        let cdr = payload.into_cdr();
        self.socket
            .send(Kind::Published, &[&(topic as u32).to_le_bytes(), &time.to_le_bytes(), cdr]);
        Ok(())
    }

    fn event(&mut self, event: Event) -> Result<()> {
        (self.log)(&event);
        if let Event::End { error, ruling, .. } = &event {
            self.end = Some(ruling.as_ref().map_or(error.clone(), |it| it.failure()));
        }
        self.socket.send_json(&event);
        Ok(())
    }
}

impl Server {
    /// Loads the scenario and listens. From here on, this process reads only what `terms` grant.
    pub fn open(scenario: Scenario, terms: Terms) -> Result<Server> {
        let Terms { address, token, readable, writable, variables } = terms;
        let refused = |cause: String| BadInput::new(format!("cannot listen on {address}: {cause}"));
        let addresses = address.to_socket_addrs().map_err(|error| refused(error.to_string()))?;
        let addresses: Vec<SocketAddr> = addresses.collect();
        if token.is_none() && addresses.iter().any(|it| !it.ip().is_loopback()) {
            let cause = "beyond loopback a token is needed, in HEADLAND_TOKEN or --token-file";
            return Err(refused(cause.into()).into());
        }
        let folders = [readable, writable.clone()].concat();
        if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
            return Err(BadInput::new(format!("`{}` is not a folder", missing.display())).into());
        }
        let start = || LocalBackend::new(scenario.clone(), Values::new());
        let backend = headland_formats::fence::close_after(&folders, &variables, start)?;
        let backend = backend.writing_only_in(writable.clone());
        let listener = TcpListener::bind(&*addresses).map_err(|it| refused(it.to_string()))?;
        let address = listener.local_addr().map_err(|it| refused(it.to_string()))?;
        let (sender, callers) = channel();
        std::thread::spawn(move || accept(&listener, Arc::new(token), &sender));
        Ok(Server {
            address,
            callers,
            scenario,
            writable,
            backend,
            parameters: Values::new(),
            is_begun: false,
        })
    }

    /// Where it listens, with the port that it got.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the run ends or `stop` is set.
    pub fn serve(mut self, stop: &AtomicBool, log: &dyn Fn(&Event)) -> Result<()> {
        while !stop.load(Ordering::Relaxed) {
            let Some((peer, Caller { mut socket, parameters })) = self.next_caller(NAP, log) else {
                continue;
            };
            if let Err(error) = self.configure(parameters) {
                log(&Event::Warning(format!("{peer} was refused: {error}")));
                say_goodbye(socket, error.to_string(), true);
                continue;
            }
            let is_resumed = std::mem::replace(&mut self.is_begun, true);
            socket.send_json(&ServerMessage::Welcome { version: VERSION, is_resumed });
            log(&Event::Info(format!("{peer} is connected")));
            self.backend.greet();
            let mut connection = Connection { socket, log, end: None };
            match self.host(&mut connection, stop) {
                _ if connection.end.is_some() => {}
                Err(Error::Connection(error)) => {
                    let cause = cause(&error);
                    log(&Event::Warning(format!("lost {peer}: {cause}; the robots stop")));
                    self.backend.abandon();
                    say_goodbye(connection.socket, cause, false);
                    continue;
                }
                outcome => outcome?,
            }
            connection.socket.close();
            return connection.end.flatten().map_or(Ok(()), |error| Err(Error::Ended(error)));
        }
        Ok(())
    }

    fn next_caller(&self, wait: Duration, log: &dyn Fn(&Event)) -> Option<(SocketAddr, Caller)> {
        let (peer, caller) = self.callers.recv_timeout(wait).ok()?;
        let refused =
            |error: &_| log(&Event::Warning(format!("{peer} was refused: {}", cause(error))));
        Some((peer, caller.inspect_err(refused).ok()?))
    }

    /// A client with the last one's parameters goes on with its run. Others start a new one.
    fn configure(&mut self, parameters: Values) -> Result<()> {
        if parameters != self.parameters {
            let backend = LocalBackend::new(self.scenario.clone(), parameters.clone())?;
            self.backend = backend.writing_only_in(self.writable.clone());
            self.parameters = parameters;
            self.is_begun = false;
        }
        Ok(())
    }

    fn host(&mut self, connection: &mut Connection, stop: &AtomicBool) -> Result<()> {
        let mut next_flush = Instant::now();
        while connection.end.is_none() && !stop.load(Ordering::Relaxed) {
            let mut wait = self.backend.advance(connection)?.min(NAP);
            if wait.is_zero() && Instant::now() < next_flush {
                continue;
            }
            connection.socket.flush();
            for _ in 0..FRAMES_PER_STEP {
                let frame = connection.socket.receive(std::mem::take(&mut wait));
                let Some(frame) = frame.map_err(Error::Connection)? else { break };
                self.take(&frame, connection)?;
            }
            if let Some((_, Caller { socket, .. })) =
                self.next_caller(Duration::ZERO, connection.log)
            {
                say_goodbye(socket, "the server has another client".into(), false);
            }
            next_flush = Instant::now() + FLUSH_PERIOD;
        }
        Ok(())
    }

    fn take(&mut self, frame: &Frame, connection: &mut Connection) -> Result<()> {
        if frame.kind == Kind::Received {
            let (topic, message) = frame.received().map_err(Error::Connection)?;
            self.backend.receive(topic, message);
        } else {
            let answer = self.backend.call(frame.json().map_err(Error::Connection)?, connection)?;
            connection
                .socket
                .send_json(&answer.map_or_else(ServerMessage::Refusal, ServerMessage::Reply));
            connection.socket.flush();
        }
        Ok(())
    }
}

/// On a thread of its own, since the other side may never read it.
fn say_goodbye(mut socket: Socket, message: String, is_final: bool) {
    std::thread::spawn(move || {
        socket.send_json(&ServerMessage::Goodbye { message, is_final });
        socket.close();
    });
}

fn accept(
    listener: &TcpListener,
    token: Arc<Option<String>>,
    callers: &Sender<(SocketAddr, io::Result<Caller>)>,
) {
    loop {
        let Ok((stream, peer)) = listener.accept() else {
            std::thread::sleep(NAP);
            continue;
        };
        // Each greeting thread holds the token.
        if Arc::strong_count(&token) <= MAX_CALLERS {
            let (token, callers) = (token.clone(), callers.clone());
            std::thread::spawn(move || {
                callers.send((peer, greet(stream, token.as_deref()))).is_ok()
            });
        }
    }
}

/// A stream that can be read until a moment, however slowly its bytes come.
struct Until<'a>(&'a TcpStream, Instant);

impl io::Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.1.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        self.0.set_read_timeout(Some(left))?;
        self.0.read(buffer)
    }
}

fn greet(stream: TcpStream, token: Option<&str>) -> io::Result<Caller> {
    let first = Frame::read(&mut Until(&stream, Instant::now() + TIMEOUT), frame::MAX_HELLO_BYTES);
    let checked = first.and_then(|frame| frame.json()).and_then(|hello: Hello| {
        let is_token = |token: &str| bool::from(token.as_bytes().ct_eq(hello.token.as_bytes()));
        let timeout_s = hello.timeout_s.unwrap_or(TIMEOUT.as_secs_f64());
        Err(io::Error::other(if hello.version != VERSION {
            format!("the server speaks version {VERSION} of the protocol, not {}", hello.version)
        } else if !token.is_none_or(is_token) {
            "the token is missing or wrong".into()
        } else if !(0.5..=MAX_TIMEOUT_S).contains(&timeout_s) {
            format!("timeout_s must be from 0.5 to {MAX_TIMEOUT_S}")
        } else {
            return Ok((hello.parameters, Duration::from_secs_f64(timeout_s)));
        }))
    });
    match checked {
        Ok((parameters, timeout)) => Ok(Caller {
            socket: Socket::new(stream, timeout, frame::MAX_CLIENT_BYTES)?,
            parameters,
        }),
        Err(error) => {
            let mut socket = Socket::new(stream, TIMEOUT, frame::MAX_HELLO_BYTES)?;
            let is_final =
                matches!(error.kind(), io::ErrorKind::Other | io::ErrorKind::InvalidData);
            socket.send_json(&ServerMessage::Goodbye { message: cause(&error), is_final });
            socket.close();
            Err(error)
        }
    }
}
