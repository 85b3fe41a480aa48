//! Where a replay's examples go.

use serde::{Deserialize, Serialize};

use super::{Examples, Task};
use crate::error::Result;

/// Takes one task's examples as they are made. Those to train on all come before the first that is held out.
pub trait Student {
    fn study(&mut self, examples: Examples) -> Result<()>;
    fn sit(&mut self, held_out: Examples) -> Result<()>;
}

/// The examples for one task.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    /// From before the held-out days.
    pub training: Examples,
    /// With every candidate kept.
    pub held_out: Examples,
}

impl Student for Lesson {
    fn study(&mut self, examples: Examples) -> Result<()> {
        self.training.append(&examples);
        Ok(())
    }

    fn sit(&mut self, held_out: Examples) -> Result<()> {
        self.held_out.append(&held_out);
        Ok(())
    }
}

/// A lesson for each task, in the order of [`Task::ALL`].
#[derive(Serialize, Deserialize)]
pub struct Lessons(pub [Lesson; 3]);

impl Default for Lessons {
    fn default() -> Self {
        Self(Task::ALL.map(|task| Lesson { training: Examples::new(task), held_out: Examples::new(task) }))
    }
}
