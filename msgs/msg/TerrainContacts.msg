# One entry for each wheel or track of a robot.

std_msgs/Header header
TerrainContact[] contacts
