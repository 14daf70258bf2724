"""The multiply-accumulates of each operator that is known, standard or ONNX Runtime's."""

from __future__ import annotations

from math import prod

from wirebook_explorer.lenses.models.cost import products
from wirebook_explorer.lenses.models.cost.products import (
    Formula,
    Operands,
    UncountableError,
    by_op,
    required,
)


def integer(node: Operands, name: str, default: int = 0) -> int:
    attribute = node.attribute(name)
    return int(attribute["i"]) if attribute else default


def _conv(weights: int) -> Formula:
    """Each element of the result takes one filter."""
    return lambda node: prod(node.output()) * prod(node.input(weights)[1:])


def _conv_transpose(node: Operands) -> int:
    """Each element of the input is spread through one filter."""
    return prod(node.input(0)) * prod(node.input(1)[1:])


def _matmul(right: int) -> Formula:
    """For Gemm and its relatives too, since MatMul has no attribute that transposes."""

    def count(node: Operands) -> int:
        if integer(node, "transBatchA") or integer(node, "transBatchB"):
            raise UncountableError("it transposes its batches")
        return products.matrix_product(
            products.transposed(node.input(0), integer(node, "transA")),
            products.transposed(node.input(right), integer(node, "transB")),
        )

    return count


def _packed_matmul(node: Operands) -> int:
    return prod(node.input(0)) * int(required(node, "N")["i"])


def _recurrent(node: Operands) -> int:
    """Every step of every sequence goes through both matrices, which hold all the directions."""
    return prod(node.input(0)[:2]) * (prod(node.input(1)) + prod(node.input(2)))


def _linear(node: Operands) -> int:
    return prod(node.input(0)[:-1]) * len(required(node, "coefficients")["floats"])


def _attention(past: int, query_heads: str, key_heads: str) -> Formula:
    """Each query meets each key, past ones included, and then weighs as many values."""

    def count(node: Operands) -> int:
        query, key, value = (node.input(position) for position in range(3))
        if len(query) == 4:
            batch, heads, length, width = query
        else:
            batch, length, hidden = query
            heads = integer(node, query_heads)
            width = hidden // heads
        if len(key) not in (3, 4):
            raise UncountableError("its keys and values are packed")
        value_width = value[-1] if len(value) == 4 else value[-1] // integer(node, key_heads)
        keys = key[-2] + (node.input(past)[-2] if node.has(past) else 0)
        return batch * heads * length * keys * (width + value_width)

    return count


def _group_query_attention(node: Operands) -> int:
    """Its query may have the keys and values packed behind it."""
    batch, length, hidden = node.input(0)
    heads, key_heads = integer(node, "num_heads"), integer(node, "kv_num_heads")
    width = hidden // (heads if node.has(1) else heads + 2 * key_heads)
    keys = (node.input(1)[1] if node.has(1) else length) + (node.input(3)[2] if node.has(3) else 0)
    return batch * heads * length * keys * 2 * width


