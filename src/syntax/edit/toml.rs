//! Edits TOML through a document that keeps its comments and spacing.

use toml_edit::{Array, Datetime, Decor, Document, DocumentMut, InlineTable, Item, Table, Value};

use super::{Change, Data, KEY_RULE, NO_ENTRY, Step, whole};
use crate::syntax::SyntaxError;

pub fn edit(source: &str, changes: &[Change]) -> Result<String, SyntaxError> {
    let (text, others) = replace_values(source, changes)?;
    if others.is_empty() {
        return Ok(text);
    }
    let mut document: DocumentMut = text.parse().map_err(whole)?;
    for change in others {
        apply(&mut document, change).map_err(|cause| change.refuse(cause))?;
    }
    // The crate ends every line, and with LF.
    let mut edited = document.to_string();
    if !source.is_empty() && !source.ends_with('\n') && edited.ends_with('\n') {
        edited.pop();
    }
    Ok(if source.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    })
}

/// Makes the changes that only replace a value, in the text itself, and returns the others.
/// Writing the document out would bring dotted keys together.
fn replace_values<'a>(
    source: &str,
    changes: &'a [Change],
) -> Result<(String, Vec<&'a Change>), SyntaxError> {
    let document = Document::parse(source).map_err(whole)?;
    let (mut replacements, mut others) = (Vec::new(), Vec::new());
    for change in changes {
        let mut steps = change.path.iter().chain([&change.last]);
        let old = steps.try_fold(document.as_item(), child).and_then(Item::as_value);
        let old = old.filter(|old| !old.as_inline_table().is_some_and(InlineTable::is_dotted));
        match (old.zip(old.and_then(Value::span)), &change.value) {
            (Some((old, span)), Some(new)) => {
                let text = respell(new, old, &source[span.clone()]);
                replacements.push((span, text.map_err(|cause| change.refuse(cause))?));
            }
            _ => others.push(change),
        }
    }
    replacements.sort_by_key(|(span, _)| span.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (span, new) in replacements {
        text.extend([
            source.get(copied..span.start).ok_or_else(|| whole("changes overlap"))?,
            &new,
        ]);
        copied = span.end;
    }
    Ok((text + &source[copied..], others))
}

/// `new`, in the style of the value that it replaces where that can say it.
fn respell(new: &Data, old: &Value, written: &str) -> Result<String, String> {
    let is_literal = |text: &str| !text.contains(|own: char| own == '\'' || own.is_control());
    // It reads as text, with a `T` and with seconds.
    let is_moment = |text: &str| {
        let moment = text.parse::<Datetime>().ok().filter(|moment| moment.to_string() == text);
        moment.is_some_and(|moment| moment.time.is_none_or(|time| time.second.is_some()))
    };
    Ok(match new {
        Data::Text(text) if old.is_datetime() && is_moment(text) => text.clone(),
        Data::Text(text) if written.starts_with('\'') && is_literal(text) => format!("'{text}'"),
        Data::Int(int @ 0..) if written.starts_with("0x") => format!("{int:#X}"),
        Data::Int(int @ 0..) if written.starts_with("0o") => format!("{int:#o}"),
        Data::Int(int @ 0..) if written.starts_with("0b") => format!("{int:#b}"),
        _ => value(new)?.to_string(),
    })
}

fn child<'a>(item: &'a Item, step: &Step) -> Option<&'a Item> {
    match step {
        Step::Name(name) => item.get(name),
        Step::Position(position) => item.get(position),
    }
}

fn apply(document: &mut DocumentMut, change: &Change) -> Result<(), String> {
    let holder = change.path.iter().try_fold(document.as_item_mut(), |item, step| {
        // `get_mut` would add a missing key.
        child(item, step)?;
        match step {
            Step::Name(name) => item.get_mut(name),
            Step::Position(position) => item.get_mut(position),
        }
    });
    let holder = holder.ok_or(NO_ENTRY)?;
    match change.value.as_ref().map(value).transpose()? {
        Some(new) => set(holder, &change.last, new),
        None => child(holder, &change.last).is_some().then(|| remove(holder, &change.last)),
    }
    .ok_or_else(|| KEY_RULE.to_owned())
}

