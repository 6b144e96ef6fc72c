//! Where a robot's energy went.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// One line of the [`Ledger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Electronics,
    /// Heat in the motors' windings.
    Motors,
    Gears,
    Brakes,
    Slip,
    /// Work against the ground's pressure.
    Compaction,
    Bulldozing,
    Dampers,
    Springs,
    Collisions,
    Height,
    Motion,
    /// What the gearboxes and a rig's guides delivered. A source, where the others are sinks.
    Shaft,
}

impl Term {
    /// The terms that add up to what the battery gave.
    pub const SINKS: [Term; 12] = [
        Term::Electronics,
        Term::Motors,
        Term::Gears,
        Term::Brakes,
        Term::Slip,
        Term::Compaction,
        Term::Bulldozing,
        Term::Dampers,
        Term::Springs,
        Term::Collisions,
        Term::Height,
        Term::Motion,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Term::Electronics => "electronics",
            Term::Motors => "motors",
            Term::Gears => "gears",
            Term::Brakes => "brakes",
            Term::Slip => "slip",
            Term::Compaction => "compaction",
            Term::Bulldozing => "bulldozing",
            Term::Dampers => "dampers",
            Term::Springs => "springs",
            Term::Collisions => "collisions",
            Term::Height => "height",
            Term::Motion => "motion",
            Term::Shaft => "shaft",
        }
    }
}

/// Joules since the start, by [`Term`]. Each is computed on its own, and none as a residual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger([f64; Term::Shaft as usize + 1]);

impl Ledger {
    /// The sum of the sinks beyond the gearboxes, which should equal [`Term::Shaft`].
    pub fn mechanical_j(&self) -> f64 {
        self.0[Term::Brakes as usize..=Term::Motion as usize].iter().sum()
    }
}

impl Index<Term> for Ledger {
    type Output = f64;

    fn index(&self, term: Term) -> &f64 {
        &self.0[term as usize]
    }
}

impl IndexMut<Term> for Ledger {
    fn index_mut(&mut self, term: Term) -> &mut f64 {
        &mut self.0[term as usize]
    }
}
