# GRC-1, NASA's lunar simulant, as loose as it is raked for a test. It has no stiffness under a tread narrower than 6.8 cm.
n: {value: 1.27, basis: published, source: "NASA's measurements, second-hand"}
kc_kn: {value: -202, basis: published, source: "NASA's measurements, second-hand"}
kphi_kn: {value: 2990, basis: published, source: "NASA's measurements, second-hand"}
cohesion_kpa: {value: 0, basis: published, source: "triaxial tests, second-hand"}
friction_angle_deg: {value: 33.4, basis: published, source: "triaxial tests at this density, second-hand"}
shear_modulus_m: {value: 0.0184, basis: published, source: "NASA's measurements, second-hand"}
density_kgpm3: {value: 1660, basis: published, source: "triaxial tests, second-hand"}
colour: [0.42, 0.36, 0.28]
