/// glibc's allocator keeps much of what short-lived work on many threads has freed, and is slower.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    network_mcp::run()
}
