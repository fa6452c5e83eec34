import http.client
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

pytest.importorskip("voila", reason="needs the explore extra")


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    with subprocess.Popen(
        [sys.executable, "-m", "symbolic_nll", "explore", "--no-browser", "--port", port],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            yield server.stdout.readline().split()[-1]
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=30)[1]
        finally:
            server.kill()


@pytest.mark.parametrize("target", ["/", "/?token=wrong"])
def test_it_is_on_loopback_and_wants_its_token(address, target):
    place = urlsplit(address)
    assert place.hostname == "127.0.0.1"
    connection = http.client.HTTPConnection(place.hostname, place.port, timeout=30)
    connection.request("GET", target)
    answer = connection.getresponse()
    assert (answer.status, answer.getheader("Location")[:6]) == (302, "/login")


def test_type_a_density_see_its_loss_and_move_a_slider(browser, address):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", refuse)
    page.goto(address)
    loss = page.locator(".nll-summary")
    expect(loss).to_contain_text("squared error")

    page.get_by_label("model", exact=True).select_option("type a density…")
    for field, text in (("conditions", "w > 0"), ("density", "exp(-abs(y - mu)/w)/(2*w)")):
        page.get_by_label(field).first.fill(text)
        page.keyboard.press("Enter")
    expect(loss).to_contain_text("absolute error")

    page.get_by_label("density").first.fill("exp(-abs(y - mu")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("never closed")
    expect(loss).to_contain_text("absolute error")

    picture = page.locator(".nll-results img")
    before = picture.get_attribute("src")
    page.locator(".widget-slider", has_text="prediction").locator(".noUi-base").click(
        position={"x": 10, "y": 2}
    )
    expect(picture).not_to_have_attribute("src", before)

    page.get_by_text("LaTeX", exact=True).click()
    page.get_by_role("button", name="Copy").click()
    assert r"\log(2w)" in page.evaluate("navigator.clipboard.readText()")
    assert outside == []
