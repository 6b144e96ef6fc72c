world:
  base: farm.world
  terrain: {soil: sandy_loam}
robots:
  - model: rover.urdf.xacro
    xacro_args: {use_lidar: true}
    pose: {x_m: -2, y_m: 0, yaw_deg: 0}
    sensors:
      gnss: {pose: {z_m: 0.4}}
