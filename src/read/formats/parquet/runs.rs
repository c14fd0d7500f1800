//! Parquet's encoding of levels and of dictionary indices: runs that repeat one number, between runs of bit-packed
//! numbers.

use bytes::Bytes;
use eyre::{OptionExt, Result, bail, ensure};
use multiversion::multiversion;

const ENDS_EARLY: &str = "a page ends early";

/// A cursor over the numbers of one page.
pub(crate) struct Runs {
    bytes: Bytes,
    /// The width of a number, in bits.
    width: usize,
    next_bit: usize,
    /// How many numbers the current run still holds.
    left: usize,
    /// The number that the current run repeats. `None` in a bit-packed run.
    repeated: Option<u32>,
}

impl Runs {
    pub(crate) fn new(bytes: Bytes, width: usize) -> Result<Runs> {
        ensure!(width <= 32, "a page's numbers are too wide");
        Ok(Runs { bytes, width, next_bit: 0, left: 0, repeated: None })
    }

    /// Passes the next `count` numbers if they lie in one run of `number`.
    pub(crate) fn skip_repeats(&mut self, number: u32, count: usize) -> Result<bool> {
        self.find_run()?;
        let repeats = self.repeated == Some(number) && self.left >= count;
        self.left -= if repeats { count } else { 0 };
        Ok(repeats)
    }

    /// Puts the next `count` numbers in place of `numbers`.
    pub(crate) fn read(&mut self, count: usize, numbers: &mut Vec<u32>) -> Result<()> {
        numbers.clear();
        numbers.reserve(count + 8);
        while numbers.len() < count {
            self.find_run()?;
            let taken = self.left.min(count - numbers.len());
            self.left -= taken;
            if let Some(number) = self.repeated {
                numbers.resize(numbers.len() + taken, number);
                continue;
            }
            let bytes = &self.bytes[..];
            let width = self.width;
            let first = self.next_bit;
            self.next_bit += taken * width;
            ensure!(self.next_bit <= bytes.len() * 8, ENDS_EARLY);
            unpack_any(bytes, first, width, taken, numbers);
        }
        Ok(())
    }

    /// Moves on to the next run that holds a number, if the current run is used up.
    fn find_run(&mut self) -> Result<()> {
        while self.left == 0 {
            let header = self.header()?;
            if header & 1 == 1 {
                self.left = (header >> 1) * 8;
                self.repeated = None;
            } else {
                let number = little_endian(self.take(self.width.div_ceil(8))?);
                self.left = header >> 1;
                self.repeated = Some(number as u32);
            }
        }
        Ok(())
    }

    /// Reads a run's header, a variable-length integer whose lowest bit tells the kind of run.
    fn header(&mut self) -> Result<usize> {
        let mut header = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.take(1)?[0];
            header |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(header);
            }
        }
        bail!("a run is too long")
    }

    #[inline]
    fn take(&mut self, count: usize) -> Result<&[u8]> {
        let start = self.next_bit / 8;
        self.next_bit += count * 8;
        self.bytes.get(start..start + count).ok_or_eyre(ENDS_EARLY)
    }
}

/// Plain x86-64 cannot shift several numbers by different amounts, so a second copy is compiled for processors that can.
#[multiversion(targets("x86_64+avx2+bmi2"))]
fn unpack_any(bytes: &[u8], first_bit: usize, width: usize, count: usize, numbers: &mut Vec<u32>) {
    match width {
        ..=4 => unpack::<8, true>(bytes, first_bit, width, count, numbers),
        5..=7 => unpack::<8, false>(bytes, first_bit, width, count, numbers),
        8..=14 => unpack::<4, false>(bytes, first_bit, width, count, numbers),
        15..=19 => unpack::<3, false>(bytes, first_bit, width, count, numbers),
        20..=28 => unpack::<2, false>(bytes, first_bit, width, count, numbers),
        _ => unpack::<1, false>(bytes, first_bit, width, count, numbers),
    }
}

/// Appends `count` numbers of `width` bits, `N` at a time. `N` numbers must fit in 57 bits, which is what a word holds
/// after a shift to the first bit. `IS_NARROW` says that they fit in 32.
#[inline(always)]
fn unpack<const N: usize, const IS_NARROW: bool>(
    bytes: &[u8],
    first_bit: usize,
    width: usize,
    count: usize,
    numbers: &mut Vec<u32>,
) {
    let len = numbers.len();
    let mask = ((1_u64 << width) - 1) as u32;
    let shifts: [u32; N] = std::array::from_fn(|place| (place * width) as u32);
    numbers.resize(len + count.next_multiple_of(N), 0);
    for (index, group) in numbers[len..].as_chunks_mut::<N>().0.iter_mut().enumerate() {
        let bit = first_bit + index * N * width;
        let word = little_endian(&bytes[bit / 8..]) >> (bit % 8);
        for (number, shift) in group.iter_mut().zip(shifts) {
            *number = if IS_NARROW { word as u32 >> (shift % 32) } else { (word >> (shift % 64)) as u32 } & mask;
        }
    }
    numbers.truncate(len + count);
}

/// The first eight bytes, or as many as there are.
#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)),
    }
}
