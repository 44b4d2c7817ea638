//! A real Chromium, worked by mouse and keyboard through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Sandbox;

/// What a test's scripts may use.
const HELPERS: &str = "
    const $ = (selector) => document.querySelector(selector);
    const visible = (selector) =>
        [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const seen = (selector) => visible(selector).map((it) => it.textContent.trim());
    const find = (selector, text) => visible(selector).find((it) => it.textContent.includes(text));
    const onScreen = (element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };";

const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Browser<'a> {
    sandbox: &'a Sandbox,
    chromium: Child,
    replies: BufReader<ChildStdout>,
    /// The tab's, once there is one.
    session: Option<Value>,
    calls: u64,
}

impl<'a> Browser<'a> {
    /// Opens `page`, a path in the sandbox that may end in a `#` and more.
    pub(super) fn at(sandbox: &'a Sandbox, page: &str) -> Self {
        let chromium = which::which("chromium").expect("the tests need chromium on PATH");
        let mut command = Command::new("sh");
        // Chromium takes commands on descriptor 3, and answers on 4.
        command
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#])
            .arg(chromium);
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe"]);
        command.args(["--disable-background-networking", "--disable-component-update"]);
        command.args(["--disable-sync", "--disable-smooth-scrolling"]);
        command.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
        // Chromium refuses to start its sandbox as root.
        if sandbox.path(".").metadata().unwrap().uid() == 0 {
            command.arg("--no-sandbox");
        }
        let mut chromium = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(chromium.stdout.take().unwrap());
        let mut browser = Self { sandbox, chromium, replies, session: None, calls: 0 };
        let downloads = json!({ "behavior": "allow", "downloadPath": sandbox.path("saved") });
        browser.call("Browser.setDownloadBehavior", downloads);
        browser.open(page);
        browser
    }

    /// In a new tab, as a link from a colleague would be.
    pub(super) fn open(&mut self, page: &str) -> &mut Self {
        self.open_url(&format!("file://{}", self.sandbox.path(page).display()))
    }

    /// Opens the current address in a new tab.
    pub(super) fn reopen(&mut self) -> &mut Self {
        let url = self.text("location.href");
        self.open_url(&url)
    }

    fn open_url(&mut self, url: &str) -> &mut Self {
        self.session = None;
        let tab = self.call("Target.createTarget", json!({ "url": "about:blank" }));
        let tab = json!({ "targetId": tab["targetId"], "flatten": true });
        self.session = Some(self.call("Target.attachToTarget", tab)["sessionId"].take());
        self.call("Runtime.enable", json!({}));
        self.resize(1300, 800).call("Page.navigate", json!({ "url": url }));
        self.shows("location.protocol", "file:")
    }

    pub(super) fn resize(&mut self, width: u32, height: u32) -> &mut Self {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
        self
    }

    /// Asserts that the expression `script` comes to be `expected`.
    #[track_caller]
    pub(super) fn shows(&mut self, script: &str, expected: impl serde::Serialize) -> &mut Self {
        let expected = json!(expected);
        assert_eq!(self.poll(script, |value| *value == expected), expected, "{script}");
        self
    }

    /// The value of the expression `script`, once it has one.
    #[track_caller]
    pub(super) fn value(&mut self, script: &str) -> Value {
        let value = self.poll(script, |value| !value.is_null());
        assert!(!value.is_null(), "{script} has no value");
        value
    }

    #[track_caller]
    pub(super) fn text(&mut self, script: &str) -> String {
        self.value(script).as_str().unwrap().to_owned()
    }

    pub(super) fn run(&mut self, statement: &str) -> &mut Self {
        self.evaluate(&format!("(() => {{ {statement} }})()")).unwrap();
        self
    }

    /// Clicks the first visible element that matches `selector` and has `text`.
    #[track_caller]
    pub(super) fn click(&mut self, selector: &str, text: &str) -> &mut Self {
        let point = self.point(selector, text);
        self.mouse("mousePressed", &point).mouse("mouseReleased", &point)
    }

