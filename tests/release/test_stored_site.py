"""A version 1 site folder builds whole: its settings, directives, templates and samples."""

import colorsys
import gzip
import re
import shutil
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import wirebook
from release.public import STORED_SITE, grpc_frame, markup, run, sized, text, varint

PACKED_TYPES = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool"


def part(site, address, tag):
    """The markup of a page's first element of this kind."""
    return re.search(rf"(?s)<{tag}\b.*?</{tag}>", markup(site, address))[0]


def links(fragment):
    """Where its links lead from the site's root, each once and in order."""
    return list(dict.fromkeys(re.findall(r'<a [^>]*?href="(?:\.\.?/)*([^"]*)"', fragment)))


def sample(site, path):
    return wirebook.open(site / "samples" / path, schemas=STORED_SITE)


def test_the_title_logo_and_releases(stored_site):
    assert "Weather feeds" in part(stored_site, "formats/report", "title")
    logo = re.search(r'<link rel="icon" href="(.*?)"', markup(stored_site, ""))[1]
    assert (stored_site / logo).read_bytes() == (STORED_SITE / "vane.svg").read_bytes()
    assert "Station firmware 4.2" in text(stored_site, "formats/report")
    assert "Station firmware 4.2" not in text(stored_site, "guides/read")


def test_the_accent_colours_the_theme(stored_site, builtin_site):
    def colours(site):
        sheet = re.search(r'<link rel="stylesheet" href="(.*?)"', markup(site, ""))[1]
        return set(re.findall(r"#([0-9a-f]{6})\b", (site / sheet).read_text(encoding="utf-8")))

    def hue(colour):
        return colorsys.rgb_to_hsv(*bytes.fromhex(colour))[0]

    own = colours(stored_site) - colours(builtin_site)
    assert pytest.approx(hue("0f766e"), abs=0.02) in map(hue, own)


def test_the_navigation_lists_groups_and_then_the_other_pages(stored_site):
    pages = ["formats/report/", "formats/archive/", "formats/readings/"]
    pages += ["guides/read/", "notes/layers/"]
    navigation = part(stored_site, "", "nav")
    assert [link for link in links(navigation) if link in pages] == pages
    assert navigation.index("Files") < navigation.index("How to")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("protos/weather/unplaced.proto", "// From 0 to 100.", ""),
        ("wirebook.toml", "run_python = true", ""),
    ],
    ids=["require_meanings", "run_python"],
)
def test_a_guard_fails_the_check(name, old, new, tmp_path):
    path = shutil.copytree(STORED_SITE, tmp_path / "site") / name
    path.write_text(path.read_text().replace(old, new))
    mistakes = run("check", tmp_path / "site", status=1).stderr.decode()
    assert re.search("Battery.charge|run_python", mistakes)


def test_every_block_is_replaced_and_given_its_variables(stored_site):
    assert '<link rel="stylesheet" href="../../own.css">' in markup(stored_site, "notes/layers")
    assert "Header of Weather feeds" in part(stored_site, "notes/layers", "header")
    assert "Navigation for What the stations send." in part(stored_site, "notes/layers", "nav")
    content = part(stored_site, "notes/layers", "article")
    assert re.search(r"(?s)Content of Layers.*<p>Each way to wrap a message\.</p>", content)
    footer = part(stored_site, "notes/layers", "footer")
    assert 'Footer, with <a href="../../guides/read/">' in footer


def test_markdown_and_the_files_beside_it(stored_site):
    page = part(stored_site, "guides/read", "article")
    for piece in ("<td>hour</td>", '<kbd class="own">', 'src="../../guides/mast.svg"'):
        assert piece in page
    assert re.search("Note Hours start.* Warning Stations drift", text(stored_site, "guides/read"))
    for name in ("own.css", "guides/mast.svg", "guides/table.csv"):
        assert (stored_site / name).read_bytes() == (STORED_SITE / "pages" / name).read_bytes()


def test_each_kind_of_link_leads_to_its_place(stored_site):
    expected = [
        "formats/report/#telling-it-apart",
        "guides/table.csv",
        "formats/report/#weather.Report.station",
        "formats/readings/#weather.Reading.fall",
        "formats/readings/#weather.Sky",
        "formats/readings/#weather.Sky.RAINING",
        "formats/readings/#weather.Collector",
        "formats/readings/#weather.Collector.Send",
        "formats/report/#weather.Report",
        "reference/weather.spare/unplaced/#weather.spare.Battery",
        "source/weather/report.proto/",
        "explorer/#sample=a-day",
    ]
    assert links(part(stored_site, "guides/read", "article")) == expected
    for address, _, anchor in (link.partition("#") for link in expected[:-1] if "#" in link):
        assert f'id="{anchor}"' in markup(stored_site, address)


