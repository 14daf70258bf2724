"""The multiply-accumulates of each of TensorFlow's ops that is known."""

from __future__ import annotations

from math import prod

from wirebook_explorer.lenses.models.cost import products
from wirebook_explorer.lenses.models.cost.products import Formula, Operands, by_op


def _filtered(positions: int | None, filter: int | None, axes: int = -1) -> Formula:
    """A convolution or its gradient: each element of one tensor takes some `axes` of the filter.

    Both are given by their positions among the inputs, or as None for the result.
    """

    def count(node: Operands) -> int:
        each, kernel = (
            node.output() if at is None else node.input(at) for at in (positions, filter)
        )
        return prod(each) * prod(kernel[:axes])

    return count


def _matmul(*transposes: str) -> Formula:
    """`transposes` name the attribute that transposes each operand."""

    def count(node: Operands) -> int:
        flags = map(node.attribute, transposes)
        left, right = (
            products.transposed(node.input(at), flag and flag["b"]) for at, flag in enumerate(flags)
        )
        return products.matrix_product(left, right)

    return count


def _cell(input: int, *matrices: int) -> Formula:
    """Each row of the input, at each step, goes through these matrices."""
    return lambda node: prod(node.input(input)[:-1]) * sum(prod(node.input(at)) for at in matrices)


