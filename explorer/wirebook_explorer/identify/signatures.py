"""Files that are not protobuf at all, named so that their owner knows what to do next."""

from __future__ import annotations

import re

from wirebook_explorer.core.wording import byte_size, shortened

_OWN_TOOL = "Open it with the program that wrote it."
_UNPACK = "Unpack it, and open what is inside."
_OPEN_IT = "Open it by itself to see what it holds."
_BINARY = (
    (rb"\x89HDF\r?\n", "an HDF5 file, such as Keras's .h5 weights", "Open it with h5py."),
    (rb"PK(\x03\x04|\x05\x06)", "a zip archive, as .keras, .pt and .npz files are", _OPEN_IT),
    (rb"....TFL3", "a TFLite model, which is a FlatBuffer", _OWN_TOOL),
    (rb"....ORTM", "an .ort model, which is a FlatBuffer", _OWN_TOOL),
    (rb'....\0\0\0\0\{\s*["}]', "a safetensors file", _OWN_TOOL),
    (rb"GGUF", "a GGUF model", _OWN_TOOL),
    (
        rb"\x80[\x02\x03][]})(cX\x8a]|\x80[\x04\x05][\x95\x8c]|\x80[\x04\x05][]})]\x94|\([dl]p0\n",
        "a Python pickle",
        "Loading one runs code, so open it only if you trust its source.",
    ),
    (rb"\x93NUMPY", "a NumPy .npy array", "Open it with numpy.load."),
    (rb"PAR1\x15", "a Parquet table", _OWN_TOOL),
    (rb"SQLite format 3\0", "an SQLite database", _OWN_TOOL),
    (rb"\x89PNG\r?\n", "a PNG image", _OWN_TOOL),
    (rb"\xff\xd8\xff[\xdb\xe0-\xef]", "a JPEG image", _OWN_TOOL),
    (rb"GIF8[79]a", "a GIF image", _OWN_TOOL),
    (rb"%PDF-", "a PDF document", _OWN_TOOL),
    (rb"\x7fELF", "a program or shared library", _OWN_TOOL),
    (rb"\x04\x22\x4d\x18", "LZ4-compressed data", _UNPACK),
    (rb"\xfd7zXZ\0", "xz-compressed data", _UNPACK),
    (rb"BZh[1-9]1AY", "bzip2-compressed data", _UNPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
    (rb".{257}ustar(\x0000|  \0)", "a tar archive", _OPEN_IT),
    (rb"\0\x05\x16\x07\0\x02", "macOS metadata for the file of the same name", "Open that file."),
)
_DOWNLOAD = "The download probably saved a page about the file; fetch the raw file instead."
_FAILED = "The download probably failed; check its address and your access, and fetch it again."
_ERROR_WORDS = re.compile(
    r"error|not found|denied|forbidden|unauthori[sz]ed|invalid username|restricted|expired", re.I
)


def binary_signature(head: bytes) -> str | None:
    """Whole sentences, or None."""
    if re.match(rb"\0\0..\n\tOSMHeader", head, re.DOTALL):
        return (
            "This is an OpenStreetMap PBF file: protobuf headers behind 32-bit lengths, each "
            "followed by a compressed block of its own size. Open it with osmium."
        )
    for pattern, name, advice in _BINARY:
        if re.match(pattern, head, re.DOTALL):
            return f"This is {name}, not protobuf. {advice}"
    return None


def text_signature(text: str) -> str | None:
    head = text[:2048].lstrip()
    if re.match(r"version https://(git-lfs|hawser)", head):
        size = re.search(r"^size (\d{1,20})", head, re.MULTILINE)
        what = f"a file of {int(size[1]):,} bytes ({byte_size(int(size[1]))})" if size else "a file"
        return f"This is a Git LFS pointer to {what}, not the file itself. Run `git lfs pull`."
    if re.match(r"(\.\./)*(\.git|)/annex/objects/", head):
        return "This is a git-annex pointer, not the file itself. Run `git annex get`."
    if head.startswith("<") and re.search(r"<(!doctype html|html|head|body)\b", head, re.I):
        return f"This is an HTML web page, not protobuf. {_DOWNLOAD}"
    if re.match(r"<\?xml|<\w+>", head):
        return _reply_or("XML", text)
    if re.match(r'\{\s*["}]|\[\s*(\{|\[|\]|"\w+"\s*[,\]]|-?\d+\.\d)', head):
        return f"{_reply_or('JSON', text)} If it is ProtoJSON, name its message."
    if re.match(r"HTTP/\d", head):
        return f"This is an HTTP reply saved with its headers. {_FAILED}"
    if re.search(r"^(syntax|edition)\s*=\s*[\"']", head, re.MULTILINE):
        return "This is a .proto schema, not a message. Use `wirebook build` to document it."
    return None


def plain_text(text: str) -> str:
    """For text that nothing else claims."""
    if not text.strip():
        return "The file is empty but for white space."
    return _reply_or("plain text", text)


def _reply_or(kind: str, text: str) -> str:
    quote = shortened(" ".join(text[:400].split()), 100)
    if len(text) < 2048 and _ERROR_WORDS.search(text):
        return f"This is an error reply in {kind}, not protobuf: “{quote}”. {_FAILED}"
    return f"This is {kind}, not protobuf. It starts “{shortened(quote, 60)}”."
