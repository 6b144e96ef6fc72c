//! Serves the page's files, and passes its calls to the simulation's loop.

use std::io::{self, BufReader};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use serde::Deserialize;

use super::frame::{Frame, Wish};
use super::http::{Request, Response};
use super::teleop::Stick;

const MOST_CONNECTIONS: usize = 64;
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) enum Call {
    Frame(Wish, SyncSender<Frame>),
    Drive(Stick),
    Act(Action),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Pause,
    Resume,
    Step,
    Reset,
    /// The page is open, but hidden.
    Stay,
}

pub(super) struct PageServer {
    pub address: SocketAddr,
    is_closed: Arc<AtomicBool>,
}

impl PageServer {
    pub(super) fn start(port: u16) -> io::Result<(PageServer, Receiver<Call>)> {
        let inherited = (port == 0).then(inherited).flatten();
        let listener =
            inherited.map_or_else(|| TcpListener::bind((Ipv4Addr::LOCALHOST, port)), Ok)?;
        let server = PageServer { address: listener.local_addr()?, is_closed: Arc::default() };
        let ((sender, calls), is_closed) =
            (sync_channel(MOST_CONNECTIONS), server.is_closed.clone());
        std::thread::Builder::new().name("view".into()).spawn(move || {
            let sender = Arc::new(sender);
            let streams = listener.incoming().take_while(|_| !is_closed.load(Ordering::Relaxed));
            for stream in
                streams.flatten().filter(|_| Arc::strong_count(&sender) <= MOST_CONNECTIONS)
            {
                let sender = sender.clone();
                // A connection that fails concerns only its client.
                drop(std::thread::Builder::new().spawn(move || converse(&stream, &sender)));
            }
        })?;
        Ok((server, calls))
    }
}

impl Drop for PageServer {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // Wakes the thread that waits for a connection.
        drop(TcpStream::connect(self.address));
    }
}

/// Standard input, if it is a socket that listens on loopback.
#[cfg(unix)]
fn inherited() -> Option<TcpListener> {
    let socket = TcpStream::from(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok()?);
    let listens = socket.local_addr().ok()?.ip().is_loopback() && socket.peer_addr().is_err();
    listens.then(|| std::os::fd::OwnedFd::from(socket).into())
}

#[cfg(not(unix))]
fn inherited() -> Option<TcpListener> {
    None
}

fn converse(stream: &TcpStream, calls: &SyncSender<Call>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(IDLE_TIMEOUT))?;
    stream.set_write_timeout(Some(IDLE_TIMEOUT))?;
    let mut source = BufReader::new(stream);
    while let Some(request) = Request::read(&mut source) {
        respond(&request, calls).unwrap_or_else(|refusal| refusal).write(stream)?;
    }
    Ok(())
}

fn respond(request: &Request, calls: &SyncSender<Call>) -> Result<Response, Response> {
    if !request.is_own() {
        return Err(Response::refusal("403 Forbidden", "only the view's own page may call it"));
    }
    let ended = || Response::refusal("503 Service Unavailable", "the run has ended");
    let pass_on = |call| calls.send(call).map_err(|_| ended());
    let done = |()| Response::ok("application/json", "null");
    match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/") => Ok(Response::ok("text/html", include_str!("page/page.html"))),
        ("GET", "/page.css") => Ok(Response::ok("text/css", include_str!("page/page.css"))),
        ("GET", "/page.js") => Ok(Response::ok("text/javascript", SCRIPT)),
        ("POST", "/drive") => pass_on(Call::Drive(body(request)?)).map(done),
        ("POST", "/act") => pass_on(Call::Act(body(request)?)).map(done),
        ("POST", "/frame") => {
            let (reply, frame) = sync_channel(1);
            pass_on(Call::Frame(body(request)?, reply))?;
            let frame = frame.recv().map_err(|_| ended())?;
            Ok(Response::ok("application/json", frame.encode().to_string()))
        }
        _ => Err(Response::refusal("404 Not Found", "there is no such page")),
    }
}

const SCRIPT: &str = concat!(
    include_str!("page/page.js"),
    include_str!("page/gauges.js"),
    include_str!("page/plan.js"),
    include_str!("page/driving.js"),
);

fn body<'a, T: Deserialize<'a>>(request: &'a Request) -> Result<T, Response> {
    serde_json::from_slice(&request.body)
        .map_err(|cause| Response::refusal("400 Bad Request", cause))
}
