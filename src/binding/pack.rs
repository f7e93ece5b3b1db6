//! `pack`, as `lua/resource/pack/` drives it.

use std::collections::BTreeMap;

use mlua::{BString, Function, Lua, ObjectLike, Table, UserDataRef, Value};
use twox_hash::XxHash3_64;

use super::data;
use super::host::LuaHost;
use super::io::Io;
use super::names::os_path;
use super::options::ReadOptions;
use crate::pack::{self, Action, Built, Destination, Driver, Item, Job};

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set(
        "digest",
        lua.create_function(|_, text: BString| Ok(hex(XxHash3_64::oneshot(&text))))?,
    )?;
    core.set("digest_file", lua.create_function(digest_file)?)
}

fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}

/// `digest_file(io, host, name) -> text`, or nothing if the file cannot be read.
fn digest_file(
    lua: &Lua,
    (io, function, name): (UserDataRef<Io>, Function, String),
) -> mlua::Result<Option<String>> {
    Ok(pack::digest_of(&io.mounts(), &name, &LuaHost { lua, function }).map(hex))
}

/// A table with a function for each method of [`Driver`]. Its digests are strings.
struct LuaDriver<'a> {
    lua: &'a Lua,
    functions: Table,
}

impl Driver for LuaDriver<'_> {
    fn prepare(&self, names: &[&str]) {
        // It only saves time.
        let _failed = self.functions.call_function::<()>("prepare", names);
    }

    /// `build(name) -> store, digests by input`, or `nil` and a message.
    fn build(&self, name: &str) -> Result<Built, String> {
        let call = || match self.functions.call_function("build", name)? {
            (Value::Nil, message) => Ok(Err(self.lua.unpack::<BString>(message)?.to_string())),
            (store, digests) => {
                let digests = self.lua.unpack::<BTreeMap<String, BString>>(digests)?.into_iter();
                let inputs = digests.map(|(input, text)| (input, XxHash3_64::oneshot(&text)));
                let document = data::document(self.lua, store)?;
                Ok(document.map(|document| Built { document, inputs: inputs.collect() }))
            }
        };
        call().unwrap_or_else(|error: mlua::Error| Err(format!("{name}: {error}")))
    }

    fn digest(&self, input: &str) -> Option<u64> {
        let text: BString = self.functions.call_function("digest", input).ok()?;
        Some(XxHash3_64::oneshot(&text))
    }

    fn progress(&self, done: usize, name: &str) -> bool {
        self.functions.call_function("progress", (done, name)).unwrap_or(false)
    }
}

/// `plan.names` lists the files, and `plan.ways` has `{ action, options, recipe }` for each.
fn items_of(plan: &Table) -> mlua::Result<Vec<Item>> {
    let (names, ways) = (plan.get::<Table>("names")?, plan.get::<Table>("ways")?);
    let item = |(name, way): (mlua::Result<String>, mlua::Result<Table>)| {
        let way = way?;
        let action = match way.raw_get::<String>("action")?.as_str() {
            "encode" => Action::Encode,
            "copy" => Action::Copy,
            "build" => Action::Build,
            _ => Action::Convert,
        };
        let options = way.raw_get::<UserDataRef<ReadOptions>>("options")?.0.clone();
        Ok(Item { name: name?, action, options, recipe: way.raw_get::<BString>("recipe")?.into() })
    };
    names.sequence_values().zip(ways.sequence_values()).map(item).collect()
}

/// `pack(plan, driver) -> { packed, unchanged, removed }`, or `nil` and a list of messages.
pub fn pack(
    lua: &Lua,
    (plan, functions): (Table, Table),
) -> mlua::Result<(Option<Table>, Vec<String>)> {
    let target = os_path(plan.get("target")?);
    let job = Job {
        source: plan.get::<UserDataRef<Io>>("io")?.mounts(),
        items: items_of(&plan)?,
        destination: match plan.get::<String>("kind")?.as_str() {
            "folder" => Destination::Folder(target),
            "zip" => Destination::Zip(target),
            _ => Destination::File(target),
        },
        own_name: plan.get::<Option<BString>>("own_name")?.map(|name| name.to_string()),
        force: plan.get("force")?,
        threads: plan.get("threads")?,
    };
    Ok(match pack::pack(job, &LuaDriver { lua, functions }) {
        Ok(pack::Report { packed, unchanged, removed }) => {
            let counts = [("packed", packed), ("unchanged", unchanged), ("removed", removed)];
            (Some(lua.create_table_from(counts)?), Vec::new())
        }
        Err(problems) => (None, problems),
    })
}
