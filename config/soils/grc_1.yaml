# GRC-1, NASA's lunar simulant. It has no stiffness under a tread narrower than 6.8 cm.
n: {value: 1.27, basis: published, source: "NASA's measurements, second-hand"}
kc_kn: {value: -202, basis: published, source: "NASA's measurements, second-hand"}
kphi_kn: {value: 2990, basis: published, source: "NASA's measurements, second-hand"}
cohesion_kpa: {value: 1.587, basis: published, source: "NASA's measurements, second-hand"}
friction_angle_deg: {value: 21, basis: published, source: "NASA's measurements, second-hand"}
shear_modulus_m: {value: 0.0184, basis: published, source: "NASA's measurements, second-hand"}
density_kgpm3: {value: 1650, basis: estimate, source: typical of its kind}
colour: [0.42, 0.36, 0.28]
