use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const CELLS: &[&str] = &[
    "", "", "", "##", "##var", "##type", "##column", "*a", "*b", "#c", "a", "b", "int", "bool?",
    "null", "1", "007", "1,5", "1.200", "true", "#N/A", "é",
];
const MARKS: &[&str] = &[",", ",", ",", ";", "\t", "\n", "\n", "\r", "\"", " ", "sep=", "\0"];

fn any_options() -> impl Strategy<Value = SheetOptions> {
    (0..8usize, 0..6usize, 0..6).prop_map(|(header, skip, choice)| {
        options(|options| {
            options.header = (header < 3).then_some(header);
            options.skip = skip / 5;
            match choice {
                0 => keyed(&["a"])(options),
                1 => typed("a", ColumnType::Float)(options),
                _ => {}
            }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn records_survive_every_dialect(
        records in vec((any::<i64>(), "x[a-c ,;|\t\n\"é剣]{0,8}", -9999..9999i32, any::<bool>()), 1..8),
        delimiter in select(&[",", ";", "\t"][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        title in select(&["", "My items\n", "My items\n\n"][..]),
        utf16 in any::<bool>(),
    ) {
        let mut text = format!("{title}{}\n", ["id", "name", "w", "on"].join(delimiter));
        let mut expected = String::new();
        for (id, name, whole, on) in records {
            let mark = if delimiter == ";" { ',' } else { '.' };
            let quoted = format!("\"{}\"", name.replace('"', "\"\""));
            text += &[id.to_string(), quoted, format!("{whole}{mark}25"), format!("{on}\n")].join(delimiter);
            expected += &format!("{{ id = {id}, name = {name:?}, w = {whole}.25, on = {on} }},");
        }
        let text = text.replace('\n', line_end);
        let bytes = if utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() };
        reads(csv(bytes), &format!("{{ {expected} }}"));
    }

    #[test]
    fn no_text_panics(
        pieces in vec((select(CELLS), select(MARKS)), 0..30),
        bytes in vec(any::<u8>(), 0..12),
        options in any_options(),
    ) {
        let text: String = pieces.iter().flat_map(|&(cell, mark)| [cell, mark]).collect();
        let _ = parse_text(text.as_bytes(), false, &options);
        let _ = parse_text(&[text.as_bytes(), &bytes].concat(), true, &options);
    }

    #[test]
    fn no_header_or_merge_loses_a_number(
        head in vec(vec(select(&["", "", "a", "b", "c", "*d", "*e"][..]), 5), 1..4),
        merges in vec("[A-C][1-3]:[C-F][1-4]", 0..3),
        body in vec(vec(any::<bool>(), 6), 0..6),
    ) {
        let mut rows = vec![format!("##var|first|{}", head[0].join("|"))];
        rows.extend(head[1..].iter().map(|names| format!("##var|{}", names.join("|"))));
        let mut numbers = 1000..;
        for filled in body {
            let cell = |filled| if filled { numbers.next().unwrap().to_string() } else { String::new() };
            rows.push(format!("|{}", filled.into_iter().map(cell).collect::<Vec<_>>().join("|")));
        }
        let [rows, merges] = [&rows, &merges].map(|own| own.iter().map(String::as_str).collect::<Vec<_>>());
        match parse_workbook(&xlsx::single(&rows, &merges), &SheetOptions::default()) {
            Err(error) => prop_assert!(error.cause.contains("is also in cell"), "{error}"),
            Ok(tree) => {
                let lua = as_lua(&tree);
                for number in 1000..numbers.start {
                    prop_assert_eq!(lua.matches(&number.to_string()).count(), 1, "{}", &lua);
                }
            }
        }
    }
}
