//! Links `loopx` without `libgcc_s` on Linux, for a quick start.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // The unwinder is all that the shared library is needed for, and it probes the processor as it loads.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
