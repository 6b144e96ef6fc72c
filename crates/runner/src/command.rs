//! From a received message to the simulation's command.

use headland_messages::{JointState, Message};
use headland_model::robot::Robot;
use headland_sim::{Command, Simulation};

/// Gives a robot the message from one of its [`crate::command_topics`]. Any other is ignored.
pub fn command(simulation: &mut Simulation, robot: usize, message: Message) {
    let command = match message {
        Message::Twist(twist) => Command::Twist(twist),
        Message::TwistStamped(stamped) => Command::Twist(stamped.twist),
        Message::AckermannDriveStamped(stamped) => Command::Ackermann(stamped.drive),
        Message::Joy(joy) => Command::Joy(joy),
        Message::JointState(joints) => {
            Command::Joints(unpacked(joints, &simulation.model().actors[robot].robot))
        }
        _ => return,
    };
    simulation.command(robot, command);
}

/// ros2_control's topic hardware names every joint, but fills each array only for the joints that
/// have such an interface. An array with one value for each steered joint is taken as their
/// positions, and one with a value for each other joint as their speeds or torques.
fn unpacked(mut joints: JointState, robot: &Robot) -> JointState {
    let steers = |name: &String| {
        let joint = robot.tree.joint_named(name);
        joint.is_some() && robot.drive.wheels.iter().any(|wheel| wheel.steering_joint == joint)
    };
    let steered: Vec<bool> = joints.name.iter().map(steers).collect();
    let arrays =
        [(&mut joints.position, true), (&mut joints.velocity, false), (&mut joints.effort, false)];
    for (array, for_steered) in arrays {
        let takes = steered.iter().map(|&steers| steers == for_steered);
        if takes.clone().filter(|&takes| takes).count() == array.len() {
            let mut packed = std::mem::take(array).into_iter();
            array.extend(
                takes.map(|takes| takes.then(|| packed.next()).flatten().unwrap_or(f64::NAN)),
            );
        }
    }
    joints
}
