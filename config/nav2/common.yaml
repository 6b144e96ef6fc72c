# Nav2 (Jazzy). The launch file adds the robot's frames, topics, footprint, planner and speeds.

lifecycle_manager_navigation:
  ros__parameters:
    autostart: true
    # A server that dies ends the launch, and bonds break on a busy machine.
    bond_timeout: 0.0

bt_navigator:
  ros__parameters:
    # In milliseconds. With the default of 20, goals abort on a busy machine.
    default_server_timeout: 1000
    wait_for_service_timeout: 10000
    bt_loop_duration: 50
    transform_tolerance: 0.5
    navigators: [navigate_to_pose, navigate_through_poses]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator
    navigate_through_poses:
      plugin: nav2_bt_navigator::NavigateThroughPosesNavigator
    error_code_names: [compute_path_error_code, follow_path_error_code]

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    costmap_update_timeout: 1.0
    failure_tolerance: 0.5
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.3
      movement_time_allowance: 15.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.3
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      transform_tolerance: 0.5
      min_approach_linear_velocity: 0.15
      # It is added to the measured rate, so a low one never overcomes a skidding robot's friction.
      max_angular_accel: 6.0

planner_server:
  ros__parameters:
    planner_plugins: [GridBased]
    costmap_update_timeout: 5.0
    GridBased:
      tolerance: 0.3
      max_planning_time: 10.0
      cost_travel_multiplier: 2.0
      lookup_table_size: 10.0

behavior_server:
  ros__parameters:
    transform_tolerance: 0.5
    behavior_plugins: [spin, backup, wait]
    spin:
      plugin: nav2_behaviors::Spin
    backup:
      plugin: nav2_behaviors::BackUp
    wait:
      plugin: nav2_behaviors::Wait
    min_rotational_vel: 0.2

waypoint_follower:
  ros__parameters:
    stop_on_failure: true
    loop_rate: 10

local_costmap:
  local_costmap:
    ros__parameters:
      update_frequency: 5.0
      rolling_window: true
      resolution: 0.05
      plugins: [obstacle_layer, inflation_layer]
      transform_tolerance: 0.5
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        # ground_filter has taken the ground out, so no height matters here.
        min_obstacle_height: -1000.0
        max_obstacle_height: 1000.0
        observation_sources: scan
        scan:
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          raytrace_max_range: 9.5
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer

global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 1.0
      resolution: 0.1
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
      transform_tolerance: 0.5
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        # ground_filter has taken the ground out, so no height matters here.
        min_obstacle_height: -1000.0
        max_obstacle_height: 1000.0
        observation_sources: scan
        scan:
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          raytrace_max_range: 9.5
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
