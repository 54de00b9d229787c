//! Chromium, driven over a pipe with real keys and clicks.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Desk;

/// Only a fault makes a test wait this long.
const PATIENCE: Duration = Duration::from_secs(120);
/// What the tests' expressions may use.
const HELPERS: &str = "
    const all = (selector) => [...document.querySelectorAll(selector)];
    const one = (selector) => document.querySelector(selector);
    const texts = (selector) => all(selector).map((found) => found.textContent);
    const names = () => texts('.body .name .clipped');";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
}

impl Browser {
    pub fn open(desk: &Desk, page: &str, (width, height): (u32, u32)) -> Self {
        let mut command = Command::new("sh");
        // It reads descriptor 3, and writes to 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage"]);
        command.args(["--no-first-run", "--disable-background-networking", "--disable-component-update"]);
        command.args([
            "--disable-sync",
            "--disable-quic",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]);
        // Chromium will not start as root otherwise.
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", desk.path("profile").display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, calls: 0 };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].clone();
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", size);
        browser.call("Runtime.enable", json!({}));
        browser.visit(&format!("file://{}", desk.path(page).display()));
        browser
    }

    pub fn visit(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
        let start = url.split('#').next().unwrap();
        self.sees(&format!("location.href.startsWith({start:?}) && document.readyState"), "complete");
    }

    /// An exception in the page fails the test.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        write!(self.process.stdin.as_ref().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let reply: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium ended")).unwrap();
            assert_ne!(reply["method"], "Runtime.exceptionThrown", "{reply}");
            if reply["id"] == self.calls {
                return reply["result"].clone();
            }
        }
    }

    /// Null if it throws.
    pub fn value(&mut self, expression: &str) -> Value {
        let script = json!({"expression": format!("{{{HELPERS} {expression}}}"), "returnByValue": true});
        self.call("Runtime.evaluate", script)["result"]["value"].clone()
    }

    /// Waits until the expression has this value.
    #[track_caller]
    pub fn sees(&mut self, expression: &str, expected: impl serde::Serialize) -> &mut Self {
        let (expected, start) = (json!(expected), Instant::now());
        while self.value(expression) != expected && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert_eq!(self.value(expression), expected, "{expression}");
        self
    }

    pub fn run(&mut self, statement: &str) -> &mut Self {
        self.value(statement);
        self
    }

    /// In the middle of the element that the expression gives.
    pub fn click(&mut self, element: &str) -> &mut Self {
        let place = self.value(&format!(
            "const it = {element}; it.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
             const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2]"
        ));
        assert!(place.is_array(), "there is no {element}");
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
        self
    }

    pub fn press(&mut self, key: &str) -> &mut Self {
        let codes = [("Tab", 9), ("Escape", 27), ("ArrowLeft", 37), ("ArrowDown", 40), ("End", 35), ("PageDown", 34)];
        let code = codes.iter().find(|(name, _)| *name == key).unwrap().1;
        for kind in ["rawKeyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key, "windowsVirtualKeyCode": code}));
        }
        self
    }

    /// Replaces what is in the search box, a letter at a time.
    pub fn search(&mut self, words: &str) -> &mut Self {
        self.run("one('input').focus(); one('input').select()");
        words.chars().for_each(|letter| _ = self.call("Input.insertText", json!({"text": letter})));
        self
    }

    pub fn choose(&mut self, selector: &str, value: &str) -> &mut Self {
        self.run(&format!("one({selector:?}).value = {value:?}; one({selector:?}).dispatchEvent(new Event('change'))"))
    }
}

impl Drop for Browser {
    /// It ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
