//! The routes, one to a file, and the table of who may call them.

mod backup;
mod communities;
mod completions;
mod events;
mod export;
mod forecast;
mod graph;
mod mastodon_trends;
mod mastodon_webhook;
mod metrics;
mod probes;
mod profile;
mod rebuild;
mod recommendations;
mod related;
mod status;
mod suggestions;
mod trends;
mod users;

use actix_web::http::Method;
use actix_web::web::{self, Data, ServiceConfig};
use utoipa::openapi::HttpMethod;
use utoipa::{OpenApi, Path};

use crate::http::{ErrorReply, guarded};
use crate::keys::Access;
use crate::service::State;

/// Each handler is listed once, with the type that `utoipa::path` makes for it. So the server and the OpenAPI document
/// cannot disagree on a path, a method or a key.
macro_rules! routes {
    ($($access:ident $module:ident::{$handler:ident, $path:ident},)*) => {
        pub fn mount(config: &mut ServiceConfig, state: &Data<State>) {
            $(config.service(guarded(state, address::<$module::$path>(), Access::$access, web::to($module::$handler)));)*
        }

        pub fn access() -> impl Iterator<Item = (String, Access)> {
            [$(($module::$path::path(), Access::$access)),*].into_iter()
        }

        pub fn document() -> utoipa::openapi::OpenApi {
            #[derive(OpenApi)]
            #[openapi(paths($($module::$handler),*), components(schemas(ErrorReply, tagweave_engine::Method)))]
            struct Document;
            Document::openapi()
        }
    };
}

routes! {
    Open probes::{health, __path_health},
    Open probes::{ready, __path_ready},
    Open mastodon_webhook::{mastodon_webhook, __path_mastodon_webhook},
    Read recommendations::{recommendations, __path_recommendations},
    Read suggestions::{suggestions, __path_suggestions},
    Read completions::{completions, __path_completions},
    Read related::{related, __path_related},
    Read trends::{trends, __path_trends},
    Read forecast::{forecast, __path_forecast},
    Read mastodon_trends::{mastodon_trends, __path_mastodon_trends},
    Full events::{events, __path_events},
    Full users::{users, __path_users},
    Full profile::{profile, __path_profile},
    Full export::{export, __path_export},
    Full communities::{communities, __path_communities},
    Full graph::{graph, __path_graph},
    Full status::{status, __path_status},
    Full rebuild::{rebuild, __path_rebuild},
    Full backup::{backup, __path_backup},
    Full metrics::{metrics, __path_metrics},
}

fn address<P: Path>() -> (Method, String) {
    (if P::methods().contains(&HttpMethod::Post) { Method::POST } else { Method::GET }, P::path())
}
