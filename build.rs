use std::path::Path;
use std::process::Command;

fn main() {
    // These are embedded, and the compiler does not notice new files in them.
    println!("cargo:rerun-if-changed=problems/boj-2206");
    println!("cargo:rerun-if-changed=problems/sum");
    println!("cargo:rerun-if-changed=problems/stack");
    println!("cargo:rerun-if-changed=src/language/frameworks");

    // Loading the shared unwinder is a tenth of the time that `solve` takes. A static build has its own already.
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("TARGET").ends_with("linux-gnu") && variable("TARGET") == variable("HOST") && !is_static {
        let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
        if found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute()) {
            println!("cargo:rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
        }
    }
}
