# A dry road or yard.
friction: {value: 0.8, basis: published, source: "Wong's table of adhesion, as recalled"}
colour: [0.08, 0.08, 0.085]
