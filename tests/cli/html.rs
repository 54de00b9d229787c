//! The HTML report, used in a browser.

use serde_json::json;

use crate::browser::Browser;
use crate::support::{Desk, SUM_SH, have};

const MARKUP_NAME: &str = "<img src=x onerror=document.title=1>";
const MARKUP_OUTPUT: &str = "</script><!--<script>";
const WIDE: (u32, u32) = (1400, 900);
const WRONG_ON_1: &str = "read a b\necho $((a == 1 ? 0 : a + b))\n";
const FIGURES: &str = "all('.figure').map((own) => own.innerText.replace('\\n', ' ')).join(', ')";

/// Two problems, a late student, an absent one, and one who is not on the roster.
fn week() -> Desk {
    let desk = Desk::with_sums(2);
    for problem in ["p1", "p2"] {
        desk.write(&format!("hw/{problem}/problem.toml"), "cases = '../../cases'\npoints = 50");
    }
    desk.write("s/slater_11_1_p1.sh", SUM_SH).write("s/slater_11_2_p2.sh", SUM_SH);
    desk.write("s/josé_LATE_12_3_p1.sh", WRONG_ON_1).write("s/josé_LATE_12_4_p2.sh", "true\nnonsense");
    desk.write("s/zed_14_5_p1.sh", SUM_SH)
        .write("r.csv", "Name,ID,Login\nSlater,11,s77\nJosé,12,\nCy,13,\nzed,14,\n")
        .write("s/README.md", "Week 1");
    desk.write("a.csv", "id,add,note\n11,-5,<b>style</b>\n");
    desk.run("grade hw s --roster r.csv --late-penalty 20% --adjust a.csv --report r.html").exits(0);
    desk
}

#[test]
fn a_reader_sorts_filters_and_opens_cells_and_markup_stays_text() {
    if !have(&["chromium", "gcc"]) {
        return;
    }
    let desk = Desk::new();
    desk.write("maze/problem.toml", "reference = \"boj-2206\"\n");
    desk.write("maze/cases/1.in", "1 1\n0\n").write("maze/cases/1.out", "1\n");
    desk.write("maze/cases/2.in", "2 3\n010\n110\n").write("maze/cases/2.out", "4\n");
    desk.write("class/김철수.sh", "read n m\necho $((n + m - 1))\n");
    desk.write("class/broken.c", format!("\nint {}( {{\n", "long_".repeat(50)));
    let half_right = format!("read n m\nif [ $n = 1 ]; then echo 1; else echo '{MARKUP_OUTPUT}'; fi\n");
    desk.write(&format!("class/{MARKUP_NAME}.sh"), &half_right);
    desk.run("grade maze class --report report.html").exits(0);

    let mut page = Browser::open(&desk, "report.html", WIDE);
    page.click("all('.head > *')[2]").click("all('.head > *')[2]").sees("names()", ["김철수", MARKUP_NAME, "broken"]);
    page.click("one('.bin.AC')").sees("names()", ["김철수"]).click("one('.chip')");
    page.choose(".toolbar select", "CE").click("one('.body .name')").sees("names()", ["broken"]);
    page.sees("one('.facts pre').textContent.includes('error')", true);
    page.sees("all('pre').every((own) => own.scrollWidth <= own.clientWidth)", true);
    page.sees("all('.code span').map((line) => line.className)", ["", "named"]);
    page.choose(".toolbar select", "").search("ONERROR").sees("names()", [MARKUP_NAME]);
    page.click("one('.body .case.WA')").sees("texts('.pair pre')", ["4", MARKUP_OUTPUT]);
    page.sees("one('.code').textContent", &half_right);
    page.sees("one('.maze .route').getAttribute('d').split('M').length - 1", 3);
    page.press("ArrowLeft").sees("texts('.facts > p')[0].trim()", "AC on 1");
    page.sees("[all('img').length, all('script').length, document.title]", json!([0, 2, "maze · judgekit"]));
    page.sees("getComputedStyle(one('.head')).position", "sticky");
}

#[test]
fn totals_come_first_with_the_class_warnings_and_each_change() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = week();
    let mut page = Browser::open(&desk, "r.html", WIDE);
    page.sees("names()", ["Cy", "José", "Slater", "zed"]).sees("texts('.body .number')", ["0", "20", "95", "50"]);
    page.sees(FIGURES, "3 submissions, 1 absent, 1 accepted, 1 late, 2 adjusted, 55 mean score, 50 median score");
    page.sees(
        "texts('.findings .notice')",
        ["warning: s/README.md: ignored, as it is no student's work", "p1: Slater; zed"],
    );
    page.click("all('.body .name')[2]");
    page.sees("texts('.detail > .change')", ["100before these changes", "-5adjusted (<b>style</b>)"]);
    page.click("one('.body .part.RE')").sees("texts('.code .named')", ["nonsense\n"]);
    page.click("one('.link')").sees("[one('h1').textContent, one('.detail h2').textContent]", ["p2", "José"]);
}

#[test]
fn a_search_goes_by_name_id_and_keyword_and_escape_ends_it() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = week();
    let mut page = Browser::open(&desk, "r.html", WIDE);
    let tabs = (1..30).find(|_| page.press("Tab").value("document.activeElement.type") == "search");
    assert_eq!(tabs, Some(4));
    for (words, found) in [("late", "José"), ("jose", "José"), ("13", "Cy"), ("S77", "Slater"), ("absent", "Cy")] {
        page.search(words).sees("names()", [found]);
    }
    page.click("one('.body .name')").sees("one('.detail').hidden", false);
    page.press("Escape").sees("[one('.detail').hidden, names().length]", json!([true, 1]));
    page.click("one('input')").press("Escape");
    page.sees("[one('input').value, names().length, location.hash]", json!(["", 4, ""]));
}

