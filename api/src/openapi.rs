//! The OpenAPI document, and the page for browsing it.

use std::sync::{Arc, LazyLock};

use actix_web::HttpResponse;
use actix_web::http::header;
use actix_web::web::{self, ServiceConfig};
use utoipa::IntoParams;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder};
use utoipa_swagger_ui::Config;

use crate::http::{After, no_such_route};
use crate::keys::Access;
use crate::routes;

/// Swagger UI sets styles from its scripts, and its icons are data addresses.
const PAGE_POLICY: &str =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

/// The OpenAPI document as JSON, generated from the handlers.
pub fn openapi() -> &'static str {
    static JSON: LazyLock<String> =
        LazyLock::new(|| document().to_pretty_json().expect("the document has only string keys") + "\n");
    &JSON
}

fn document() -> OpenApi {
    let mut document = routes::document();
    document.info = Info::new("tagweave", env!("CARGO_PKG_VERSION"));
    document.info.description = Some("Personalised hashtag recommendations, suggestions and trends.".into());
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", scheme);
    for (path, access) in routes::access() {
        let item = document.paths.paths.get_mut(&path).expect("one table gives the paths and their access");
        item.get.iter_mut().chain(&mut item.post).for_each(|operation| add_shared_parts(operation, access));
    }
    document
}

/// Adds what the gate and the input readers can answer for any handler.
fn add_shared_parts(operation: &mut Operation, access: Access) {
    let (keyed, has_body) = (access > Access::Open, operation.request_body.is_some());
    if keyed {
        operation.parameters.get_or_insert_default().extend(After::into_params(|| None).into_iter().map(Into::into));
    }
    let errors = [
        ("400", has_body || operation.parameters.is_some(), "The request is not valid"),
        ("401", keyed, "The key is missing or wrong"),
        ("403", access == Access::Full, "The read-only key does not open this route"),
        ("408", has_body, "The body did not arrive in time"),
        ("413", has_body, "The body is too large, or has too many events"),
        ("415", has_body, "The body is compressed"),
        ("503", keyed || has_body, "Starting, overloaded, behind, or unable to use the log. See `Retry-After`"),
    ];
    for (status, _, description) in errors.into_iter().filter(|&(_, applies, _)| applies) {
        let content = Content::new(Some(Ref::from_schema_name("ErrorReply")));
        let reply = ResponseBuilder::new().description(description).content("application/json", content);
        operation.responses.responses.insert(status.into(), reply.build().into());
    }
    operation.security = keyed.then(|| vec![SecurityRequirement::new("key", [""; 0])]);
}

/// Adds `/docs/`, which holds only static files.
pub fn configure(config: &mut ServiceConfig) {
    config.service(web::redirect("/docs", "docs/")).route("/docs/{file:.*}", web::get().to(file));
}

async fn file(name: web::Path<String>) -> HttpResponse {
    let mut reply = HttpResponse::Ok();
    reply.insert_header((header::CONTENT_SECURITY_POLICY, PAGE_POLICY));
    if *name == "openapi.json" {
        return reply.content_type("application/json").body(openapi());
    }
    // The default validator is on another host.
    let page = Config::from("openapi.json").validator_url("none").use_base_layout();
    match utoipa_swagger_ui::serve(&name, Arc::new(page)).ok().flatten() {
        Some(file) => reply.content_type(file.content_type).body(file.bytes.into_owned()),
        None => no_such_route().await,
    }
}
