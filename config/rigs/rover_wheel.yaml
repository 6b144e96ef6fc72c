# A wheel like that of NASA's VIPER, in a lunar simulant.
soil: grc_3
wheel: {radius_m: 0.25, width_m: 0.2, grouser_height_m: 0.025, grousers: 24}
load_n: 172
