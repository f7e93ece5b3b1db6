//! Edits JSON through a syntax tree that keeps its comments and spacing.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstContainerNode, CstInputValue, CstLeafNode, CstNode};
use jsonc_parser::cst::{CstObject, CstObjectProp, CstRootNode};

use super::{Change, Data, KEY_RULE, NO_ENTRY, Step, whole};
use crate::syntax::SyntaxError;

/// A new table up to this long goes on one line.
const MAX_INLINE_BYTES: usize = 72;

pub fn edit(source: &str, changes: &[Change]) -> Result<String, SyntaxError> {
    let parse = |text: &str| CstRootNode::parse(text, &ParseOptions::default()).map_err(whole);
    let mut root = parse(source)?;
    for change in changes {
        if apply(&root, change).map_err(|cause| change.refuse(cause))? == Tree::Stale {
            root = parse(&root.to_string())?;
        }
    }
    Ok(root.to_string())
}

/// Whether the nodes still describe their text.
#[derive(PartialEq)]
enum Tree {
    Sound,
    Stale,
}

fn apply(root: &CstRootNode, change: &Change) -> Result<Tree, String> {
    let holder = change.path.iter().fold(root.value(), |node, step| child(&node?, step));
    let holder = holder.ok_or(NO_ENTRY)?;
    let is_inline = || !holder.children().iter().any(CstNode::is_newline);
    match (child(&holder, &change.last), &change.value, &change.last) {
        (Some(old), Some(value), _) => replace(old, input(value, is_inline())?),
        (Some(_), None, Step::Name(name)) => {
            let object = holder.as_object().ok_or(NO_ENTRY)?;
            named(&object, name).for_each(CstObjectProp::remove);
        }
        (Some(old), None, Step::Position(_)) => old.remove(),
        (None, Some(value), last) => return add(holder.clone(), last, value, is_inline()),
        (None, None, _) => return Err(NO_ENTRY.to_owned()),
    }
    Ok(Tree::Sound)
}

/// A key may be repeated, and the last one counts.
fn named(object: &CstObject, name: &str) -> impl DoubleEndedIterator<Item = CstObjectProp> {
    object.properties().into_iter().filter(move |own| own.decoded_name().as_deref() == Some(name))
}

fn child(node: &CstNode, step: &Step) -> Option<CstNode> {
    match step {
        Step::Name(name) => named(&node.as_object()?, name).next_back()?.value(),
        Step::Position(position) => node.as_array()?.elements().into_iter().nth(*position),
    }
}

fn add(holder: CstNode, key: &Step, value: &Data, is_inline: bool) -> Result<Tree, String> {
    let items = holder.children_exclude_trivia_and_tokens();
    let last_value = items.last().and_then(|last| last.as_object_prop()?.value());
    match (key, holder.as_object(), holder.as_array(), last_value) {
        (Step::Position(position), _, Some(array), _) if *position == items.len() => {
            array.append(input(value, is_inline)?);
            return Ok(Tree::Sound);
        }
        // The crate would spread the object over lines.
        (Step::Name(name), _, _, Some(last)) if is_inline => {
            let text = format!("{last}, {}", entry(name, value)?);
            replace(last, verbatim(text));
        }
        (Step::Name(name), Some(object), ..) if !is_inline || holder.to_string().contains('/') => {
            object.append(name, input(value, false)?);
            return Ok(Tree::Sound);
        }
        (Step::Name(name), ..) if items.is_empty() => {
            replace(holder, verbatim(format!("{{ {} }}", entry(name, value)?)));
        }
        (Step::Position(0), ..) if items.is_empty() => {
            replace(holder, verbatim(format!("[{}]", one_line(value)?)));
        }
        _ => return Err(KEY_RULE.to_owned()),
    }
    Ok(Tree::Stale)
}

fn replace(node: CstNode, value: CstInputValue) {
    match node {
        CstNode::Container(CstContainerNode::Object(own)) => own.replace_with(value),
        CstNode::Container(CstContainerNode::Array(own)) => own.replace_with(value),
        CstNode::Leaf(CstLeafNode::BooleanLit(own)) => own.replace_with(value),
        CstNode::Leaf(CstLeafNode::NullKeyword(own)) => own.replace_with(value),
        CstNode::Leaf(CstLeafNode::NumberLit(own)) => own.replace_with(value),
        CstNode::Leaf(CstLeafNode::StringLit(own)) => own.replace_with(value),
        _ => None,
    };
}

/// The crate writes the text of a number as it is given.
fn verbatim(text: String) -> CstInputValue {
    CstInputValue::Number(text)
}

fn input(value: &Data, is_inline: bool) -> Result<CstInputValue, String> {
    let text = one_line(value)?;
    Ok(match value {
        _ if is_inline || text.len() <= MAX_INLINE_BYTES => verbatim(text),
        Data::Map(entries) => {
            let entry = |(name, own): &(String, Data)| Ok((name.clone(), input(own, false)?));
            CstInputValue::Object(entries.iter().map(entry).collect::<Result<_, String>>()?)
        }
        Data::List(items) => CstInputValue::Array(
            items.iter().map(|own| input(own, false)).collect::<Result<_, _>>()?,
        ),
        _ => verbatim(text),
    })
}

fn entry(name: &str, value: &Data) -> Result<String, String> {
    Ok(format!("{}: {}", serde_json::Value::from(name), one_line(value)?))
}

fn one_line(value: &Data) -> Result<String, String> {
    let join = |parts: Result<Vec<String>, String>| parts.map(|parts| parts.join(", "));
    Ok(match value {
        Data::Null => "null".to_owned(),
        Data::Bool(truth) => truth.to_string(),
        Data::Int(int) => int.to_string(),
        Data::Float(float) if float.is_finite() => format!("{float:?}"),
        Data::Float(_) => return Err("JSON has no NaN or infinity".to_owned()),
        Data::Text(text) => serde_json::Value::from(text.as_str()).to_string(),
        Data::List(items) => format!("[{}]", join(items.iter().map(one_line).collect())?),
        Data::Map(entries) if entries.is_empty() => "{}".to_owned(),
        Data::Map(entries) => {
            format!("{{ {} }}", join(entries.iter().map(|(name, own)| entry(name, own)).collect())?)
        }
    })
}
