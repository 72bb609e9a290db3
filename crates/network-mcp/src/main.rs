fn main() -> std::process::ExitCode {
    network_mcp::run()
}
