"""TFRecord: each payload between a checksummed length and a checksum of its own.

`header` lays out a frame, `stream` reads frames one by one or, through `bulk`, thousands at once,
and `damage` explains the bytes between two good ones.
"""

from wirebook_explorer.framing.tfrecord.stream import TFRecord, TFRecordStream, frame

__all__ = ["TFRecord", "TFRecordStream", "frame"]
