"""Use the web page in headless Chromium, by keyboard and at a phone's size, and take screenshots.

It needs `pip install playwright`, and Chromium.
"""

import argparse
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
HOSTILE = "<img src=x onerror=alert(1)> 🚀 Zoë left. <b>Mira Okafor</b> founded Lumen in 1987."


def ask(page: Any, question: str, answer: str) -> None:
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_contain_text(answer)


def use(page: Any, url: str, out: Path) -> None:
    page.goto(url)
    expect(page.get_by_label("the server's index")).to_be_checked()
    ask(page, "When did the bridge open?", "14 May 1932")
    expect(page.locator("#result")).to_contain_text("bridge.txt, line 3")

    page.get_by_label("the server's index").press("ArrowLeft")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(HOSTILE)
    ask(page, "When was Lumen founded?", "1987")
    expect(page.locator("blockquote")).to_have_text(HOSTILE)
    expect(page.locator("mark.chosen")).to_have_text("1987")
    expect(page.locator("#result img, #result b")).to_have_count(0)

    ask(page, "Who won the chess tournament?", "No answer")
    expect(page.locator("mark")).to_have_count(0)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("mark.chosen")).to_have_count(1)

    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "firms.md"));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    page.evaluate(drop, "# Firms\n\nSome are old.\n\n**Mira Okafor** founded Lumen in 1987.")
    expect(page.locator("#result")).to_contain_text("Read firms.md")
    ask(page, "Who founded Lumen?", "Mira Okafor")
    expect(page.locator("#result")).to_contain_text("firms.md, line 5")

    chooser = page.get_by_label("Or a file")
    chooser.set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-"})
    expect(page.locator(".error")).to_contain_text("damaged")
    chooser.set_input_files(ROOT / "examples" / "bridge.txt")
    expect(page.locator("#result")).to_contain_text("Read bridge.txt")
    ask(page, "What did the bridge replace?", "ferry")
    page.screenshot(path=out / "page.png")
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.screenshot(path=out / "phone.png", full_page=True)
    if page.evaluate("() => document.documentElement.scrollWidth") > 360:
        raise SystemExit("the page is wider than a phone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a directory for the screenshots")
    parser.add_argument("--program", default=ROOT / "quoth")
    arguments = parser.parse_args()

    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        index = ["--index", f"{directory}/examples.index"]
        subprocess.run([arguments.program, "index", "examples", *index], cwd=ROOT, check=True)
        command = [arguments.program, "serve", "--port", "0", *index]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url: str = next(iter(server.stderr or [])).split()[-1]
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1040, "height": 640})
                faults: list[str] = []
                page.on("pageerror", lambda error: faults.append(str(error)))
                fetched: list[str] = []
                page.on("request", lambda sent: fetched.append(sent.url))
                use(page, url, arguments.out)
                faults += [other for other in fetched if not other.startswith(url)]
                browser.close()
            finally:
                server.terminate()
    raise SystemExit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
