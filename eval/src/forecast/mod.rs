//! The experiment of Bandodkar and others: which tags grow by half in the coming hour?

mod curves;
mod experiment;
mod models;
mod rates;
mod table;

pub use experiment::experiment;
pub use table::HourTable;
