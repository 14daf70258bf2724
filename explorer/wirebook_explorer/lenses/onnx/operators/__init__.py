"""What ONNX's operators take and do, for a node's detail and for the site's operator reference."""

LOADED_ON_DEMAND = True
