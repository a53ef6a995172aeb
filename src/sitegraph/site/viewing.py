"""What the viewer asks of a site."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sitegraph.errors import UsageError
from sitegraph.files import write_whole
from sitegraph.settings import user_path
from sitegraph.site.base import SiteBase

if TYPE_CHECKING:
    from sitegraph.scene.layouts import SceneName
    from sitegraph.scene.scene import Scene
    from sitegraph.scene.subgraph import GraphKind, Place, Subgraph
    from sitegraph.views.entities import Details


class Viewing(SiteBase):
    def subgraph(
        self,
        kind: GraphKind = "entity",
        *,
        around: str = "",
        search: str = "",
        places: Sequence[Place] = (),
        shown: Sequence[str] = (),
        limit: int = 300,
    ) -> Subgraph:
        """A part of the entity graph or the page graph: at some places, around a node, by name, or else its hubs."""
        from sitegraph.scene.subgraph import Parts

        with self._records() as records:
            return Parts(records, kind).find(around, search, places, shown, limit)

    def details(self, entity: str) -> Details:
        """One entity with its statements, and the relations that lead to it."""
        from sitegraph.views.entities import entity_details

        with self._records() as records:
            return entity_details(records, entity)

    def scene(self, *, max_nodes: int | None = None) -> Scene:
        """The page graph, laid out for the 3D view. `max_nodes` keeps only the highest ranked pages."""
        from sitegraph.scene.scene import load_pages, make_scene

        with self._session() as session:
            return make_scene(self.name, *load_pages(session), max_nodes)

    def render(
        self,
        out: str | PathLike[str],
        *,
        scene: SceneName = "planets",
        replay: bool = False,
        max_nodes: int | None = None,
        external_data: bool = False,
    ) -> list[Path]:
        """Write the 3D view as an HTML file that works offline. Returns the files that it wrote."""
        from sitegraph.scene.bundle import data_script, offline_page
        from sitegraph.scene.layouts import LAYOUTS

        if scene not in LAYOUTS:
            raise UsageError(f"There is no scene {scene!r}. There are: {', '.join(LAYOUTS)}.")
        if (page := user_path(out)).is_dir():
            raise UsageError(f"{page} is a folder. Name the file to write.")
        data = data_script(self.scene(max_nodes=max_nodes), scene, replay)
        beside = page.with_suffix(".data.js") if external_data else None
        files = {
            **({beside: data} if beside else {}),
            page: offline_page(self.name, data, beside.name if beside else ""),
        }
        for path, text in files.items():
            write_whole(str(path), [text.encode()])
        return list(files)[::-1]
