//! Source syntaxes: bytes to a [`Tree`], on any thread, running no code.

#[cfg(feature = "aseprite")]
mod aseprite;
mod assembly;
#[cfg(feature = "edit")]
mod edit;
mod error;
#[cfg(feature = "image")]
mod image;
mod integer;
mod json;
#[cfg(feature = "ldtk")]
mod ldtk;
pub mod limits;
mod lua;
mod marker;
pub mod report;
mod sheet;
#[cfg(test)]
mod tests;
mod text;
#[cfg(feature = "tiled")]
mod tiled;
#[cfg(feature = "toml")]
mod toml;
mod write;
#[cfg(feature = "yaml")]
mod yaml;

pub use assembly::{Assembly, Part};
#[cfg(feature = "edit")]
pub use edit::edit;
pub use error::{Place, SyntaxError};
pub use lua::parse_module as parse_lua_module;
pub use marker::{MARKERS_HINT, Markers};
pub use report::Findings;
pub use sheet::{ColumnType, Link, OneSheet, Rule, SheetOptions};

use crate::bytes::Bytes;
use crate::format::{BuildError, Builder, Tree, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Binary,
    Json,
    Lua,
    Toml,
    Yaml,
    Csv,
    Tsv,
    Xlsx,
    Raw,
    Image,
    None,
    Tiled,
    Ldtk,
    Aseprite,
}

impl Syntax {
    /// What `syntax` may say, in the order of the variants.
    pub const NAMES: [&str; 14] = [
        "binary", "json", "lua", "toml", "yaml", "csv", "tsv", "xlsx", "raw", "image", "none",
        "tiled", "ldtk", "aseprite",
    ];

    pub fn named(name: &str) -> Option<Self> {
        use Syntax::*;
        let all = [
            Binary, Json, Lua, Toml, Yaml, Csv, Tsv, Xlsx, Raw, Image, None, Tiled, Ldtk, Aseprite,
        ];
        all.into_iter().find(|syntax| syntax.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The syntax that an extension (without its dot, in any letter case) stands for.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "res" => Self::Binary,
            "json" | "prefab" | "ldtk" | "gltf" | "tmj" | "tsj" => Self::Json,
            "lua" => Self::Lua,
            "toml" => Self::Toml,
            "yaml" | "yml" => Self::Yaml,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "xlsx" => Self::Xlsx,
            _ => return None,
        })
    }

    /// As [`of_extension`](Self::of_extension), with those that a project file adds.
    pub fn of_project_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "jsonc" | "json5" => Some(Self::Json),
            "xlsm" | "xls" | "ods" => Some(Self::Xlsx),
            "tmx" | "tsx" | "tx" | "tmj" | "tsj" | "tj" | "world" => Some(Self::Tiled),
            "ldtk" | "ldtkl" => Some(Self::Ldtk),
            "ase" | "aseprite" => Some(Self::Aseprite),
            _ => Self::of_extension(extension),
        }
    }

    /// The syntax of a file by its last extension, else [`Raw`](Self::Raw).
    pub fn of_name(name: &str) -> Self {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        extension.and_then(Self::of_extension).unwrap_or(Self::Raw)
    }
}

/// Reads bytes that lack the binary magic. The root may be a bare value.
pub fn parse(syntax: Syntax, bytes: &Bytes, options: &SheetOptions) -> Result<Tree, SyntaxError> {
    parse_with(syntax, bytes, options, Markers::On)
}

pub fn parse_with(
    syntax: Syntax,
    bytes: &Bytes,
    options: &SheetOptions,
    markers: Markers,
) -> Result<Tree, SyntaxError> {
    examine(syntax, bytes, options, markers, &mut Findings::default())
}