#[test]
fn history_and_a_reload_bring_back_the_controls_with_the_rows() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = week();
    let mut page = Browser::open(&desk, "r.html", WIDE);
    let view = "[one('h1').textContent, ...all('select, input').map((own) => own.value), ...names()].join('|')";
    let steps = ["hw|totals|||Cy|José|Slater|zed", "hw|totals|late||José", "p2|2|late||José", "p2|2|late|AC"];
    page.search("late").choose("#top select", "2").choose(".toolbar select", "AC");
    for step in steps[..3].iter().rev() {
        page.run("history.back()").sees(view, step);
    }
    for step in &steps[1..3] {
        page.run("history.forward()").sees(view, step);
    }
    page.click("one('.body .case')").visit("about:blank");
    page.run("history.back()").sees(view, steps[2]);
    page.run("window.isOld = true; location.reload()").sees("!window.isOld", true).sees(view, steps[2]);
    page.sees("texts('.facts > p')[0].trim()", "RE on 1");
    let nonsense = page.value("location.href.split('#')[0] + '#problem=9&verdict=x&bar=case-99&sort=z&row=77'");
    page.visit(nonsense.as_str().unwrap());
    page.sees(view, steps[0]);
}

#[test]
fn a_failing_check_says_so_and_opens_where_it_failed() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = Desk::new();
    for (problem, wrong) in [("a", WRONG_ON_1), ("b", SUM_SH)] {
        for (name, content) in [
            ("problem.toml", ""),
            ("cases/x/1.in", "1 1"),
            ("cases/x/1.out", "2"),
            ("cases/y/1.in", "2 2"),
            ("cases/y/1.out", "4"),
            ("submissions/accepted/sum.sh", SUM_SH),
            ("submissions/wrong_answer/first.sh", wrong),
        ] {
            desk.write(&format!("{problem}/{name}"), content);
        }
    }
    desk.run("check --report r.html").exits(1).says("2 problems checked: 1 error, 0 warnings");
    let mut page = Browser::open(&desk, "r.html", WIDE);
    page.sees("texts('.outcome')", ["The check failed. 2 problems checked: 1 error, 0 warnings"]);
    page.sees("[one('h1').textContent, ...texts('.labelled')]", ["b", "ok", "NO"]);
    page.sees("texts('#top option')", ["ok · a", "NO · b · 1 finding"]).sees("texts('.head .case')", ["x/1", "y/1"]);
    page.choose("#top select", "1").sees("texts('.labelled')", ["ok", "ok"]);
    page.sees("all('.body .row').map((row) => row.children[3].textContent)", ["100", "≥ 0"]);
}

#[test]
fn a_run_that_stopped_early_gives_no_mean() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = Desk::with_sums(2);
    desk.write("s/ann.sh", SUM_SH).write("s/bo.sh", WRONG_ON_1);
    let ran = desk.run("grade cases s --fail-fast --report r.html").exits(0);
    ran.says(">=0").says("2 submissions: 1 AC, 1 WA; 1 stopped early, so there is no mean");
    Browser::open(&desk, "r.html", WIDE).sees(FIGURES, "2 submissions, 1 accepted, 1 stopped early");
}

#[test]
fn a_narrow_window_keeps_the_row_in_sight_and_a_print_has_every_row() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = Desk::with_sums(12);
    (0..300).for_each(|number| _ = desk.write(&format!("s/s{number}.sh"), "#\n".repeat(80) + WRONG_ON_1));
    desk.run("grade cases s --report r.html").exits(0);
    let is_in_sight = "['.selected', '.detail h2'].map(one).every((own) => {
        const { x, y, height } = own.getBoundingClientRect();
        return [2, height - 2].every((down) => own.contains(document.elementFromPoint(x + 4, y + down)));
    })";
    for size in [(1000, 700), (480, 640)] {
        let mut page = Browser::open(&desk, "r.html", size);
        page.click("all('.body .name')[12]").sees(is_in_sight, true);
        for key in ["ArrowDown", "PageDown", "PageDown", "End"] {
            page.press(key).sees(is_in_sight, true);
        }
        page.sees("document.documentElement.scrollWidth <= innerWidth && names().length < 100", true);
        page.run("addEventListener('beforeprint', () => window.printed = names().length)");
        page.call("Page.printToPDF", json!({"pageRanges": "1"}));
        page.sees("[printed, names().length < 100]", json!([300, true]));
        page.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
        page.sees("one('.scroller').clientHeight > 300 * 26", true);
    }
}

#[test]
fn a_transcript_and_a_source_that_is_too_long_are_shown_as_such() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = Desk::with_sums(1);
    desk.write("problem.toml", "interactor = 'i.sh'").write("i.sh", "cat $1; read sum; [ $sum = 11 ]");
    desk.write("s/ann.sh", WRONG_ON_1).write("s/bo.sh", format!("{SUM_SH}#{}", "x".repeat(300 << 10)));
    desk.run("grade . s --transcript --report r.html").exits(0);
    let mut page = Browser::open(&desk, "r.html", WIDE);
    page.click("one('.body .case.WA')").sees("texts('.transcript :is(.heard, .said)')", ["< 1 10\n", "> 0\n"]);
    page.sees("one('#notices').textContent.includes('The sources of 1 program are left out')", true);
    page.press("ArrowDown").sees("one('.source').textContent.startsWith('The source (301 KiB) is left out')", true);
}
