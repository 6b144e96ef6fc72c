//! IMU, GNSS and encoders.
