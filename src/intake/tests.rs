use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::files::tree;

/// Gathers a class folder with these files, and describes each submission. A file holds its name, or what follows `=`.
fn gather_files<T>(
    files: &[&str],
    options: &Options,
    describe: impl Fn(&Submission, Vec<PathBuf>) -> T,
) -> Result<Vec<T>> {
    let class = tempfile::tempdir()?;
    for file in files {
        let (name, content) = file.split_once('=').unwrap_or((file, file));
        let path = class.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, content)?;
    }
    let class = gather(&[class.path().into()], options, &|path| tree::has_extension(path, "py"))?;
    let staged = |submission: &Submission| match submission.tool().and_then(|tool| Some(&tool.source()?.path)) {
        Some(path) if path.is_dir() => {
            tree::files_below(path, |_| true).unwrap().iter().map(|name| path.join(name)).collect()
        }
        path => path.into_iter().cloned().collect(),
    };
    Ok(class.submissions.iter().map(|submission| describe(submission, staged(submission))).collect())
}

fn contents(staged: &[PathBuf]) -> Vec<String> {
    staged.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Each student as `name: their files`, for these space-separated files.
fn gathered(files: &str, options: &Options) -> Result<Vec<String>> {
    gather_files(&Vec::from_iter(files.split(' ')), options, |Submission { name, late, .. }, staged| {
        format!("{name}{}: {}", if *late { " (late)" } else { "" }, contents(&staged).join(" "))
    })
}

fn names(files: &str, layout: Option<ClassLayout>) -> Result<String> {
    let options = Options { layout, ..Options::default() };
    Ok(gather_files(&Vec::from_iter(files.split(' ')), &options, |own, _| own.name.clone())?.join(" "))
}

#[test]
fn every_layout_gives_a_row_for_each_student() {
    for (files, rows) in [
        ("s10.py s2.py README.md", ["s2: s2.py", "s10: s10.py"]),
        ("ann/a.py ann/d.bin bo/a.py", ["ann: ann/a.py ann/d.bin", "bo: bo/a.py"]),
        ("hw/ann.py hw/bo.py", ["ann: hw/ann.py", "bo: hw/bo.py"]),
        ("ann_1_5_a.py ann_1_6_a-1.py bo_LATE_2_7_a.py", ["ann: ann_1_6_a-1.py", "bo (late): bo_LATE_2_7_a.py"]),
        ("kim_1_5_a.py kim_2_6_a.py", ["kim (1): kim_1_5_a.py", "kim (2): kim_2_6_a.py"]),
        (
            "anon_aB3xY_1_a.py=1 anon_aB3xY_2_b.py=2 LATE_anon_Zq81k_3_a.py=3",
            ["anon_Zq81k (late): 3", "anon_aB3xY: 1 2"],
        ),
        ("lee_jo7_question_4_1_a.py=1 kim_su8_question_4_2_a.py=2", ["kim_su: 2", "lee_jo: 1"]),
        ("A_5_assignsubmission_file/a.py=1 Default_assignsubmission_file/a.py=2", ["A: 1", "Default: 2"]),
        (
            "H_1_a_b_attempt_2026-03-01-12-30-45.txt=receipt H_1_a_b_attempt_2026-03-01-12-30-45_old.py=1 \
             H_1_a_b_attempt_2026-03-02-08-00-00_new.py=2 H_1_cy_attempt_2026-03-01-12-30-45_a.py=3",
            ["a_b: 2", "cy: 3"],
        ),
    ] {
        assert_eq!(gathered(files, &Options::default()).unwrap(), rows);
    }
}

#[test]
fn names_that_only_have_the_shape_of_canvas_are_plain() {
    for files in [
        "lab_3_101_a.py lab_3_102_b.py",
        "cs_3_101_a.py cs_3_102_a.py",
        "kim_26_1_a.py lee_26_1_a.py",
        "hw_1_2_a.py",
        "sec_1_101_a.py sec_2_102_a.py sec_3_103_a.py",
        "cs_3_101_question_1.py cs_3_102_question_1.py",
        "lab_3_101_a.py lab_3_102_a.py lab_late_3_103_a.py",
    ] {
        assert_eq!(names(files, None).unwrap(), files.replace(".py", ""));
    }
    assert_eq!(names("lab_3_101_a.py lab_3_102_a.py park_103_3_a.py", None).unwrap(), "lab_3_101_a lab_3_102_a park");
}

#[test]
fn two_readings_are_refused_and_each_can_be_stated() {
    use ClassLayout::*;
    for (files, readings) in [
        ("cs_3_101_a.py cs_3_102_b.py", [(Canvas, "cs"), (Files, "cs_3_101_a cs_3_102_b")]),
        ("cs_3_1_a.py cs_3_2_a.py cs_late_3_4_a.py", [(Canvas, "cs"), (Files, "cs_3_1_a cs_3_2_a cs_late_3_4_a")]),
        (
            "a_1_5_x.py a_1_6_y.py b_2_7_x.py c_2_8_x.py",
            [(Canvas, "a b c"), (Files, "a_1_5_x a_1_6_y b_2_7_x c_2_8_x")],
        ),
        ("hw/kim.py hw/lee.py hw/solution.py", [(Folders, "hw"), (Files, "kim lee solution")]),
        ("kim/main.py kim/util.py", [(Folders, "kim"), (Files, "main util")]),
        ("fall/hw/kim.py fall/hw/lee.py", [(Folders, "fall"), (Files, "kim lee")]),
    ] {
        let refusal = names(files, None).unwrap_err().to_string();
        for (layout, rows) in readings {
            assert!(refusal.contains(&format!("--layout {}", layout.name())), "{refusal}");
            assert_eq!(names(files, Some(layout)).unwrap(), rows);
        }
    }
    assert!(names("kim.py", Some(Moodle)).unwrap_err().to_string().contains("fits none"));
}

#[test]
fn a_canvas_file_loses_its_number_only_on_evidence() {
    for (files, expected) in [
        ("main.py=open('lab-2.h') lab-2.h=x", "lab-2.h main.py"),
        ("main-3.py=open('lab-2.h') lab-2-1.h=x", "lab-2.h main.py"),
        ("main.py=import(add) add-2.py=x", "add.py main.py"),
        ("part-1.py=#part part-2.py=#part", "part-1.py part-2.py"),
        ("a.py=open('d.txt') d-1.txt=x d-2.txt=x", "a.py d.txt"),
        ("boj-2.py=x", "boj-2.py"),
    ] {
        let files: Vec<_> = files.split(' ').enumerate().map(|(n, file)| format!("kim_LATE_1_{n}_{file}")).collect();
        let staged = |_: &Submission, paths: Vec<PathBuf>| {
            Vec::from_iter(paths.iter().map(|path| tree::name_of(path))).join(" ")
        };
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        assert_eq!(gather_files(&files, &Options::default(), staged).unwrap(), [expected]);
    }
}

#[test]
fn a_pattern_finds_the_name_and_the_newest_attempt() {
    let options = Options { name_pattern: Some(r"hw_(?<name>[a-z]+)_v(?<attempt>\d+)".into()), ..Options::default() };
    assert_eq!(gathered("hw_ann_v2.py hw_ann_v10.py", &options).unwrap(), ["ann: hw_ann_v10.py"]);
}

#[test]
fn a_roster_adds_those_who_handed_in_nothing_up_to_its_limit() {
    let roster = tempfile::NamedTempFile::new().unwrap();
    fs::write(&roster, "ID;Name\n7;Ann Lee\n8;Bo Park\n9;Cy Kim\n").unwrap();
    let options = Options { roster: Some(roster.path().into()), ..Options::default() };
    assert_eq!(gathered("lee_ann.py 009.py", &options).unwrap(), ["009: 009.py", "Bo Park: ", "lee_ann: lee_ann.py"]);
    fs::write(&roster, "a\n".repeat(50_001)).unwrap();
    assert!(gathered("a.py", &options).unwrap_err().to_string().contains("more than 50000 rows"));
}

/// Ways to name the file `{file}` of the student `{name}`, and whether a student can have several in it.
const FORMS: [(ClassLayout, &str, bool); 12] = [
    (ClassLayout::Files, "{name}.py", false),
    (ClassLayout::Files, "lab_3_2024{id}_{file}", false),
    (ClassLayout::Files, "cs_3_2024{id}_{name}.py", false),
    (ClassLayout::Files, "{name}_2026_1_{file}", false),
    (ClassLayout::Folders, "{name}/{file}", true),
    (ClassLayout::Folders, "{name}/src/{file}", true),
    (ClassLayout::Folders, "lab_3_2024{id}_sum/{file}", true),
    (ClassLayout::Canvas, "{name}_{id}_{upload}_{file}", true),
    (ClassLayout::Canvas, "anon_aB{id}_{upload}_{file}", true),
    (ClassLayout::Moodle, "{name}_{id}_assignsubmission_file/{file}", true),
    (ClassLayout::Moodle, "{name}_{id}_assignsubmission_file_{file}", true),
    (ClassLayout::Blackboard, "HW_1_{name}_attempt_2026-03-01-12-30-45_{file}", true),
];
const NAMES: [&str; 11] = ["kim", "lee", "van_dijk", "민수", "solution", "main", "o'neil", "s1", "s10", "Li Na", "lab"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn n_students_give_n_rows_or_a_refusal(
        (layout, form, has_several) in prop::sample::select(&FORMS[..]),
        students in prop::sample::subsequence(&NAMES[..], 1..=NAMES.len()).prop_shuffle(),
        counts in prop::array::uniform11(1..=3usize),
        wrapper in prop::sample::select(&["", "hw/", "hw/hw/", "fall/hw/"][..]),
        note in prop::sample::select(&[".DS_Store", "README.md", "grades.csv"][..]),
    ) {
        let mut files = vec![format!("{wrapper}{note}")];
        for (number, name) in students.iter().enumerate() {
            let own = ["main.py", "util.py", "lab-2.py"].into_iter().take(if has_several { counts[number] } else { 1 });
            files.extend(own.enumerate().map(|(index, file)| {
                let (id, upload) = ((100 + number).to_string(), (900 + 3 * number + index).to_string());
                let path = form.replace("{name}", name).replace("{id}", &id).replace("{upload}", &upload);
                format!("{wrapper}{}={name}", path.replace("{file}", file))
            }));
        }
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        let row = |(name, count): (&&str, usize)| vec![name.to_string(); if has_several { count } else { 1 }];
        let mut expected: Vec<_> = students.iter().zip(counts).map(row).collect();
        expected.sort();
        for stated in [None, Some(layout)] {
            let options = Options { layout: stated, ..Options::default() };
            match gather_files(&files, &options, |_, staged| contents(&staged)) {
                Ok(mut rows) => {
                    rows.iter_mut().for_each(|row| row.retain(|content| !content.ends_with(note)));
                    rows.sort();
                    prop_assert_eq!(&rows, &expected, "{:?} of {:?}", stated, files);
                }
                Err(refusal) => prop_assert!(stated.is_none() && refusal.to_string().contains("two ways"), "{refusal}"),
            }
        }
    }
}
