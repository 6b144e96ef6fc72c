//! ROS 2 messages as plain structs, and their CDR encoding.
