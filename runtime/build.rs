//! Links `loopx` at a fixed address on Linux, as Go links its programs.
//!
//! A position-independent `loopx` patches some 7,000 pointers at every start, whichever command it runs, and most of
//! them belong to TLS and to commands that are rarely used. Libraries, the heap and the stack are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
