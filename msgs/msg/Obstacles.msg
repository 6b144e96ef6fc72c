std_msgs/Header header
Obstacle[] obstacles
