# The first three alleys of the built-in vineyard, for gps_waypoints.launch.py. Each waypoint is
# 2 m beyond the end of a row. `yaw`, in radians from east, may be given too.
waypoints:
  - {latitude: 40.06035865, longitude: 18.34593467}
  - {latitude: 40.06035377, longitude: 18.34596328}
  - {latitude: 40.05996690, longitude: 18.34585166}
  - {latitude: 40.05996203, longitude: 18.34588027}
  - {latitude: 40.06034890, longitude: 18.34599189}
