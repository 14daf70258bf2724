"""Which attribute of a node holds the data type of its first result.

A file holds no op definitions, and an attribute's name says little: `T` is the type of
ResizeBilinear's input and `dtype` that of a TensorArray's elements. So only the ops listed here are
given a type. A test compares the list with TensorFlow's own definitions.
"""

from __future__ import annotations

_OPS = {
    "T": """
        Abs Acos Acosh Add AddN AddV2 Asin Asinh Atan Atan2 Atanh AvgPool AvgPool3D BatchMatMul
        BatchMatMulV2 BatchToSpaceND BiasAdd BroadcastTo Ceil CheckNumerics ClipByValue Concat
        ConcatV2 Conv2D Conv2DBackpropInput Conv3D Conv3DBackpropInputV2 Cos Cosh Cumprod Cumsum
        DepthToSpace DepthwiseConv2dNative Div DivNoNan Einsum Elu EnsureShape Erf Exp ExpandDims
        Fill Floor FloorDiv FloorMod FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 Identity
        LeakyRelu Log Log1p LogSoftmax LRN MatMul Max Maximum MaxPool MaxPool3D MaxPoolV2 Mean Merge
        Min Minimum MirrorPad Mod Mul Neg OneHot OnesLike Pack Pad PadV2 Pow Prod RealDiv Reciprocal
        Relu Relu6 Reshape ResizeNearestNeighbor ReverseSequence ReverseV2 Round Rsqrt ScatterNd
        Select SelectV2 Selu Sigmoid Sign Sin Sinh Slice Snapshot Softmax Softplus Softsign
        SpaceToBatchND SpaceToDepth Split SplitV Sqrt Square SquaredDifference Squeeze StopGradient
        StridedSlice Sub Sum Tan Tanh Tile TopK TopKV2 Transpose Unpack ZerosLike _Arg
    """,
    "dtype": """
        Const Dequantize HostConst Placeholder PlaceholderV2 PlaceholderWithDefault
        RandomStandardNormal RandomUniform ReadVariableOp ResourceGather TensorArrayGatherV3
        TensorArrayReadV3 TruncatedNormal
    """,
    "DstT": "Cast",
    "Tparams": "Gather GatherNd GatherV2",
    "Tidx": "Range",
    "output_type": "ArgMax ArgMin",
    "output_dtype": "Multinomial",
    "out_type": """
        DecodeRaw ParseTensor QuantizedBiasAdd QuantizedConv2D QuantizedRelu QuantizedRelu6
        Requantize Shape ShapeN Size StringToNumber
    """,
}

RESULT_TYPE_ATTRIBUTES = {op: name for name, ops in _OPS.items() for op in ops.split()}