FORMULAS = by_op(
    {
        "Conv Conv2D Conv3D _FusedConv2D _FusedConv3D QuantizedConv2D": _filtered(None, 1),
        "QuantizedConv2DPerChannel": _filtered(None, 1),
        "FusedPadConv2D": _filtered(None, 2),
        "FusedResizeAndPadConv2D": _filtered(None, 3),
        "DepthwiseConv2dNative _FusedDepthwiseConv2dNative": _filtered(None, 1, -2),
        "FusedDepthwiseConv2dNative QuantizedDepthwiseConv2D": _filtered(None, 1, -2),
        "Conv2DBackpropInput Conv3DBackpropInputV2": _filtered(2, 1),
        "Conv2DBackpropFilter Conv3DBackpropFilterV2": _filtered(2, None),
        "DepthwiseConv2dNativeBackpropInput": _filtered(2, 1, -2),
        "DepthwiseConv2dNativeBackpropFilter": _filtered(2, None, -2),
        "MatMul _FusedMatMul SparseMatMul QuantizedMatMul": _matmul("transpose_a", "transpose_b"),
        "BatchMatMul BatchMatMulV2 BatchMatMulV3": _matmul("adj_x", "adj_y"),
        "UniformQuantizedDot UniformQuantizedDotHybrid": _matmul("", ""),
        "Einsum XlaEinsum": products.einsum,
        "LSTMBlockCell": _cell(0, 3),
        "BlockLSTM BlockLSTMV2": _cell(1, 4),
        "GRUBlockCell": _cell(0, 2, 3),
    },
    free="""
        Abs Acos Acosh Add AddN AddV2 All Any ApplyAdam ApplyGradientDescent ApplyMomentum ArgMax
        ArgMin AsString Asin Asinh Assert Assign AssignAdd AssignAddVariableOp AssignSub
        AssignSubVariableOp AssignVariableOp Atan Atan2 Atanh AvgPool AvgPool3D AvgPoolGrad
        BatchNormWithGlobalNormalization BatchToSpaceND BiasAdd BiasAddGrad Bincount Bitcast
        BitwiseAnd BitwiseOr BitwiseXor BroadcastArgs BroadcastGradientArgs BroadcastTo Bucketize
        Case Cast Ceil CheckNumerics ClipByValue CombinedNonMaxSuppression Concat ConcatOffset
        ConcatV2 Const Cos Cosh CropAndResize Cumprod Cumsum DecodeBase64 DecodeBmp DecodeGif
        DecodeImage DecodeJpeg DecodePng DecodeRaw DepthToSpace Dequantize DisableCopyOnRead Div
        DivNoNan DynamicPartition DynamicStitch Elu EnsureShape Enter Equal Erf Erfc Exit Exp
        ExpandDims Expm1 ExtractImagePatches FIFOQueueV2 FakeQuantWithMinMaxArgs
        FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel Fill Floor FloorDiv FloorMod
        FusedBatchNorm FusedBatchNormGrad FusedBatchNormGradV3 FusedBatchNormV2 FusedBatchNormV3
        Gather GatherNd GatherV2 Greater GreaterEqual HashTableV2 HistogramSummary HostConst
        Identity IdentityN If InTopKV2 InitializeTableFromTextFileV2 InitializeTableV2 Inv
        InvertPermutation IsFinite IsInf IsNan IsVariableInitialized IteratorGetNext IteratorV2
        L2Loss LRN LeakyRelu Less LessEqual LinSpace ListDiff Log Log1p LogSoftmax LogicalAnd
        LogicalNot LogicalOr LookupTableFindV2 LookupTableImportV2 LookupTableSizeV2 LoopCond
        LowerBound MatrixBandPart MatrixDiagV3 Max MaxPool MaxPool3D MaxPoolGrad MaxPoolV2
        MaxPoolWithArgmax Maximum Mean Merge MergeSummary MergeV2Checkpoints Min Minimum MirrorPad
        Mod Mul MulNoNan Multinomial Neg NextIteration NoOp NonMaxSuppressionV2 NonMaxSuppressionV3
        NonMaxSuppressionV4 NonMaxSuppressionV5 NotEqual OneHot OnesLike Pack Pad PadV2 ParseExample
        ParseExampleV2 PartitionedCall Placeholder PlaceholderV2 PlaceholderWithDefault Pow Prelu
        PreventGradient Prod QuantizeAndDequantizeV2 QuantizeAndDequantizeV4 QuantizeV2 QuantizedAdd
        QuantizedAvgPool QuantizedBiasAdd QuantizedConcat QuantizedMaxPool QuantizedMul
        QuantizedRelu QuantizedRelu6 QuantizedReshape QueueCloseV2 QueueDequeueManyV2 QueueDequeueV2
        QueueEnqueueManyV2 QueueEnqueueV2 QueueSizeV2 RaggedTensorToTensor RandomShuffle
        RandomStandardNormal RandomUniform RandomUniformInt Range Rank ReadVariableOp RealDiv
        Reciprocal ReduceJoin RefEnter RefSwitch Relu Relu6 Relu6Grad ReluGrad RequantizationRange
        Requantize Reshape ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor
        ResourceApplyAdam ResourceApplyGradientDescent ResourceGather ResourceGatherNd
        ResourceScatterAdd Restore RestoreSlice RestoreV2 ReverseSequence ReverseV2 Rint Roll Round
        Rsqrt Save SaveSlices SaveV2 ScalarSummary ScatterAdd ScatterNd ScatterUpdate SegmentMax
        SegmentMean SegmentSum Select SelectV2 Selu Shape ShapeN ShardedFilename Sigmoid SigmoidGrad
        Sign Sin Sinh Size Slice Snapshot Softmax SoftmaxCrossEntropyWithLogits Softplus Softsign
        SpaceToBatchND SpaceToDepth SparseFillEmptyRows SparseReshape SparseSegmentMean
        SparseSegmentSum SparseSoftmaxCrossEntropyWithLogits SparseToDense Split SplitV Sqrt Square
        SquaredDifference Squeeze StatefulPartitionedCall StatelessCase StatelessIf
        StatelessRandomGetKeyCounter StatelessRandomNormalV2 StatelessRandomUniformV2
        StatelessTruncatedNormalV2 StatelessWhile StaticRegexFullMatch StaticRegexReplace
        StopGradient StridedSlice StridedSliceGrad StringJoin StringLower StringSplitV2
        StringToHashBucketFast StringToNumber Sub Substr Sum Switch Tan Tanh TanhGrad
        TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3 TensorArraySizeV3 TensorArrayV3
        TensorArrayWriteV3 TensorListFromTensor TensorListGetItem TensorListReserve
        TensorListSetItem TensorListStack TensorScatterAdd TensorScatterUpdate Tile TopK TopKV2
        Transpose TruncateDiv TruncatedNormal Unique Unpack UnsortedSegmentMax UnsortedSegmentSum
        UpperBound VarHandleOp VarIsInitializedOp Variable VariableShape VariableV2 Where While
        Xdivy Xlogy ZerosLike _Arg _Retval
    """,
)
"""An op that is not here has a cost that is not known."""
