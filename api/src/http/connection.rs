//! Closes the connections of slow clients.
//!
//! actix-web times a connection's first headers and its idle time. It does not time later headers that arrive a byte
//! at a time, nor a reply that is never read.

use std::any::Any;
use std::cell::Cell;
use std::net::{Shutdown, TcpStream};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use actix_web::dev::Extensions;
use actix_web::{HttpRequest, rt};

/// One connection's progress. It lives as long as the connection.
pub struct Watch {
    socket: TcpStream,
    handlers: Cell<u32>,
    progressed: Cell<Instant>,
}

/// While this lives the wait is ours, not the client's.
pub struct Busy(Rc<Watch>);

impl Watch {
    /// There is none when the routes are mounted in another app's server.
    pub fn of(request: &HttpRequest) -> Option<Rc<Self>> {
        request.conn_data().cloned()
    }

    pub fn busy(self: Rc<Self>) -> Busy {
        self.handlers.set(self.handlers.get() + 1);
        Busy(self)
    }

    /// Starts the client's time afresh.
    pub fn progress(&self) {
        self.progressed.set(Instant::now());
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.handlers.set(self.0.handlers.get() - 1);
        self.0.progress();
    }
}

/// Begins to watch a new connection.
pub fn watch(socket: &dyn Any, data: &mut Extensions, timeout: Duration) {
    let Some(socket) = socket.downcast_ref().and_then(duplicate) else { return };
    let watch = Rc::new(Watch { socket, handlers: Cell::new(0), progressed: Cell::new(Instant::now()) });
    // A moment's grace lets actix-web close an idle connection politely first.
    let timer = rt::spawn(close_when_stalled(Rc::downgrade(&watch), timeout + Duration::from_secs(1)));
    data.insert(watch);
    data.insert(Timer(timer));
}

/// Ends with its connection, so that many short connections leave no timers behind.
struct Timer(rt::task::JoinHandle<()>);

impl Drop for Timer {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn close_when_stalled(watch: Weak<Watch>, timeout: Duration) {
    let mut left = timeout;
    while !left.is_zero() {
        rt::time::sleep(left).await;
        let Some(watch) = watch.upgrade() else { return };
        let stalled = if watch.handlers.get() > 0 { Duration::ZERO } else { watch.progressed.get().elapsed() };
        left = timeout.saturating_sub(stalled);
        if left.is_zero() {
            watch.socket.shutdown(Shutdown::Both).ok();
        }
    }
}

fn duplicate(socket: &rt::net::TcpStream) -> Option<TcpStream> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(socket);
    #[cfg(windows)]
    let handle = std::os::windows::io::AsSocket::as_socket(socket);
    handle.try_clone_to_owned().ok().map(TcpStream::from)
}
