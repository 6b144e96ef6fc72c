//! Which topic holds what: by its type, then by a well-known name, and else as the user says.

use std::str::FromStr;

use headland_bag::{Reader, TopicInfo};
use headland_messages as msg;

use crate::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Truth,
    Odometry,
    Gnss,
    Command,
    SteeringAngle,
    Throttle,
    Brake,
    Steering,
    Contacts,
    Energy,
    Battery,
    Clearance,
    Camera,
    Collisions,
    Diagnostics,
    Field,
    TfStatic,
    Clock,
}

struct Rule {
    role: Role,
    name: &'static str,
    types: &'static [&'static str],
    /// The usual names, the most usual first.
    usual: &'static [&'static str],
    /// Whether a topic of another name may have this role.
    admits: fn(&TopicInfo) -> bool,
}

const TRUTH_NAMES: &[&str] = &["sensors/inertial_navigation_system/odometry", "ground_truth/odom"];
const NUMBER: &[&str] = &[msg::Float64::TYPE_NAME];

fn mentions(topic: &TopicInfo, words: &[&str]) -> bool {
    words.iter().any(|word| topic.name.contains(word))
}

fn is_truth(topic: &TopicInfo) -> bool {
    mentions(topic, &["truth", TRUTH_NAMES[0]])
}