/// As [`parse_with`]. For a survey, an error is only the fault that it could not go past.
pub fn examine(
    syntax: Syntax,
    bytes: &Bytes,
    options: &SheetOptions,
    markers: Markers,
    findings: &mut Findings,
) -> Result<Tree, SyntaxError> {
    let content = || bytes.get().map_err(BuildError::Unreadable);
    let refuse = |cause: &str| Err(SyntaxError::new(Place::Whole, cause));
    type Parse = fn(&str, Markers, &mut Findings) -> Result<Tree, SyntaxError>;
    let mut unicode = |parse: Parse| {
        let content = content()?;
        let text = text::decode(content, syntax, options, findings);
        text.and_then(|text| parse(&text, markers, findings)).or_else(
            |error| match text::is_binary(content) {
                false => Err(error),
                true => refuse(&format!(
                    "this file is not text, so it is not {}; to read its bytes, register its type \
                 with syntax = \"raw\"",
                    syntax.name()
                )),
            },
        )
    };
    match syntax {
        Syntax::Binary => refuse("not a binary resource file: it lacks the binary magic"),
        Syntax::Json => unicode(json::parse),
        Syntax::Lua if cfg!(feature = "small") => {
            refuse("the small build cannot read Lua data: convert it with pack")
        }
        Syntax::Lua => lua::parse(content()?, options, markers, findings),
        #[cfg(feature = "toml")]
        Syntax::Toml => unicode(|text, markers, _| toml::parse(text, markers)),
        #[cfg(feature = "yaml")]
        Syntax::Yaml => unicode(|text, markers, _| yaml::parse(text, markers)),
        #[cfg(feature = "csv")]
        Syntax::Csv | Syntax::Tsv => sheet::read_text(content()?, syntax, options, findings),
        #[cfg(feature = "xlsx")]
        Syntax::Xlsx => sheet::read_workbook(content()?, options, findings),
        #[cfg(feature = "image")]
        Syntax::Image => image::parse(content()?),
        #[cfg(feature = "tiled")]
        Syntax::Tiled => tiled::begin("text", content()?, options, markers, findings)?.finish(),
        #[cfg(feature = "ldtk")]
        Syntax::Ldtk => unicode(ldtk::parse),
        #[cfg(feature = "aseprite")]
        Syntax::Aseprite => aseprite::parse(content()?, findings),
        Syntax::Raw => blob_record(&[], "bytes", bytes.clone()),
        Syntax::None => empty(),
        #[allow(unreachable_patterns, reason = "reached only in a build without some feature")]
        _ => {
            let feature = if syntax == Syntax::Tsv { Syntax::Csv } else { syntax }.name();
            let name = syntax.name();
            refuse(&format!(
                "this build cannot read {name}: it lacks the Cargo feature '{feature}'"
            ))
        }
    }
}

/// Starts to read the file `name`, if its syntax is one that takes in other files.
#[cfg_attr(not(feature = "tiled"), allow(unused_variables))]
pub fn assemble(
    syntax: Syntax,
    name: &str,
    bytes: &Bytes,
    options: &SheetOptions,
    markers: Markers,
    findings: &mut Findings,
) -> Result<Option<Box<dyn Assembly>>, SyntaxError> {
    #[cfg(feature = "tiled")]
    if syntax == Syntax::Tiled {
        let content = bytes.get().map_err(BuildError::Unreadable)?;
        return tiled::begin(name, content, options, markers, findings).map(Some);
    }
    Ok(None)
}

/// Writes JSON or Lua text that [`parse`] reads back as the same tree.
pub fn write(syntax: Syntax, tree: &Tree) -> Result<Vec<u8>, SyntaxError> {
    match syntax {
        Syntax::Json => write::write::<write::Json>(tree),
        Syntax::Lua => write::write::<write::Lua>(tree),
        _ => {
            let cause = format!("{} cannot be written as text; json and lua can", syntax.name());
            Err(SyntaxError::new(Place::Whole, cause))
        }
    }
}

/// As [`write`], except that a number key becomes a string where it would be an error.
pub fn write_json_with_text_keys(tree: &Tree) -> Result<Vec<u8>, SyntaxError> {
    write::write::<write::JsonWithTextKeys>(tree)
}

/// A table of some numbers and one blob, whose bytes are not touched.
fn blob_record(numbers: &[(&str, u32)], name: &str, bytes: Bytes) -> Result<Tree, SyntaxError> {
    let mut builder = Builder::new();
    let mark = builder.mark();
    let numbers = numbers.iter().map(|&(name, number)| (name, Value::Int(number.into())));
    for (name, value) in numbers.chain([(name, builder.sole_blob(bytes))]) {
        let key = builder.string(name.as_bytes());
        builder.push(key);
        builder.push(value);
    }
    let root = builder.table(mark)?;
    Ok(builder.finish(root))
}

fn empty() -> Result<Tree, SyntaxError> {
    let mut builder = Builder::new();
    let root = builder.list(builder.mark())?;
    Ok(builder.finish(root))
}
