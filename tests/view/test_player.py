import base64
import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.select import Select
from support import Toy, wait_for

import hpcswarm
from hpcswarm.cli.main import execute


@pytest.fixture(scope="module")
def browser():
    programs = shutil.which("chromium"), shutil.which("chromedriver")
    if not (all(programs) or os.environ.get("REQUIRE_BROWSER")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1100,800"
    for flag in [*flags.split(), *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        yield driver
        assert driver.get_log("browser") == []


def opened(browser, name):
    browser.get(Path(name).absolute().as_uri())
    return lambda name: browser.find_element("id", name)


def picture(browser):
    return browser.execute_script("return canvas.toDataURL()")


def click_agent(browser, canvas, agent):
    x, y = browser.execute_script(f"const d = view.dots[{agent}]; return [d.x, d.y]")
    offset = x - canvas.size["width"] / 2, y - canvas.size["height"] / 2
    ActionChains(browser).move_to_element_with_offset(canvas, *offset).click().perform()


def test_a_flock_plays_scrubs_zooms_and_explains_a_decision(browser):
    run = hpcswarm.run(hpcswarm.Flock(agents=20), steps=30, seed=1, out="a.h5")
    assert execute(["view", "a.h5"]) == 0
    element = opened(browser, "a.html")
    element("scrub").send_keys(*[Keys.RIGHT] * 7)
    assert element("now").text == "step 7"

    click_agent(browser, element("swarm"), 4)
    rows = element("scores").find_elements("tag name", "tr")
    scores = hpcswarm.flock.scores(run.frames["position"][7], run.frames["heading"][7])[4]
    assert [float(row.text.split()[1].replace("collides", "0")) for row in rows] == scores.tolist()
    assert rows[run.frames["move"][8, 4]].get_attribute("class") == "chosen"

    pictures = [picture(browser)]
    Select(element("colour")).select_by_visible_text("group")
    pictures.append(picture(browser))
    ActionChains(browser).scroll_from_origin(
        ScrollOrigin.from_element(element("swarm")), 0, -99
    ).perform()
    wait_for(lambda: picture(browser) not in pictures)
    assert pictures[0] != pictures[1]
    element("play").click()
    wait_for(lambda: element("now").text != "step 7")
    assert "opacity" in element("series").text


def test_tracks_in_space_rotate_and_their_text_stays_text(browser):
    attack = "</script><img src=x onerror=alert(1)>"
    rows = [
        f"{f},{name},{f + k},{k * k},{k}"
        for f in range(5)
        for k, name in enumerate([attack, "b", "c"])
    ]
    Path("<i>a.csv").write_text("\n".join(["frame,id,x,y,z", *rows]))
    assert execute(["view", "<i>a.csv", "--out=a.html", "--radius=0.1"]) == 0
    element = opened(browser, "a.html")
    click_agent(browser, element("swarm"), 0)
    assert element("hint").text == f"Agent {attack}"
    assert browser.title == "<i>a.csv"
    before = picture(browser)
    ActionChains(browser).drag_and_drop_by_offset(element("swarm"), 90, 30).perform()
    assert picture(browser) != before
    assert browser.execute_script("return [view.x, view.y]") == [0, 0]


def test_a_long_run_is_thinned_to_the_stated_size():
    tracks = np.random.default_rng(1).normal(size=(2000, 100, 2))
    note = hpcswarm.write_player(tracks, "a.html", megabytes=0.3)
    assert 150_000 < Path("a.html").stat().st_size < 300_000
    assert note.endswith(" of 2000 frames")


def test_a_box_has_edges_and_its_species_have_colours(browser):
    hpcswarm.write_player(hpcswarm.run(Toy(), steps=3, seed=1), "a.html")
    element = opened(browser, "a.html")
    assert Select(element("colour")).first_selected_option.text == "species"
    assert browser.execute_script("return [view.dots.length, data.scenery.length]") == [1, 12]
    assert browser.execute_script("go(3); return view.dots.length") == 4
    before = picture(browser)
    browser.execute_script("data.scenery = []; go()")
    assert picture(browser) != before


def test_a_crowd_shows_each_agent_in_its_colour_and_the_nearer_in_front(browser):
    run = hpcswarm.run(hpcswarm.Vicsek(agents=30_000, dim=3), steps=1, seed=1)
    hpcswarm.write_player(run, "a.html")
    opened(browser, "a.html")
    found, expected = browser.execute_script("""
        const front = view.dots.slice().sort((a, b) => a.depth - b.depth)[0];
        const pixel = canvas.getContext("2d").getImageData(front.x, front.y, 1, 1).data;
        return [[...pixel], data.palettes.heading[frameAt(0).heading[front.row]]];
    """)
    assert "#" + bytes(found).hex() == expected + "ff"


@pytest.mark.parametrize(
    ("senses", "behind"),
    [
        ({}, True),
        ({"blind_spot": 90}, False),
        ({"blind_spot": 90, "blind_sensors": "rescaled"}, False),
    ],
)
def test_an_agent_sees_ellipses_except_in_its_blind_spot(browser, senses, behind):
    way = 20 * np.array([np.cos(1), np.sin(1)])
    start = {"position": [0 * way, way, -way], "heading": [1, 1, 1]}
    flock = hpcswarm.Flock(elongation=3, long_axis="across", **senses)
    hpcswarm.run(flock, steps=0, start=start, out="a.h5")
    assert execute(["view", "a.h5"]) == 0
    click_agent(browser, opened(browser, "a.html")("swarm"), 0)
    places = browser.execute_script("return view.dots.map(d => [d.x, d.y])")
    image = Image.open(io.BytesIO(base64.b64decode(picture(browser).split(",")[1])))
    before_others = 0.2 * np.array(places[0]) + 0.8 * np.array(places[1:])
    assert [image.getpixel(tuple(place))[3] > 0 for place in before_others] == [True, behind]


@pytest.mark.parametrize("dim", [2, 3])
def test_a_hunted_flock_shows_its_predator_and_its_true_decisions(browser, dim):
    flock = hpcswarm.Flock(dim=dim, agents=12, horizon=1, box=20, leaders=0.25, predators=1)
    # Too wide to dodge at the last step.
    flock = flock.replace(attack_step=0, danger_growth=0, predator_radius=9)
    run = hpcswarm.run(flock, steps=12, seed=1)
    assert 0 < run.outcome["caught"] < 12
    hpcswarm.write_player(run, "a.html")
    opened(browser, "a.html")
    for step in range(12):
        chosen = browser.execute_script(f"go({step}); return [...frameAt({step}).chosen]")
        assert chosen == run.frames["move"][step + 1][run.frames["present"][step]].tolist()
    browser.execute_script("go(1)")
    hunted = picture(browser)
    browser.execute_script("frameAt(1).predators = []; go(1)")
    assert picture(browser) != hunted
