use std::fs;

use super::*;
use crate::files::tree;

/// Each student as `name: their files`, for a class folder with these space-separated files.
fn gathered(files: &str, options: Options) -> Vec<String> {
    let class = tempfile::tempdir().unwrap();
    for name in files.split(' ') {
        let path = class.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    let class = gather(&[class.path().into()], &options, &|path| tree::has_extension(path, "py")).unwrap();
    let describe = |submission: &Submission| {
        let path = submission.tool().and_then(|tool| Some(tool.source()?.path.clone())).unwrap_or_default();
        let staged = if path.is_dir() { tree::children(&path).unwrap() } else { vec![path] };
        let origins: Vec<_> = staged.iter().filter_map(|path| fs::read_to_string(path).ok()).collect();
        format!("{}{}: {}", submission.name, if submission.late { " (late)" } else { "" }, origins.join(" "))
    };
    class.submissions.iter().map(describe).collect()
}

#[test]
fn every_layout_gives_a_row_for_each_student() {
    for (files, rows) in [
        ("s10.py s2.py README.md", ["s2: s2.py", "s10: s10.py"]),
        ("ann/a.py ann/d.bin bo/a.py", ["ann: ann/a.py ann/d.bin", "bo: bo/a.py"]),
        ("hw/ann.py hw/bo.py", ["ann: hw/ann.py", "bo: hw/bo.py"]),
        ("ann_1_5_a.py ann_1_6_a-1.py bo_LATE_2_7_a.py", ["ann: ann_1_6_a-1.py", "bo (late): bo_LATE_2_7_a.py"]),
        ("kim_1_5_a.py kim_2_6_a.py", ["kim (1): kim_1_5_a.py", "kim (2): kim_2_6_a.py"]),
    ] {
        assert_eq!(gathered(files, Options::default()), rows);
    }
}

#[test]
fn a_pattern_finds_the_name_and_the_newest_attempt() {
    let options = Options { name_pattern: Some(r"hw_(?<name>[a-z]+)_v(?<attempt>\d+)".into()), roster: None };
    assert_eq!(gathered("hw_ann_v2.py hw_ann_v10.py", options), ["ann: hw_ann_v10.py"]);
}

#[test]
fn a_roster_adds_those_who_handed_in_nothing() {
    let roster = tempfile::NamedTempFile::new().unwrap();
    fs::write(&roster, "ID;Name\n7;Ann Lee\n8;Bo Park\n9;Cy Kim\n").unwrap();
    let options = Options { name_pattern: None, roster: Some(roster.path().into()) };
    assert_eq!(gathered("lee_ann.py 009.py", options), ["009: 009.py", "Bo Park: ", "lee_ann: lee_ann.py"]);
}
