# Follow a route across a slope, by GNSS: out along one line, back along the next, and in reverse into a bay.
# Try --set robots.0.model=cnrbot, or --view.
duration_s: 180
end_at_goal: true
require: [arrived == 1, collisions == 0, cross_track_rms_m < 0.05]
world:
  terrain: {soil: stubble, slope_deg: 6}
  objects:
    - {name: walker, person: {}, pose: {x_m: -5, y_m: 7}, path: {waypoints_m: [[8, 7]], speed_mps: 0.5}}
robots:
  - model: polibot
    pilot:
      route: {points_m: [[0, 0], [0, 15], [3, 15], [3, -3], [3, 0]]}
