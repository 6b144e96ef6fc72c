# A part of the field with one soil.

string soil
geometry_msgs/Point[] outline
