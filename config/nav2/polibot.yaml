# Polibot pivots, so it follows any path on a grid. Laid over common.yaml.

controller_server:
  ros__parameters:
    FollowPath:
      desired_linear_vel: 0.5
      use_rotate_to_heading: true
      rotate_to_heading_angular_vel: 0.6
      max_angular_accel: 2.0

planner_server:
  ros__parameters:
    GridBased:
      plugin: nav2_smac_planner::SmacPlanner2D
      tolerance: 0.3

local_costmap:
  local_costmap:
    ros__parameters:
      footprint: "[[0.5, 0.42], [0.5, -0.42], [-0.45, -0.42], [-0.45, 0.42]]"

global_costmap:
  global_costmap:
    ros__parameters:
      footprint: "[[0.5, 0.42], [0.5, -0.42], [-0.45, -0.42], [-0.45, 0.42]]"
