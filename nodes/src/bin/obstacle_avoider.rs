fn main() -> std::process::ExitCode {
    headland_nodes::obstacle_avoider()
}
