//! A failure shows what the student printed.

use serde_json::json;

use crate::support::Desk;

const PROMPTS: &str = "Please enter the price of the item, in cents: Please enter the amount that was paid: ";

#[test]
fn a_short_output_is_whole_whatever_rejects_it() {
    let desk = Desk::new();
    let output = format!("{}{PROMPTS}Change: -15", "Menu\n".repeat(15));
    desk.write("cases/1.in", "1").write("cases/1.out", output.replace("-15", "15"));
    desk.write("s/ann.sh", format!("echo '{output}'")).write("same.sh", "cmp -s $2 $3");
    let mark = json!({"line": 16, "start": PROMPTS.len() + 8, "length": 3});
    for checker in ["tokens", "exact", "numbers", "contains", "regex", "sorted-lines", "same.sh"] {
        let row = desk.json(&format!("grade cases s --checker {checker} --feedback out")).submission();
        let detail = &row["cases"][0]["detail"];
        assert_eq!(detail["actual"], output, "{checker}");
        let is_marked = ["tokens", "exact", "numbers"].contains(&checker);
        assert_eq!(detail["actual_mark"], if is_marked { mark.clone() } else { json!(null) }, "{checker}");
        let feedback = desk.read("out/ann.txt");
        assert!(feedback.contains("  ↪ Please enter the amount that was paid: Change: -15\n"), "{feedback}");
        assert!(feedback.lines().all(|line| line.chars().count() <= 80), "{feedback}");
    }
    desk.run("test cases s/ann.sh").exits(1).says("| Please enter the amount that was paid: Change: -15");
}

#[test]
fn a_wrong_exit_code_shows_the_output_and_a_long_output_is_still_cut() {
    let desk = Desk::new();
    desk.write("cases/1.in", "1").write("cases/1.out", "no such file").write("cases/1.rc", "2");
    desk.write("s/ann.sh", "echo no such file").write("s/bo.sh", "seq 5000; exit 2");
    let rows = desk.json("grade cases s").submissions();
    assert_eq!(rows[0]["cases"][0]["message"], "exit code 0, but expected 2");
    assert_eq!([0, 1].map(|row| rows[row]["cases"][0]["detail"]["actual"].clone()), ["no such file", "1\n2"]);
    assert_eq!(desk.json("grade cases s --checker contains").submissions()[1]["cases"][0]["detail"]["actual"], "5000");
}

#[test]
fn a_source_is_shown_in_the_encoding_that_it_declares() {
    let desk = Desk::with_sums(1);
    for (name, label, encoding, text) in [
        ("a", "cp949", encoding_rs::EUC_KR, "합"),
        ("b", "latin-1", encoding_rs::WINDOWS_1252, "æøå"),
        ("c", "Shift_JIS", encoding_rs::SHIFT_JIS, "和"),
    ] {
        let source = format!("# -*- coding: {label} -*-\n# {text}\n");
        desk.write(&format!("{name}/ann.py"), encoding.encode(&source).0);
        assert_eq!(desk.json(&format!("grade cases {name}")).submission()["code"]["sources"][0]["text"], source);
    }
}
