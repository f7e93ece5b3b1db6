//! The names of a zip's entries, as the game would write them.
//!
//! Windows writes a name in the code page of its language, and does not say which. macOS writes
//! `é` as `e` and an accent, where a keyboard gives one character.

use std::borrow::Cow;
use std::collections::BTreeMap;

use encoding_rs::Encoding;
use zip::read::ZipFileEntry;

use super::snapshot::names_below;
use crate::path;

const SAYS_UTF8: u16 = 1 << 11;

#[derive(Default)]
pub struct Names {
    positions: BTreeMap<String, usize>,
    /// The first name that is in no encoding known, and so is read as the format's own, CP437.
    pub guessed: Option<String>,
}

impl Names {
    /// Folders, the Finder's own notes and names that leave the zip are left out.
    pub fn add(
        &mut self,
        entry: &ZipFileEntry<'_>,
        position: usize,
        encoding: Option<&'static Encoding>,
    ) {
        let known = decode(entry, encoding);
        let is_guessed = known.is_none();
        let name = known.or_else(|| entry.name().ok()).filter(|name| !name.ends_with(['/', '\\']));
        let name = name.and_then(|name| path::normalize(&name, None).ok());
        let Some(name) = name.filter(|name| !name.starts_with("__MACOSX/")) else { return };
        if is_guessed {
            self.guessed.get_or_insert_with(|| name.clone());
        }
        self.positions.insert(name, position);
    }

    /// Call it once all are added. A name stays as it is if another entry has its composed form.
    pub fn compose(&mut self) {
        let is_decomposed = |name: &&String| path::composed(name) != **name;
        for name in self.positions.keys().filter(is_decomposed).cloned().collect::<Vec<_>>() {
            let composed = path::composed(&name).into_owned();
            if !self.positions.contains_key(&composed) {
                let position = self.positions.remove(&name);
                self.positions.extend(position.map(|position| (composed, position)));
            }
        }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).or_else(|| self.positions.get(&*path::composed(name))).copied()
    }

    pub fn below(&self, folder: &str) -> Vec<String> {
        let composed = path::composed(folder);
        let mut names = names_below(&self.positions, folder);
        if composed != folder {
            // The caller takes its own spelling of the folder off again.
            let more = names_below(&self.positions, &composed);
            names.extend(more.iter().map(|name| format!("{folder}{}", &name[composed.len()..])));
        }
        names
    }
}

fn decode<'a>(
    entry: &'a ZipFileEntry<'_>,
    encoding: Option<&'static Encoding>,
) -> Option<Cow<'a, str>> {
    let bytes = entry.name_raw();
    let given = encoding.filter(|_| entry.flags().as_u16() & SAYS_UTF8 == 0);
    let given = given.filter(|_| cfg!(not(feature = "small")));
    let text = given.and_then(|it| it.decode_without_bom_handling_and_without_replacement(bytes));
    // Many tools write UTF-8 without saying so.
    text.or_else(|| str::from_utf8(bytes).ok().map(Cow::Borrowed))
}
