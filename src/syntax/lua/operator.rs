//! Lua 5.4's operators, on values that are known. `None` stands for `nil`.

use std::cmp::Ordering;

use crate::format::{Key, Tree, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Join,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

use Operator::*;

/// How tightly `-x`, `~x`, `#x` and `not x` bind.
pub const UNARY_PRIORITY: u8 = 10;

impl Operator {
    /// The operator of symbols that starts `text`, and its length.
    #[inline]
    pub fn starting(text: &[u8]) -> Option<(Self, usize)> {
        Some(match text {
            [b'=', b'=', ..] => (Equal, 2),
            [b'~', b'=', ..] => (Unequal, 2),
            [b'<', b'=', ..] => (AtMost, 2),
            [b'>', b'=', ..] => (AtLeast, 2),
            [b'<', b'<', ..] => (ShiftLeft, 2),
            [b'>', b'>', ..] => (ShiftRight, 2),
            [b'/', b'/', ..] => (FloorDivide, 2),
            [b'.', b'.', b'.', ..] => return None,
            [b'.', b'.', ..] => (Join, 2),
            [b'<', ..] => (Less, 1),
            [b'>', ..] => (Greater, 1),
            [b'|', ..] => (BitOr, 1),
            [b'~', ..] => (BitXor, 1),
            [b'&', ..] => (BitAnd, 1),
            [b'+', ..] => (Add, 1),
            [b'-', ..] => (Subtract, 1),
            [b'*', ..] => (Multiply, 1),
            [b'/', ..] => (Divide, 1),
            [b'%', ..] => (Modulo, 1),
            [b'^', ..] => (Power, 1),
            _ => return None,
        })
    }

    pub fn priority(self) -> u8 {
        match self {
            Or => 1,
            And => 2,
            Equal | Unequal | Less | AtMost | Greater | AtLeast => 3,
            BitOr => 4,
            BitXor => 5,
            BitAnd => 6,
            ShiftLeft | ShiftRight => 7,
            Join => 8,
            Add | Subtract => 9,
            Multiply | Divide | FloorDivide | Modulo => UNARY_PRIORITY,
            Power => UNARY_PRIORITY + 1,
        }
    }

    /// Of all but `and`, `or` and `..`, which the parser applies as it reads their operands.
    pub fn apply(
        self,
        tree: &Tree,
        left: Option<Value>,
        right: Option<Value>,
    ) -> Result<Value, &'static str> {
        let holds = |test: fn(Ordering) -> bool| {
            Ok(Value::Bool(compare(tree, left, right)?.is_some_and(test)))
        };
        let bits = |apply: fn(i64, i64) -> i64| Ok(Value::Int(apply(whole(left)?, whole(right)?)));
        match self {
            Equal | Unequal => Ok(Value::Bool(are_equal(tree, left, right) == (self == Equal))),
            Less => holds(Ordering::is_lt),
            AtMost => holds(Ordering::is_le),
            Greater => holds(Ordering::is_gt),
            AtLeast => holds(Ordering::is_ge),
            BitOr => bits(|a, b| a | b),
            BitXor => bits(|a, b| a ^ b),
            BitAnd => bits(|a, b| a & b),
            ShiftLeft => bits(shift_left),
            ShiftRight => bits(|a, b| shift_left(a, b.saturating_neg())),
            _ => match (left, right) {
                (Some(Value::Int(a)), Some(Value::Int(b))) if !matches!(self, Divide | Power) => {
                    self.on_integers(a, b).map(Value::Int)
                }
                _ => Ok(Value::Float(self.on_floats(float(left)?, float(right)?))),
            },
        }
    }

    fn on_integers(self, a: i64, b: i64) -> Result<i64, &'static str> {
        let rounds_down = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
        Ok(match self {
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            Multiply => a.wrapping_mul(b),
            _ if b == 0 => return Err("an integer is divided by zero"),
            FloorDivide => a.wrapping_div(b) - i64::from(rounds_down()),
            _ => a.wrapping_rem(b) + if rounds_down() { b } else { 0 },
        })
    }

    fn on_floats(self, a: f64, b: f64) -> f64 {
        match self {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            FloorDivide => (a / b).floor(),
            Modulo => match a % b {
                rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
                rest => rest,
            },
            _ if b == 2.0 => a * a,
            _ => a.powf(b),
        }
    }
}

