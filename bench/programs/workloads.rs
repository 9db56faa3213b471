//! Small workloads in everyday Rust: traits, iterators, enums, collections, caught panics, u128 and floats.
//! Each prints a checksum of all that it computed. Nothing depends on addresses, the time or a random hash seed.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::ops::{Add, Mul, Sub};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::str::FromStr;

struct Random(u128);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(0xda94_2042_e4dd_58b5);
        (self.0 >> 64) as u64
    }

    fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.bits()) * limit as u128) >> 64) as usize
    }

    fn signed_unit(&mut self) -> f64 {
        self.bits() as i64 as f64 / i64::MAX as f64
    }
}

#[derive(Default)]
struct Checksum(u64);

impl Hasher for Checksum {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = (self.0.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Checksum {
    fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }
}

type FixedSeed = BuildHasherDefault<Checksum>;

// A stack machine: enums with payloads, parsing, `?`, and panics that unwind through destructors.

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Push(i64),
    Load(u8),
    Store(u8),
    Add,
    Multiply,
    Remainder,
    Shift { left: bool, by: u32 },
    JumpIfPositive(usize),
}

#[derive(Debug)]
enum Fault {
    Syntax(String),
    Underflow { at: usize },
    Overflow(i64, i64),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Syntax(word) => write!(out, "cannot read {word:?}"),
            Fault::Underflow { at } => write!(out, "empty stack at {at:03}"),
            Fault::Overflow(left, right) => write!(out, "{left:#x} * {right:+} overflows"),
        }
    }
}

fn number<T: FromStr>(text: &str) -> Result<T, Fault> {
    text.parse().map_err(|_| Fault::Syntax(text.to_owned()))
}

impl FromStr for Instruction {
    type Err = Fault;

    fn from_str(word: &str) -> Result<Self, Fault> {
        Ok(match word.split_once(':').unwrap_or((word, "")) {
            ("add", "") => Self::Add,
            ("mul", "") => Self::Multiply,
            ("rem", "") => Self::Remainder,
            ("load", slot) => Self::Load(number(slot)?),
            ("store", slot) => Self::Store(number(slot)?),
            (way @ ("left" | "right"), by) => Self::Shift { left: way == "left", by: number(by)? },
            ("jump", target) => Self::JumpIfPositive(number(target)?),
            _ => Self::Push(number(word)?),
        })
    }
}

struct Machine {
    stack: Vec<i64>,
    slots: [i64; 4],
    /// Receives the last state, even when a panic ends the run.
    remains: Rc<Cell<i64>>,
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.remains.set(self.slots.iter().chain(&self.stack).fold(0, |all, value| all ^ value));
    }
}

impl Machine {
    fn pop(&mut self, at: usize) -> Result<i64, Fault> {
        self.stack.pop().ok_or(Fault::Underflow { at })
    }

    fn run(mut self, text: &str) -> Result<i64, Fault> {
        let code = text.split_whitespace().map(str::parse).collect::<Result<Vec<Instruction>, _>>()?;
        let mut at = 0;
        while let Some(&instruction) = code.get(at) {
            at += 1;
            let value = match instruction {
                Instruction::Push(value) => value,
                Instruction::Load(slot) => self.slots[usize::from(slot)],
                Instruction::Store(slot) => {
                    self.slots[usize::from(slot)] = self.pop(at)?;
                    continue;
                }
                Instruction::Add => self.pop(at)?.saturating_add(self.pop(at)?),
                Instruction::Multiply => {
                    let (left, right) = (self.pop(at)?, self.pop(at)?);
                    left.checked_mul(right).ok_or(Fault::Overflow(left, right))?
                }
                Instruction::Remainder => {
                    let divisor = self.pop(at)?;
                    self.pop(at)? % divisor
                }
                Instruction::Shift { left: true, by } => self.pop(at)?.wrapping_shl(by),
                Instruction::Shift { left: false, by } => self.pop(at)?.wrapping_shr(by),
                Instruction::JumpIfPositive(target) => {
                    if self.pop(at)? > 0 {
                        at = target;
                    }
                    continue;
                }
            };
            self.stack.push(value);
        }
        self.pop(at)
    }
}

