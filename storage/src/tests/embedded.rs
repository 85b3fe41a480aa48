//! The contract on both embedded logs, and what they promise beyond a shared one.

use super::*;
use crate::MemoryLog;

contract::suite!(memory, ((), MemoryLog::default()));
contract::suite!(disk, disk_log(0));

fn on_both(test: fn(&dyn Log)) {
    let (_folder, disk) = disk_log(0);
    test(&disk);
    test(&MemoryLog::default());
}

#[test]
fn a_read_sees_the_log_as_it_began() {
    on_both(|log| {
        // Megabytes, so that the read cannot have fetched them all before the first visit.
        let large = entry(&"x".repeat(600_000));
        log.append(&vec![large.clone(); 6]).unwrap();
        let mut seen = Vec::new();
        log.read(1..=Position::MAX, &mut |position, entry| {
            if position == 1 {
                fill(log, 7);
                erase(log, &[1, 2, 3, 4, 5, 6]);
            }
            seen.push((position, entry == large));
            ControlFlow::Continue(())
        })
        .unwrap();
        assert_eq!(seen, [1, 2, 3, 4, 5, 6].map(|position| (position, true)));
        assert_holds(log, [7]);
    });
}

#[test]
fn a_batch_is_stored_once_and_in_one_step() {
    on_both(|log| {
        let pairs = contract::race(log, |rows| assert_eq!(rows.len() % 2, 0, "half of a batch is visible"));
        let mut acknowledged: Rows = pairs.into_iter().flat_map(|(end, pair)| (end - 1..).zip(pair)).collect();
        acknowledged.sort_by_key(|row| row.0);
        assert_eq!(all(log), acknowledged);
    });
}
