use std::path::Path;
use std::process::Command;

fn main() {
    // The built-in problem is embedded, and the compiler does not notice new files in it.
    println!("cargo:rerun-if-changed=problems/boj-2206");

    // Loading the shared unwinder is a tenth of the time that `solve` takes.
    let variable = |name| std::env::var(name).unwrap_or_default();
    if variable("TARGET").ends_with("linux-gnu") && variable("TARGET") == variable("HOST") {
        let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
        if found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute()) {
            println!("cargo:rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
        }
    }
}
