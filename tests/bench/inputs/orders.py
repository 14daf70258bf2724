"""A delimited stream of a user's own messages, written by the official library."""

import random

from google.protobuf import descriptor_pool, message_factory, proto

from support.protos import protoc, write

_PROTO = """package shop;
enum State { NEW = 0; PAID = 1; SENT = 2; }
message Customer { string name = 1; string country = 2; }
message Item { string sku = 1; int32 count = 2; double price = 3; }
message Order {
  int64 id = 1; State state = 2; Customer customer = 3; repeated Item items = 4;
  double total = 5; int64 placed_ms = 6; string note = 7;
}"""
_COUNTRIES = ("DE", "FR", "JP", "NG", "PE", "US")


def write_orders(path, count):
    """A folder with `shop.proto`, `shop.protoset` and `orders.bin`. `id` counts from zero."""
    write(path, {"shop.proto": _PROTO})
    protoc(path / "shop.protoset", [path], ["shop.proto"])
    chance, order = random.Random(0), order_class(path)
    with (path / "orders.bin").open("wb") as file:
        for index in range(count):
            items = [
                {"sku": f"S{chance.randrange(5000)}", "count": 1 + n, "price": chance.random() * 90}
                for n in range(chance.randrange(1, 5))
            ]
            message = order(
                id=index,
                state=chance.randrange(3),
                customer={
                    "name": f"c{chance.randrange(10**5)}",
                    "country": chance.choice(_COUNTRIES),
                },
                items=items,
                total=sum(item["count"] * item["price"] for item in items),
                placed_ms=1_700_000_000_000 + chance.randrange(10**10),
                note="leave at the door" * (chance.random() < 0.1),
            )
            proto.serialize_length_prefixed(message, file)


def write_more_orders(path, orders, times):
    path.mkdir()
    for file in orders.files:
        (path / file.name).write_bytes(file.read_bytes() * (times if file.suffix == ".bin" else 1))


def order_class(folder):
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    [file] = FileDescriptorSet.FromString((folder / "shop.protoset").read_bytes()).file
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Order"))
