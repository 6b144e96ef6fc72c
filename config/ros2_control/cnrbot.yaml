# ros2_controllers has no four-wheel steering, so these two pass std_msgs/Float64MultiArray on to
# the joints: radians on /steering_controller/commands, and rad/s on /wheel_controller/commands.

controller_manager:
  ros__parameters:
    update_rate: 100
    steering_controller:
      type: forward_command_controller/ForwardCommandController
    wheel_controller:
      type: forward_command_controller/ForwardCommandController

steering_controller:
  ros__parameters:
    interface_name: position
    joints:
      - front_left_steering_joint
      - front_right_steering_joint
      - rear_left_steering_joint
      - rear_right_steering_joint

wheel_controller:
  ros__parameters:
    interface_name: velocity
    joints:
      - front_left_wheel_joint
      - front_right_wheel_joint
      - rear_left_wheel_joint
      - rear_right_wheel_joint

native_node:
  ros__parameters:
    publish:
      robot_description: false
