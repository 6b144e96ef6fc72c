# Cover an L-shaped field that has a pond in it.
duration_s: 1500
end_at_goal: true
require: [arrived == 1, coverage > 0.97, keep_out_entries == 0]
world:
  terrain: {soil: turf}
  field:
    polygon_m: [[0, 0], [30, 0], [30, 12], [16, 12], [16, 24], [0, 24]]
    holes_m: [[[6, 7], [10, 6], [10, 10], [7, 10]]]
  keep_out:
    - polygon_m: [[6, 7], [10, 6], [10, 10], [7, 10]]
robots:
  - model: polibot
    pose: {x_m: 2, y_m: 2}
    sensors: {camera: {enabled: false}}
    pilot:
      coverage: {width_m: 1.5}
