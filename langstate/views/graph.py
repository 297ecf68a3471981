"""A session's hypergraph as a pyvis network, laid out here so that nothing moves.

Groups stand on the left, fields in one column, and hyperedges meet in junctions on the right.
A colour is the name of one of the desk's CSS properties, so the graph follows the theme.
"""

from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate
from typing import Any

from msgspec import Struct
from pyvis.network import Network

from langstate.review.sheet import Sheet
from langstate.state.canonical import CanonicalState
from langstate.state.dah import DAH, Hyperedge
from langstate.views.outline import Branch, outline

_GAP, _LETTER, _LANE = 24, 6.6, 22  # pixels


def _look(shape: str, fill: str, border: str, size: int, dashes: bool = False) -> dict[str, Any]:
    return {
        "shape": shape,
        "size": size,
        "color": {"background": fill, "border": border},
        "shapeProperties": {"borderDashes": [3, 3] if dashes else False},
    }


LOOKS = {
    "missing": _look("dot", "--panel", "--muted", 7, dashes=True),
    "open": _look("dot", "--panel", "--muted", 8),
    "confirmed": _look("square", "--confirmed", "--confirmed", 7),
    "empty": _look("triangleDown", "--muted", "--muted", 6),
    "stale": _look("triangle", "--stale", "--stale", 7),
}
_OPTIONS = {
    "physics": False,
    "layout": {"improvedLayout": False},
    "interaction": {"dragNodes": False, "selectConnectedEdges": False, "tooltipDelay": 150},
    "nodes": {"borderWidth": 2, "chosen": False, "font": {"size": 14, "color": "--text"}},
    "edges": {"chosen": False, "width": 1.5},
}
_GROUP = {
    "shape": "box",
    "color": {"background": "--shade", "border": "--line"},
    "borderWidth": 1,
    "margin": 7,
}
_CAPTION = {
    "role": "caption",
    "shape": "box",
    "color": "--panel",
    "borderWidth": 0,
    "margin": 4,
    "font": {"align": "left"},
}
_STRUCTURE = {"color": "--line", "smooth": {"type": "cubicBezier", "forceDirection": "horizontal"}}
_DEPENDENCY = {"color": "--link", "dashes": [5, 4], "arrowStrikethrough": False}


class GraphView(Struct):
    nodes: list[dict[str, Any]]
    edges: list[dict[str, Any]]
    options: dict[str, Any]
    looks: dict[str, Any]


def graph_view(sheet: Sheet, toggled: Collection[str] = (), wide: bool = False) -> GraphView:
    path = sheet.positions.path
    edges = tuple((tuple(map(path, d.sources)), path(d.target)) for d in sheet.dependencies)
    return _drawn(tuple(f.path for f in sheet.fields.values()), edges, frozenset(toggled), wide)


@lru_cache(maxsize=128)  # deciding a field does not change the drawing
def _drawn(
    fields: tuple[str, ...],
    dependencies: tuple[tuple[tuple[str, ...], str], ...],
    toggled: frozenset[str],
    wide: bool,
) -> GraphView:
    state = CanonicalState()
    for path in fields:
        state.set_field(path, None)
    for sources, target in dependencies:
        state.add_dependency(sources, target)
    dah = state.get_dah()
    network = _Drawing(dah, outline(dah, fields, toggled), wide).network
    return GraphView(network.nodes, network.edges, network.options, LOOKS)


