//! Says which Lua the build is for, sets its link flags and lists the Lua files that it embeds.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What the small build leaves out, by the start of the path.
const TOOLS: [&str; 2] = ["lua/resource/cli/", "lua/resource/tools/"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(lua, values("5.1", "5.2", "5.3", "5.4", "5.5"))"#);
    println!("cargo::rustc-check-cfg=cfg(module)");
    let is_for = |minor: &u8| has_feature(&format!("HOST_LUA5{minor}"));
    let Some(minor) = (1..=5).find(is_for).or(has_feature("HOST_LUAJIT").then_some(1)) else {
        // With nothing to export, MinGW would export every symbol, which is more than a DLL can hold.
        if env::var("TARGET").is_ok_and(|target| target.ends_with("-windows-gnu")) {
            println!("cargo::rustc-cdylib-link-arg=-Wl,--exclude-all-symbols");
        }
        return Ok(());
    };
    println!(r#"cargo::rustc-cfg=lua="5.{minor}""#);
    if has_feature(&format!("LUA5{minor}")) {
        println!("cargo::rustc-cfg=module");
        if env::var_os("CARGO_CFG_WINDOWS").is_some() {
            refuse_a_late_dll_name()?;
        }
    }
    print_link_flags();
    write_lua_modules()
}

fn has_feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{name}")).is_some()
}

fn out_path(name: &str) -> PathBuf {
    Path::new(&env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join(name)
}

/// A Windows module imports from `lua54.dll` and the like, or from the DLL whose import library
/// `LUA_LIB_NAME` names. Once `mlua-sys` has been built without that, it never looks again.
fn refuse_a_late_dll_name() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=LUA_LIB_NAME");
    let mark = out_path("built-without-a-name");
    if env::var("LUA_LIB_NAME").unwrap_or_default().is_empty() {
        return fs::write(mark, "");
    } else if mark.exists() {
        println!("cargo::error=LUA_LIB_NAME is new, and would be ignored: run `cargo clean` first");
    }
    Ok(())
}

fn print_link_flags() {
    if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        // The host supplies Lua's symbols when it loads the module.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup");
    } else if env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "unix") {
        // `lua_close` would unmap the code that an exiting thread may still be running.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}

/// Writes the two files that `src/binding/embedded.rs` includes.
fn write_lua_modules() -> io::Result<()> {
    println!("cargo::rerun-if-changed=lua");
    let mut modules = Vec::new();
    if Path::new("lua/resource").is_dir() {
        find_modules("lua/resource", "resource", &mut modules)?;
    }
    if cfg!(feature = "small") {
        let is_tool = |path: &str| TOOLS.iter().any(|folder| path.starts_with(folder));
        modules.retain(|(_, path)| !is_tool(path));
    }
    modules.sort();

    let (mut list, mut sources) = (String::from("&[\n"), String::new());
    for (name, path) in modules {
        let start = sources.len();
        sources += &without_comments(fs::read_to_string(&path)?);
        let (chunk, end) = (path.replacen("lua/resource", "@[resource]", 1), sources.len());
        writeln!(list, "    ({name:?}, c{chunk:?}, {start}..{end}),").map_err(io::Error::other)?;
    }
    list.push_str("]\n");
    fs::write(out_path("lua_modules.rs"), list)?;

    let bytes = sources.as_bytes();
    #[cfg(feature = "small")]
    let bytes = flate2::bufread::DeflateEncoder::new(bytes, flate2::Compression::best());
    io::copy(&mut { bytes }, &mut fs::File::create(out_path("lua_sources"))?).map(drop)
}

/// Blanks the lines that are comments, so that errors keep their line numbers. A file with a string
/// or a comment of several lines is left as it is.
fn without_comments(source: String) -> String {
    let goes_on = |line: &str| line.rfind("[[") > line.rfind("]]") || line.contains("[=");
    if source.lines().any(goes_on) {
        return source;
    }
    let is_comment = |line: &str| line.starts_with("--") && !line.starts_with("--[");
    let lines = source.lines().map(str::trim_start);
    lines.flat_map(|line| [if is_comment(line) { "" } else { line }, "\n"]).collect()
}

/// Adds the module name and path of every Lua file below `folder`, which holds `package`.
fn find_modules(folder: &str, package: &str, found: &mut Vec<(String, String)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let file_name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{file_name}");
        if file_name.starts_with('.') {
            continue; // Editors' lock files.
        }
        if Path::new(&path).is_dir() {
            find_modules(&path, &format!("{package}.{file_name}"), found)?;
        } else if file_name == "init.lua" {
            found.push((package.to_owned(), path));
        } else if let Some(stem) = file_name.strip_suffix(".lua") {
            found.push((format!("{package}.{stem}"), path));
        }
    }
    Ok(())
}
