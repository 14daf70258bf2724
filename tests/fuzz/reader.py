"""A reader who uses every view: draws each chart and graph, and looks at each tensor's values."""

from support.sessions import Page


class Reader(Page):
    def look_at_everything(self):
        analysis, name = self.call(self.document, "analyse"), self.document["main"]
        sizes = self.call(self.document, "size_map", file=name)
        found = self.call(self.document, "search", file=name, query="1")
        return list(self.visit([self.document, analysis, sizes, found], depth=6))

    def _opened(self, view):
        use = getattr(self, f"_use_{view['kind']}", super()._opened)
        return use(view)

    def _use_tree(self, view):
        shown = self.call(view, "hex", offset=0, length=256)
        assert len(shown["roles"]) == len(shown["bytes"])
        if view["size"]:
            row = self.call(view, "reveal", start=view["size"] // 2)["index"]
            return [self.rows(view), self.call(view, "select", index=row)]
        return None

    def _use_treemap(self, view):
        return self.call(view, "level", path=[])

    def _use_table(self, view):
        self.rows(view, query="1", sort=len(view["columns"]) - 1)
        return super()._opened(view)

    def _use_rows(self, view):
        self.call(view, "choose", paths=[each["path"] for each in self.call(view, "choices")[:9]])
        self.call(view, "statistics", query="")
        return self._use_table(view | self.call(view, "describe"))

    def _use_ranking(self, view):
        order = {"by_best": True, "lower_is_better": True, "hidden_runs": []}
        return self.call(view, "table", tag=view["tags"][0]["name"], **order)

    def _use_outline(self, view):
        for index in reversed(range(min(view["count"], 3))):
            self.call(view, "expand", index=index, open=True)
        count = len(self.call(view, "rows", start=0, count=50))
        return [self.call(view, "inspect", index=index) for index in range(count)[-2:]]

    def _use_graph(self, view):
        found = []
        for link in view["graphs"][:3]:
            for mode in (None, "scopes", "nearby"):
                cards = self.call(view, "scene", graph=link["graph"], mode=mode)["cards"]
            for card in cards[:3]:
                found.append(self.call(view, "inspect", graph=link["graph"], vertex=card["vertex"]))
        return found

    def _use_tensor(self, view):
        if not self.call(view, "prepare")["hasValues"]:
            return
        rank = len(view["shape"])
        plane = {"at": [0] * rank, "axes": [rank - 2, rank - 1]} if rank > 1 else {"wrap": 8}
        self.call(view, "statistics")
        self.call(view, "cells", plane=plane, rows=[0, 4], columns=[0, 4])
        self.call(view, "cell", plane=plane, row=0, column=0)
        if view["isNumeric"]:
            self.call(view, "histogram")
            self.call(view, "heat_map", plane=plane)

    def _use_board(self, view):
        cards = self.call(view, "contents")["cards"]
        return [self.call(view, "card", index=index) for index in range(len(cards))[:4]]

    def _use_series(self, view):
        self.call(view, "chart", width=2)
        self.call(view, "chart", width=100, axis="relative", smoothing=0.6, log=True)
        return self.call(view, "table")

    def _use_histograms(self, view):
        return [self.call(view, "chart"), self.call(view, "table")]

    def _use_media(self, view):
        return [self.call(view, "at"), self.call(view, "table")]
