scenario: scenario_1.yaml
set: {duration_s: 0.3}
samples: 2
grid: {world.terrain.slope_deg: [0, 5]}
vary: {robots.0.payload_kg: {uniform: [0, 20]}}
