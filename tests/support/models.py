"""Making small ONNX models, and reading what the explorer shows of any model."""

from onnx import TensorProto, helper, parser

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.views.basic import Facts, Group, Later, Live
from wirebook_explorer.views.table import Table, cell_text


def value(name, shape=(1,)):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def onnx_model(nodes, initializers=(), inputs=("x",), functions=(), **options):
    """Its output is its last node's, and is declared as a vector of any length."""
    outputs = [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, [None])]
    graph = helper.make_graph(
        nodes, "g", list(map(value, inputs)), outputs, initializers, **options
    )
    return helper.make_model(graph, functions=functions)


def parsed_model(text, opset=18, ir_version=10):
    """From ONNX's text syntax. It also imports the domains `mine` and `com.microsoft`."""
    imports = f'"" : {opset}, "mine" : 1, "com.microsoft" : 1'
    return parser.parse_model(f"<ir_version: {ir_version}, opset_import: [{imports}]> {text}")


def parts(view):
    """A view and all that it lays out."""
    while isinstance(view, Live) or (isinstance(view, Later) and view.when == "drawn"):
        view = view.describe()["view"] if isinstance(view, Live) else finish(view.make())
    yield view
    for inner in view.views if isinstance(view, Group) else ():
        yield from parts(inner)


def facts(view):
    """Each label's value; for a link, its text."""
    items = (fact for part in parts(view) if isinstance(part, Facts) for fact in part.items)
    return {
        fact.label: getattr(fact.value, "title", None)
        if isinstance(fact.value, Later)
        else fact.value
        for fact in items
    }


def noted_facts(view, title):
    """Each label's value and note, in the list with this title."""
    [found] = [part for part in parts(view) if isinstance(part, Facts) and part.title == title]
    values = facts(found)
    return {fact.label: (values[fact.label], fact.note) for fact in found.items}


def followed(view, text):
    """The view that the link with this text opens."""
    items = (fact for part in parts(view) if isinstance(part, Facts) for fact in part.items)
    links = (fact.value for fact in items if isinstance(fact.value, Later))
    return finish(next(link for link in links if link.title == text).make())


def table_rows(view, title="", **request):
    """The texts in the first table whose title starts so."""
    table = next(p for p in parts(view) if isinstance(p, Table) and p.title.startswith(title))
    rows = finish(table.rows(0, 1000, **request))["rows"]
    return [[cell_text(cell) for cell in row["cells"]] for row in rows]


def first_scene(graph_view, **request):
    return finish(graph_view.scene(graph_view.describe()["trail"][-1]["graph"], **request))


def titles(scene):
    return [card["title"] for card in scene["cards"]]


def arrows(scene):
    """Edges between titles, as `a>b`, or `a^b` for control."""
    names = titles(scene)
    return {
        f"{names[e['from']]}{'^' if e['control'] else '>'}{names[e['to']]}" for e in scene["edges"]
    }


def look_everywhere(document):
    """Make every view of a model that the page could ask for."""
    list(parts(finish(document.lens.overview())))
    for later in document.lens.tabs():
        for view in parts(later):
            if view.kind == "table":
                finish(view.rows(0, 50, query="a"))
            for row in range(view.describe()["count"] if view.kind == "outline" else 0):
                view.inspect(row)
            for link in view.describe()["graphs"] if view.kind == "graph" else ():
                for mode in (None, "scopes", "nearby"):
                    scene = finish(view.scene(link["graph"], mode))
                for card in scene["cards"]:
                    finish(view.inspect(link["graph"], card["vertex"]))
