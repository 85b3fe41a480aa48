//! Random histories give the same log on disk, in memory and in a plain list.

use proptest::collection::vec;
use proptest::prelude::*;

use super::format::any_entry;
use super::*;
use crate::MemoryLog;

#[derive(Clone, Debug)]
enum Step {
    Append(Vec<Entry>),
    /// Shortens the entries up to `through`, each by a number of events that depends on `salt`.
    Rewrite {
        through: Position,
        salt: u64,
    },
    Reopen,
    /// Carries on from a copy of the files of the log while it is open.
    Crash,
    Restore,
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => vec(any_entry(), 0..4).prop_map(Step::Append),
        2 => (0..15u64, 0..4u64).prop_map(|(through, salt)| Step::Rewrite { through, salt }),
        1 => Just(Step::Reopen),
        1 => Just(Step::Crash),
        1 => Just(Step::Restore),
    ]
}

fn shorten(salt: u64, position: Position, entry: &mut Entry) {
    entry.events.truncate(((position + salt) % 4) as usize);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn both_logs_follow_a_plain_list(steps in vec(any_step(), 1..16), from in 0..9u64, to in 0..20u64) {
        let (mut folder, mut disk) = disk_log(0);
        let memory = MemoryLog::default();
        let (mut model, mut end) = (Rows::new(), 0);
        for step in steps {
            match step {
                Step::Append(entries) => {
                    model.extend((end + 1..).zip(entries.clone()));
                    end += entries.len() as Position;
                    prop_assert_eq!(disk.append(&entries)?, end);
                    prop_assert_eq!(memory.append(&entries)?, end);
                }
                Step::Rewrite { through, salt } => {
                    model.retain_mut(|(at, entry)| {
                        *at > through || {
                            shorten(salt, *at, entry);
                            *entry != Entry::default()
                        }
                    });
                    disk.rewrite(through, &mut |at, entry| shorten(salt, at, entry))?;
                    memory.rewrite(through, &mut |at, entry| shorten(salt, at, entry))?;
                }
                Step::Reopen => {
                    drop(disk);
                    disk = DiskLog::open_existing(&folder)?;
                }
                Step::Crash => {
                    folder = folder_with(&files(&folder));
                    disk = DiskLog::open_existing(&folder)?;
                }
                Step::Restore => (folder, disk) = restored(&backup_of(&disk)),
            }
            let part: Rows = model.iter().filter(|row| (from..=to).contains(&row.0)).cloned().collect();
            for log in [&disk as &dyn Log, &memory] {
                prop_assert_eq!(log.end()?, end);
                prop_assert_eq!(&all(log), &model);
                prop_assert_eq!(&rows(log, from..=to), &part);
            }
        }
    }
}
