"""Small ONNX models whose output `y` has a shape that the official inference does not reach."""

from typing import NamedTuple

from support.models import parsed_model

SIZES = {"b": 2, "s": 5, "h": 11, "w": 8}
NUMBERS = "int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] less = {-1}"


def evaluated(shape, dims):
    """With each formula worked out. One with a name that `dims` lacks becomes None."""

    def number(size):
        try:
            return eval(size, dict(dims)) if isinstance(size, str) else size
        except NameError:
            return None

    return tuple(map(number, shape))


class Case(NamedTuple):
    inputs: str
    nodes: str
    shape: tuple
    constants: str = "int64 unused = {0}"
    opset: int = 18

    @property
    def dims(self):
        dims = (dim for each in self.model().graph.input for dim in each.type.tensor_type.shape.dim)
        return {dim.dim_param: SIZES[dim.dim_param] for dim in dims if dim.dim_param}

    def model(self):
        rank = ", ".join("?" * len(self.shape))
        heading = f"g ({self.inputs}) => (float[{rank}] y) <{NUMBERS}, {self.constants}>"
        return parsed_model(f"{heading} {{{self.nodes}}}", self.opset)


TEXT, IMAGE = "float[b, s, 12] x", "float[b, 3, h, w] x"
LENGTH = "sizes = Shape(x) n = Gather(sizes, one)"
CASES = {
    "heads": Case(
        TEXT,
        "lead = Shape <end = 2> (x) to = Concat <axis = 0> (lead, two, less) y = Reshape(x, to)",
        ("b", "s", 2, 6),
    ),
    "rows": Case(TEXT, "y = Reshape(x, to)", ("3*b*s", 4), "int64[2] to = {-1, 4}"),
    "flatten": Case(IMAGE, "y = Flatten(x)", ("b", "3*h*w")),
    "concat": Case(TEXT, "y = Concat <axis = 1> (x, x)", ("b", "2*s", 12)),
    "last token": Case(
        TEXT, "y = Slice(x, less, end, one)", ("b", 1, 12), "int64[1] end = {9223372036854775807}"
    ),
    "all but the last": Case(TEXT, "y = Slice(x, zero, less, one)", ("b", "s-1", 12)),
    "a table of positions": Case(
        f"{TEXT}, float[64, 12] table",
        f"{LENGTH} y = Slice(table, zero, n)",
        ("min(s, 64)", 12),
    ),
    "positions added": Case(
        f"{TEXT}, float[64, 12] table",
        f"{LENGTH} used = Slice(table, zero, n) y = Add(used, x)",
        ("b", "s", 12),
    ),
    "expand as PyTorch writes it": Case(
        f"{TEXT}, float[1, 7] row",
        f"""{LENGTH} wanted = Concat <axis = 0> (n, less) rank = Shape(wanted)
        ones = ConstantOfShape <value = int64[1] {{1}}> (rank) marks = Mul(ones, less)
        kept = Equal(wanted, marks) to = Where(kept, ones, wanted) y = Expand(row, to)""",
        ("s", 7),
    ),
    "range": Case(
        TEXT,
        f"{LENGTH} end = Squeeze(n) r = Range(start, end, step) y = Cast <to = 1> (r)",
        ("(s+1)//2",),
        "int64 start = {0}, int64 step = {2}",
    ),
    "convolution and pooling": Case(
        f"{IMAGE}, float[4, 3, 3, 3] k",
        """c = Conv <strides = [2, 1], pads = [1, 1, 1, 1]> (x, k)
        y = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (c)""",
        ("b", 4, "(h+1)//4", "w//2"),
    ),
    "pooling that rounds up, before opset 22": Case(
        "float[b, 3, h, 8] x",
        "y = MaxPool <kernel_shape = [3, 1], strides = [2, 2], ceil_mode = 1> (x)",
        ("b", 3, "h//2", 4),
    ),
    "a scale that is rounded": Case(
        "float[b, 10] x", 'y = Resize(x, "", by)', ("b", 7), "float[2] by = {1, 0.7}"
    ),
    "a slice in opset 10": Case(TEXT, "y = Slice(x, zero, less, one)", ("b", "s-1", 12), opset=10),
    "transposed convolution": Case(
        f"{IMAGE}, float[3, 5, 4, 3] k",
        "y = ConvTranspose <strides = [2, 2], pads = [1, 1, 1, 1]> (x, k)",
        ("b", 5, "2*h", "2*w-1"),
    ),
    "resize": Case(
        IMAGE, 'y = Resize(x, "", by)', ("b", 3, "h//2", "2*w"), "float[4] by = {1, 1, 0.5, 2}"
    ),
    "sizes by way of floats": Case(
        "float[3, 7] x",
        """sizes = Shape(x) real = Cast <to = 1> (sizes) half = Mul(real, by) whole = Ceil(half)
        to = Cast <to = 7> (whole) y = ConstantOfShape(to)""",
        (2, 4),
        "float by = {0.5}",
    ),
    "pads as PyTorch writes them": Case(
        "float[b, s] x",
        f"""{LENGTH} flat = Concat <axis = 0> (one, n, zero, zero) pairs = Reshape(flat, in_twos)
        flipped = Slice(pairs, less, start, zero, less) sides = Transpose(flipped)
        pads = Reshape(sides, less) y = Pad(x, pads)""",
        ("b", "2*s+1"),
        "int64[2] in_twos = {-1, 2}, int64[1] start = {-9223372036854775807}",
    ),
    "split and tile": Case(
        IMAGE,
        "half, other = Split <axis = 3, num_outputs = 2> (x) y = Tile(half, times)",
        ("3*b", 3, "h", "(w+1)//2"),
        "int64[4] times = {3, 1, 1, 1}",
    ),
    "the branch that is taken": Case(
        TEXT,
        """width = Shape <start = 2> (x) c = Equal(width, one)
        y = If(c) <then_branch = a () => (float[?, ?] t) { t = Flatten <axis = 2> (x) },
                   else_branch = b () => (float[?, ?] e) { e = Flatten(x) }>""",
        ("b", "12*s"),
    ),
    "either branch": Case(
        f"{TEXT}, bool c",
        """y = If(c) <then_branch = a () => (float[?, ?, ?] t) { t = Concat <axis = 1> (x, x) },
                      else_branch = b () => (float[?, ?, ?] e) { e = Relu(x) }>""",
        ("b", None, 12),
    ),
    "a loop that grows a value": Case(
        TEXT,
        """y = Loop(trips, "", x) <body = l (int64 i, bool c, float[?, ?, ?] v)
            => (bool d, float[?, ?, ?] u) { d = Identity(c) u = Concat <axis = 1> (v, x) }>""",
        ("b", None, 12),
        "int64 trips = {3}",
    ),
    "a loop that stacks values": Case(
        TEXT,
        f"""{LENGTH} trips = Squeeze(n) y = Loop(trips, "") <body = l (int64 i, bool c)
            => (bool d, float[?, ?] u) {{ d = Identity(c) u = Gather <axis = 1> (x, i) }}>""",
        ("s", "b", 12),
    ),
    "scan": Case(
        TEXT,
        """y = Scan <num_scan_inputs = 1, body = l (float[?, ?] row) => (float[?] u) {
            u = Reshape(row, less) }> (x)""",
        ("b", "12*s"),
    ),
    "an old opset": Case(
        TEXT,
        "cut = Slice <axes = [1], starts = [1], ends = [2147483647]> (x) y = Flatten(cut)",
        ("b", "12*s-12"),
        opset=9,
    ),
    "ONNX Runtime's own ops": Case(
        f"{TEXT}, float[12, 18] weights, float[18] bias, float[6] scale",
        """a = com.microsoft.Attention <num_heads = 2> (x, weights, bias)
        n = com.microsoft.SkipLayerNormalization(a, a, scale) e = com.microsoft.Gelu(n)
        y = com.microsoft.FusedMatMul <transB = 1> (e, e)""",
        ("b", "s", "s"),
    ),
}
