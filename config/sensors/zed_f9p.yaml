# u-blox ZED-F9P multi-band RTK receiver.
kind: gnss
mode: rtk_fixed
latency_s: {value: 0.03, basis: estimate, source: solution and serial link}
rtk_fixed_cep_m: {value: 0.01, basis: published, source: "data sheet, second-hand"}
rtk_float_cep_m: {value: 0.2, basis: estimate, source: typical before the ambiguities are fixed}
single_cep_m: {value: 1.5, basis: published, source: "data sheet, second-hand"}
vertical_ratio: {value: 1.8, basis: estimate, source: every satellite is above the antenna}
correlation_time_s: {value: 30, basis: estimate, source: multipath and atmosphere change slowly}
white_share: {value: 0.05, basis: estimate, source: the receiver smooths its solution}
velocity_sd_mps: {value: 0.03, basis: estimate, source: typical of Doppler velocity}
rtk_fixed_min_sky: {value: 0.5, basis: estimate, source: 12 satellites of 24}
rtk_float_min_sky: {value: 0.3, basis: estimate, source: 8 satellites of 24}
convergence_s: {value: 5, basis: estimate, source: typical of a multi-band receiver near its base}
baseline_sd_m: {value: 0.005, basis: estimate, source: "0.3° over a baseline of 1 m"}
