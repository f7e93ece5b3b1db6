//! The binary format: whatever is written reads back, and whatever is damaged says so.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use resource::document::Document;
use resource::format::{self, Builder, Error, Item, Key, Tree, Value};

#[derive(Clone, Debug)]
enum Sample {
    Scalar(Value),
    Text(Vec<u8>),
    Blob(Vec<u8>),
    Ref(String),
    List(Vec<Sample>),
    Table(Vec<(Sample, Sample)>),
}

fn add(builder: &mut Builder, sample: &Sample, is_reversed: bool) -> Value {
    let mark = builder.mark();
    match sample {
        Sample::Scalar(value) => *value,
        Sample::Text(text) => builder.string(text),
        Sample::Blob(bytes) => builder.blob(bytes.clone().into()).unwrap(),
        Sample::Ref(path) => Value::Ref(builder.intern(path.as_bytes())),
        Sample::List(items) => {
            let mut values = vec![Value::Null; items.len()];
            for step in 0..items.len() {
                let at = if is_reversed { items.len() - 1 - step } else { step };
                values[at] = add(builder, &items[at], is_reversed);
            }
            values.into_iter().for_each(|value| builder.push(value));
            builder.list(mark).unwrap()
        }
        Sample::Table(pairs) => {
            for part in pairs.iter().flat_map(|(key, value)| [key, value]) {
                let value = add(builder, part, is_reversed);
                builder.push(value);
            }
            builder.table(mark).unwrap()
        }
    }
}

fn build(sample: &Sample, is_reversed: bool) -> Tree {
    let mut builder = Builder::new();
    let root = add(&mut builder, sample, is_reversed);
    builder.finish(root)
}

/// Whether `item` equals `value`, read in order, by position and by key.
fn agrees(document: &Document, item: Item<'_>, tree: &Tree, value: Value) -> Result<bool, Error> {
    let guard = document.reader()?;
    let reader = guard.reader();
    Ok(match (item, value) {
        (Item::Null, Value::Null) => true,
        (Item::Bool(own), _) => Value::Bool(own) == value,
        (Item::Int(own), _) => Value::Int(own) == value,
        (Item::Float(own), _) => Value::Float(own) == value,
        (Item::Ref(own), Value::Ref(id)) => reader.link(own)? == tree.string(id),
        (Item::Blob(own), Value::Blob(id)) => {
            let (own, format::Blob::Bytes(bytes)) = (document.blob(own)?, tree.blob(id)) else {
                return Ok(false);
            };
            own.get() == bytes.get() && own.get().unwrap().as_ptr().addr() % 16 == 0
        }
        (Item::Table(at), Value::Table(id)) => {
            let (own, table) = (reader.table(at)?, tree.table(id));
            let mut same = own.len == table.len && own.values.count == table.values.len();
            let mut items = own.values.items(&reader, 0)?;
            for (position, (key, value)) in table.entries().enumerate() {
                same &= reader.key_at(&own, position)? == key
                    && reader.find(&own, key)? == Some(position)
                    && format!("{:?}", own.values.get(&reader, position)?)
                        == format!("{:?}", items.read()?)
                    && agrees(document, own.values.get(&reader, position)?, tree, value)?;
            }
            for absent in [Key::Str(b"never a key"), Key::Float(0.123), Key::Int(0)] {
                same &= reader.find(&own, absent)?.is_some() == table.get(absent).is_some();
            }
            same
        }
        (_, Value::Str(id)) => reader.string(item)? == Some(tree.string(id)),
        _ => false,
    })
}

fn reads_as(document: &Document, tree: &Tree) -> Result<bool, Error> {
    agrees(document, document.reader()?.reader().root()?, tree, tree.root())
}

fn open(file: &[u8]) -> Result<Document, Error> {
    Document::open(file.to_vec().into())
}

fn int(int: i64) -> Sample {
    Sample::Scalar(Value::Int(int))
}

fn float(float: f64) -> Sample {
    Sample::Scalar(Value::Float(float))
}

fn text(text: &str) -> Sample {
    Sample::Text(text.into())
}

fn ints() -> impl Strategy<Value = Sample> + Clone {
    (any::<i64>(), 0..64u32).prop_map(|(bits, shift)| int(bits >> shift))
}

fn decimals() -> impl Strategy<Value = Sample> + Clone {
    (any::<i32>(), 0..32u32, 0..7)
        .prop_map(|(digits, shift, places)| float(f64::from(digits >> shift) / 10f64.powi(places)))
}

