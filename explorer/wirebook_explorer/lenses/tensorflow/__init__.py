"""Lenses for what TensorFlow and TensorBoard write."""

LENSES = {
    "graph": "graph_lens:GraphLens",
    "metagraph": "graph_lens:MetaGraphLens",
    "saved-model": "graph_lens:SavedModelLens",
    "tensor": "tensor_lens:TensorLens",
    "fingerprint": "companion_lenses:FingerprintLens",
    "debug-info": "companion_lenses:DebugInfoLens",
    "keras-metadata": "companion_lenses:KerasMetadataLens",
    "checkpoint": "checkpoint.lens:CheckpointLens",
    "examples": "examples.lens:ExamplesLens",
    "events": "events.lens:EventsLens",
}
