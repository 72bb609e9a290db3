from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_pages import GUIDES, PAGES, anchors, links

from support.paths import ROOT


def target(page: Path, link: str) -> Path:
    path = unquote(urlsplit(link).path)
    return (page.parent / path).resolve() if path else page


def broken_links(page: Path) -> list[str]:
    def resolves(link: str) -> bool:
        file, anchor = target(page, link), unquote(urlsplit(link).fragment)
        return file.exists() and (not anchor or anchor in anchors(file))

    return [link for link in links(page) if not urlsplit(link).scheme and not resolves(link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `get_x(a, b?)` tool\n```sh\n# comment\n```\n"
        "[`a`](#the-get_xa-b-tool) [b](page.md#comment) ![c](gone.png) `[d](code)`\n"
    )
    assert broken_links(page) == ["page.md#comment", "gone.png"]


def test_the_readme_or_a_guide_leads_to_every_page():
    readme = ROOT / "README.md"
    assert set(GUIDES) <= {target(readme, link) for link in links(readme)}
    linked = {target(index, link) for index in [readme, *GUIDES] for link in links(index)}
    assert set(PAGES) - {readme, *linked} == set()
