//! One topic's subscription, and the count of what it missed.

use std::collections::HashMap;

use r2r::QosProfile;
use r2r::qos::{DurabilityPolicy, ReliabilityPolicy};

use super::raw::{Subscription, Taken};
use headland_bag::Qos;

/// A publisher's depth cannot be read, and a player ignores it.
const STORED_DEPTH: usize = 10;

/// What a subscription asks for: the most that all of a topic's publishers offer.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Terms {
    pub type_name: String,
    reliable: bool,
    transient_local: bool,
}

pub(super) fn offer(profile: &QosProfile) -> Qos {
    Qos {
        reliable: profile.reliability == ReliabilityPolicy::Reliable,
        transient_local: profile.durability == DurabilityPolicy::TransientLocal,
        depth: STORED_DEPTH,
    }
}

impl Terms {
    pub(super) fn new(type_name: &str, offers: &[Qos]) -> Self {
        Self {
            type_name: type_name.into(),
            reliable: offers.iter().all(|offer| offer.reliable),
            transient_local: offers.iter().all(|offer| offer.transient_local),
        }
    }

    /// Whether a subscription on these terms hears every publisher that `other` would.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.type_name == other.type_name
            && (other.reliable || !self.reliable)
            && (other.transient_local || !self.transient_local)
    }

    pub(super) fn profile(&self, depth: usize) -> QosProfile {
        let qos = QosProfile::default().keep_last(depth);
        let qos = if self.reliable { qos.reliable() } else { qos.best_effort() };
        if self.transient_local { qos.transient_local() } else { qos.volatile() }
    }
}

pub(super) struct Feed {
    pub terms: Terms,
    /// With the topic's number in the bag. None if the type is not installed.
    pub subscription: Option<(Subscription, usize)>,
    pub counts: Counts,
}

#[derive(Default)]
pub(super) struct Counts {
    pub kept: u64,
    pub dropped: u64,
    /// Whether a message came without a number, so that gaps do not show.
    pub is_blind: bool,
    /// The number of each publisher's latest message.
    latest: HashMap<u128, u64>,
}

impl Counts {
    /// Counts the gap before this message as dropped. False if the message has come before.
    pub(super) fn is_new(&mut self, taken: &Taken) -> bool {
        let Some(sequence) = taken.sequence else {
            self.is_blind = true;
            return true;
        };
        let latest = self.latest.entry(taken.publisher).or_insert(sequence - 1);
        let Some(gap) = (sequence - 1).checked_sub(*latest) else { return false };
        *latest = sequence;
        self.dropped += gap;
        true
    }
}
