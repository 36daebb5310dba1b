"""Hold a short conversation on the page with a real model, and photograph it for the README.

NOVABERG_LLM_URL=http://127.0.0.1:11434 NOVABERG_LLM_MODEL=NAME python -m benchmarks.screenshot
"""

from pathlib import Path

import click
from playwright.sync_api import expect

from novaberg_app.settings import Settings
from tests.support.browser import running_chromium
from tests.support.page import Tab
from tests.support.servers import running_servers
from tests.support.stack import Stack

MESSAGES = (
    "I'm so nervous. I have a job interview at the botanical garden and I really want it.",
    "Remind me tomorrow at 8 to print my portfolio.",
    "My sister just called, she is coming to cheer me on! I'm so happy!",
)
SECONDS_FOR_A_REPLY = 600
WINDOW = {"width": 1360, "height": 800}


@click.command(help=__doc__)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default="docs/screenshot.png")
def main(output: Path) -> None:
    settings = Settings.from_env()
    model = {name: settings.require(name) for name in ("llm_url", "llm_model")} | {"llm_key": settings.llm_key}
    expect.set_options(timeout=SECONDS_FOR_A_REPLY * 1000)
    with (
        running_servers() as servers,
        Stack(servers, llm_timeout=SECONDS_FOR_A_REPLY, **model) as stack,
        running_chromium() as browser,
    ):
        tab = Tab(browser.new_page(viewport=WINDOW, device_scale_factor=1.5, locale="en-GB", reduced_motion="reduce"))
        tab.goto(stack.new_user().post("/sign-in-links")["url"])
        for message in MESSAGES:
            click.echo(f"Sam:  {message}\nNova: {tab.say(message).locator('.words').inner_text()}")
        expect(tab.locator(".course circle")).to_have_count(2 * len(MESSAGES))
        cut_off = tab.locator(".scroller").evaluate("scroller => scroller.scrollHeight - scroller.clientHeight")
        tab.set_viewport_size(WINDOW | {"height": WINDOW["height"] + cut_off})
        tab.evaluate("document.activeElement.blur()")
        tab.mouse.move(0, 0)
        tab.screenshot(path=output)


if __name__ == "__main__":
    main()