pub fn is_true(value: Option<Value>) -> bool {
    !matches!(value, None | Some(Value::Bool(false)))
}

pub fn negate(value: Option<Value>) -> Result<Value, &'static str> {
    match value {
        Some(Value::Int(int)) => Ok(Value::Int(int.wrapping_neg())),
        Some(Value::Float(float)) => Ok(Value::Float(-float)),
        _ => Err("only a number may follow '-'"),
    }
}

pub fn whole(value: Option<Value>) -> Result<i64, &'static str> {
    let key = match value {
        Some(Value::Int(int)) => return Ok(int),
        Some(Value::Float(float)) => Key::from_float(float),
        _ => None,
    };
    match key {
        Some(Key::Int(int)) => Ok(int),
        _ => Err("a bitwise operator takes whole numbers"),
    }
}

fn float(value: Option<Value>) -> Result<f64, &'static str> {
    match value {
        Some(Value::Int(int)) => Ok(int as f64),
        Some(Value::Float(float)) => Ok(float),
        None => Err("arithmetic takes numbers, and one of these is nil"),
        _ => Err("arithmetic takes numbers"),
    }
}

fn shift_left(int: i64, by: i64) -> i64 {
    let distance = u32::try_from(by.unsigned_abs()).unwrap_or(u32::MAX);
    let shift = if by < 0 { u64::unbounded_shr } else { u64::unbounded_shl };
    shift(int as u64, distance) as i64
}

fn are_equal(tree: &Tree, left: Option<Value>, right: Option<Value>) -> bool {
    match left {
        Some(Value::Int(_) | Value::Float(_)) => {
            compare(tree, left, right) == Ok(Some(Ordering::Equal))
        }
        // Nothing else can name a table that has no handle.
        Some(Value::Table(_)) => false,
        _ => left == right,
    }
}

/// `None` beside NaN.
fn compare(
    tree: &Tree,
    left: Option<Value>,
    right: Option<Value>,
) -> Result<Option<Ordering>, &'static str> {
    match (left, right) {
        (Some(Value::Str(a)), Some(Value::Str(b))) => Ok(Some(tree.string(a).cmp(tree.string(b)))),
        (
            Some(a @ (Value::Int(_) | Value::Float(_))),
            Some(b @ (Value::Int(_) | Value::Float(_))),
        ) => Ok(tree.key(a).zip(tree.key(b)).map(|(a, b)| a.order(&b))),
        _ => Err("only two numbers or two strings can be compared"),
    }
}

/// Adds an operand of `..` to `text`.
pub fn join(tree: &Tree, value: Option<Value>, text: &mut Vec<u8>) -> Result<(), &'static str> {
    match value {
        Some(Value::Str(id)) => text.extend_from_slice(tree.string(id)),
        Some(Value::Int(int)) => text.extend_from_slice(itoa::Buffer::new().format(int).as_bytes()),
        Some(Value::Float(float)) if float.is_finite() => text.extend(spell(float).bytes()),
        _ => return Err("'..' takes strings and finite numbers"),
    }
    Ok(())
}

/// C's `%.14g`, with `.0` after what would look like an integer.
fn spell(float: f64) -> String {
    let scientific = format!("{float:.13e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse().unwrap_or(0i32) {
        13 => format!("{float:.0}.0"),
        exponent @ -4..13 => {
            let fixed = format!("{float:.*}", (13 - exponent) as usize);
            let short = fixed.trim_end_matches('0');
            format!("{short}{}", if short.ends_with('.') { "0" } else { "" })
        }
        exponent => {
            format!("{}e{exponent:+03}", digits.trim_end_matches('0').trim_end_matches('.'))
        }
    }
}
