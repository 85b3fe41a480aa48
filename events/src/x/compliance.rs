//! The results of batch compliance jobs, which list what a data set must no longer show.

use serde::Deserialize;

use crate::outside::{Id, parse, time};
use crate::{Account, DeletePost, Event, Profile, Record, Rejection, Standing, Time};

/// Its `created_at` is when the tweet or the account was made, and so does not date the change.
#[derive(Deserialize)]
struct Finding {
    id: Id,
    reason: String,
    redacted_at: Option<String>,
}

impl Finding {
    fn time(&self) -> Result<Option<Time>, Rejection> {
        self.redacted_at.as_deref().map(time).transpose()
    }
}

pub(crate) fn read_tweet(json: &str) -> Result<Record, Rejection> {
    let finding: Finding = parse(json)?;
    Ok(match finding.reason.as_str() {
        "deleted" | "bounced" | "deactivated" | "protected" | "suspended" => {
            Record::Event(Event::DeletePost(DeletePost { time: finding.time()?, id: finding.id.0 }))
        }
        other => Record::skipped(other),
    })
}

pub(crate) fn read_user(json: &str) -> Result<Record, Rejection> {
    let finding: Finding = parse(json)?;
    let (time, user) = (finding.time()?, finding.id.0);
    Ok(Record::Event(match finding.reason.as_str() {
        "protected" => Event::Profile(Profile { user, time, opt_out: Some(true), ..Profile::default() }),
        "deleted" => Event::Account(Account { user, standing: Standing::Deleted, time }),
        "deactivated" | "suspended" => Event::Account(Account { user, standing: Standing::Suspended, time }),
        other => return Ok(Record::skipped(other)),
    }))
}
