#[inline(never)]
fn first_above(values: &[i32], limit: i32) -> Option<usize> {
    values.iter().position(|&value| value > limit)
}

fn main() {
    let mut values = vec![0; 4000 + std::env::args().len()];
    values[3000] = 7;
    println!("found {:?}", first_above(&values, 1));
}
