//! From a received message to the simulation's command.

use headland_messages::{JointState, Message};
use headland_model::robot::{Robot, WheelRole};
use headland_sim::{Command, Simulation};

/// Gives a robot the message from one of its [`crate::command_topics`], or says why it is dropped.
pub fn command(
    simulation: &mut Simulation,
    robot: usize,
    message: Message,
) -> Result<(), &'static str> {
    let command = match message {
        Message::Twist(twist) => Command::Twist(twist),
        Message::TwistStamped(stamped) => Command::Twist(stamped.twist),
        Message::AckermannDriveStamped(stamped) => Command::Ackermann(stamped.drive),
        Message::Joy(joy) => Command::Joy(joy),
        Message::JointState(joints) => {
            Command::Joints(unpacked(joints, &simulation.model().actors[robot].robot)?)
        }
        _ => return Err("dropped a message that is not a command"),
    };
    simulation.command(robot, command);
    Ok(())
}

/// ros2_control's topic hardware names every joint, but fills each array only for the joints that
/// have such an interface. So a short array holds the steered joints' positions, or the driven
/// joints' speeds or torques.
fn unpacked(mut joints: JointState, robot: &Robot) -> Result<JointState, &'static str> {
    let wheels = &robot.drive.wheels;
    let steered: Vec<usize> = wheels.iter().filter_map(|wheel| wheel.steering_joint).collect();
    let driven = wheels.iter().filter(|wheel| wheel.role == WheelRole::Driven);
    let sprockets = robot.drive.tracks.iter().map(|track| track.sprocket);
    let driven: Vec<usize> = driven.map(|wheel| wheel.link).chain(sprockets).collect();

    let JointState { name: names, position, velocity, effort, .. } = &mut joints;
    for (array, takers) in [(position, &steered), (velocity, &driven), (effort, &driven)] {
        if array.is_empty() || array.len() == names.len() {
            continue;
        }
        let takes =
            |name: &str| robot.tree.joint_named(name).is_some_and(|it| takers.contains(&it));
        if names.iter().filter(|name| takes(name)).count() != array.len() {
            return Err("dropped a joint command whose arrays do not fit its names");
        }
        let mut packed = std::mem::take(array).into_iter();
        let value =
            |name: &String| takes(name).then(|| packed.next()).flatten().unwrap_or(f64::NAN);
        array.extend(names.iter().map(value));
    }
    Ok(joints)
}
