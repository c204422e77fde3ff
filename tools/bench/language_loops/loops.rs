//! Ten loops as Rust programmers write them. They are compiled apart from their caller.

#[inline(never)]
pub fn axpy(a: f32, x: &[f32], y: &mut [f32]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += a * x;
    }
}

#[inline(never)]
pub fn add_indexed(n: usize, a: &[i32], b: &[i32], sums: &mut [i32]) {
    for i in 0..n {
        sums[i] = a[i].wrapping_add(b[i]);
    }
}

#[inline(never)]
pub fn distance(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
}

#[inline(never)]
pub fn count_lines(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

#[inline(never)]
pub fn first_above(values: &[i32], limit: i32) -> Option<usize> {
    values.iter().position(|&value| value > limit)
}

#[inline(never)]
pub fn smallest(values: &[i32]) -> Option<usize> {
    values.iter().enumerate().min_by_key(|&(_, &value)| value).map(|(index, _)| index)
}

#[inline(never)]
pub fn gray(rgb: &[u8], out: &mut [u8]) {
    for (pixel, out) in rgb.chunks_exact(3).zip(out) {
        let [r, g, b] = [pixel[0], pixel[1], pixel[2]].map(u32::from);
        *out = ((77 * r + 150 * g + 29 * b) >> 8) as u8;
    }
}

#[inline(never)]
pub fn pan(mono: &[f32], left: f32, right: f32, stereo: &mut [f32]) {
    for (frame, sample) in stereo.chunks_exact_mut(2).zip(mono) {
        frame[0] = sample * left;
        frame[1] = sample * right;
    }
}

#[inline(never)]
pub fn is_rising(values: &[i32]) -> bool {
    values.windows(2).all(|pair| pair[0] <= pair[1])
}

#[inline(never)]
pub fn quantize(samples: &[f32], out: &mut [i16]) {
    for (out, sample) in out.iter_mut().zip(samples) {
        *out = (sample * 32767.0) as i16;
    }
}
