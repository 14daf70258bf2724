"""An S3 server on loopback, which counts what it sends and can be made to misbehave."""

import logging
import os
import socket
import threading
from contextlib import contextmanager

NAME = "wirebook-tests"


def environment(endpoint):
    """Made-up credentials, and nothing that would make a client look for others."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "FSSPEC_S3_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up-too",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


class Bucket:
    """`meddle`, if set, is given each request for an object's bytes and its `Response`."""

    def __init__(self):
        from moto.server import DomainDispatcherApplication, create_backend_app
        from werkzeug.serving import make_server

        self.sent, self.meddle = [], None
        self._moto = DomainDispatcherApplication(lambda _: create_backend_app("s3"))
        self.server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.endpoint = f"http://127.0.0.1:{self.server.port}"

    def put(self, files):
        for key, data in files.items():
            self.client.put_object(Bucket=NAME, Key=key, Body=data, ACL="public-read")

    def put_folder(self, folder, prefix):
        files = (path for path in folder.rglob("*") if path.is_file())
        self.put({f"{prefix}/{p.relative_to(folder).as_posix()}": p.read_bytes() for p in files})

    def url(self, key):
        return f"s3://{NAME}/{key}"

    def _answer(self, request, start_response):
        from werkzeug.wrappers import Response

        response = Response.from_app(self._moto, request, buffered=True)
        if request["REQUEST_METHOD"] == "GET" and "HTTP_RANGE" in request:
            response = (self.meddle and self.meddle(request, response)) or response
            self.sent.append(int(response.headers.get("Content-Length", 0)))
        return response(request, start_response)


def dropped(request, response):
    """The connection ends half-way through the body."""
    data = response.get_data()

    def half():
        yield data[: len(data) // 2]
        request["werkzeug.socket"].shutdown(socket.SHUT_RDWR)

    response.response = half()


@contextmanager
def serving_a_bucket():
    """Meanwhile this process and its children reach no other endpoint."""
    from unittest.mock import patch

    import boto3
    import s3fs
    from moto.s3.models import s3_backends

    s3_backends.reset()  # Its objects belong to the process, and outlast a server.
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    bucket = Bucket()
    threading.Thread(target=bucket.server.serve_forever, daemon=True).start()
    try:
        with patch.dict(os.environ, environment(bucket.endpoint)):
            s3fs.S3FileSystem.clear_instance_cache()
            bucket.client = boto3.client("s3", endpoint_url=bucket.endpoint)
            bucket.client.create_bucket(Bucket=NAME)
            yield bucket
    finally:
        bucket.server.shutdown()