def _projecting_attention(past: int) -> Formula:
    """ONNX Runtime's, which makes the queries, keys and values from its input with one matrix."""

    def count(node: Operands) -> int:
        if integer(node, "past_present_share_buffer"):
            raise UncountableError("the length of its past depends on the data")
        (batch, length, _), weights = node.input(0), node.input(1)
        sizes = node.attribute("qkv_hidden_sizes")
        query, _, value = sizes["ints"] if sizes else [weights[1] // 3] * 3
        keys = length + (node.input(past)[-2] if node.has(past) else 0)
        return batch * length * (prod(weights) + keys * (query + value))

    return count


_STANDARD = by_op(
    {
        "Conv ConvInteger DeformConv": _conv(1),
        "QLinearConv": _conv(3),
        "ConvTranspose CausalConvWithState": _conv_transpose,
        "Gemm MatMul MatMulInteger": _matmul(1),
        "QLinearMatMul": _matmul(3),
        "Einsum": products.einsum,
        "RNN GRU LSTM": _recurrent,
        "Attention": _attention(4, "q_num_heads", "kv_num_heads"),
    },
    free="""
        Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh AveragePool BatchNormalization
        Bernoulli BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow Cast
        CastLike Ceil Celu CenterCropPad Clip Col2Im Compress Concat ConcatFromSequence Constant
        ConstantOfShape Cos Cosh CumProd CumSum DepthToSpace DequantizeLinear DequantizePacked Div
        Dropout DynamicQuantizeLinear Elu Equal Erf Exp Expand Expm1 EyeLike Flatten Floor Gather
        GatherElements GatherND GeGLU Gelu GlobalAveragePool GlobalLpPool GlobalMaxPool Greater
        GreaterOrEqual GridSample GroupNormalization HammingWindow HannWindow HardSigmoid HardSwish
        Hardmax Identity If ImageDecoder InstanceNormalization IsInf IsNaN LRN LayerNormalization
        LeakyRelu Less LessOrEqual Log Log1p LogCumSumExp LogSoftmax Loop LpNormalization LpPool Max
        MaxPool MaxRoiPool MaxUnpool Mean MeanVarianceNormalization MelWeightMatrix Min Mish Mod Mul
        Multinomial Neg NegativeLogLikelihoodLoss NonMaxSuppression NonZero Not OneHot Optional
        OptionalGetElement OptionalHasElement Or PRelu Pack Pad Pow QuantizeLinear RMSNormalization
        RandomNormal RandomNormalLike RandomUniform RandomUniformLike Range Reciprocal ReduceL1
        ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
        ReduceSumSquare RegexFullMatch Relu Reshape Resize ReverseSequence RoiAlign RotaryEmbedding
        Round Scan Scatter ScatterElements ScatterND Selu SequenceAt SequenceConstruct SequenceEmpty
        SequenceErase SequenceInsert SequenceLength SequenceMap Shape Shrink Sigmoid Sign
        SimplifiedLayerNormalization Sin Sinh Size Slice Softmax SoftmaxCrossEntropyLoss Softplus
        Softsign SpaceToDepth Split SplitToSequence Sqrt Squeeze StringConcat StringNormalizer
        StringSplit Sub Sum SwiGLU Swish Tan Tanh TensorScatter TfIdfVectorizer ThresholdedRelu Tile
        TopK Transpose Trilu Unique Unpack Unsqueeze Upsample Where Xor
    """,
)
_CLASSICAL = by_op(
    {"LinearClassifier LinearRegressor": _linear},
    free="""
        ArrayFeatureExtractor Binarizer CastMap CategoryMapper DictVectorizer FeatureVectorizer
        Imputer LabelEncoder Normalizer OneHotEncoder Scaler TreeEnsemble TreeEnsembleClassifier
        TreeEnsembleRegressor ZipMap
    """,
)
_ONNX_RUNTIME = by_op(
    {
        "FusedConv NhwcConv NhwcFusedConv": _conv(1),
        "QLinearConv": _conv(3),
        "FusedGemm FusedMatMul DynamicQuantizeMatMul MatMulIntegerToFloat": _matmul(1),
        "MatMulInteger16 GemmFastGelu GemmFloat8": _matmul(1),
        "QGemm": _matmul(3),
        "MatMulNBits MatMulBnb4": _packed_matmul,
        "DynamicQuantizeLSTM": _recurrent,
        "Attention": _projecting_attention(4),
        "QAttention": _projecting_attention(8),
        "MultiHeadAttention": _attention(6, "num_heads", "num_heads"),
        "GroupQueryAttention": _group_query_attention,
    },
    free="""
        BiasAdd BiasDropout BiasGelu BiasSoftmax BiasSplitGelu DequantizeLinear
        EmbedLayerNormalization FastGelu GatherBlockQuantized Gelu GroupNorm
        QLinearAdd QLinearAveragePool QLinearConcat QLinearGlobalAveragePool QLinearLeakyRelu
        QLinearMul QLinearReduceMean QLinearSigmoid QLinearSoftmax QLinearWhere QuantizeLinear
        QuickGelu RotaryEmbedding SkipGroupNorm SkipLayerNormalization
        SkipSimplifiedLayerNormalization QEmbedLayerNormalization
    """,
)
FORMULAS = {
    "": _STANDARD,
    "ai.onnx": _STANDARD,
    "ai.onnx.ml": _CLASSICAL,
    "com.microsoft": _ONNX_RUNTIME,
}
"""By domain and then by op. An op that is not here has a cost that is not known."""
