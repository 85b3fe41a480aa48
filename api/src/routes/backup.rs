//! `GET /v1/backup`

use std::io::{self, Write};
use std::sync::Arc;

use actix_web::http::header::ContentDisposition;
use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse};
use tokio::sync::mpsc;

use crate::http::Result;
use crate::http::connection::Watch;
use crate::service::State;

/// Pieces that may wait for a slow client, which bounds the memory that a backup takes.
const PIECES: usize = 4;

/// Carries the backup from the thread that reads the log to the connection.
struct Pipe(mpsc::Sender<io::Result<Bytes>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes))).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Download a backup
///
/// It is the log as it stands, for `tagweave restore`. Writes go on meanwhile.
#[utoipa::path(
    get, path = "/v1/backup", tag = "Operations",
    responses((status = 200, description = "The backup", content_type = "application/octet-stream"))
)]
pub async fn backup(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let (engine, (sender, mut receiver)) = (Arc::clone(state.engine()?), mpsc::channel(PIECES));
    let write = move || {
        let mut pipe = Pipe(sender);
        if let Err(cause) = engine.log().backup(&mut pipe) {
            tracing::warn!("a backup was not completed: {cause}");
            // This breaks the connection, so that the client cannot take a part for the whole.
            pipe.0.blocking_send(Err(io::Error::other("the backup failed"))).ok();
        }
    };
    drop(state.lanes.scans.enter()?.start(write).await);
    let watch = Watch::of(&request);
    let pieces = futures_util::stream::poll_fn(move |context| {
        watch.as_deref().map(Watch::progress);
        receiver.poll_recv(context)
    });
    let file = ContentDisposition::attachment("tagweave.backup");
    Ok(HttpResponse::Ok().content_type("application/octet-stream").insert_header(file).streaming(pieces))
}
