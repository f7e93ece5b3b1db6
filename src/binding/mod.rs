//! `resource.core`, the private native half of the Lua module. `lua/resource/native.lua` lists it.

mod answer;
mod convert;
mod entry;
mod host;
mod host_check;
mod inspect;
mod io;
mod names;
mod options;
mod pack;
mod raw;
mod start;
mod system;

use mlua::{LightUserData, Lua, Table};

fn core(lua: &Lua) -> mlua::Result<Table> {
    let core = lua.create_table()?;
    core.set("VERSION", env!("CARGO_PKG_VERSION"))?;
    core.set("null", LightUserData(std::ptr::null_mut()))?;
    names::add_functions(lua, &core)?;
    convert::add_functions(lua, &core)?;
    options::add_functions(lua, &core)?;
    io::add_functions(lua, &core)?;
    inspect::add_functions(lua, &core)?;
    pack::add_functions(lua, &core)?;
    system::add_functions(lua, &core)?;
    raw::add_functions(lua, &core)?;
    Ok(core)
}