    /// Drags from one such element to another.
    #[track_caller]
    pub(super) fn drag(&mut self, selector: &str, from: &str, to: &str) -> &mut Self {
        let [from, to] = [from, to].map(|text| self.point(selector, text));
        self.mouse("mousePressed", &from).mouse("mouseMoved", &to).mouse("mouseReleased", &to)
    }

    /// A character, `Enter` or `Tab`.
    pub(super) fn press(&mut self, key: &str) -> &mut Self {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            "Tab" => ("", 9),
            character => (character, 0),
        };
        self.key(json!({ "key": key, "text": text, "windowsVirtualKeyCode": code }))
    }

    pub(super) fn write(&mut self, text: &str) -> &mut Self {
        text.chars().fold(self, |browser, key| browser.press(&key.to_string()))
    }

    /// As Ctrl+C does.
    pub(super) fn copy(&mut self) -> &mut Self {
        self.key(json!({ "commands": ["copy"] }))
    }

    /// What Ctrl+V would paste.
    pub(super) fn clipboard(&mut self) -> String {
        self.run("document.body.appendChild(document.createElement('textarea')).focus()");
        self.key(json!({ "commands": ["paste"] }));
        let text = self.text("document.activeElement.value");
        self.run("document.activeElement.remove()");
        text
    }

    fn key(&mut self, mut event: Value) -> &mut Self {
        for kind in ["keyDown", "keyUp"] {
            event["type"] = json!(kind);
            self.call("Input.dispatchKeyEvent", event.clone());
        }
        self
    }

    #[track_caller]
    fn point(&mut self, selector: &str, text: &str) -> Value {
        self.value(&format!(
            "((element) => {{
                if (!onScreen(element)) element.scrollIntoView({{ block: 'center' }});
                const {{ x, y, width, height }} = element.getClientRects()[0];
                return {{ x: x + width / 2, y: y + height / 2 }};
            }})(find({}, {}))",
            json!(selector),
            json!(text)
        ))
    }

    fn mouse(&mut self, kind: &str, point: &Value) -> &mut Self {
        let (x, y) = (&point["x"], &point["y"]);
        let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
        self.call("Input.dispatchMouseEvent", event);
        self
    }

    /// A click or a key may still be on its way to another page, so a script gets many tries.
    #[track_caller]
    fn poll(&mut self, script: &str, is_done: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            match self.evaluate(script) {
                Ok(value) if is_done(&value) || start.elapsed() > PATIENCE => return value,
                Err(error) if start.elapsed() > PATIENCE => panic!("{script}: {error}"),
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn evaluate(&mut self, script: &str) -> Result<Value, Value> {
        let expression = format!(
            "{{ {HELPERS} if (document.readyState !== 'complete') throw 'loading'; ({script}) }}"
        );
        let arguments = json!({ "expression": expression, "returnByValue": true });
        let mut reply = self.try_call("Runtime.evaluate", arguments)?;
        match reply["exceptionDetails"].take() {
            Value::Null => Ok(reply["result"]["value"].take()),
            thrown => Err(thrown),
        }
    }

    fn call(&mut self, method: &str, arguments: Value) -> Value {
        self.try_call(method, arguments).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// An uncaught error in a page fails the test.
    fn try_call(&mut self, method: &str, arguments: Value) -> Result<Value, Value> {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": arguments });
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let commands = self.chromium.stdin.as_mut().unwrap();
        commands.write_all(format!("{message}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            assert_ne!(reply["method"], "Runtime.exceptionThrown", "{reply}");
            if reply["id"] == self.calls {
                return reply.get_mut("result").map(Value::take).ok_or(reply);
            }
        }
    }
}

impl Drop for Browser<'_> {
    fn drop(&mut self) {
        // Waiting closes the pipe, which ends Chromium.
        let _ = self.chromium.wait();
    }
}
