# A field robot's 6.5/80-12 tyre on worked soil.
soil: tilled
wheel:
  radius_m: 0.29
  width_m: 0.165
  grouser_height_m: 0.025
  tyre: {pressure_kpa: 100, section_height_m: 0.13, construction: bias}
load_n: 1200
speed_mps: 1
slips: [0, 0.05, 0.1, 0.2, 0.3, 0.5]
slip_angles_deg: [0, 5, 15]
