//! Table mounts, whose functions are Lua's.

use mlua::{BString, FromLua, Function, Lua, Value};

use crate::storage::Host;

/// `host(operation, mount, name)` returns `true` and the result, or `false` and a message.
pub struct LuaHost<'a> {
    pub lua: &'a Lua,
    pub function: Function,
}

impl LuaHost<'_> {
    fn call<T: FromLua>(&self, operation: &str, mount: u32, name: &str) -> Result<T, String> {
        let call = || match self.function.call::<(bool, Value)>((operation, mount, name))? {
            (true, result) => T::from_lua(result, self.lua).map(Ok),
            (false, message) => Ok(Err(BString::from_lua(message, self.lua)?.to_string())),
        };
        call().unwrap_or_else(|error: mlua::Error| Err(error.to_string()))
    }
}

impl Host for LuaHost<'_> {
    fn read(&self, mount: u32, name: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.call::<Option<BString>>("read", mount, name)?.map(Vec::from))
    }

    fn mtime(&self, mount: u32, name: &str) -> Result<Option<f64>, String> {
        self.call("mtime", mount, name)
    }

    fn list(&self, mount: u32, dir: &str) -> Result<Vec<String>, String> {
        self.call("list", mount, dir)
    }
}