fn stack_machine(random: &mut Random, checksum: &mut Checksum) {
    let remains = Rc::new(Cell::new(0));
    let messages = RefCell::new(BTreeMap::<String, u32>::new());
    let note = |message: String| *messages.borrow_mut().entry(message).or_default() += 1;
    for _ in 0..12_000 {
        let text = format!(
            "{} store:0 load:1 -77 add {} mul {}:{} {} rem store:1 load:0 -1 add store:0 load:0 jump:2 {}",
            random.below(1000),
            random.below(5000),
            ["left", "right"][random.below(2)],
            random.below(70),
            random.below(20) * 1_000_003_000_007_019,
            ["load:1", "load:1 load:0 add", "load:4", "add", "load:x", "load:1"][random.below(6)],
        );
        let machine = Machine { stack: Vec::new(), slots: [0; 4], remains: Rc::clone(&remains) };
        match panic::catch_unwind(AssertUnwindSafe(|| machine.run(&text))) {
            Ok(Ok(value)) => checksum.add(value),
            Ok(Err(fault)) => note(fault.to_string()),
            Err(payload) => match payload.downcast::<String>() {
                Ok(message) => note(*message),
                Err(other) => checksum.add(other.downcast_ref::<&str>()),
            },
        }
        checksum.add((remains.get(), Rc::strong_count(&remains)));
    }
    checksum.add(messages.take());
}

// Primes, with 128-bit products.

fn multiply_modulo(left: u64, right: u64, modulus: u64) -> u64 {
    (u128::from(left) * u128::from(right) % u128::from(modulus)) as u64
}

fn is_probable_prime(odd: u64) -> bool {
    let twos = (odd - 1).trailing_zeros();
    let exponent = (odd - 1) >> twos;
    let square = |value| multiply_modulo(value, value, odd);
    [2, 3, 5, 7].into_iter().all(|base| {
        let power = (0..=exponent.ilog2()).rev().fold(1, |power, bit| match exponent >> bit & 1 {
            0 => square(power),
            _ => multiply_modulo(square(power), base, odd),
        });
        let squares = std::iter::successors(Some(power), |&value| Some(square(value)));
        power == 1 || squares.take(twos as usize).any(|value| value == odd - 1)
    })
}

fn primes(random: &mut Random, checksum: &mut Checksum) {
    let candidates = std::iter::repeat_with(|| random.bits() | 1 << 40 | 1);
    let found: Vec<u64> = candidates.take(150_000).filter(|&odd| is_probable_prime(odd)).collect();
    for pair in found.windows(2) {
        let product = u128::from(pair[0]) * u128::from(pair[1]);
        let signed = product as i128;
        checksum.add((product.isqrt(), product.count_ones(), product.swap_bytes(), product.to_string()));
        checksum.add((signed.div_euclid(-1_000_003), signed.checked_mul(3), (signed as f64).to_bits()));
    }
}

// Bodies under forces: operator traits, const generics, trait objects and float conversions.

#[derive(Clone, Copy)]
struct Vector<const N: usize>([f64; N]);

impl<const N: usize> Add for Vector<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl<const N: usize> Mul<f64> for Vector<N> {
    type Output = Self;

    fn mul(self, scale: f64) -> Self {
        Self(self.0.map(|value| value * scale))
    }
}

impl<const N: usize> Sub for Vector<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl<const N: usize> Vector<N> {
    fn length(self) -> f64 {
        self.0.iter().map(|value| value * value).sum::<f64>().sqrt()
    }
}

#[derive(Clone, Copy)]
struct Body {
    position: Vector<3>,
    velocity: Vector<3>,
}

trait Force {
    fn acceleration(&self, body: &Body, all: &[Body]) -> Vector<3>;
}

struct Gravity {
    softening: f64,
}

impl Force for Gravity {
    fn acceleration(&self, body: &Body, all: &[Body]) -> Vector<3> {
        let pull = |other: &Body| {
            let offset = other.position - body.position;
            let distance = offset.length().max(self.softening);
            offset * (distance * distance * distance).recip()
        };
        all.iter().map(pull).fold(Vector([0.0; 3]), Add::add)
    }
}

impl<F: Fn(&Body) -> Vector<3>> Force for F {
    fn acceleration(&self, body: &Body, _: &[Body]) -> Vector<3> {
        self(body)
    }
}

