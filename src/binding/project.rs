//! What `lua/resource/project/` needs beyond a project file's values.

use mlua::{BString, Lua, Table, Value};

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    let toml_line = |_: &Lua, (text, trail): (BString, Vec<Value>)| Ok(line_of(&text, &trail));
    core.set("toml_line", lua.create_function(toml_line)?)
}

/// `toml_line(text, keys) -> line` of the last of the keys that is there. The text has been read
/// as TOML before, so it is within the limits.
#[cfg(feature = "toml")]
fn line_of(text: &[u8], trail: &[Value]) -> Option<usize> {
    use toml::de::{DeTable, DeValue};

    let (text, ..) = encoding_rs::UTF_8.decode(text);
    let root = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
    let (mut holder, mut start) = (&root, None);
    for key in trail {
        let found = match (holder, key) {
            (DeValue::Table(entries), Value::String(name)) => entries
                .iter()
                .find(|(own, _)| own.get_ref().as_bytes() == &*name.as_bytes())
                .map(|(own, value)| (own.span(), value)),
            (DeValue::Array(items), Value::Integer(position)) => {
                let mut numbered = items.iter().zip(1..);
                numbered.find(|(_, own)| own == position).map(|(item, _)| (item.span(), item))
            }
            _ => None,
        };
        let Some((span, value)) = found else { break };
        (holder, start) = (value.get_ref(), Some(span.start));
    }
    Some(text[..start?].matches('\n').count() + 1)
}

#[cfg(not(feature = "toml"))]
fn line_of(_: &[u8], _: &[Value]) -> Option<usize> {
    None
}
