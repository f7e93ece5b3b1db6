//! How a function of the core reports a failure.

use mlua::{IntoLuaMulti, Lua, MultiValue};

/// The results, or `nil` and a message. `mlua` would raise a userdata, and errors must be strings.
pub struct Answer<T>(pub Result<T, String>);

impl<T: IntoLuaMulti> IntoLuaMulti for Answer<T> {
    fn into_lua_multi(self, lua: &Lua) -> mlua::Result<MultiValue> {
        match self.0 {
            Ok(results) => results.into_lua_multi(lua),
            Err(message) => (mlua::Nil, message).into_lua_multi(lua),
        }
    }
}
