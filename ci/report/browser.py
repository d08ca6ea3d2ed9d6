"""One tab of headless Chromium, driven through the DevTools protocol on a pair of pipes."""
import base64
import json
import os
import subprocess
import time


class Browser:
    def __init__(self, profile, width=1440, height=900, graphics="--disable-gpu", origin="file:"):
        """Pages may load only data and what starts with `origin`."""
        self.origin = origin
        (commands, self.send), (replies, answers) = os.pipe(), os.pipe()
        # Chromium reads descriptor 3 and writes 4. Its sandbox cannot start as root, and the pages are our own files.
        options = f"--headless --remote-debugging-pipe {graphics} --no-first-run --hide-scrollbars "
        options += "--no-sandbox " if os.geteuid() == 0 else ""
        options += "--disable-background-networking --disable-component-update --disable-quic --disable-sync "
        options += "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE localhost'"
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec chromium {options} --user-data-dir="$0" about:blank 3<&0 4>&1 </dev/null >&2', profile],
            stdin=commands, stdout=answers, stderr=subprocess.DEVNULL)
        os.close(commands), os.close(answers)
        self.replies, self.unread, self.count, self.session, self.problems = replies, b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ["Page", "Runtime", "Network"]:
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.send)
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()

    def call(self, method, **params):
        self.count += 1
        os.write(self.send, json.dumps({"id": self.count, "method": method, "params": params, **self.session}).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                received = os.read(self.replies, 1 << 20)
                assert received, "Chromium has gone"
                self.unread += received
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get("id") == self.count:
                assert "error" not in message, message
                return message["result"]
            self.notice(message.get("method"), message.get("params"))

    def notice(self, event, params):
        if event in ["Runtime.exceptionThrown", "Page.javascriptDialogOpening"]:
            self.problems.append(params)
        elif event == "Network.requestWillBeSent" and not params["request"]["url"].startswith((self.origin, "data:")):
            self.problems.append(params["request"]["url"])

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply and not self.problems, (expression, reply, self.problems)
        return reply["result"].get("value")

    def wait(self, condition):
        deadline = time.monotonic() + 60
        while not self.value(condition):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.02)

    def open(self, path, choices=""):
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=f"{path.as_uri()}#{choices}")
        self.wait("document.querySelector('#results h2') !== null")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => it.innerText.replace(/\\s+/g, ' ').trim())")

    def click(self, selector, text="", across=0.5, down=0.5):
        """With the mouse, on the first such element that holds the text."""
        x, y = self.value(f"""{{
            const element = [...document.querySelectorAll({json.dumps(selector)})].find((it) => it.textContent.includes({json.dumps(text)}));
            element.scrollIntoView({{ block: "center" }});
            const box = element.getBoundingClientRect();
            [box.x + box.width * {across}, box.y + box.height * {down}]
        }}""")
        for kind in ["mouseMoved", "mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="none" if kind == "mouseMoved" else "left", clickCount=1)

    def search(self, text):
        self.click("#search")
        self.call("Input.insertText", text=text)

    def photograph(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
