# Xsens MTi-300 attitude and heading reference system.
kind: imu
latency_s: {value: 0.002, basis: estimate, source: filter and serial link}
gyroscope: # rad/s
  noise_density: {value: 1.745e-4, basis: published, source: "data sheet, second-hand: 0.01 °/s/√Hz"}
  bias_stability: {value: 4.848e-5, basis: published, source: "data sheet, second-hand: 10 °/h"}
  bias_sd: {value: 1.0e-4, basis: estimate, source: what the filter leaves of the bias at switching on}
  scale_sd: {value: 3.0e-4, basis: estimate, source: typical after factory calibration}
  misalignment_sd_deg: {value: 0.02, basis: estimate, source: typical after factory calibration}
  range: {value: 7.854, basis: estimate, source: "450 °/s, usual in this class"}
  resolution: {value: 1.0e-5, basis: estimate, source: well below the noise}
accelerometer: # m/s²
  noise_density: {value: 5.886e-4, basis: published, source: "data sheet, second-hand: 60 µg/√Hz"}
  bias_stability: {value: 1.471e-4, basis: published, source: "data sheet, second-hand: 15 µg"}
  bias_sd: {value: 0.002, basis: estimate, source: typical after factory calibration}
  scale_sd: {value: 3.0e-4, basis: estimate, source: typical after factory calibration}
  misalignment_sd_deg: {value: 0.02, basis: estimate, source: typical after factory calibration}
  range: {value: 196, basis: estimate, source: "20 g, usual in this class"}
  resolution: {value: 1.0e-4, basis: estimate, source: well below the noise}
heading: magnetic
heading_bias_deg: {value: 0.3, basis: estimate, source: what calibration leaves of declination and the robot's iron}
heading_sd_deg: {value: 0.5, basis: estimate, source: typical in an undisturbed field}
tilt_sd_deg: {value: 0.15, basis: estimate, source: typical on a slow vehicle}
wander_time_s: {value: 20, basis: estimate, source: typical of an attitude filter}
