<!--
  Plans once, and again only when the path is blocked, the goal changes or the robot has had to stop.
  A new plan every second makes a robot that steers shuffle to and fro. No recovery spins: an alley
  may be too narrow for that, and a robot that steers cannot.
-->
<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <BehaviorTree ID="Navigate">
    <RecoveryNode number_of_retries="9">
      <Sequence>
        <ComputePathToPose goal="{goal}" path="{path}" error_code_id="{compute_path_error_code}"/>
        <PipelineSequence>
          <RateController hz="1.0">
            <Fallback>
              <ReactiveSequence>
                <Inverter>
                  <GlobalUpdatedGoal/>
                </Inverter>
                <IsPathValid path="{path}"/>
              </ReactiveSequence>
              <ComputePathToPose goal="{goal}" path="{path}" error_code_id="{compute_path_error_code}"/>
            </Fallback>
          </RateController>
          <FollowPath path="{path}" error_code_id="{follow_path_error_code}"/>
        </PipelineSequence>
      </Sequence>
      <RoundRobin>
        <Sequence>
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          <!-- For ground_filter to mark again what it remembers. -->
          <Wait wait_duration="2.0"/>
        </Sequence>
        <BackUp backup_dist="0.4" backup_speed="0.15"/>
        <Wait wait_duration="5.0"/>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
