# A robot touching something that is not the ground.

string robot
string link
# The obstacle or robot that it hit.
string other
# Where they touch, in the frame of the header.
geometry_msgs/Point point
float64 force_n
# How fast they were closing.
float64 speed_mps
