# One estimated quantity.

# With its unit, such as energy_j.
string name
float64 value
# The standard deviation, in the same unit.
float64 sd
# False where the measurements say little about it, so that the value is mostly the one assumed.
bool observed true
