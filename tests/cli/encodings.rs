//! Sources and case files in other encodings than UTF-8.

use encoding_rs::{EUC_KR, WINDOWS_1252};

use crate::support::{Desk, column, have};

#[test]
fn a_source_prints_what_its_author_typed() {
    if have(&["python3"]) {
        for (encoding, name, text) in [(WINDOWS_1252, "cp1252", "Größe 20°C"), (EUC_KR, "cp949", "짝수입니다")]
        {
            let desk = Desk::new();
            desk.write("cases/1.in", "").write("cases/1.out", text);
            for (file, first_line) in
                [("a", String::new()), ("b", format!("# coding: {name}")), ("c", "# coding: utf-8".into())]
            {
                desk.write(&format!("class/{file}.py"), encoding.encode(&format!("{first_line}\nprint('{text}')")).0);
            }
            assert_eq!(column(&desk.json("grade cases class").submissions(), "verdict"), ["AC"; 3]);
        }
    }
}

#[test]
fn an_answer_that_is_not_utf8_costs_nobody_a_verdict() {
    let desk = Desk::new();
    desk.write("cases/1.in", EUC_KR.encode("김민수\n").0)
        .write("cases/1.out", EUC_KR.encode("김민수 님은 짝수입니다\n").0);
    desk.write("class/right.sh", "read x; echo $x 님은 짝수입니다").write("class/wrong.sh", "echo even");
    let verdicts = |flags: &str| column(&desk.json(&format!("grade cases class {flags}")).submissions(), "verdict");
    assert_eq!(verdicts(""), ["JE", "WA"]);
    desk.run("grade cases class").exits(3).says("--encoding euc-kr").says("cases/1.out");
    assert_eq!(verdicts("--encoding CP949"), ["AC", "WA"]);
    assert_eq!(verdicts("--encoding utf-8"), ["WA", "WA"]);
    desk.run("test cases class/wrong.sh --encoding cp949").exits(1).says("expected \"김민수\"");
    desk.run("regen cases --reference class/right.sh").exits(1).says("unknown-encoding");
    desk.write("cases/1.out", "김민수 님은 짝수입니다\n");
    desk.run("test cases class/right.sh --encoding cp949").exits(3).says("looks like UTF-8");
}

#[test]
fn utf16_without_a_bom_needs_the_setting() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", "read a b; echo $((a + b))").write("cases/1.out", b"1\x001\0\r\0\n\0");
    desk.run("test cases a.sh").exits(3).says("the answer looks like UTF-16");
    desk.write("cases/1.in", b"1\0 \x001\x000\0\r\0\n\0").run("test cases a.sh").exits(3).says("--encoding utf-16le");
    desk.run("test cases a.sh --encoding utf-16le").exits(0);
}

#[test]
fn what_regen_gen_and_stress_write_is_read_back_alike() {
    let desk = Desk::new();
    desk.write("problem.toml", "encoding = 'cp949'\nreference = 'r.sh'\ngenerator = 'g.sh'\nrecipes.2 = ''");
    desk.write("1.in", EUC_KR.encode("벽\n").0).write("r.sh", "cat").write("g.sh", "echo 길").write("w.sh", "true");
    desk.run("regen .").exits(0);
    desk.run("gen .").exits(0);
    desk.run("stress . w.sh --save 3.in").exits(1);
    assert_eq!(
        ["1.out", "2.in", "3.out"].map(|file| desk.read(file)),
        ["\u{feff}벽\n", "\u{feff}길\n", "\u{feff}길\n"]
    );
    assert_eq!(desk.json("test . r.sh").verdicts(), "AC AC AC");
    desk.run("gen .").exits(0).says("every file is current");
}

#[test]
fn a_guess_that_may_have_garbled_an_output_is_shown() {
    let desk = Desk::with_sums(1);
    desk.write("a.sh", WINDOWS_1252.encode("echo Größe 20°C").0).run("test cases a.sh").says("read as windows-1252");
}
