//! Turns a row of digits into bits, 64 at a time, with the widest vectors that the processor has.

use super::grid::WORD_BITS;

type Block = [u8; WORD_BITS];

/// Fills `words` with a set bit for each `0`. Returns false if some byte is neither `0` nor `1`.
pub fn pack_row(digits: &[u8], words: &mut [u64]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, as was just checked.
        return unsafe { avx2::pack_row(digits, words) };
    }
    pack_with(digits, words, pack_block)
}

#[inline(always)]
fn pack_with(digits: &[u8], words: &mut [u64], pack_block: impl Fn(&Block) -> (u64, bool)) -> bool {
    let (blocks, rest) = digits.as_chunks();
    let mut all_valid = true;
    for (word, block) in words.iter_mut().zip(blocks) {
        let (open, valid) = pack_block(block);
        *word = open;
        all_valid &= valid;
    }
    if !rest.is_empty() {
        let (open, valid) = match digits.last_chunk() {
            Some(overlapping) => pack_block(overlapping),
            None => {
                let mut padded = [b'1'; WORD_BITS];
                padded[WORD_BITS - rest.len()..].copy_from_slice(rest);
                pack_block(&padded)
            }
        };
        words[blocks.len()] = open >> (WORD_BITS - rest.len());
        all_valid &= valid;
    }
    all_valid
}

/// The portable way: eight digits to an integer.
fn pack_block(block: &Block) -> (u64, bool) {
    const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);
    const ONES: u64 = u64::from_le_bytes([b'1'; 8]);
    // Multiplying by this moves the low bit of byte k to bit 56 + k.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let (mut open, mut stray) = (0, 0);
    for (index, &eight) in block.as_chunks().0.iter().enumerate() {
        let flipped = u64::from_le_bytes(eight) ^ ONES;
        stray |= flipped & !LOW_BITS;
        open |= (flipped.wrapping_mul(GATHER) >> 56) << (8 * index);
    }
    (open, stray == 0)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    pub fn pack_row(digits: &[u8], words: &mut [u64]) -> bool {
        super::pack_with(digits, words, |block| {
            // SAFETY: a block is as large as two vectors, and any bytes make a valid vector.
            let halves: [__m256i; 2] = unsafe { std::mem::transmute(*block) };
            let left = _mm256_xor_si256(halves[0], _mm256_set1_epi8(b'1' as i8));
            let right = _mm256_xor_si256(halves[1], _mm256_set1_epi8(b'1' as i8));
            let low_bits = |half| u64::from(_mm256_movemask_epi8(_mm256_slli_epi16::<7>(half)) as u32);
            let valid = _mm256_testz_si256(_mm256_or_si256(left, right), _mm256_set1_epi8(!1)) == 1;
            (low_bits(left) | low_bits(right) << 32, valid)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Packer = fn(&[u8], &mut [u64]) -> bool;
    const PACKERS: [Packer; 2] = [pack_row, |digits, words| pack_with(digits, words, pack_block)];

    #[test]
    fn both_packers_put_every_digit_in_its_bit() {
        for width in 1..=200_usize {
            let digits: Vec<u8> = (0..width).map(|column| b'0' + ((column * column + width) % 7 % 2) as u8).collect();
            let mut expected = vec![0; width.div_ceil(WORD_BITS)];
            for (column, &digit) in digits.iter().enumerate() {
                expected[column / WORD_BITS] |= u64::from(digit == b'0') << (column % WORD_BITS);
            }
            for pack in PACKERS {
                let mut words = vec![u64::MAX; expected.len()];
                assert!(pack(&digits, &mut words));
                assert_eq!(words, expected);
            }
        }
    }

    #[test]
    fn both_packers_refuse_every_other_byte_anywhere() {
        for width in [5, 100] {
            for column in 0..width {
                for byte in (0..=u8::MAX).filter(|byte| !b"01".contains(byte)) {
                    let mut digits = vec![b'0'; width];
                    digits[column] = byte;
                    assert!(PACKERS.iter().all(|pack| !pack(&digits, &mut [0; 2])), "{byte} at {column}");
                }
            }
        }
    }
}
