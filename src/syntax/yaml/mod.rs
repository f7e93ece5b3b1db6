//! YAML, from the events of `serde-saphyr`'s parser.
//!
//! Its serde layer replays an alias each time, and so needs budgets that large files exceed. Here
//! an alias is the finished value of its anchor, at no cost, and nothing recurses.

mod mapping;
mod scalar;

use ahash::AHashMap;
use serde_saphyr::granit_parser::{self, Event, Marker, Parser, ScalarStyle, Tag};

use super::{Markers, Place, SyntaxError, limits};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Builder, Tree, Value};
use crate::path::printable;

pub fn parse(source: &str, markers: Markers) -> Result<Tree, SyntaxError> {
    if source.trim_ascii().is_empty() {
        return Err(SyntaxError::new(Place::Whole, "the text is empty; expected a YAML document"));
    }
    let mut reader = Reader {
        builder: Builder::new(),
        markers,
        open: Vec::new(),
        nodes: Vec::new(),
        anchors: AHashMap::new(),
        repeats: limits::Repeats::new(source.len()),
        merge_allowance: limits::max_merged_entries(source.len()),
    };
    let options = granit_parser::options! { emit_comments: false };
    for event in Parser::new_from_str_with_options(source, options) {
        let (event, span) = event.map_err(|error| match error.info() {
            cause if cause.contains("recursion") => error_at(error.marker(), BuildError::TooDeep),
            cause => error_at(error.marker(), cause),
        })?;
        reader.event(event, span.start)?;
    }
    let root = reader.document()?;
    let tree = reader.builder.finish(root);
    if !tree.expands_within_limit() {
        return Err(SyntaxError::new(Place::Whole, limits::expands_too_far("the aliases")));
    }
    Ok(tree)
}

fn error_at(place: &Marker, cause: impl ToString) -> SyntaxError {
    SyntaxError::new(Place::Text { line: place.line(), column: place.col() + 1 }, cause)
}

/// What a node was written as, where its value no longer tells.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Nothing,
    MergeKey,
    Mapping,
    ListOfMappings,
    Other,
}

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    form: Form,
    place: Marker,
}

/// A sequence or mapping whose end has not come.
struct Open {
    first_node: usize,
    anchor: usize,
    place: Marker,
}

struct Reader {
    builder: Builder,
    markers: Markers,
    open: Vec<Open>,
    /// The finished documents, then the contents of each open collection.
    nodes: Vec<Node>,
    anchors: AHashMap<usize, Node>,
    repeats: limits::Repeats,
    /// How many more entries merge keys may copy.
    merge_allowance: usize,
}

impl Reader {
    fn event(&mut self, event: Event<'_>, place: Marker) -> Result<(), SyntaxError> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let scalar = self.scalar(&value, style, tag.as_deref());
                let (value, form) = scalar.map_err(|cause| error_at(&place, cause))?;
                self.add(Node { value, form, place }, anchor_id);
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.anchors.get(&anchor_id).ok_or_else(|| {
                    error_at(&place, "this alias is inside its own anchor, and would never end")
                })?;
                if !self.repeats.admit(self.builder.tree(), node.value) {
                    return Err(error_at(&place, limits::expands_too_far("the aliases")));
                }
                self.nodes.push(Node { place, ..*node });
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                self.begin(anchor_id, tag.as_deref(), &["seq", "omap", "pairs"], place)?;
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                self.begin(anchor_id, tag.as_deref(), &["map", "set"], place)?;
            }
            Event::SequenceEnd { .. } => self.end(Self::sequence)?,
            Event::MappingEnd { .. } => self.end(Self::mapping)?,
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, node: Node, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, node);
        }
        self.nodes.push(node);
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
    ) -> Result<(Value, Form), String> {
        const KINDS: [&str; 7] = ["str", "int", "float", "bool", "null", "timestamp", "merge"];
        let is_plain = tag.is_none() && matches!(style, ScalarStyle::Plain { .. });
        let (value, form) = match (kind_of(tag, &KINDS)?, text) {
            (Some("merge"), _) => (None, Form::MergeKey),
            (Some(kind), _) => (scalar::resolve_as(kind, text)?, Form::Other),
            (None, _) if !is_plain => (None, Form::Other),
            (None, "<<") => (None, Form::MergeKey),
            (None, "" | "~") => (Some(Value::Null), Form::Nothing),
            (None, _) => (scalar::resolve(text)?, Form::Other),
        };
        Ok((value.unwrap_or_else(|| self.builder.string(text.as_bytes())), form))
    }

    fn begin(
        &mut self,
        anchor: usize,
        tag: Option<&Tag>,
        kinds: &[&'static str],
        place: Marker,
    ) -> Result<(), SyntaxError> {
        kind_of(tag, kinds).map_err(|cause| error_at(&place, cause))?;
        if self.open.len() == MAX_DEPTH {
            return Err(error_at(&place, BuildError::TooDeep));
        }
        self.open.push(Open { first_node: self.nodes.len(), anchor, place });
        Ok(())
    }

    fn end(
        &mut self,
        build: impl Fn(&mut Self, &[Node], &Marker) -> Result<(Value, Form), SyntaxError>,
    ) -> Result<(), SyntaxError> {
        let Some(Open { first_node, anchor, place }) = self.open.pop() else { return Ok(()) };
        let mut nodes = std::mem::take(&mut self.nodes);
        let (value, form) = build(self, &nodes[first_node..], &place)?;
        nodes.truncate(first_node);
        self.nodes = nodes;
        self.add(Node { value, form, place }, anchor);
        Ok(())
    }

    fn sequence(&mut self, items: &[Node], place: &Marker) -> Result<(Value, Form), SyntaxError> {
        let mark = self.builder.mark();
        items.iter().for_each(|item| self.builder.push(item.value));
        let list = self.builder.array(mark).map_err(|error| error_at(place, error))?;
        let all_mappings = items.iter().all(|item| item.form == Form::Mapping);
        Ok((list, if all_mappings { Form::ListOfMappings } else { Form::Other }))
    }

    fn mapping(&mut self, nodes: &[Node], place: &Marker) -> Result<(Value, Form), SyntaxError> {
        let pairs = nodes.as_chunks().0;
        let table = mapping::build(
            &mut self.builder,
            pairs,
            &mut self.merge_allowance,
            place,
            self.markers,
        )?;
        Ok((table, Form::Mapping))
    }

    /// The one document that holds something. A file of only comments is an empty table.
    fn document(&mut self) -> Result<Value, SyntaxError> {
        let mut filled = self.nodes.iter().filter(|node| node.form != Form::Nothing);
        match (filled.next().or(self.nodes.first()), filled.next()) {
            (None, _) => Ok(self.builder.list(self.builder.mark())?),
            (Some(only), None) => Ok(only.value),
            (_, Some(second)) => Err(error_at(
                &second.place,
                "a second document begins here; a file holds one, so make them items of a list",
            )),
        }
    }
}

/// Which of the standard `kinds` a tag names. Any other tag has a meaning that would be lost.
fn kind_of(tag: Option<&Tag>, kinds: &[&'static str]) -> Result<Option<&'static str>, String> {
    let Some(tag) = tag.filter(|tag| tag.original() != "!") else { return Ok(None) };
    let suffix = tag.suffix_in_namespace("tag:yaml.org,2002:");
    match kinds.iter().find(|&&kind| suffix.as_deref() == Some(kind)) {
        Some(kind) => Ok(Some(kind)),
        None => Err(format!(
            "the tag {} has no meaning here; remove it, or quote the value if it is text",
            printable(tag.original().as_bytes())
        )),
    }
}