class _Drawing:
    def __init__(self, dah: DAH, root: Branch, wide: bool) -> None:
        self.network = Network(directed=True)
        self.network.options = _OPTIONS
        self._wide, self._y = wide, 0.0
        self._links = [edge for edge in dah.hyperedges() if not edge.structural]
        self._linked = {path for edge in self._links for path in (*edge.sources, edge.target)}
        self._ports: dict[str, tuple[str, float]] = {}  # where each path's dependencies attach

        widths: dict[int, float] = {}
        for depth, branch in root.visible():
            if branch.unfolded:
                widths[depth] = max(widths.get(depth, 0), self._width(branch.label, 11) + 16)
        gap = _GAP * (4 if wide else 1)
        self._columns = list(accumulate((width + gap for width in widths.values()), initial=0.0))
        ends = [branch for _, branch in root.visible() if not branch.unfolded]
        self._line = 44 if len(ends) <= 12 else 32
        self._right = self._columns[-1] + 26 + max(map(self._caption_width, ends), default=0)

        for branch in root.children:
            self._place(branch, 0)
        self._join()

    def _place(self, branch: Branch, depth: int) -> float:
        """Draw the branch from the current line down, and give its height on the page."""
        if not branch.unfolded:
            return self._place_end(branch)
        ys = [self._place(child, depth + 1) for child in branch.children]
        y, width = (ys[0] + ys[-1]) / 2, self._width(branch.label, 11)
        x, text = self._columns[depth] + width / 2 + 8, self._cut(branch.label, 11)
        about: dict[str, Any] = {"fields": branch.fields, "fold": branch.id, "title": branch.path}
        self._node(branch.id, x, y, text, **about, **_GROUP)
        for child in branch.children:
            self._edge(branch.id, child.id, **_STRUCTURE)
        if branch.path in self._linked:  # its dependencies pass under its fields
            port = self._port(branch, self._columns[-1], self._y - self._line / 4)
            curve = {"type": "vertical", "roundness": 1}
            self._edge(branch.id, port[0], **_DEPENDENCY, smooth=curve)
            self._ports[branch.path or ""] = port
            self._y += self._line / 3
        self._y += self._line / (3 if depth == 0 else 6)
        return y

    def _place_end(self, branch: Branch) -> float:
        """A field or a folded group: a marker for its status, and a caption."""
        x, y, width = self._columns[-1], self._y, self._caption_width(branch)
        about: dict[str, Any] = {
            "fields": branch.fields,
            "fold": branch.id if branch.children else None,
        }
        self._node(branch.id, x, y, role="marker", **about, **LOOKS["missing"])
        caption, text = f"caption:{branch.id}", self._cut(branch.label, 18)
        room = {"widthConstraint": {"minimum": width}}
        self._node(caption, x + 18 + width / 2, y, text, **about, **room, **_CAPTION)
        if linked := [b.path for b in branch.everything() if b.path and b.path in self._linked]:
            self._ports |= dict.fromkeys(linked, self._port(branch, x + 26 + width, y))
        self._y += self._line
        return y

    def _port(self, branch: Branch, x: float, y: float) -> tuple[str, float]:
        self._node(port := f"port:{branch.id}", x, y, size=1.5, borderWidth=0, color="--link")
        return port, y

    def _join(self) -> None:
        """Give each hyperedge a junction, in the first lane that is free along its length."""
        lanes: list[list[tuple[float, float]]] = []
        drawn = set()
        for link in self._links:
            target, y = self._ports[link.target]
            sources = dict(self._ports[path] for path in link.sources)
            sources.pop(target, None)  # both ends are in one folded group
            if not sources or (ends := (target, *sources)) in drawn:
                continue
            drawn.add(ends)
            top, bottom = min(y, *sources.values()), max(y, *sources.values())
            free = (lane for lane in lanes if all(bottom < a or b < top for a, b in lane))
            if (lane := next(free, None)) is None:
                lanes.append(lane := [])
            lane.append((top, bottom))
            self._junction(link, self._right + _LANE * (1 + lanes.index(lane)), y, ends)

    def _junction(self, link: Hyperedge, x: float, y: float, ends: tuple[str, ...]) -> None:
        title = f"{link.target} depends on {', '.join(link.sources)}"
        self._node(link.id, x, y, shape="diamond", size=7, color="--link", title=title)
        curve = {"type": "horizontal", "roundness": 1}
        for source in ends[1:]:
            self._edge(source, link.id, **_DEPENDENCY, smooth=curve)
        arrow = {"to": {"enabled": True, "scaleFactor": 0.55}}
        self._edge(link.id, ends[0], color="--link", smooth=False, arrows=arrow)

    def _node(self, name: str, x: float, y: float, text: str = "", **options: Any) -> None:
        self.network.add_node(name, x=round(x), y=round(y), **options)
        self.network.node_map[name]["label"] = text  # pyvis would show the id in place of ""

    def _edge(self, start: str, end: str, **options: Any) -> None:
        self.network.add_edge(start, end, **{"arrows": "", **options})

    def _cut(self, text: str, most: int) -> str:
        most *= 2 if self._wide else 1
        return " ".join((text if len(text) <= most else f"{text[: most - 1]}…").split())

    def _width(self, text: str, most: int) -> float:
        return sum(_LETTER if c < "\u2e80" else 2 * _LETTER for c in self._cut(text, most)) + 4

    def _caption_width(self, branch: Branch) -> float:
        """With room for what the desk appends: a folded group's count, or a value."""
        count = 2 * len(str(len(branch.fields))) + 4 if branch.children else 0
        return self._width(branch.label, 18) + _LETTER * (count or 34 * self._wide)
