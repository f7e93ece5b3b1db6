use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{read, show};
use crate::format::{Builder, Value};
use crate::syntax::{Syntax, write};

#[derive(Clone, Debug)]
enum Model {
    Plain(Value),
    Str(Vec<u8>),
    Ref(String),
    BlobFile(String),
    List(Vec<Model>),
    Table(Vec<(Model, Model)>),
}

fn build(model: &Model, builder: &mut Builder) -> Value {
    let mark = builder.mark();
    let mut push = |model| {
        let value = build(model, builder);
        builder.push(value);
    };
    match model {
        Model::Plain(value) => *value,
        Model::Str(text) => builder.string(text),
        Model::Ref(path) => Value::Ref(builder.intern(path.as_bytes())),
        Model::BlobFile(name) => builder.blob_file(name),
        Model::List(items) => {
            items.iter().for_each(push);
            builder.list(mark).unwrap()
        }
        Model::Table(entries) => {
            entries.iter().flat_map(|(key, value)| [key, value]).for_each(&mut push);
            builder.table(mark).unwrap()
        }
    }
}

fn text() -> impl Strategy<Value = Model> + Clone {
    let telling = select(&["$ref", "$$ref", "$blob", "$$$blob", "#/a", "end", "a", "1", ""][..]);
    let any_text = vec(any::<char>(), 0..6).prop_map(String::from_iter);
    prop_oneof![telling.prop_map(String::from), any_text].prop_map(|text| Model::Str(text.into()))
}

fn number(floats: proptest::num::f64::Any) -> impl Strategy<Value = Model> + Clone {
    let ints = prop_oneof![-2..5i64, any::<i64>(), Just(i64::MIN), Just(i64::MAX)];
    let floats = prop_oneof![floats, any::<i64>().prop_map(|int| int as f64)];
    prop_oneof![ints.prop_map(Value::Int), floats.prop_map(Value::Float)].prop_map(Model::Plain)
}

fn tree_of(
    key: impl Strategy<Value = Model> + Clone + 'static,
    scalar: impl Strategy<Value = Model> + 'static,
) -> impl Strategy<Value = Model> {
    let leaf = prop_oneof![
        3 => scalar,
        3 => text(),
        1 => select(&[Value::Null, Value::Bool(true)][..]).prop_map(Model::Plain),
        1 => "[a-z]{1,3}\\.png".prop_map(Model::Ref),
        1 => "[a-z]{1,3}\\.bin".prop_map(Model::BlobFile),
    ];
    leaf.prop_recursive(4, 48, 8, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..8).prop_map(Model::List),
            vec((key.clone(), inner), 0..4).prop_map(Model::Table),
        ]
    })
}

fn json_values() -> impl Strategy<Value = Model> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    tree_of(text(), number(POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO))
}

fn lua_values() -> impl Strategy<Value = Model> {
    use proptest::num::f64::{ANY, INFINITE, NEGATIVE, NORMAL, POSITIVE};
    let bytes = || vec(any::<u8>(), 0..6).prop_map(Model::Str);
    let truth = any::<bool>().prop_map(|truth| Model::Plain(Value::Bool(truth)));
    let key = prop_oneof![text(), bytes(), truth, number(POSITIVE | NEGATIVE | NORMAL | INFINITE)];
    tree_of(key, prop_oneof![bytes(), number(ANY)])
}

fn assert_round_trip(syntax: Syntax, model: &Model) {
    let mut builder = Builder::new();
    let root = build(model, &mut builder);
    let tree = builder.finish(root);
    let text = String::from_utf8(write(syntax, &tree).unwrap()).unwrap();
    assert!(!text.contains(|character: char| character.is_control() && character != '\n'));
    let again = read(syntax, &text).unwrap();
    assert_eq!(show(&again, again.root()), show(&tree, root), "{text}");
}

/// Pieces of all the grammars, which get further into a parser than random bytes do.
fn token_soup() -> impl Strategy<Value = String> {
    const PIECES: &str = "{ } [ ] ( ) , ; : = - / . \" ' \\ \\u{ \\x \\z [[ ]] [=[ -- # 0x 1 9e p \
        99999999999999999999 a é nil null local return math.huge $ref &a *a << !!int ! ? | > ---";
    let pieces: Vec<_> = PIECES.split(' ').chain([" ", "\n", "\r", "\t", "\0", ": "]).collect();
    vec(select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn json_round_trips(model in json_values()) {
        assert_round_trip(Syntax::Json, &model);
    }

    #[test]
    fn lua_round_trips(model in lua_values()) {
        assert_round_trip(Syntax::Lua, &model);
    }

    #[test]
    fn any_text_gives_a_tree_or_a_printable_error(soups in vec(token_soup(), 16)) {
        let openings = [
            (Syntax::Json, "["),
            (Syntax::Lua, "return {"),
            (Syntax::Toml, "a = "),
            (Syntax::Yaml, "a: "),
        ];
        for ((syntax, opening), soup) in openings.iter().flat_map(|it| std::iter::repeat(it).zip(&soups)) {
            for text in [soup.clone(), format!("{opening}{soup}")] {
                if let Err(error) = read(*syntax, &text) {
                    prop_assert!(!error.to_string().contains(char::is_control), "{text:?}: {error:?}");
                }
            }
        }
    }
}
