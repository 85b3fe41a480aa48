//! Part of tagweave.
