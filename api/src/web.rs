//! The web page. Its files are built into the binary and hold no data, so they need no key.

use actix_web::HttpResponse;
use actix_web::http::header;
use actix_web::web::{self, ServiceConfig};

/// Only the page's own files run or load, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// Gives each file in `web/` its address, its type and its content.
macro_rules! files {
    ($($kind:literal: $($name:literal),+;)+) => {
        &[
            ("/", "text/html", include_str!("../web/index.html")),
            $($((concat!("/page/", $name), $kind, include_str!(concat!("../web/", $name))),)+)+
        ]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "image/svg+xml": "icon.svg";
    "text/css": "charts.css", "controls.css", "frame.css", "parts.css", "views.css";
    "text/javascript":
        "api.js", "communities.js", "compose.js", "dom.js", "draft.js", "editor.js", "flows.js", "for-you.js",
        "format.js", "frame.js", "layout.js", "listbox.js", "lobby.js", "main.js", "map.js", "palette.js", "panel.js",
        "parts.js", "picker.js", "profile.js", "related.js", "route.js", "status.js", "trends.js";
};

/// Adds `/` and the files under `/page/`.
pub fn configure(config: &mut ServiceConfig) {
    for &(path, kind, content) in FILES {
        let reply = move || async move { file(kind, content) };
        config.service(web::resource(path).get(reply).head(reply));
    }
}

fn file(kind: &str, content: &'static str) -> HttpResponse {
    HttpResponse::Ok()
        .content_type(format!("{kind}; charset=utf-8"))
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .insert_header((header::REFERRER_POLICY, "no-referrer"))
        // The files are small, and after an upgrade a cached one would not fit the others.
        .insert_header((header::CACHE_CONTROL, "no-cache"))
        .body(content)
}
