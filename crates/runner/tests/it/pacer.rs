use std::time::{Duration, Instant};

use headland_runner::Pacer;

const MILLISECOND: i64 = 1_000_000;

/// The waits in milliseconds at each (simulated, wall) time in milliseconds.
fn waits(rate: f64, times: &[(i64, u64)]) -> Vec<u128> {
    let (start, mut pacer) = (Instant::now(), Pacer::new(rate));
    let wait = |&(simulated, wall): &(i64, u64)| {
        pacer.wait(simulated * MILLISECOND, start + Duration::from_millis(wall)).as_millis()
    };
    times.iter().map(wait).collect()
}

#[test]
fn the_rate_scales_the_wait() {
    let times = [(3000, 0), (4000, 100)];
    assert_eq!(waits(1.0, &times), [0, 900]);
    assert_eq!(waits(4.0, &times), [0, 150]);
    assert_eq!(waits(-1.0, &times), [0, 0]);
    assert_eq!(waits(0.0, &times), [Duration::MAX.as_millis(); 2]);
}

#[test]
fn a_short_delay_is_made_up_and_a_long_one_let_go() {
    assert_eq!(waits(1.0, &[(0, 0), (0, 400), (1000, 500)]), [0, 0, 500]);
    assert_eq!(waits(1.0, &[(0, 0), (0, 60_000), (1000, 60_000)]), [0, 0, 500]);
}
