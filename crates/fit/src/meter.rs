//! What a log may say about the effort of driving.

use std::str::FromStr;

use headland_model::geometry::DVec2;

/// A measure of the effort of driving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meter {
    /// What the gearboxes give to the wheels of each side, in N m.
    Torque,
    /// In the windings of each side's motors, in A. It has the drag and the gears' loss too.
    Current,
    /// What the battery gives, in W.
    Power,
}

impl Meter {
    pub(crate) const ALL: [Meter; 3] = [Meter::Torque, Meter::Current, Meter::Power];

    /// As `--ignore` takes it.
    pub(crate) fn name(self) -> &'static str {
        ["torque", "current", "power"][self as usize]
    }
}

impl FromStr for Meter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Meter, Self::Err> {
        Meter::ALL.into_iter().find(|it| it.name() == text).ok_or("write torque, current or power")
    }
}

/// One meter's samples: left and right, or the power and 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Readings {
    pub(crate) samples: Vec<(f64, DVec2)>,
    /// Their mean size, in the whole log.
    pub(crate) level: f64,
    /// Nowhere in the log do they change sign.
    pub(crate) is_unsigned: bool,
}

/// A meter's mean over one window, in the log and in the model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) meter: Meter,
    pub(crate) logged: DVec2,
    pub(crate) own: DVec2,
    /// The mean size of all that the log has of it.
    pub(crate) level: f64,
}
