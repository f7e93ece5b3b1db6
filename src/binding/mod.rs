//! `resource.core`, the private native half of the Lua module. `lua/resource/native.lua` lists it.

mod answer;
mod chunks;
mod convert;
mod data;
#[cfg(feature = "edit")]
mod edit;
mod embedded;
mod entry;
mod host;
mod host_check;
mod inspect;
mod io;
mod live;
mod names;
mod options;
mod pack;
mod project;
mod proxy;
mod raw;
mod resident;
mod start;
mod system;
#[cfg(windows)]
mod windows;

pub use entry::open;
use mlua::{Lua, Table};

fn core(lua: &Lua) -> mlua::Result<Table> {
    let core = lua.create_table()?;
    core.set("VERSION", env!("CARGO_PKG_VERSION"))?;
    names::add_functions(lua, &core)?;
    convert::add_functions(lua, &core)?;
    options::add_functions(lua, &core)?;
    io::add_functions(lua, &core)?;
    pack::add_functions(lua, &core)?;
    project::add_functions(lua, &core)?;
    #[cfg(feature = "edit")]
    edit::add_functions(lua, &core)?;
    if cfg!(not(feature = "small")) {
        core.set("for_tools", lua.create_function(for_tools)?)?;
    }
    let functions = [data::FUNCTIONS, live::FUNCTIONS, proxy::FUNCTIONS, chunks::FUNCTIONS];
    raw::add_functions(lua, &core, &functions, proxy::MISS)?;
    raw::protected::<()>(lua, &core, |stack| {
        // Here, as LuaJIT may need memory to push a pointer, and `mlua` does not expect that.
        stack.push_pointer(std::ptr::null());
        stack.set_field(1, c"null");
        data::define(stack);
        live::registry::define(stack);
    })?;
    Ok(core)
}

/// `for_tools() -> table` of the functions that only the command, `pack` and `check` need.
fn for_tools(lua: &Lua, (): ()) -> mlua::Result<Table> {
    let tools = lua.create_table()?;
    tools.set("pack", lua.create_function(pack::pack)?)?;
    options::survey::add_functions(lua, &tools)?;
    system::add_functions(lua, &tools)?;
    inspect::add_functions(lua, &tools)?;
    raw::raise_strings(lua, &tools)?;
    Ok(tools)
}
