fn main() -> std::process::ExitCode {
    headland_nodes::cosim_node()
}
