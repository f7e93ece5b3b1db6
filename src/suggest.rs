//! The near match for a misspelt key, file or option.

/// Names longer than this are not typed, so they are not mistyped.
const MAX_LENGTH: usize = 256;
const MAX_CANDIDATES: usize = 200_000;
/// Cells of edit-distance tables that one search may fill: a few milliseconds.
const MAX_WORK: usize = 4_000_000;

/// The candidate that `wanted` most likely stands for. Letter case is free, and swapping two
/// neighbours is one edit. The answer does not depend on the order of the candidates, unless there
/// are so many that the search is cut short.
pub fn nearest(
    wanted: &str,
    candidates: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<String> {
    if wanted.len() > MAX_LENGTH {
        return None;
    }
    let folded = wanted.to_lowercase();
    let length = folded.chars().count();
    let mut allowed = allowed_edits(length);
    let mut best: Option<(usize, String)> = None;
    let mut work = 0;
    for candidate in candidates.into_iter().take(MAX_CANDIDATES) {
        let candidate = candidate.as_ref();
        if candidate == wanted || candidate.len() > MAX_LENGTH {
            continue;
        }
        let other = candidate.to_lowercase();
        let other_length = other.chars().count();
        if other_length.abs_diff(length) > allowed {
            continue;
        }
        let edits = strsim::osa_distance(&folded, &other);
        let is_near = edits <= allowed && edits < length.max(other_length);
        if is_near && best.as_ref().is_none_or(|(least, name)| (edits, candidate) < (*least, name))
        {
            best = Some((edits, candidate.to_owned()));
            allowed = edits;
        }
        work += length * other_length;
        if work > MAX_WORK {
            break;
        }
    }
    best.map(|(_, name)| name)
}

fn allowed_edits(length: usize) -> usize {
    match length {
        0..=5 => 1,
        6..=15 => 2,
        _ => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_slips_of_case_order_and_one_letter() {
        let keys = ["hp", "mana", "speed", "placeholder"];
        for (typed, meant) in [
            ("hpp", "hp"),
            ("ph", "hp"),
            ("MANA", "mana"),
            ("spede", "speed"),
            ("placeholdr", "placeholder"),
        ] {
            assert_eq!(nearest(typed, keys).as_deref(), Some(meant));
        }
    }

    #[test]
    fn offers_nothing_that_is_far_or_the_same() {
        assert_eq!(nearest("armour", ["hp", "mana"]), None);
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("hp", ["hp"]), None);
    }

    #[test]
    fn ties_do_not_depend_on_order() {
        assert_eq!(nearest("cat", ["car", "bat"]), nearest("cat", ["bat", "car"]));
    }

    #[test]
    fn ends_on_endless_candidates() {
        assert_eq!(nearest("speed", std::iter::repeat("x")), None);
    }
}
