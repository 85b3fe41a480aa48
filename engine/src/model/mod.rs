//! What a rebuild works out from the whole history. It uses the ids of the state that it was built with.

mod activity;
mod census;
mod shortlist;
mod society;

use serde::{Deserialize, Serialize};

pub use self::activity::{Survey, Word};
pub use self::shortlist::{Shortlist, YEAR_IN_DAYS};
pub use self::society::Society;
use crate::clock::Moment;
use crate::learn::Rankers;
use crate::settings::Settings;

#[derive(Default, Serialize, Deserialize)]
pub struct Model {
    /// The moment that it was built for, and how. `None` before the first rebuild.
    pub built: Option<(Moment, Settings)>,
    pub society: Society,
    pub shortlist: Shortlist,
    pub rankers: Rankers,
}
