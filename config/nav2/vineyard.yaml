image: "vineyard.pgm"
mode: trinary
resolution: 0.2
origin: [-50.0, -50.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
# The frame's latitude, longitude and heading, for robot_localization's navsat_transform.
datum: [40.05999619, 18.34581509, 0.0]
