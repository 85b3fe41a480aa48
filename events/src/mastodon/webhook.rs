//! The bodies of admin webhooks, and their signatures.

use hmac::{Hmac, Mac};
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::Sha256;

use super::status::{self, MastodonIds};
use crate::outside::{parse, time};
use crate::{Account, Event, Profile, Record, Rejection, Standing, Time};

#[derive(Deserialize)]
struct Delivery<'a> {
    event: String,
    created_at: String,
    #[serde(borrow)]
    object: &'a RawValue,
}

/// The admin's view of an account. Its email and IP addresses are never read.
#[derive(Deserialize)]
struct AdminAccount {
    suspended: Option<bool>,
    silenced: Option<bool>,
    account: status::Account,
}

/// Whether an `X-Hub-Signature` header is right for this body, compared in constant time.
///
/// No signature is right for an empty secret.
pub fn verify_mastodon_signature(secret: &[u8], header: &[u8], body: &[u8]) -> bool {
    let signature = header.strip_prefix(b"sha256=").and_then(|digits| hex::decode(digits).ok());
    match (signature, Hmac::<Sha256>::new_from_slice(secret)) {
        (Some(signature), Ok(mac)) if !secret.is_empty() => mac.chain_update(body).verify_slice(&signature).is_ok(),
        _ => false,
    }
}

/// Reads a webhook's body as validated records, keyed by the server's own ids.
///
/// Every event has a time, so a retried delivery changes nothing. Neither the records nor an
/// error hold an email address, an IP address or the content of a direct message.
pub fn parse_mastodon_webhook(body: &[u8], wall_clock: Time) -> Result<Vec<Record>, Rejection> {
    let delivery: Delivery = parse(str::from_utf8(body).map_err(|_| Rejection::not_utf8())?)?;
    let object = delivery.object.get();
    let mut records = match delivery.event.as_str() {
        "status.created" | "status.updated" => status::read(object, MastodonIds::Local)?,
        "account.created" | "account.approved" | "account.updated" => {
            account(parse(object)?, time(&delivery.created_at)?)
        }
        other => vec![Record::skipped(other)],
    };
    // A status repeats its author's handle, which the account's own events keep up to date.
    records.retain(|record| !matches!(record, Record::Event(event) if event.time().is_none()));
    Ok(records.into_iter().map(|record| record.validated(wall_clock)).collect())
}

fn account(AdminAccount { suspended, silenced, account }: AdminAccount, time: Time) -> Vec<Record> {
    let opt_out = Some(account.is_hidden() || silenced == Some(true));
    let standing = if suspended == Some(true) { Standing::Suspended } else { Standing::Active };
    let (user, handle, time) = (account.id.0, account.acct, Some(time));
    let profile = Profile { user: user.clone(), time, handle, opt_out, ..Profile::default() };
    [Event::Profile(profile), Event::Account(Account { user, standing, time })].map(Record::Event).into()
}
