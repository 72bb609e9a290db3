fn main() -> std::process::ExitCode {
    protobuf_mcp::run()
}