fn samples() -> impl Strategy<Value = Sample> {
    let texts = prop_oneof![
        "[a-c0-9]{0,3}".prop_map(|own| text(&own)),
        prop::collection::vec(any::<u8>(), 0..300).prop_map(Sample::Text),
    ];
    let singles = any::<u32>().prop_map(|bits| float(f32::from_bits(bits).into()));
    let doubles = any::<u64>().prop_map(|bits| float(f64::from_bits(bits)));
    let truths = any::<bool>().prop_map(|truth| Sample::Scalar(Value::Bool(truth)));
    let keys = prop_oneof![(1..9i64).prop_map(int), ints(), decimals(), texts.clone(), truths];
    let keys = keys.boxed();
    let list = |item: BoxedStrategy<_>| prop::collection::vec(item, 0..70).prop_map(Sample::List);
    let leaves = prop_oneof![
        keys.clone(),
        prop::sample::select(&[-0.0, f64::NAN, f64::INFINITY, 5e-324][..]).prop_map(float),
        Just(Sample::Scalar(Value::Null)),
        prop::collection::vec(any::<u8>(), 1..40).prop_map(Sample::Blob),
        "[a-c]{1,2}".prop_map(Sample::Ref),
        list((-3..900i64).prop_map(int).boxed()),
        list(ints().boxed()),
        list((0..5000).prop_map(|cents| float(f64::from(cents) / 100.0)).boxed()),
        list(singles.boxed()),
        list(doubles.boxed()),
        list("[ab]".prop_map(|own| text(&own)).boxed()),
    ];
    leaves.prop_recursive(3, 200, 50, move |inner| {
        let pairs = prop::collection::vec((keys.clone(), inner.clone()), 0..70);
        prop_oneof![list(inner), pairs.prop_map(Sample::Table)]
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_value_reads_back(sample in samples()) {
        let tree = build(&sample, false);
        let file = format::write(&tree, false).unwrap();
        prop_assert_eq!(reads_as(&open(&file).unwrap(), &tree), Ok(true));
        prop_assert_eq!(reads_as(&Document::from_tree(&tree).unwrap(), &tree), Ok(true));
        prop_assert_eq!(format::write(&build(&sample, true), false).unwrap(), file);
    }
}

fn catalogue() -> Tree {
    let row = |id: i64| {
        let fields = vec![
            (text("id"), int(id * 1000)),
            (text("weight"), float(id as f64 / 4.0)),
            (text("icon"), Sample::Ref(format!("{}.png", id % 3))),
            (text("cells"), Sample::List((0..id).map(int).collect())),
        ];
        (text(&format!("row {id}")), Sample::Table(fields))
    };
    let mut rows: Vec<_> = (0..40).map(row).collect();
    rows.push((int(-1), Sample::Blob(vec![7; 100])));
    build(&Sample::Table(rows), false)
}

#[test]
fn every_bit_flip_and_truncation_is_an_error() {
    let tree = catalogue();
    let file = format::write(&tree, false).unwrap();
    assert!(file.len() > 1024);
    let read = |bytes: &[u8]| reads_as(&open(bytes)?, &tree);
    for bit in 0..file.len() * 8 {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(format::is_binary(&damaged) && read(&damaged).is_err(), "bit {bit}");
    }
    assert!((0..file.len()).all(|len| read(&file[..len]).is_err()));
}

#[test]
fn wrong_bytes_under_valid_checksums_never_panic() {
    let tree = catalogue();
    let file = format::write(&tree, false).unwrap();
    let mut refused = 0;
    for (at, byte) in (0..file.len()).flat_map(|at| [0, 0x7F, 0xDF, 0xFF].map(|byte| (at, byte))) {
        let mut edited = file.clone();
        edited[at] = byte;
        format::reseal(&mut edited);
        let read = open(&edited).and_then(|document| {
            let guard = document.reader()?;
            let reader = guard.reader();
            if let Item::Table(root) = reader.root()? {
                reader.check_copyable(root)?;
            }
            reads_as(&document, &tree)
        });
        refused += usize::from(matches!(read, Err(Error::Malformed { .. })));
    }
    assert!(refused > 100);
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut file = format::write(&catalogue(), false).unwrap();
    file[8] = 2;
    assert_eq!(open(&file).err(), Some(Error::Newer { version: 2 }));
}

#[test]
fn shared_subtrees_are_stored_once_and_may_not_expand_without_end() {
    let mut builder = Builder::new();
    let mut value = Value::Int(1);
    for _ in 0..100 {
        let mark = builder.mark();
        (0..2).for_each(|_| builder.push(value));
        value = builder.list(mark).unwrap();
    }
    let file = format::write(&builder.finish(value), false).unwrap();
    assert!(file.len() < 500);
    let document = open(&file).unwrap();
    let guard = document.reader().unwrap();
    let reader = guard.reader();
    let Ok(Item::Table(root)) = reader.root() else { panic!("the root is a table") };
    assert!(matches!(reader.check_copyable(root), Err(Error::Expands { .. })));
}

#[test]
fn numbers_are_packed_at_the_narrowest_width() {
    let size = |item: fn(i64) -> Sample| {
        let tree = build(&Sample::List((0..8000).map(item).collect()), false);
        format::write(&tree, false).unwrap().len() / 1000
    };
    assert_eq!(size(|at| int(at % 2)), 1);
    assert_eq!(size(|at| int(1_000_000 + at % 256)), 8);
    assert_eq!(size(|at| float((at % 1000) as f64 / 10.0)), 10);
    assert_eq!(size(|at| float((at as f32).sqrt().into())), 32);
}
