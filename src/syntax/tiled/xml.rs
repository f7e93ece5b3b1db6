//! XML as a tree of elements, each of which knows its place.

use std::borrow::Cow;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::format::BuildError;
use crate::format::limits::MAX_DEPTH;
use crate::syntax::{SyntaxError, text};

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    pub offset: usize,
    pub line: usize,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

/// The root element of `source`.
pub fn parse(source: &str) -> Result<Element, SyntaxError> {
    let bytes = source.as_bytes();
    let mut xml = Reader::from_str(source);
    xml.config_mut().expand_empty_elements = true;
    let (mut open, mut root) = (Vec::<Element>::new(), None);
    let (mut line, mut counted) = (1, 0);
    loop {
        let offset = xml.buffer_position() as usize;
        let refuse = |cause: String| text::error_at(bytes, offset, cause);
        let content = match xml.read_event().map_err(|error| refuse(error.to_string()))? {
            Event::Start(_) if root.is_some() => {
                return Err(refuse("a second root element".into()));
            }
            Event::Start(_) if open.len() >= MAX_DEPTH => {
                return Err(refuse(BuildError::TooDeep.to_string()));
            }
            Event::Start(tag) => {
                let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[counted..offset]);
                line += ends.filter(|end| !bytes[counted + end..].starts_with(b"\r\n")).count();
                counted = offset;
                open.push(Element { offset, line, ..element(&tag).map_err(refuse)? });
                continue;
            }
            Event::End(_) => {
                let closed = open.pop();
                match open.last_mut() {
                    Some(parent) => parent.children.extend(closed),
                    None => root = closed,
                }
                continue;
            }
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(entity) => resolve(&entity).map_err(refuse)?,
            Event::Eof => {
                return root.ok_or_else(|| match open.last() {
                    Some(Element { name, line, .. }) => {
                        refuse(format!("the text ends inside the <{name}> of line {line}"))
                    }
                    None => refuse("the text ends before its first element".into()),
                });
            }
            _ => continue,
        };
        match open.last_mut() {
            Some(element) => element.text.push_str(&content),
            None if content.trim_ascii().is_empty() => {}
            None => return Err(refuse("text outside the root element".into())),
        }
    }
}

fn element(tag: &BytesStart<'_>) -> Result<Element, String> {
    let mut element = Element { name: tag.name().as_ref().to_owned(), ..Element::default() };
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| error.to_string())?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.map_err(|error| error.to_string())?.into_owned();
        element.attributes.push((attribute.key.as_ref().to_owned(), value));
    }
    Ok(element)
}

fn resolve(entity: &BytesRef<'_>) -> Result<Cow<'static, str>, String> {
    let name = entity.xml10_content();
    match entity.resolve_char_ref().map_err(|error| error.to_string())? {
        Some(character) => Ok(character.to_string().into()),
        None => resolve_predefined_entity(&name)
            .map(Cow::from)
            .ok_or_else(|| format!("unknown entity &{};", name.escape_debug())),
    }
}
