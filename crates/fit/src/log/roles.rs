//! Which of a bag's topics make a log.

use std::str::FromStr;

use headland_bag::Reader;
use headland_bag::choice::{self, Choice, ChoiceError, Rule, mentions};
use headland_messages as msg;

const POSE: Rule = Rule {
    role: "pose",
    types: &[msg::Odometry::TYPE_NAME, msg::PoseStamped::TYPE_NAME],
    usual: &["*/inertial_navigation_system/odometry", "*/ground_truth/odom"],
    // Wheel odometry would only give back the robot's nominal sizes.
    admits: |topic| !mentions(topic, &["/odom/", "wheel", "controller", "goal"]),
};
const JOINTS: Rule = Rule {
    role: "joints",
    types: &[msg::JointState::TYPE_NAME],
    usual: &["*/sensors/joints", "*/robot_joint_states", "*/joint_states"],
    admits: |topic| !mentions(topic, &["command", "controls"]),
};
const COMMAND: Rule = Rule {
    admits: |topic| !mentions(topic, &["gps", "gnss", "velocity/", "/vel/", "twist"]),
    ..choice::COMMAND
};
const GNSS: Rule = Rule {
    usual: &["*/gnss/fix", "*/gps/fix"],
    ..Rule::by_type("gnss", &[msg::NavSatFix::TYPE_NAME])
};
pub(super) const IMU: Rule = Rule {
    role: "imu",
    types: &[msg::Imu::TYPE_NAME],
    usual: &["*/imu/data"],
    admits: |topic| !mentions(topic, &["raw"]),
};
const BATTERY: Rule = Rule {
    usual: &["*/sensors/battery", "*/battery_state"],
    ..Rule::by_type("battery", &[msg::BatteryState::TYPE_NAME])
};

/// `ROLE=TOPIC`, or `ROLE=none`.
#[derive(Clone, Debug)]
pub struct TopicChoice(Choice);

impl FromStr for TopicChoice {
    type Err = ChoiceError;

    fn from_str(text: &str) -> Result<TopicChoice, ChoiceError> {
        Choice::parse(text, [POSE, JOINTS, COMMAND, GNSS, IMU, BATTERY].iter()).map(TopicChoice)
    }
}

/// Each role that is filled, with its topic. The poses come from one topic, or from GNSS and an IMU.
pub(super) fn cast(
    reader: &Reader,
    given: &[TopicChoice],
    wants_battery: bool,
) -> Result<Vec<(&'static str, String)>, String> {
    let choices: Vec<&Choice> = given.iter().map(|it| &it.0).collect();
    let pick = |rule: Rule| -> Result<_, String> {
        let topic = rule
            .pick(reader, &choices, None, |topic| topic.count > 0)
            .map_err(|it| it.to_string())?;
        Ok(topic.map(|topic| (rule.role, topic.name.clone())))
    };
    let wants_gnss = choices.iter().any(|it| it.role == GNSS.role && it.topic.is_some());
    let pose = if wants_gnss { None } else { pick(POSE)? };
    let (gnss, imu) = if pose.is_some() { (None, None) } else { (pick(GNSS)?, pick(IMU)?) };
    if pose.is_none() && (gnss.is_none() || imu.is_none()) {
        return Err("has no poses: neither an Odometry or PoseStamped topic that is not the \
             wheels' own, nor both a NavSatFix and an Imu; name one with --topic pose=NAME"
            .into());
    }
    let battery = if wants_battery { pick(BATTERY)? } else { None };
    Ok([pose, pick(JOINTS)?, pick(COMMAND)?, gnss, imu, battery].into_iter().flatten().collect())
}
