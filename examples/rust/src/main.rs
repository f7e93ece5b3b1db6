//! A Rust host: opens the library in its own Lua state, and reads a level through it.

use mlua::{Lua, ObjectLike, Table};

fn main() -> mlua::Result<()> {
    let lua = Lua::new();
    let resource = resource::open(&lua)?;

    resource.call_function::<()>("mount", concat!(env!("CARGO_MANIFEST_DIR"), "/../c/assets"))?;
    let level: Table = resource.call_function("get", "cellar.json")?;
    println!("{}", level.get::<String>("name")?);

    // Scripts find it too.
    lua.load(r#"print(require("resource").proxy("cellar.json").spawn.x)"#).exec()
}
