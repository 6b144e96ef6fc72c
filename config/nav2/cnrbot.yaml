# CNRbot steers, so its paths are arcs, with reversing. Laid over common.yaml.

controller_server:
  ros__parameters:
    FollowPath:
      desired_linear_vel: 0.7
      use_rotate_to_heading: false
      allow_reversing: true

planner_server:
  ros__parameters:
    GridBased:
      plugin: nav2_smac_planner::SmacPlannerHybrid
      motion_model_for_search: REEDS_SHEPP
      # It turns in 0.56 m with all four wheels, and in 1.11 m with the front ones alone.
      minimum_turning_radius: 1.2
      tolerance: 0.3

local_costmap:
  local_costmap:
    ros__parameters:
      footprint: "[[0.52, 0.42], [0.52, -0.42], [-0.52, -0.42], [-0.52, 0.42]]"

global_costmap:
  global_costmap:
    ros__parameters:
      footprint: "[[0.52, 0.42], [0.52, -0.42], [-0.52, -0.42], [-0.52, 0.42]]"
