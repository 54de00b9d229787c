//! File names made from students' names, which must survive being copied to Windows or macOS.

use std::collections::HashSet;

use regex::regex;

const LONGEST_STEM_BYTES: usize = 200;

fn safe_stem(name: &str) -> String {
    // Direction marks can make `txt.exe` look like `exe.txt`, and Windows takes `con.txt` for a device.
    let invisible = regex!(r"[\p{Cf}--[\u{200c}\u{200d}]]");
    let forbidden = regex!(r#"[\p{Cc}\p{Zl}\p{Zp}/\\:*?"<>|]"#);
    let bad_start = regex!(r"(?i)^($|[. -]|(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *($|\.))");
    let stem = forbidden.replace_all(&invisible.replace_all(name, ""), "_").into_owned();
    let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM_BYTES)];
    format!("{}{stem}", if bad_start.is_match(stem) { "_" } else { "" })
}

/// One for each name, with this ending. No two differ only in letter case.
pub fn safe_and_distinct<'a>(names: impl Iterator<Item = &'a String>, ending: &str) -> Vec<String> {
    let mut taken = HashSet::new();
    let file_name = |name: &String| {
        let stem = safe_stem(name);
        // Windows drops a dot or a space from the end of a name.
        let first = format!("{stem}{ending}").trim_end_matches(['.', ' ']).to_owned();
        let mut names = [first].into_iter().chain((2..).map(|number| format!("{stem} ({number}){ending}")));
        names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers do not end")
    };
    names.map(file_name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_on_windows_and_hold_no_direction_mark() {
        let named = |names: &[&str], ending| {
            safe_and_distinct(names.iter().map(|name| name.to_string()).collect::<Vec<_>>().iter(), ending)
        };
        assert_eq!(
            named(&["CON", "aux.a", "Com1", "conan", "a\u{202e}b\u{200f}", "AB", "a/b:c", "", ".x"], ".txt").join("|"),
            "_CON.txt|_aux.a.txt|_Com1.txt|conan.txt|ab.txt|AB (2).txt|a_b_c.txt|_.txt|_.x.txt"
        );
        assert_eq!(named(&["Bo Jr.", "Bo Jr", "..", "\u{200e}"], ""), ["Bo Jr", "Bo Jr (2)", "_", "_ (2)"]);
    }
}
