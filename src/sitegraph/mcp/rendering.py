"""The tool that writes a site's 3D view."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from sitegraph.mcp.replies import Reply
from sitegraph.service import fields
from sitegraph.service.fields import Arguments

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk


class Rendered(Reply, kw_only=True):
    files: list[str]
    hint: str


class RenderSite(Arguments, kw_only=True):
    """Write a 3D view of a site's pages and links, as an HTML file that a person can open offline. It goes into
    sitegraph's own data folder, and replaces the site's last one.
    """

    site: fields.SiteName
    scene: Annotated[Literal["planets", "neural", "city"], Meta(description="The scene that it opens on.")] = "planets"
    replay: Annotated[bool, Meta(description="Open on the replay of the crawl.")] = False
    max_nodes: fields.MaxNodes | None = None
    external_data: Annotated[bool, Meta(description="Put the graph in a second file.")] = False

    def run(self, desk: Desk) -> Rendered:
        site, folder = desk.site(self.site), Path(desk.settings.home, "renders")
        folder.mkdir(parents=True, exist_ok=True)
        files = site.render(folder / f"{site.name}.html", **self.given("site"))
        return Rendered(files=list(map(str, files)), hint=f"Tell the user to open {files[0].as_uri()}")
