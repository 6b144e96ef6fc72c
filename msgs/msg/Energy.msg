# Where a robot's energy has gone since the run began: one name and one amount for each term.

std_msgs/Header header
string[] names
float64[] joules
