fn main() -> std::process::ExitCode {
    judgekit::main()
}
