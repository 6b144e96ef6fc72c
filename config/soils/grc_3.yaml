# GRC-3, NASA's silty lunar simulant. No plate test of it was found, so its stiffness is GRC-1's.
n: {value: 1.27, basis: estimate, source: GRC-1's}
kc_kn: {value: 0, basis: estimate, source: it has no cohesion}
kphi_kn: {value: 1980, basis: estimate, source: GRC-1's under a plate of 0.2 m}
cohesion_kpa: {value: 0, basis: published, source: "triaxial tests, second-hand"}
# Its peak at this density is 42°. A tread shears it far beyond that, until it is loose.
friction_angle_deg: {value: 37.8, basis: published, source: "triaxial tests of it loose, second-hand"}
shear_modulus_m: {value: 0.0184, basis: estimate, source: GRC-1's}
density_kgpm3: {value: 1734, basis: published, source: "triaxial tests, second-hand"}
colour: [0.4, 0.33, 0.25]
