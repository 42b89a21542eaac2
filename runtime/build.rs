//! Links `loopx` for a quick start on Linux: at a fixed address, as Go links its programs, and without `libgcc_s`.
//!
//! A position-independent `loopx` patches some 7,000 pointers at every start, whichever command it runs, and most of
//! them belong to TLS and to commands that are rarely used. Libraries, the heap and the stack are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder is all that the shared library is needed for, and it probes the processor as it loads.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
