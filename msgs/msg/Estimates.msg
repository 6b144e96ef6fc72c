std_msgs/Header header
Estimate[] estimates
