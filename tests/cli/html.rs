//! The HTML report, used in a browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Desk, have};

const MARKUP_NAME: &str = "<img src=x onerror=document.title=1>";
const MARKUP_OUTPUT: &str = "</script><!--<script>";

/// Uses the page as a reader would, then leaves only what it saw. It never waits, so load cannot upset it.
const DRIVER: &str = r#"
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent);
const names = () => texts(".body .name");
const press = (key) => all(".grid")[0].dispatchEvent(new KeyboardEvent("keydown", { key }));
const enter = (selector, value, event) => {
  all(selector)[0].value = value;
  all(selector)[0].dispatchEvent(new Event(event));
};
const seen = {};
try {
  const score = all(".head > *").find((heading) => heading.textContent === "Score");
  score.click();
  score.click();
  seen.bestFirst = names();
  all(".bin.AC")[0].click();
  seen.withFullScore = names();
  all(".chip")[0].click();
  enter(".toolbar select", "CE", "change");
  all(".body .name")[0].click();
  seen.unbuilt = [names(), texts(".detail pre")[0].includes("error")];
  enter(".toolbar select", "", "change");
  enter(".toolbar input", "ONERROR", "input");
  seen.found = names();
  all(".body .case.WA")[0].click();
  seen.marked = texts(".detail mark");
  seen.routeSteps = all(".maze .route")[0].getAttribute("d").split("M").length - 1;
  press("ArrowLeft");
  seen.opened = texts(".detail > p")[0].trim();
  seen.injected = all("img").length + all("script").length - 3;
  seen.styled = getComputedStyle(all(".head")[0]).position;
  seen.title = document.title;
} catch (error) {
  seen.error = error.stack;
}
document.body.textContent = `SEEN ${[...new TextEncoder().encode(JSON.stringify(seen))]} END`;
"#;

fn seen_in_browser(desk: &Desk, page: &str) -> Value {
    let nonce = page.split_once("<script nonce=\"").unwrap().1.split_once('"').unwrap().0;
    desk.write("driven.html", page.replace("</body>", &format!("<script nonce=\"{nonce}\">{DRIVER}</script></body>")));
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--dump-dom", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]);
    // Chromium will not start as root otherwise.
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", desk.path("profile").display()));
    let output = browser.arg(format!("file://{}", desk.path("driven.html").display())).output().unwrap();
    let (dom, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let seen = dom.split_once("<body>SEEN ").and_then(|(_, rest)| rest.split_once(" END"));
    let seen = seen.unwrap_or_else(|| panic!("the driver did not run\n{log}\n{dom}")).0;
    // As numbers, which the browser does not escape.
    let bytes: Vec<u8> = seen.split(',').map(|byte| byte.parse().unwrap()).collect();
    serde_json::from_slice(&bytes).unwrap()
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
    desk.write("class/broken.c", "int main( {\n");
    let half_right = format!("read n m\nif [ $n = 1 ]; then echo 1; else echo '{MARKUP_OUTPUT}'; fi\n");
    desk.write(&format!("class/{MARKUP_NAME}.sh"), half_right);
    desk.run("grade maze class --report report.html").exits(0);

    let expected = json!({
        "bestFirst": ["김철수", MARKUP_NAME, "broken"],
        "withFullScore": ["김철수"],
        "unbuilt": [["broken"], true],
        "found": [MARKUP_NAME],
        "marked": ["4", MARKUP_OUTPUT],
        "routeSteps": 3,
        "opened": "AC on 1",
        "injected": 0,
        "styled": "sticky",
        "title": "maze · judgekit",
    });
    assert_eq!(seen_in_browser(&desk, &desk.read("report.html")), expected);
}
