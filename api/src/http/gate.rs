//! What happens around every handler: the key is checked and `after` awaited before, and the reply counted after.

use std::rc::Rc;
use std::time::Instant;

use actix_web::body::BoxBody;
use actix_web::dev::{HttpServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, HeaderValue};
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::{Next, from_fn};
use actix_web::web::{self, Data};
use actix_web::{HttpResponse, ResponseError, Route};

use super::connection::Watch;
use super::{After, ApiError, Result, params};
use crate::keys::Access;
use crate::service::State;

/// A resource with one method, for callers with at least `access`.
pub fn guarded(
    state: &Data<State>,
    (method, path): (Method, String),
    access: Access,
    route: Route,
) -> impl HttpServiceFactory + use<> {
    let resource = web::resource(&path)
        .app_data(state.clone())
        .route(route.method(method.clone()))
        .default_service(web::to(move || std::future::ready(wrong_method(&method))));
    let (state, path) = (state.clone(), Rc::<str>::from(path));
    resource.wrap(from_fn(move |request, handler| pass(state.clone(), path.clone(), access, request, handler)))
}

async fn pass(
    state: Data<State>,
    path: Rc<str>,
    access: Access,
    request: ServiceRequest,
    handler: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let (began, busy) = (Instant::now(), Watch::of(request.request()).map(Watch::busy));
    let mut reply = match admit(&state, &request, access).await {
        Ok(()) => handler.call(request).await?,
        Err(refusal) => request.into_response(refusal.error_response()),
    };
    drop(busy);
    reply.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    reply.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // The route's pattern and not the address, which holds user ids and drafts.
    let (route, status, took) = (&*path, reply.status().as_u16(), began.elapsed());
    state.metrics.count_reply(route, status, took);
    tracing::debug!(route, status, microseconds = took.as_micros() as u64, "request");
    Ok(reply)
}

async fn admit(state: &State, request: &ServiceRequest, needed: Access) -> Result<()> {
    authorise(state, request, needed)?;
    if needed == Access::Open { Ok(()) } else { params::<After>(request.request())?.reached(state).await }
}

fn authorise(state: &State, request: &ServiceRequest, needed: Access) -> Result<()> {
    let header = request.headers().get(header::AUTHORIZATION);
    match header.map_or(Access::Open, |header| state.options.keys.access(header.as_bytes())) {
        granted if granted >= needed => Ok(()),
        Access::Open => {
            let fault = if header.is_some() { "the key is wrong" } else { "there is no key" };
            let message = format!("{fault}; send the header `Authorization: Bearer KEY`");
            Err(ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message))
        }
        _ => Err(ApiError::new(StatusCode::FORBIDDEN, "read_only_key", "this key can only ask for ranked tags")),
    }
}

fn wrong_method(allowed: &Method) -> HttpResponse {
    let message = format!("this route takes {allowed}");
    let mut reply = ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message).error_response();
    if let Ok(allowed) = HeaderValue::from_str(allowed.as_str()) {
        reply.headers_mut().insert(header::ALLOW, allowed);
    }
    reply
}
