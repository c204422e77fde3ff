//! Prints each loop's name, a checksum of its results, and the nanoseconds of its fastest batch.
//! The arguments are the number of batches, and how many elements to add to each length.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::time::Instant;

const CALLS: u32 = 50;

fn argument(position: usize) -> usize {
    std::env::args().nth(position).and_then(|text| text.parse().ok()).expect("two numbers")
}

fn time<Out: Debug, Result: Debug>(name: &str, mut out: Out, run: impl Fn(&mut Out) -> Result) {
    let mut checksum = DefaultHasher::new();
    let result = run(&mut out);
    format!("{result:?} {out:?}").hash(&mut checksum);
    let batch = |_| {
        let start = Instant::now();
        for _ in 0..CALLS {
            black_box(run(black_box(&mut out)));
        }
        start.elapsed()
    };
    let best = (0..argument(1)).map(batch).min().unwrap_or_default();
    println!("{name} {} {:.1}", checksum.finish(), best.as_secs_f64() * 1e9 / f64::from(CALLS));
}

fn main() {
    let n = 4096 + argument(2);
    let next = |state: &u64| Some(state * 48271 % 2147483647);
    let ints: Vec<i32> =
        std::iter::successors(next(&48271), next).take(3 * n).map(|state| state as i32).collect();
    let bytes: Vec<u8> = ints.iter().map(|&value| (value >> 8) as u8).collect();
    let floats: Vec<f32> = ints[..n].iter().map(|&value| value as f32 / 1e9 - 1.0).collect();
    let mut rising = ints[..n].to_vec();
    rising.sort();

    let (a, b) = (&ints[..n], &ints[n..2 * n]);
    time("axpy", floats.clone(), |y| loops::axpy(0.5, &floats, y));
    time("add_indexed", vec![0; n], |sums| loops::add_indexed(n, a, b, sums));
    time("distance", (), |_| loops::distance(&bytes[..n], &bytes[n..]));
    time("count_lines", (), |_| loops::count_lines(&bytes[..n]));
    time("first_above", (), |_| loops::first_above(&rising, rising[n - 9]));
    time("smallest", (), |_| loops::smallest(a));
    time("gray", vec![0; n], |out| loops::gray(&bytes, out));
    time("pan", vec![0.0; 2 * n], |stereo| loops::pan(&floats, 0.25, 0.75, stereo));
    time("is_rising", (), |_| loops::is_rising(&rising));
    time("quantize", vec![0; n], |out| loops::quantize(&floats, out));
}
