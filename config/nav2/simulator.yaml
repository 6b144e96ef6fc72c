# The simulator keeps map -> odom true, so Nav2 needs no localiser. Nav2's loops run on wall time.
native_node:
  ros__parameters:
    rates:
      simulation: 1.0
    robots.0.sensors.lidar.enabled: true