fn bodies(random: &mut Random, checksum: &mut Checksum) {
    let mut vector = || Vector([(); 3].map(|()| random.signed_unit()));
    let mut bodies: Vec<_> = (0..48).map(|_| Body { position: vector(), velocity: vector() }).collect();
    let forces: [Box<dyn Force>; 2] = [
        Box::new(Gravity { softening: 0.05 }),
        Box::new(|body: &Body| body.velocity * -body.velocity.length().clamp(0.01, 0.2)),
    ];
    for _ in 0..500 {
        let before = bodies.clone();
        for body in &mut bodies {
            for force in &forces {
                body.velocity = body.velocity + force.acceleration(body, &before) * 0.001;
            }
            body.position = body.position + body.velocity * 0.001;
        }
        bodies.sort_by(|left, right| left.position.0[0].total_cmp(&right.position.0[0]));
        for value in bodies[0].velocity.0 {
            let narrow = value as f32 * 50.0;
            checksum.add((value.to_bits(), narrow as i8, narrow.abs().floor() as u16, format!("{narrow:.3e}")));
        }
    }
}

// Word counts and a Huffman code: strings, maps, a heap and a recursive type.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tree<T> {
    Leaf(T),
    Branch(Box<[Tree<T>; 2]>),
}

impl<T: Ord> Tree<T> {
    fn from_counts(counts: impl IntoIterator<Item = (T, usize)>) -> Option<Self> {
        let mut heap: BinaryHeap<_> =
            counts.into_iter().map(|(symbol, count)| Reverse((count, Tree::Leaf(symbol)))).collect();
        loop {
            let Reverse((first_count, first)) = heap.pop()?;
            let Some(Reverse((second_count, second))) = heap.pop() else {
                return Some(first);
            };
            heap.push(Reverse((first_count + second_count, Tree::Branch(Box::new([first, second])))));
        }
    }

    fn depths(&self) -> BTreeMap<&T, u16> {
        let mut depths = BTreeMap::new();
        let mut pending = VecDeque::from([(self, 0)]);
        while let Some((tree, depth)) = pending.pop_front() {
            match tree {
                Tree::Leaf(symbol) => drop(depths.insert(symbol, depth)),
                Tree::Branch(children) => pending.extend(children.iter().map(|child| (child, depth + 1))),
            }
        }
        depths
    }
}

fn words(random: &mut Random, checksum: &mut Checksum) {
    const SYLLABLES: [&str; 12] = ["ta", "Ne", " ", "so", "rü", "li", ", ", "ké", "mo", "λα", "語", ". "];
    let text: String = (0..1_000_000).map(|_| SYLLABLES[random.below(12).min(random.below(16))]).collect();
    let lower = text.to_lowercase();
    let mut counts = HashMap::<&str, usize, FixedSeed>::default();
    for word in lower.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        *counts.entry(word).or_insert(0) += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_unstable_by_key(|&(word, count)| (Reverse(count), word));
    checksum.add(ranked.iter().map(|(word, _)| word.chars().rev().collect::<String>()).max());
    checksum.add(Tree::from_counts(ranked).expect("the text has words").depths());
}

// The game of life, on a set of cells.

fn life(random: &mut Random, checksum: &mut Checksum) {
    let mut coordinate = || random.below(80) as i16 - 40;
    let mut alive: HashSet<(i16, i16), FixedSeed> = (0..2500).map(|_| (coordinate(), coordinate())).collect();
    for _ in 0..200 {
        let mut neighbours = HashMap::<_, u8, FixedSeed>::default();
        for &(x, y) in &alive {
            let around = (-1..=1).flat_map(|across| (-1..=1).map(move |down| (x + across, y + down)));
            for cell in around.filter(|&cell| cell != (x, y)) {
                *neighbours.entry(cell).or_default() += 1;
            }
        }
        neighbours.retain(|cell, count| matches!((count, alive.contains(cell)), (3, _) | (2, true)));
        alive = neighbours.into_keys().collect();
        checksum.add((alive.len(), alive.iter().map(|&(x, y)| u32::from(x.abs_diff(y))).sum::<u32>()));
    }
}

fn main() {
    // The stack machine's panics are meant. Any other still ends the program with a failure.
    panic::set_hook(Box::new(|_| {}));
    let workloads: [(&str, fn(&mut Random, &mut Checksum)); 5] = [
        ("stack machine", stack_machine),
        ("primes", primes),
        ("bodies", bodies),
        ("words", words),
        ("life", life),
    ];
    for (name, workload) in workloads {
        let mut checksum = Checksum::default();
        workload(&mut Random(0x1234_5678_9abc_def1), &mut checksum);
        println!("{name:16} {:016x}", checksum.finish());
    }
}
