# One alley, for whichever stack drives. The run is judged from the truth.
duration_s: 40
end_at_goal: true
require: [arrived == 1, collisions == 0, cross_track_max_m < 0.2, keep_out_entries == 0]
rates: {simulation: 2, transforms: 50}
world:
  terrain: {soil: turf}
  vineyard: {rows: 2, vines_per_row: 5, bearing_deg: 90}
  keep_out:
    - polygon_m: [[7, -4], [10, -4], [10, 2], [7, 2]] # a ditch beyond the headland
robots:
  - model: polibot
    sensors: {camera: {enabled: false}, lidar: {columns: 360}}
    route: {points_m: [[-1, -1.25], [5, -1.25]]}
