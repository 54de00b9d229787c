//! Smaller variants of an input whose format is unknown. Most will be invalid; a validator sorts them out.

use std::ops::Range;

type Lines = Vec<Vec<String>>;

/// How many numbers before a cut are tried as the count of what was cut.
const COUNTS_TRIED: usize = 4;

/// Halves, then quarters, and so on down to single items.
fn blocks(length: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let sizes = std::iter::successors(Some(length.div_ceil(2)), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes
        .filter(|&size| size > 0)
        .flat_map(move |size| (0..length).step_by(size).map(move |start| start..length.min(start + size)))
}

/// `cut` as it is, and with each likely count lowered by `removed`.
fn with_counts(cut: Lines, removed: usize, near_line: usize) -> Vec<Lines> {
    let mut places: Vec<_> = [0, near_line.saturating_sub(1), near_line]
        .into_iter()
        .flat_map(|line| (0..COUNTS_TRIED).map(move |token| (line, token)))
        .collect();
    places.sort_unstable();
    places.dedup();
    let lowered = places.into_iter().filter_map(|(line, token)| {
        let count = cut.get(line)?.get(token)?.parse::<usize>().ok()?.checked_sub(removed)?;
        let mut lowered = cut.clone();
        lowered[line][token] = count.to_string();
        Some(lowered)
    });
    lowered.collect::<Vec<_>>().into_iter().chain([cut]).collect()
}

fn simpler_tokens(token: &str) -> Vec<String> {
    let Ok(number) = token.parse::<i128>() else { return Vec::new() };
    let mut nearer = vec![0, 1, number / 2, number - number / 8, number - number.signum()];
    nearer.retain(|other| other.unsigned_abs() < number.unsigned_abs());
    nearer.dedup();
    nearer.iter().map(i128::to_string).collect()
}

/// The variants, boldest first: without some lines, tokens of a line or letters of a token; then with smaller numbers.
pub fn of(input: &str) -> Box<dyn Iterator<Item = Vec<u8>> + Send + '_> {
    let edit = move |change: &dyn Fn(&mut Lines)| {
        let mut edited = input.lines().map(|line| line.split(' ').map(str::to_owned).collect()).collect();
        change(&mut edited);
        edited
    };
    let rows = input.lines().map(|line| line.split(' ')).enumerate();
    let words =
        rows.clone().flat_map(|(line, tokens)| tokens.enumerate().map(move |(token, word)| (line, token, word)));
    let without_lines = blocks(input.lines().count())
        .flat_map(move |block| with_counts(edit(&|lines| drop(lines.drain(block.clone()))), block.len(), block.start));
    let long_lines = rows.map(|(line, tokens)| (line, tokens.count())).filter(|&(_, length)| length > 1);
    let without_tokens = long_lines.flat_map(move |(line, length)| {
        blocks(length).flat_map(move |block| {
            with_counts(edit(&|lines| drop(lines[line].drain(block.clone()))), block.len(), line)
        })
    });
    let long_words = words.clone().filter(|(.., word)| word.is_ascii() && word.len() > 1);
    let without_letters = long_words.flat_map(move |(line, token, word)| {
        blocks(word.len()).flat_map(move |block| {
            with_counts(edit(&|lines| drop(lines[line][token].drain(block.clone()))), block.len(), line)
        })
    });
    let smaller_numbers = words.flat_map(move |(line, token, word)| {
        simpler_tokens(word).into_iter().map(move |simpler| edit(&|lines| lines[line][token].clone_from(&simpler)))
    });
    let variants = without_lines.chain(without_tokens).chain(without_letters).chain(smaller_numbers);
    Box::new(variants.map(|lines| lines.iter().flat_map(|tokens| (tokens.join(" ") + "\n").into_bytes()).collect()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cut_may_take_its_count_along() {
        let variants = |input| super::of(input).map(|bytes| String::from_utf8(bytes).unwrap()).collect::<Vec<_>>();
        assert!(variants("3\n7 8 9\n").contains(&"2\n7 9\n".to_owned()));
        assert!(variants("5 2\n1 2\n3 4\n").contains(&"5 1\n3 4\n".to_owned()));
        assert!(variants("4\nabcd\n").contains(&"2\ncd\n".to_owned()));
        assert!(!variants("0\n").contains(&"0\n".to_owned()));
    }
}