const fn by_type(role: Role, name: &'static str, types: &'static [&'static str]) -> Rule {
    Rule { role, name, types, usual: &[], admits: |_| true }
}

const fn by_name(role: Role, name: &'static str, usual: &'static [&'static str]) -> Rule {
    Rule { role, name, types: NUMBER, usual, admits: |_| false }
}

const RULES: &[Rule] = &[
    Rule {
        usual: TRUTH_NAMES,
        admits: is_truth,
        ..by_type(Role::Truth, "truth", &[msg::Odometry::TYPE_NAME, msg::PoseStamped::TYPE_NAME])
    },
    Rule {
        usual: &["sensors/wheels/odometry", "odom"],
        admits: |topic| !is_truth(topic),
        ..by_type(Role::Odometry, "odometry", &[msg::Odometry::TYPE_NAME])
    },
    Rule {
        usual: &["sensors/gnss/fix", "gps/fix", "fix"],
        ..by_type(Role::Gnss, "gnss", &[msg::NavSatFix::TYPE_NAME])
    },
    Rule {
        role: Role::Command,
        name: "command",
        types: &[
            msg::DriveCommand::TYPE_NAME,
            msg::Twist::TYPE_NAME,
            msg::TwistStamped::TYPE_NAME,
            msg::AckermannDriveStamped::TYPE_NAME,
        ],
        usual: &["controls/command", "cmd_vel", "controls/drive", "drive"],
        // Receivers and estimators publish stamped twists too.
        admits: |topic| {
            topic.type_name != msg::TwistStamped::TYPE_NAME || mentions(topic, &["cmd", "command"])
        },
    },
    by_name(Role::SteeringAngle, "steering_angle", &["sensors/steering/angle"]),
    by_name(Role::Throttle, "throttle", &["controls/throttle"]),
    by_name(Role::Brake, "brake", &["controls/brake"]),
    by_name(Role::Steering, "steering", &["controls/steering"]),
    by_name(Role::Clearance, "clearance", &["scenario/clearance"]),
    by_type(Role::Contacts, "contacts", &[msg::TerrainContacts::TYPE_NAME]),
    by_type(Role::Energy, "energy", &[msg::Energy::TYPE_NAME]),
    Rule {
        usual: &["sensors/battery", "battery_state"],
        ..by_type(Role::Battery, "battery", &[msg::BatteryState::TYPE_NAME])
    },
    Rule {
        role: Role::Camera,
        name: "camera",
        types: &[msg::Image::TYPE_NAME, msg::CompressedImage::TYPE_NAME],
        usual: &[
            "sensors/camera/mono/image/raw",
            "camera/camera/color/image_raw",
            "camera/color/image_raw",
        ],
        admits: |topic| !mentions(topic, &["depth", "aligned", "labels"]),
    },
    by_type(Role::Collisions, "collisions", &[msg::Collisions::TYPE_NAME]),
    Rule {
        usual: &["diagnostics"],
        ..by_type(Role::Diagnostics, "diagnostics", &[msg::DiagnosticArray::TYPE_NAME])
    },
    by_type(Role::Field, "field", &[msg::FieldMap::TYPE_NAME]),
    Rule {
        types: &[msg::TfMessage::TYPE_NAME],
        ..by_name(Role::TfStatic, "tf_static", &["tf_static"])
    },
    Rule { usual: &["clock"], ..by_type(Role::Clock, "clock", &[msg::Clock::TYPE_NAME]) },
];

/// `ROLE=TOPIC`, such as `odometry=/odom`. `ROLE=none` leaves that role out.
#[derive(Clone, Debug)]
pub struct Assignment {
    role: Role,
    topic: Option<String>,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Assignment, String> {
        let assignment = text.split_once('=').and_then(|(role, topic)| {
            let role = RULES.iter().find(|rule| rule.name == role)?.role;
            Some(Assignment { role, topic: (topic != "none").then(|| topic.into()) })
        });
        assignment.ok_or_else(|| {
            let roles = listed(RULES.iter().map(|rule| rule.name));
            format!("write ROLE=TOPIC, where ROLE is one of {roles}")
        })
    }
}

/// The robots' namespaces, if the bag has the truth of several.
pub(crate) fn robots(reader: &Reader) -> Vec<String> {
    let namespace = |topic: &TopicInfo| {
        let before = TRUTH_NAMES.iter().find_map(|name| topic.name.strip_suffix(name))?;
        Some(before.strip_prefix('/')?.strip_suffix('/')?.to_owned())
    };
    let found: Vec<String> = reader.topics().iter().filter_map(namespace).collect();
    if found.len() > 1 { found } else { Vec::new() }
}

/// The topic for each role that the bag fills. With a robot, those of other namespaces are left out.
pub(crate) fn cast(
    reader: &Reader,
    robot: Option<&str>,
    assignments: &[Assignment],
) -> Result<Vec<(Role, TopicInfo)>, String> {
    let mut roles = Vec::new();
    for rule in RULES {
        let topic = match assignments.iter().rfind(|it| it.role == rule.role) {
            Some(Assignment { topic, .. }) => {
                topic.as_ref().map(|name| rule.named(reader, name, robot)).transpose()?
            }
            None => {
                let is_free = |topic: &&TopicInfo| {
                    let mut named = assignments.iter().filter_map(|it| it.topic.as_ref());
                    !named.any(|name| reader.topic(name) == Ok(topic))
                };
                rule.choose(reader.topics().iter().filter(is_free), robot)?
            }
        };
        roles.extend(topic.map(|topic| (rule.role, topic.clone())));
    }
    Ok(roles)
}

impl Rule {
    fn named<'a>(
        &self,
        reader: &'a Reader,
        name: &str,
        robot: Option<&str>,
    ) -> Result<&'a TopicInfo, String> {
        let within = robot.and_then(|robot| reader.topic(&format!("{robot}/{name}")).ok());
        let topic = within.map_or_else(|| reader.topic(name), Ok)?;
        if self.types.contains(&topic.type_name.as_str()) {
            return Ok(topic);
        }
        let (role, types) = (self.name, self.types.join(" or "));
        Err(format!("{name} is a {}, but `{role}` needs {types}", topic.type_name))
    }

    fn choose<'a>(
        &self,
        topics: impl Iterator<Item = &'a TopicInfo>,
        robot: Option<&str>,
    ) -> Result<Option<&'a TopicInfo>, String> {
        use Role::{Clock, Collisions, Diagnostics, Field, TfStatic};
        let is_shared = matches!(self.role, Clock | Collisions | Diagnostics | Field | TfStatic);
        let namespace = robot.filter(|_| !is_shared).map_or("/".into(), |it| format!("/{it}/"));
        let ends_in = |topic: &TopicInfo, name: &str| topic.name.ends_with(&format!("/{name}"));
        let is_candidate = |topic: &&TopicInfo| {
            // No collision at all is a result.
            (topic.count > 0 || self.role == Collisions)
                && self.types.contains(&topic.type_name.as_str())
                && (namespace == "/" || topic.name.starts_with(&namespace))
                && (self.role != Role::Odometry || !is_truth(topic))
                && ((self.admits)(topic) || self.usual.iter().any(|name| ends_in(topic, name)))
        };
        let candidates: Vec<&TopicInfo> = topics.filter(is_candidate).collect();
        let usual = self.usual.iter().find_map(|name| {
            let exact = candidates.iter().find(|it| it.name == format!("{namespace}{name}"));
            // In a namespace of its own, a short name such as `odom` could be anything.
            let mut similar =
                candidates.iter().filter(|it| name.contains('/') && ends_in(it, name));
            exact.or_else(|| similar.next().filter(|_| similar.next().is_none()))
        });
        match (usual, &candidates[..]) {
            (Some(topic), _) | (None, [topic]) => Ok(Some(topic)),
            (None, []) => Ok(None),
            (None, several) => Err(format!(
                "several topics could be the {role}: {}; choose with --topic {role}=NAME, \
                 or leave it out with --topic {role}=none",
                listed(several.iter().map(|it| it.name.as_str())),
                role = self.name,
            )),
        }
    }
}
