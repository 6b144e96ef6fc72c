//! `ground_filter`: a lidar's cloud or scan in, and a scan of what is not the ground out.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use headland_autonomy::GroundFilter;
use headland_messages::{self as msg, Message};
use headland_model::bound;
use headland_model::bounds::positive;
use r2r::QosProfile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::parameters::{Parameters, check_known, descriptions, flat, given, laid_over};
use crate::ros::{self, Ros};
use crate::topics::Subscription;

/// The longest that the node sleeps.
const SPIN: Duration = Duration::from_millis(20);
/// Each topic, its type, and how many of its messages wait on a busy machine.
const SENSORS: [(&str, &str, usize); 4] = [
    ("odom", msg::Odometry::TYPE_NAME, 200),
    ("imu/data", msg::Imu::TYPE_NAME, 200),
    ("~/points", msg::PointCloud2::TYPE_NAME, 2),
    ("~/scan", msg::LaserScan::TYPE_NAME, 2),
];

bound!(reach, "from 0 to 100", |x| (0.0..=100.0).contains(&x));

#[derive(Serialize, Deserialize, JsonSchema)]
struct Options {
    /// How far the robot reaches ahead of its base.
    #[serde(deserialize_with = "reach")]
    front_m: f64,
    /// How far it reaches behind its base.
    #[serde(deserialize_with = "reach")]
    rear_m: f64,
    /// How far it reaches to either side.
    #[serde(deserialize_with = "reach")]
    side_m: f64,
    /// It passes under what is higher than this above the ground.
    #[serde(deserialize_with = "positive")]
    height_m: f64,
    /// Its lidar reports nothing that is nearer than this.
    #[serde(deserialize_with = "reach")]
    min_range_m: f64,
    /// Accepted because launch files give it to every node.
    use_sim_time: bool,
}

/// The node that tells a costmap what is in the robot's way.
pub fn ground_filter() -> ExitCode {
    ros::run("ground_filter", run)
}

fn run(ros: &mut Ros) -> Result<()> {
    let given = given(&ros.node)?;
    let usual = Options {
        front_m: 0.5,
        rear_m: 0.5,
        side_m: 0.4,
        height_m: 1.6,
        min_range_m: 0.9,
        use_sim_time: false,
    };
    let options = laid_over(&usual, "", &given)?;
    check_known(&given, &flat(&options))?;
    let Options { front_m, rear_m, side_m, height_m, min_range_m, .. } = options;
    let mut filter = GroundFilter::new(
        [-rear_m, -side_m].into(),
        [front_m, side_m].into(),
        height_m,
        min_range_m,
    );

    let latched = QosProfile::default().reliable().transient_local().keep_last(100);
    let mut inputs =
        vec![Subscription::new(&mut ros.node, "/tf_static", msg::TfMessage::TYPE_NAME, latched)?];
    for (topic, type_name, depth) in SENSORS {
        let qos = QosProfile::default().best_effort().keep_last(depth);
        inputs.push(Subscription::new(&mut ros.node, topic, type_name, qos)?);
    }
    let scan = msg::LaserScan::TYPE_NAME;
    let output = ros.node.create_publisher_untyped("obstacle_scan", scan, QosProfile::default())?;
    let mut parameters =
        Parameters::new(ros, flat(&options), descriptions::<Options>(), |_| false)?;

    while ros.is_running() {
        ros.spin(SPIN);
        parameters.answer(&mut |_| Ok(()));
        for input in &mut inputs {
            while let Some(message) = input.pop(ros) {
                for scan in filter.observe(message) {
                    output.publish_raw(&Message::from(scan).encode())?;
                }
            }
        }
    }
    Ok(())
}
