//! Finds where a prompt without a final space runs into the answer. By hand, the typed input would end that line.

/// A phrase that asks for input has one of these words.
const VERBS: [&str; 8] = ["enter", "input", "type", "give", "please", "insert", "provide", "choose"];
/// After one of these, such a word is a noun, as in `The input is valueless`.
const DETERMINERS: [&str; 6] = ["the", "this", "that", "your", "an", "invalid"];
/// Such a phrase may end in one of these. A plural stands before its singular, so that it is tried first.
const LAST_WORDS: &str = "numbers number integers integer values value words word strings string name sentence text \
                          year choice here please";
/// A Korean request ends in one of these.
const KOREAN_ENDINGS: [&str; 2] = ["하세요", "하시오"];
/// These make another word of what follows them, as in `inValid` and `subTotal`.
const PREFIXES: [&str; 10] = ["in", "un", "il", "im", "ir", "dis", "no", "non", "not", "sub"];
/// A prompt that has one of these has ended by itself.
const PHRASE_ENDS: [char; 5] = ['\n', ':', '?', '>', '='];

/// Where in `word` a prompt ends, if one does. `is_asking` tells whether a verb came before the word.
fn end_within(word: &str, is_first: bool, is_asking: bool) -> Option<usize> {
    if let Some(end) = KOREAN_ENDINGS.iter().find_map(|ending| Some(word.find(ending)? + ending.len())) {
        return Some(end);
    }
    let starts_with = |last: &&str| word.get(..last.len()).is_some_and(|start| start.eq_ignore_ascii_case(last));
    if let Some(last) = LAST_WORDS.split(' ').find(starts_with).filter(|_| is_asking) {
        return Some(last.len());
    }
    let (end, next) = word.char_indices().skip(1).find(|(_, letter)| !letter.is_lowercase())?;
    let (start, is_small) = (&word[..end], word.starts_with(char::is_lowercase));
    let is_plain_end = if is_asking {
        word.starts_with(char::is_alphabetic) && (is_small || !word[end..].chars().all(char::is_uppercase))
    } else {
        !is_first && is_small && next.is_uppercase()
    };
    (is_plain_end && !PREFIXES.iter().any(|prefix| start.eq_ignore_ascii_case(prefix))).then_some(end)
}

/// The text with a line end after each such prompt.
pub fn ended(text: &str) -> String {
    let mut separated = String::with_capacity(text.len());
    for phrase in text.split_inclusive(PHRASE_ENDS) {
        let (mut is_first, mut is_asking, mut is_noun) = (true, false, false);
        for part in phrase.split_inclusive(|character: char| !character.is_alphanumeric()) {
            let word = part.trim_end_matches(|character: char| !character.is_alphanumeric());
            // The digit of `Enter number1:` belongs to the prompt.
            let is_numbered = word.ends_with(|last: char| last.is_ascii_digit()) && part.ends_with([':', '?']);
            match end_within(word, is_first, is_asking).filter(|&end| end < word.len() && !is_numbered) {
                Some(end) => {
                    separated.extend([&part[..end], "\n", &part[end..]]);
                    is_asking = false;
                }
                None => separated.push_str(part),
            }
            is_first &= word.is_empty();
            let is_any = |known: &[&str]| known.iter().any(|other| word.eq_ignore_ascii_case(other));
            is_asking |= is_any(&VERBS) && !is_noun;
            is_noun = is_any(&DETERMINERS);
        }
    }
    separated
}
