# What one wheel or track does to the ground.

string name
# The soil under it, by its preset's name where it has one.
string soil
# The force with which the ground carries it.
float64 load_n
# The depth of its lowest point below the undisturbed surface.
float64 sinkage_m
# 0 when it rolls, 1 when it spins on the spot, negative when it skids.
float64 slip
# The net forward force from the ground: thrust less resistance.
float64 pull_n
# False where slip or sinkage is outside the range in which the soil model holds.
bool valid true
# Why it is not valid, or empty.
string reason
