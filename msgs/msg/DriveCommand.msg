# The command that a robot is following, whoever gave it, before its limits and ramps.
# What is not commanded is NaN. With no command in force, the speed and the yaw rate are 0.

std_msgs/Header header
float64 speed_mps
float64 yaw_rate_radps
float64 steering_angle_rad
