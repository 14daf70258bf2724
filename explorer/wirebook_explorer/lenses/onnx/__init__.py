"""Lenses for ONNX models and for the values in their test data."""

LENSES = {
    "model": "model_lens:ModelLens",
    "graph": "model_lens:GraphLens",
    "values": "values_lens:ValuesLens",
}
