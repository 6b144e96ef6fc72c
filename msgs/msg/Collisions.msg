std_msgs/Header header
Collision[] collisions
