//! The last seconds of one signal.

use std::collections::VecDeque;
use std::ops::{Add, Mul};

use headland_model::time::{NANOS_PER_SECOND, Nanos};

const KEPT: Nanos = 10 * NANOS_PER_SECOND;

#[derive(Clone, Debug)]
pub(crate) struct Series<T>(VecDeque<(Nanos, T)>);

impl<T> Default for Series<T> {
    fn default() -> Self {
        Series(VecDeque::new())
    }
}

impl<T> Series<T> {
    /// A sample that is older than the latest is dropped, and one as old replaces it.
    pub(crate) fn push(&mut self, time: Nanos, value: T) {
        self.0.pop_back_if(|(last, _)| *last == time);
        if self.last().is_none_or(|(last, _)| last < time) {
            self.0.push_back((time, value));
        }
        while self.0.get(1).is_some_and(|&(at, _)| at < time - KEPT) {
            self.0.pop_front();
        }
    }

    /// Empties it if `time` is more than `gap` from the latest sample. That holds either way, so
    /// that one stamp far in the future does not shut out all that follow.
    pub(crate) fn restart_if_far(&mut self, time: Nanos, gap: Nanos) {
        if self.last().is_some_and(|(last, _)| (time - last).abs() > gap) {
            self.clear();
        }
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn start(&self) -> Option<Nanos> {
        self.0.front().map(|&(time, _)| time)
    }

    pub(crate) fn last(&self) -> Option<(Nanos, &T)> {
        self.0.back().map(|(time, value)| (*time, value))
    }

    /// The latest sample that is not after `time`.
    pub(crate) fn until(&self, time: Nanos) -> Option<(Nanos, &T)> {
        let next = self.0.partition_point(|&(at, _)| at <= time);
        self.0.get(next.checked_sub(1)?).map(|(time, value)| (*time, value))
    }

    /// Linear between the samples, and level beyond them. The series is not empty.
    pub(crate) fn at<V>(&self, time: Nanos, part: impl Fn(&T) -> V) -> V
    where
        V: Add<Output = V> + Mul<f64, Output = V>,
    {
        let next = self.0.partition_point(|&(at, _)| at <= time);
        let (start, from) = &self.0[next.saturating_sub(1)];
        let Some((end, to)) = self.0.get(next).filter(|_| next > 0) else { return part(from) };
        let share = (time - start) as f64 / (end - start) as f64;
        part(from) * (1.0 - share) + part(to) * share
    }
}
