//! An actix-web app with a route of its own that uses the recommender, and tagweave's routes under `/tagweave`.
//!
//! ```sh
//! TAGWEAVE_API_KEY=choose-a-long-secret cargo run --release --example embed -- 127.0.0.1:8080
//! curl http://127.0.0.1:8080/tags-for/ada
//! curl -H 'Authorization: Bearer choose-a-long-secret' http://127.0.0.1:8080/tagweave/v1/trends
//! ```

use std::error::Error;

use actix_web::error::ErrorInternalServerError;
use actix_web::{App, HttpServer, rt, web};
use tagweave::http::{self, Keys, Service};
use tagweave::{Options, Query, Recommender};

/// A real app would take the user from its own session.
async fn tags_for(
    recommender: web::Data<Recommender>,
    user: web::Path<String>,
) -> actix_web::Result<web::Json<Vec<String>>> {
    let list = web::block(move || recommender.recommend(&user, &Query::default())).await?;
    Ok(web::Json(list.map_err(ErrorInternalServerError)?.tags.into_iter().map(|tag| tag.tag).collect()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).ok_or("usage: embed ADDRESS")?;
    let key = std::env::var("TAGWEAVE_API_KEY").map_err(|_| "set TAGWEAVE_API_KEY")?.parse()?;

    // `Recommender::open` would keep the events in a folder.
    let recommender = Recommender::in_memory(Options::default());
    let service = Service::new(http::Options::new(Keys::new(key, None)?));
    // This also begins the scheduled rebuilds.
    service.start(recommender.replica().clone())?;

    let app = move || {
        App::new()
            .app_data(web::Data::new(recommender.clone()))
            .route("/tags-for/{user}", web::get().to(tags_for))
            .service(web::scope("/tagweave").configure(|config| service.configure(config)))
    };
    Ok(rt::System::new().block_on(async { HttpServer::new(app).bind(address)?.run().await })?)
}
