//! One manager's mounts and pool.
//!
//! Methods that may reach a table mount take the host function first. They borrow nothing
//! exclusively while it runs, so it may use the manager in its turn.

use std::cell::RefCell;
use std::sync::Arc;

use encoding_rs::Encoding;
use mlua::{
    BString, Function, IntoLuaMulti, Lua, MultiValue, Table, UserData, UserDataMethods,
    UserDataRef, Value,
};

use super::answer::Answer;
use super::convert::answer_store;
use super::host::LuaHost;
use super::names::os_path;
use super::options::ReadOptions;
use super::{raw, resident};
use crate::load::{self, Options, Origin, Outcome};
use crate::path;
use crate::pool::{Poll, Pool};
use crate::storage::{Mount, Mounts, Opening};

pub struct Io {
    mounts: RefCell<Mounts>,
    pool: Pool,
}

struct LuaMount(Arc<Mount>);

impl UserData for LuaMount {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("guessed_name", |_, mount, ()| Ok(mount.0.guessed_name()));
    }
}

struct LuaOrigin(Origin);

impl UserData for LuaOrigin {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("is_empty", |_, origin, ()| Ok(origin.0.is_empty()));
        methods.add_method("is_found", |_, origin, ()| Ok(origin.0.is_found()));
        methods.add_method("names", |lua, origin, ()| lua.create_sequence_from(origin.0.names()));
    }
}

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    let new_io = |lua: &Lua, ()| {
        let pool = Pool::detachable(None, resident::stay_loaded);
        raw::object(lua, Io { mounts: Mounts::new(vec![]).into(), pool })
    };
    core.set("new_io", lua.create_function(new_io)?)?;
    core.set("refresh_mount", lua.create_function(refresh_mount)?)?;
    core.set("open_mount", lua.create_function(open_mount)?)
}

fn utf8(text: &BString) -> Result<&str, String> {
    str::from_utf8(text).map_err(|_| format!("{}: must be UTF-8 text", path::printable(text)))
}

type MountArguments = (u32, Option<BString>, BString, BString, bool, Option<BString>);

/// `open_mount(id, os_path or nil, root, at, is_snapshot, encoding) -> mount`
fn open_mount(
    lua: &Lua,
    (id, source, root, at, is_snapshot, label): MountArguments,
) -> mlua::Result<Answer<Value>> {
    let open = || {
        let (root, at) = (utf8(&root)?, utf8(&at)?);
        let encoding = label.map(|label| encoding_of_names(&label)).transpose()?;
        match source {
            Some(source) => {
                Mount::open_as(id, &os_path(source), root, at, Opening { is_snapshot, encoding })
            }
            None => Mount::hosted(id, root, at),
        }
    };
    Answer::object(lua, open().map(|mount| LuaMount(mount.into())))
}

fn encoding_of_names(label: &BString) -> Result<&'static Encoding, String> {
    if cfg!(feature = "small") {
        return Err("the small build reads only UTF-8 names, so it takes no encoding".into());
    }
    Encoding::for_label(label).filter(|it| it.is_ascii_compatible()).ok_or_else(|| {
        let label = path::printable(label);
        format!("\"{label}\" is no encoding of names, as \"gbk\", \"shift_jis\" and \"ibm866\" are")
    })
}

/// `refresh_mount(snapshot) -> a new snapshot with the same id, the sorted names that differ`
fn refresh_mount(
    _: &Lua,
    old: UserDataRef<LuaMount>,
) -> mlua::Result<Answer<(LuaMount, Vec<String>)>> {
    let refresh = || {
        let new = old.0.refreshed().ok_or("the mount is no snapshot")??;
        let names = new.differences(&old.0)?;
        Ok((LuaMount(new.into()), names))
    };
    Ok(Answer(refresh()))
}

/// `origin, store`, or `origin, nil, message`.
fn results(lua: &Lua, outcome: Outcome) -> mlua::Result<MultiValue> {
    let origin = raw::object(lua, LuaOrigin(outcome.origin))?;
    (origin, answer_store(lua, outcome.result)?).into_lua_multi(lua)
}

type OptionsRef = UserDataRef<ReadOptions>;

impl Io {
    pub fn mounts(&self) -> Mounts {
        self.mounts.borrow().clone()
    }
}

impl UserData for Io {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_reading(methods);
        add_background(methods);
    }
}

fn add_reading(methods: &mut impl UserDataMethods<Io>) {
    methods.add_method("set_mounts", |_, io, list: Table| {
        let mount = |own: mlua::Result<UserDataRef<LuaMount>>| Ok(Arc::clone(&own?.0));
        let mounts = list.sequence_values().map(mount).collect::<mlua::Result<_>>()?;
        io.mounts.replace(Mounts::new(mounts));
        Ok(())
    });
    methods.add_method("list", |lua, io, (function, dir): (Function, BString)| {
        let host = LuaHost { lua, function };
        Ok(Answer(utf8(&dir).and_then(|dir| io.mounts().list(dir, &host))))
    });
    type Load = (Function, String, OptionsRef, bool, bool);
    methods.add_method("load", |lua, io, (function, name, options, map, verify): Load| {
        let options = Options { map, verify, ..options.0.clone() };
        results(lua, load::load(&io.mounts(), &name, &options, &LuaHost { lua, function }))
    });
    methods.add_method("is_source_over", |lua, io, (function, name, size): (_, String, u64)| {
        let file = io.mounts().locate(&name, &LuaHost { lua, function });
        Ok(file.is_ok_and(|file| file.oversize(size).is_some()))
    });
    type Changed = (Function, UserDataRef<LuaOrigin>, bool);
    methods.add_method("has_changed", |lua, io, (function, origin, polling): Changed| {
        Ok(origin.0.changed(&io.mounts(), &LuaHost { lua, function }, polling))
    });
}

fn add_background(methods: &mut impl UserDataMethods<Io>) {
    type Submit = (u64, f64, String, OptionsRef, bool);
    methods.add_method("submit", |_, io, (ticket, priority, name, options, map): Submit| {
        let options = Options { map, verify: true, ..options.0.clone() };
        io.pool.submit(ticket, priority, io.mounts(), name, options);
        Ok(())
    });
    methods.add_method("prioritize", |_, io, (ticket, priority)| {
        io.pool.prioritize(ticket, priority);
        Ok(())
    });
    methods.add_method("cancel", |_, io, ticket| {
        io.pool.cancel(ticket);
        Ok(())
    });
    // Nothing when idle, `true` after other work, or a ticket and the results of its load.
    methods.add_method("poll", |lua, io, function| {
        match io.pool.poll(&LuaHost { lua, function }) {
            Poll::Idle => Ok(MultiValue::new()),
            Poll::Worked => true.into_lua_multi(lua),
            Poll::Done(ticket, outcome) => (ticket, results(lua, outcome)?).into_lua_multi(lua),
        }
    });
    methods.add_method("take", |lua, io, (function, ticket)| {
        let outcome = io.pool.take(ticket, &LuaHost { lua, function });
        outcome.map_or(Ok(MultiValue::new()), |outcome| results(lua, outcome))
    });
    methods.add_method("ready", |_, io, ()| Ok(io.pool.ready()));
    methods.add_method("set_threads", |_, io, threads| {
        io.pool.set_threads(threads);
        Ok(())
    });
    methods.add_method("close", |_, io, ()| {
        io.pool.close();
        Ok(())
    });
}
