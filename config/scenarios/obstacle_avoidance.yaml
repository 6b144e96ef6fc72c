# Reach a goal through a field of obstacles, which each seed lays out anew.
# Try --seed 2, --set robots.0.model=cnrbot, or --set obstacles.message=obstacles.
duration_s: 90
fail_on_collision: true
world:
  obstacle_field: {count: 20, min_m: [4, -8], max_m: [24, 8]}
robots:
  - model: polibot
    sensors:
      lidar: {enabled: true}
      camera: {enabled: false}
    pilot:
      obstacle_avoidance: {goal_m: [28, 0], speed_mps: 0.5}
