//! Sets the link flags of a Lua module and lists the Lua files that it embeds.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_BINDING").is_some() {
        print_link_flags();
        write_lua_modules()?;
    }
    Ok(())
}

/// Windows needs no flag: `mlua` imports from `lua54.dll` and the like, or from the DLL whose
/// import library `LUA_LIB_NAME` names.
fn print_link_flags() {
    if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        // The host supplies Lua's symbols when it loads the module.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup");
    } else if env::var_os("CARGO_CFG_UNIX").is_some() {
        // `lua_close` would unmap the code that an exiting thread may still be running.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}

/// Writes `lua_modules.rs`: the name, the chunk name and the source of each module.
fn write_lua_modules() -> io::Result<()> {
    println!("cargo::rerun-if-changed=lua");
    let mut modules = Vec::new();
    if Path::new("lua/resource").is_dir() {
        find_modules("lua/resource", "resource", &mut modules)?;
    }
    modules.sort();

    let mut code = String::from("&[\n");
    for (name, path) in modules {
        let source =
            format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))");
        let chunk = path.replacen("lua/resource", "@[resource]", 1);
        writeln!(code, "    ({name:?}, c{chunk:?}, {source}),").map_err(io::Error::other)?;
    }
    code.push_str("]\n");

    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out_dir.join("lua_modules.rs"), code)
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
