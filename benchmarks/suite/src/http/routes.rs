//! Each feature's request.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::client::{Address, Request};
use crate::feature::{Feature, Question};

pub fn request(address: &Address, feature: Feature, question: &Question) -> Request {
    let [user, text] = [question.user, &question.text].map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC));
    address.get(&match feature {
        Feature::Recommend => format!("/v1/users/{user}/recommendations"),
        Feature::Suggest => {
            let body = json!({"user": question.user, "text": question.text});
            return address.post("/v1/suggestions", body.to_string().as_bytes());
        }
        Feature::Complete => format!("/v1/completions?prefix={text}&user={user}"),
        Feature::Related => format!("/v1/tags/{text}/related?user={user}"),
        Feature::Trends => "/v1/trends".into(),
        Feature::CommunityTrends => format!("/v1/trends?user={user}"),
        Feature::Forecast => "/v1/trends/forecast".into(),
        Feature::Profile => format!("/v1/users/{user}"),
    })
}