fn set(holder: &mut Item, key: &Step, mut new: Value) -> Option<()> {
    let is_empty_map = holder.as_table_like().is_some_and(|table| table.is_empty());
    match (key, holder) {
        (Step::Name(name), Item::Table(table)) => drop(table.insert(name, new.into())),
        (Step::Name(name), Item::Value(Value::InlineTable(table))) => {
            // The space before the closing brace belongs to the last value.
            let is_new = !table.contains_key(name);
            if let Some((_, last)) = table.iter_mut().last().filter(|_| is_new) {
                move_blank_end(last.decor_mut(), new.decor_mut());
            }
            table.insert(name, new);
        }
        (Step::Position(position), Item::Value(Value::Array(array)))
            if *position == array.len() =>
        {
            push(array, new);
        }
        (Step::Position(position), holder @ Item::ArrayOfTables(_)) => {
            let tables = holder.as_array_of_tables_mut()?;
            if let (true, Some(table)) = (*position == tables.len(), new.as_inline_table()) {
                tables.push(table.clone().into_table());
            } else {
                holder.make_value();
                let array = holder.as_array_mut().filter(|array| *position <= array.len())?;
                if *position == array.len() {
                    array.push(new)
                } else {
                    drop(array.replace(*position, new))
                }
            }
        }
        (Step::Name(name), Item::Value(old)) if old.as_array().is_some_and(Array::is_empty) => {
            replace(old, InlineTable::from_iter([(name, new)]).into());
        }
        (Step::Position(0), Item::Value(old)) if is_empty_map => {
            replace(old, Array::from_iter([new]).into());
        }
        (Step::Position(0), old) if is_empty_map => *old = Array::from_iter([new]).into(),
        _ => return None,
    }
    Some(())
}

fn replace(old: &mut Value, mut new: Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

fn text(raw: Option<&toml_edit::RawString>) -> String {
    raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned()
}

fn move_blank_end(from: &mut Decor, to: &mut Decor) {
    if from.suffix().is_some() && text(from.suffix()).trim().is_empty() {
        to.set_suffix(text(from.suffix()));
        from.set_suffix("");
    }
}

/// What stands between the last item and the closing bracket, taken out.
fn take_end(array: &mut Array) -> String {
    let mut end = String::new();
    if let Some(last) = array.iter_mut().last() {
        end = text(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    end += &text(Some(array.trailing()));
    array.set_trailing("");
    end
}

/// Parts the comment at the end of one item's line from the lines after it.
fn split_line(gap: &str) -> (&str, &str) {
    gap.split_at(gap.find(['\r', '\n']).unwrap_or(0))
}

/// On a line of its own if the last item has one.
fn push(array: &mut Array, mut new: Value) {
    let before = array.iter().last().map(|last| text(last.decor().prefix()));
    let end = take_end(array);
    let (comment, end) = split_line(&end);
    new.decor_mut().set_prefix(match before.as_deref().map(|gap| gap.rsplit_once('\n')) {
        Some(Some((_, indent))) => format!("{comment}\n{indent}"),
        _ if !comment.is_empty() => format!("{comment}\n"),
        Some(None) => " ".to_owned(),
        None => String::new(),
    });
    array.push_formatted(new);
    array.set_trailing(end);
}

/// An item's comments go with it: those above it, and the one at the end of its line.
fn remove_item(array: &mut Array, position: usize) {
    let end = take_end(array);
    let before = text(array.remove(position).decor().prefix());
    let (kept, own_lines) = split_line(&before);
    let join = |after: &str| match split_line(after).1 {
        rest if rest.contains('\n') => format!("{kept}{rest}"),
        _ => format!("{kept}{own_lines}"),
    };
    match array.get_mut(position) {
        Some(next) => {
            let gap = join(&text(next.decor().prefix()));
            next.decor_mut().set_prefix(gap);
            array.set_trailing(end);
        }
        None if end.contains('\n') || !kept.is_empty() => array.set_trailing(join(&end)),
        None => array.set_trailing(end),
    }
}

fn remove(holder: &mut Item, key: &Step) {
    match (key, &mut *holder) {
        (Step::Name(name), Item::Table(table)) => {
            table.remove(name);
            keep_if_empty(table);
        }
        (Step::Name(name), Item::Value(Value::InlineTable(table))) => {
            let is_last = table.iter().last().is_some_and(|(own, _)| own == name);
            let removed = table.remove(name).filter(|_| is_last);
            if let Some((mut removed, (_, last))) = removed.zip(table.iter_mut().last()) {
                move_blank_end(removed.decor_mut(), last.decor_mut());
            }
            table.set_dotted(table.is_dotted() && !table.is_empty());
        }
        (Step::Position(position), Item::Value(Value::Array(array))) => {
            remove_item(array, *position)
        }
        (Step::Position(position), Item::ArrayOfTables(tables)) => {
            tables.remove(*position);
            if tables.is_empty() {
                *holder = Array::new().into();
            }
        }
        _ => {}
    }
}

/// A table that has no header of its own would vanish with its last key.
fn keep_if_empty(table: &mut Table) {
    if table.is_empty() {
        table.set_implicit(false);
        table.set_dotted(false);
    }
}

fn value(data: &Data) -> Result<Value, String> {
    Ok(match data {
        Data::Null => return Err("TOML has no null".to_owned()),
        Data::Bool(truth) => (*truth).into(),
        Data::Int(int) => (*int).into(),
        Data::Float(float) => (*float).into(),
        Data::Text(text) => text.into(),
        Data::List(items) => items.iter().map(value).collect::<Result<Array, _>>()?.into(),
        Data::Map(entries) => {
            let entries = entries.iter().map(|(name, own)| Ok((name, value(own)?)));
            entries.collect::<Result<InlineTable, String>>()?.into()
        }
    })
}
