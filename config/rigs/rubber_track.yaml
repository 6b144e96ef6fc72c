# A track like one of Polibot's.
soil: tilled
track: {length_m: 0.65, width_m: 0.12, grouser_height_m: 0.01}
load_n: 600
speed_mps: 0.5
slips: [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4]
