# A line of trunks, from the first to the last.

geometry_msgs/Point start
geometry_msgs/Point end
