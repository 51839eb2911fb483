"""The whole survey in Chromium, by keyboard alone. The answers are a trial's."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from listeners import Server
from tests.helpers import ENVIRONMENT, wait_until

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, selector):
    for _ in range(20):
        press(browser, Keys.TAB)
        if browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
    pytest.fail(f"the keyboard does not reach {selector}")


def expect(browser, title):
    """The page has this title, fits its width, and names each control for a screen reader."""
    state = "return [document.title, document.readyState]"
    wait_until(lambda: browser.execute_script(state) == [title, "complete"], 20, 0.05)
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    controls = browser.find_elements("css selector", "input:not([type=hidden]), button, audio")
    assert all(control.accessible_name for control in controls)


@pytest.mark.parametrize(
    ("language", "width", "titles"),
    [
        ("en", 1280, ["Listening test", "Recording {} of 3", "Thank you"]),
        ("et", 320, ["Kuulamiskatse", "Salvestis {}/3", "Aitäh"]),
    ],
)
def test_the_whole_survey(browser, copy, language, width, titles):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    with Server(copy.work, "--clips", "all", "--count", 3, "--port", 0, env=ENVIRONMENT) as server:
        browser.get(server.link)
        tab_to(browser, f"a[lang={language}]")
        press(browser, Keys.ENTER)
        wait_until(lambda: language in browser.current_url)
        expect(browser, titles[0])
        entries = {"gender": " ", "age": "41", "tongue": " ", "children": "2", "consent": " "}
        for name, keys in entries.items():
            tab_to(browser, f"[name={name}]")
            press(browser, keys)
        press(browser, Keys.TAB, Keys.ENTER)
        for number in (1, 2, 3):
            expect(browser, titles[1].format(number))
            if number == 2:
                browser.refresh()
                expect(browser, titles[1].format(number))
            audio = browser.find_element("tag name", "audio")
            wait_until(lambda audio=audio: audio.get_property("readyState") == 4, 20, 0.05)
            tab_to(browser, "audio")
            press(browser, Keys.SPACE)
            wait_until(lambda audio=audio: audio.get_property("currentTime") > 0.1, 20, 0.05)
            assert audio.get_property("webkitAudioDecodedByteCount") > 0
            tab_to(browser, "[name=gender]")
            press(browser, Keys.ARROW_DOWN, Keys.TAB, "12", Keys.ENTER)
        expect(browser, titles[2])
        assert browser.find_element("tag name", "html").get_attribute("lang") == language
        rows = browser.find_elements("css selector", "table:last-of-type tbody td:nth-child(3)")
        assert [row.text for row in rows] == [
            {"en": "Male, 12", "et": "Meessoost, 12"}[language]
        ] * 3
        browser.execute_script("document.querySelector('tbody td').append('Naissoost'.repeat(9))")
        expect(browser, titles[2])
        tab_to(browser, "button")
        press(browser, Keys.ENTER)
        expect(browser, titles[0])
