# Something that stops a robot.

uint8 BOX=0
uint8 SPHERE=1
# Its axis is the z axis of the pose.
uint8 CYLINDER=2
uint8 MESH=3

string name
uint8 shape
# The centre and axes of the box around it, in the frame of the header.
geometry_msgs/Pose pose
# The whole extent of that box.
geometry_msgs/Vector3 size_m
# In metres a second, in the frame of the header.
geometry_msgs/Vector3 velocity
