//! `roadmap`: is what the roadmap calls done really proven, and do its line references still hold?
//!
//! Data flows one way: each module uses only those before it in `docs/internals/architecture.md`.

// The linker looks in the later of these first, so libgit2 inflates with zlib-rs.
#[cfg(target_os = "linux")]
extern crate libz_sys;

#[cfg(target_os = "linux")]
extern crate libz_rs_sys;

mod cli;
mod code;
mod config;
mod edit;
mod limits;
mod lsp;
mod mcp;
mod model;
mod ops;
mod proof;
#[cfg(test)]
mod properties;
mod repo;
mod report;
mod rules;
mod spec;
mod suggest;
mod text;
mod track;
mod workspace;

/// Parsing is mostly small allocations, from every thread at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // libgit2 would hash every object that it reads, which git itself does not do, and keep a copy
    // that `repo` has already. Together they take a sixth of an uncached run.
    // SAFETY: both set a variable of libgit2's, and no other thread exists yet to read it.
    #[expect(unsafe_code)]
    unsafe {
        git2::opts::strict_hash_verification(false);
        git2::opts::enable_caching(false);
    }
    cli::main()
}
