# Loam that has been worked and has settled, as between the rows of a young crop.
texture: loam
cone_index_kpa: {value: 900, basis: published, source: "ASABE D497's tilled soil, as recalled"}
colour: [0.16, 0.13, 0.11]
