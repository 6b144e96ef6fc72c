base: cnrbot
drive:
  max_speed_mps: {value: 0.9, basis: estimate, source: a sample, sd: 0.1}
controllers: {speed: {gains: {integral: 3}}}
sensors:
  camera: {colour: {width: 16, height: 12}, depth: {width: 16, height: 12}}
  lidar: {enabled: true, columns: 12}