def test_cards_lead_to_formats_samples_pages_and_packages(stored_site):
    assert set(links(part(stored_site, "", "article"))) >= {
        *("explorer/", "formats/report/", "formats/archive/", "guides/read/"),
        *("explorer/#sample=a-log", "samples/a-log/station.log", "reference/weather.spare/"),
    }
    assert "It stays on your machine." in text(stored_site, "")
    assert "From a file to its values." in text(stored_site, "")
    chosen = links(part(stored_site, "formats/report", "article"))
    assert "explorer/#sample=a-week" in chosen
    assert "explorer/#sample=a-log" not in chosen


def test_rules_and_meanings_are_printed(stored_site):
    report = text(stored_site, "formats/report")
    for words in ("is four capitals", "at most 23", "One for each reading."):
        assert words in report
    assert "From midnight." in text(stored_site, "formats/readings")
    assert "Who made it." in text(stored_site, "formats/archive")


@pytest.mark.parametrize(
    "layers", ["tfrecord", "delimited", "grpc", "gzip,tfrecord", "zlib,delimited"]
)
def test_worked_bytes_are_encoded_in_each_layer(layers, stored_site):
    digits = text(stored_site, "notes/layers").replace(" ", "")
    assert f"second in {layers}".encode().hex().upper() in digits


def test_worked_bytes_show_an_index(stored_site):
    digits = text(stored_site, "notes/layers").replace(" ", "")
    assert b"first-in-bundle".hex().upper() in digits


def test_blocks_marked_run_show_their_output(stored_site):
    guide = text(stored_site, "guides/read")
    for output in ("Daily report", '"station":"EGLL"', "switched on", "Twice the hour is 42"):
        assert output in guide
    assert "switched off" not in guide


def test_template_helpers_give_their_values(stored_site):
    document = sample(stored_site, "a-day/day.report")
    assert (document.format, document.problems) == ("report", [])
    [day] = document.records()
    temperatures = [reading["temperature"] for reading in day["readings"]]
    assert temperatures == pytest.approx([8.5, 1.5, -0.04397])
    assert (day["sky_code"], day["warmest"]) == ("SNOWING", {"hour": 6})
    attached = day["attachments"]
    for type in PACKED_TYPES.split():
        assert attached[type] == np.array([1, 0], np.dtype(type).newbyteorder("<")).tobytes()
    assert attached["joined"] == b"AB"
    assert attached["notes"] == (STORED_SITE / "samples/notes.txt").read_bytes()
    drawn, levels = (np.array(Image.open(BytesIO(attached[key]))) for key in ("drawn", "levels"))
    assert drawn.tolist() == [[0, 0, 255, 255, 0, 0]] * 2 + [[255] * 6] * 2
    assert levels.tolist() == [[0, 128, 255]]


def test_samples_are_written_in_their_layers(stored_site):
    def written(path):
        return (stored_site / "samples" / path).read_bytes()

    warm = b"\x15" + struct.pack("<f", 8.5)
    week = [b"\x0a\x04EGLL\x12\x07\x08%c%s\x3a\x01\x01" % (hour, warm) for hour in range(1, 8)]
    delimited = b"".join(varint(len(report)) + report for report in week)
    assert gzip.decompress(written("a-week/week/reports.gz")) == delimited
    assert zlib.decompress(written("a-call/call.bin")) == b"".join(map(grpc_frame, week))
    assert written("a-week/week/notes.txt") == (STORED_SITE / "samples/notes.txt").read_bytes()
    assert written("as_text/day.report").startswith(b'station: "EGLL"\n')
    index = sample(stored_site, "an-index/archive.index")
    assert list(index.records()) == [{"year": 2020}, {"shelf": 3}, {"shelf": 4}]


def test_a_growing_format_only_warns_of_a_cut(stored_site):
    data = (stored_site / "samples/a-log/station.log").read_bytes()
    log = wirebook.open(data[:-3], schemas=STORED_SITE)
    assert (log.format, [problem.severity for problem in log.problems]) == ("log", ["warning"])
    assert list(log.records()) == [{"text": "switched on"}, {"text": "calibrated"}]


def report(reading=b"\x08\x17", station=b"EGLL", checked=b"\x01"):
    return sized(1, station) + sized(2, reading) + sized(7, checked)


BREAKING = {
    "required": sized(1, b"EGLL"),
    "pattern": report(station=b"egll"),
    "minimum": report(b"\x08" + varint(2**64 - 1)),
    "maximum": report(b"\x08\x18"),
    "listed": report(b"\x18\x09"),
    "selects": report(b"\x18\x02\x20\x01"),
    "same_count": report(checked=b"\x01\x01"),
}


@pytest.mark.parametrize("condition", BREAKING)
def test_a_file_that_breaks_a_rule_is_no_sound_report(condition):
    def is_sound_report(data):
        document = wirebook.open(data, schemas=STORED_SITE)
        return document.format == "report" and not document.problems

    assert is_sound_report(report())
    assert not is_sound_report(BREAKING[condition])
