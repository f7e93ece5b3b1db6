//! How a function of the core reports a failure.

use mlua::{IntoLuaMulti, Lua, MultiValue, UserData, Value};

use super::raw;

/// The results, or `nil` and a message. `mlua` would raise a userdata, and errors must be strings.
pub struct Answer<T>(pub Result<T, String>);

impl Answer<Value> {
    /// Hands a result to Lua through [`raw::object`].
    pub fn object(lua: &Lua, made: Result<impl UserData + 'static, String>) -> mlua::Result<Self> {
        Ok(Self(match made {
            Ok(value) => Ok(raw::object(lua, value)?),
            Err(message) => Err(message),
        }))
    }
}

impl<T: IntoLuaMulti> IntoLuaMulti for Answer<T> {
    fn into_lua_multi(self, lua: &Lua) -> mlua::Result<MultiValue> {
        match self.0 {
            Ok(results) => results.into_lua_multi(lua),
            Err(message) => (mlua::Nil, message).into_lua_multi(lua),
        }
    }
}
