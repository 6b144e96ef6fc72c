//! The kinds of component that a scenario may name.

use std::ops::Deref;

use headland_load::{ComponentKind, Kinds, Role};
use headland_model::pilot;
use headland_physics::{Force, force_maker};
use headland_sim::{Controller, Sensor, controller_maker, sensor_maker};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::pilots::Seated;
use crate::{forces, sensors};

/// Every way of loading a scenario takes one. A later kind replaces an earlier one of its name.
#[derive(Clone, Debug)]
pub struct Registry(Kinds);

impl Registry {
    /// Headland's own. A robot's sensors are listed in this order.
    pub fn built_in() -> Registry {
        Registry(Kinds::default())
            .sensor::<sensors::imu::Imu>()
            .sensor::<sensors::gnss::Gnss>()
            .sensor::<sensors::wheel_odometry::WheelOdometry>()
            .sensor::<sensors::lidar::Lidar>()
            .sensor::<sensors::camera::Camera>()
            .sensor::<sensors::magnetometer::Magnetometer>()
            .sensor::<sensors::sonar::Sonar>()
            .sensor::<sensors::bumper::Bumper>()
            .sensor::<sensors::force_torque::ForceTorque>()
            .controller::<Seated<pilot::RowFollowing>>()
            .controller::<Seated<pilot::ObstacleAvoidance>>()
            .controller::<Seated<pilot::RouteFollowing>>()
            .controller::<Seated<pilot::Coverage>>()
            .force::<forces::drag::Drag>()
    }

    /// With a kind for a robot's `sensors`.
    pub fn sensor<T: Sensor<Spec: DeserializeOwned + JsonSchema>>(self) -> Registry {
        self.with(ComponentKind::of::<T>(Role::Sensor(T::USUAL), sensor_maker::<T>()))
    }

    /// With a kind for a robot's `pilot`.
    pub fn controller<T: Controller<Spec: DeserializeOwned + JsonSchema>>(self) -> Registry {
        self.with(ComponentKind::of::<T>(Role::Controller, controller_maker::<T>()))
    }

    /// With a kind for a robot's `forces`.
    pub fn force<T: Force<Spec: DeserializeOwned + JsonSchema>>(self) -> Registry {
        self.with(ComponentKind::of::<T>(Role::Force, force_maker::<T>()))
    }

    /// With a kind that is only known when the program runs, as one from Python is.
    pub fn with(self, kind: ComponentKind) -> Registry {
        Registry(self.0.with(kind))
    }
}

impl Deref for Registry {
    type Target = Kinds;

    fn deref(&self) -> &Kinds {
        &self.0
    }
}
