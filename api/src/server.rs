//! The service as a server of its own.

use std::net::TcpListener;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use actix_web::rt::{self, System};
use actix_web::{App, HttpServer};
use futures_util::future::select;
use tagweave_replica::Replica;

use crate::http::{connection, no_such_route};
use crate::{Service, openapi};

/// Connections beyond this wait in the system's backlog. Each takes two file descriptors.
const MAX_CONNECTIONS: usize = 2_048;

/// How long a new connection has to send its first headers.
const FIRST_HEADERS: Duration = Duration::from_secs(5);

/// How long requests have to finish after a signal: less than the 30 seconds after which Kubernetes kills.
const DRAIN_SECONDS: u64 = 25;

impl Service {
    /// Serves until SIGTERM or Ctrl-C, then finishes the requests that are under way.
    ///
    /// `open` runs on another thread, so that `/health` answers while a long log loads. If it fails, so does this.
    pub fn serve<R: Into<Replica>, E>(
        &self,
        listener: TcpListener,
        open: impl FnOnce() -> Result<R, E> + Send + 'static,
    ) -> Result<(), E>
    where
        E: From<io::Error> + From<tagweave_engine::Error> + Send + 'static,
    {
        let (failed, failure) = mpsc::channel();
        let served = System::new().block_on(async {
            let server = self.server(listener)?;
            let (service, handle) = (self.clone(), server.handle());
            let starting = thread::spawn(move || Ok(service.start(open()?)?));
            thread::spawn(move || {
                let panicked = |_| Err(io::Error::other("the service panicked as it started").into());
                if let Err(cause) = starting.join().unwrap_or_else(panicked) {
                    failed.send(cause).ok();
                    // The request to stop is sent at once, and the future only reports that it is done.
                    drop(handle.stop(false));
                }
            });
            server.await
        });
        self.stop();
        failure.try_recv().map_or(Ok(served?), Err)
    }

    fn server(&self, listener: TcpListener) -> io::Result<actix_web::dev::Server> {
        let (service, stopping, timeout) = (self.clone(), self.clone(), self.0.options.client_timeout);
        let app = move || {
            App::new()
                .configure(|config| service.configure(config))
                // Static files, which need no key.
                .configure(openapi::configure)
                .configure(crate::web::configure)
                .default_service(actix_web::web::to(no_such_route))
        };
        // These threads only move bytes. The lanes do the work.
        let workers = rayon::current_num_threads().div_ceil(4);
        let signal = signal()?;
        let server = HttpServer::new(app)
            .workers(workers)
            .worker_max_blocking_threads(self.0.lanes.all().iter().map(|lane| lane.width).sum())
            .max_connections(MAX_CONNECTIONS.div_ceil(workers))
            .tcp_nodelay(true)
            .keep_alive(timeout)
            .client_request_timeout(FIRST_HEADERS.min(timeout))
            .on_connect(move |socket, data| connection::watch(socket, data, timeout))
            .shutdown_timeout(DRAIN_SECONDS)
            .shutdown_signal(async move {
                signal.await;
                tracing::info!("finishing the requests that are under way");
                stopping.stop();
            });
        Ok(server.listen(listener)?.run())
    }
}

#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use rt::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        select(Box::pin(terminate.recv()), Box::pin(interrupt.recv())).await;
    })
}

#[cfg(not(unix))]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use rt::signal::windows::{ctrl_c, ctrl_shutdown};
    let (mut terminate, mut interrupt) = (ctrl_shutdown()?, ctrl_c()?);
    Ok(async move {
        select(Box::pin(terminate.recv()), Box::pin(interrupt.recv())).await;
    })
}
