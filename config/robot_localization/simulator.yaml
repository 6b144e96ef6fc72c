# The two filters publish these transforms in the simulator's place.
native_node:
  ros__parameters:
    transforms:
      map_to_odom: false
      odom_to_base: false
