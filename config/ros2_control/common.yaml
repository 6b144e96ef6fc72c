# ros2_control. The launch file adds the controllers that suit the robot, with its joints and sizes.

controller_manager:
  ros__parameters:
    update_rate: 100
