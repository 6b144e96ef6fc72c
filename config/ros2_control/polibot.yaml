# Drive with geometry_msgs/TwistStamped on /drive_controller/cmd_vel.

controller_manager:
  ros__parameters:
    update_rate: 100
    drive_controller:
      type: diff_drive_controller/DiffDriveController

drive_controller:
  ros__parameters:
    left_wheel_names: [left_sprocket_joint]
    right_wheel_names: [right_sprocket_joint]
    wheel_separation: 0.70
    wheel_radius: 0.075
    odom_frame_id: odom
    base_frame_id: base_link
    enable_odom_tf: true
    cmd_vel_timeout: 0.5

# The controller publishes odom -> base_link in the simulator's place.
native_node:
  ros__parameters:
    transforms:
      odom_to_base: false
    publish:
      robot_description: false
