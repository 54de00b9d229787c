//! Reviewing a class in the HTML report: the reader keeps their place, and no figure misleads.

use serde_json::json;

use crate::browser::Browser;
use crate::support::{Desk, SUM_SH, have};

const LAPTOP: (u32, u32) = (1280, 720);
const OPEN: &str = "one('.detail').hidden ? '' : one('.detail h2').textContent";
const PLACES: &str = "JSON.stringify(all('.body .name, .detail').map((own) => own.getBoundingClientRect()))";

/// Two problems from Canvas, with marks. Student 7's work is in doubt.
fn week() -> Desk {
    let desk = Desk::with_sums(4);
    for problem in ["change", "median"] {
        desk.write(&format!("hw/{problem}/problem.toml"), "cases = '../../cases'\npoints = 30");
    }
    let names = ["Ann", "Bo", "Cy", "Di", "Sørensen", "Łukasz"];
    for (id, name) in names.iter().enumerate() {
        let wrong_on = format!("read a b # Student {id}'s\necho $((a == {id} ? 0 : a + b))\n");
        desk.write(&format!("s/{name}_1{id}_1{id}_change.sh"), wrong_on)
            .write(&format!("s/{name}_1{id}_2{id}_median.sh"), SUM_SH);
    }
    desk.write("s/zed_17_31_work.rar", "Rar!").write("m.csv", "id,style,comment\n10,2.5,\"a\nb\"\n");
    desk.run("grade hw s --manual style=5 --marks m.csv --report r.html").exits(3);
    desk
}

/// Forty students on thirty cases, of whom one has a long compile error and one no source.
fn large_class() -> Desk {
    let desk = Desk::with_sums(30);
    for number in 10..50 {
        desk.write(&format!("s/student{number}.sh"), "# A comment.\n".repeat(number % 3 * 40) + SUM_SH);
    }
    desk.write("s/student11.sh", "").write("s/student09.c", format!("#error {}", "long ".repeat(200)));
    desk.run("grade cases s --report r.html").exits(0);
    desk
}

#[test]
fn doubts_come_first_and_the_panel_names_each_problems_own_upload() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = week();
    let mut page = Browser::open(&desk, "r.html", LAPTOP);
    page.sees("[names()[0], one('#problem summary').textContent]", ["zed", "1 student needs your look"]);
    page.sees("/unpack it by hand\\nFix the cause/.test(one('.doubts .notice').textContent)", true);
    page.click("one('.doubts .link')").sees(OPEN, "zed").press("ArrowDown").sees(OPEN, "Ann");
    page.sees("[...all('.body .row')[1].children].slice(2, 5).map((own) => own.textContent)", ["62.5", "60", "2.5"]);
    page.sees("one('.detail > .notice').textContent", "Comment: a\nb");
    for (part, upload) in [(2, "s/Ann_10_10_change.sh"), (3, "s/Ann_10_20_median.sh")] {
        page.click(&format!("all('.body .part')[{part}]"));
        page.sees("one('.facts > .faint').textContent.split(' ')[0]", upload);
    }
    page.click("all('.body .part')[2]").sees("texts('.code .comment')", ["# Student 0's"]);
    for (words, found) in [("sorensen", "Sørensen"), ("lukasz", "Łukasz")] {
        page.search(words).sees("[...names(), one('.no-rows').hidden]", json!([found, true]));
    }
    page.search("nobody").sees("one('.no-rows').offsetHeight > 0", true);
    page.run("addEventListener('beforeprint', () => window.printed = document.body.innerText)");
    page.call("Page.printToPDF", json!({}));
    page.sees("[printed, document.body.innerText].map((text) => text.includes('median: Ann; Bo'))", [true, false]);
}

#[test]
fn keys_back_sorting_and_another_problem_all_keep_the_readers_place() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = week();
    let mut page = Browser::open(&desk, "r.html", LAPTOP);
    page.click("all('.body .name')[1]").press("ArrowDown").sees(OPEN, "Bo");
    page.run("history.back()").sees(OPEN, "").run("history.forward()").sees(OPEN, "Bo");
    page.click("one('.detail .link')").sees("one('h1').textContent", "change").press("ArrowDown").sees(OPEN, "Cy");
    page.run("window.isOld = true; location.reload()").sees("!window.isOld", true).sees(OPEN, "Cy");
    page.press("ArrowDown").sees(OPEN, "Di");

    page.click("one('.head .name')").click("one('.head .name')").sees("one('.selected').textContent", "Di");
    page.press("ArrowDown").sees(OPEN, "Cy");
    page.choose(".toolbar select", "WA").sees("names()", ["Sørensen", "Di", "Cy", "Bo"]);
    page.choose("#top select", "2").sees("[one('.toolbar select').value, ...names()]", ["WA"]);
    page.choose("#top select", "totals").sees("names()", ["Sørensen", "Di", "Cy", "Bo"]).sees(OPEN, "Cy");
}

#[test]
fn a_click_moves_nothing_and_the_grid_keeps_its_cases_in_sight() {
    if !have(&["chromium", "gcc"]) {
        return;
    }
    let desk = large_class();
    for size in [LAPTOP, (800, 700)] {
        let mut page = Browser::open(&desk, "r.html", size);
        page.click("all('.body .name')[1]").sees(OPEN, "student10");
        let places = page.value(PLACES);
        for student in [2, 3, 0] {
            page.click(&format!("all('.body .name')[{student}]")).sees(OPEN, format!("student{:02}", student + 9));
            page.sees(PLACES, &places);
        }
        let in_sight = "all('.head .case').filter((own) => {
            const { x, y } = own.getBoundingClientRect();
            return own.contains(document.elementFromPoint(x + 14, y + 4));
        }).length >= 10";
        page.sees(in_sight, true).run("one('.scroller').scrollLeft = 1e5").sees(in_sight, true);
    }
}

#[test]
fn on_a_phone_a_figure_is_whole_or_not_shown() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = week();
    let mut page = Browser::open(&desk, "r.html", (360, 640));
    let shown = "[...all('.body .row')[2].children].slice(3).filter((own) => {
        return getComputedStyle(own).color !== 'rgba(0, 0, 0, 0)';
    })";
    let are_whole = format!(
        "const shown = {shown}; shown.length > 0 && shown.every((own) => {{
            const {{ left, right, y }} = own.getBoundingClientRect();
            return [left + 3, right - 3].every((x) => own.contains(document.elementFromPoint(x, y + 9)));
        }})"
    );
    page.run("one('.scroller').scrollIntoView()");
    for scroll in [0, 45, 100, 170, 1000] {
        page.run(&format!("one('.scroller').scrollLeft = {scroll}")).sees(&are_whole, true);
    }
    page.sees(&format!("{shown}.some((own) => own.textContent === 'WA 22.5')"), true);
}

#[test]
fn only_the_judges_own_marks_are_shown() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = Desk::new();
    desk.write("cases/1.in", "1").write("cases/1.out", "😀 Change: 15").write("s/ann.sh", "echo '😀  Change: -15'");
    for (checker, marks) in [("tokens", vec!["15", "-15"]), ("contains", vec![])] {
        desk.run(&format!("grade cases s --checker {checker} --report r.html")).exits(0);
        let mut page = Browser::open(&desk, "r.html", LAPTOP);
        page.sees("texts('.pair pre')[1]", "😀  Change: -15").sees("texts('mark')", marks);
    }
}
