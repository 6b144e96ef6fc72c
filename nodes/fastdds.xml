<?xml version="1.0" encoding="UTF-8"?>
<!-- The nodes' Fast DDS settings, used where the user gives none. They open no further socket. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <!-- The default shared memory segment of 512 kB is smaller than one image. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_segment</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="headland" is_default_profile="true">
    <rtps>
      <!-- For where discovery is limited to this machine, which turns the built-in transports off. -->
      <userTransports>
        <transport_id>large_segment</transport_id>
      </userTransports>
      <!-- Otherwise: the built-in segment is twice this size. -->
      <sendSocketBufferSize>8388608</sendSocketBufferSize>
    </rtps>
  </participant>
  <!-- A reply is dropped if its client is not discovered within this time. By default it is 0.1 s,
       which loses the first call to a node that has just started. -->
  <data_writer profile_name="service">
    <qos>
      <reliability>
        <kind>RELIABLE</kind>
        <max_blocking_time><sec>5</sec></max_blocking_time>
      </reliability>
    </qos>
  </data_writer>
  <!-- A reliable subscriber asks for a lost message at the next heartbeat, by default in 3 s. -->
  <data_writer profile_name="headland" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>200000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
