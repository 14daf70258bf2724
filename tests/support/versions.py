"""Two versions of a shop's schemas, between which there is every kind of change."""

OLD = """\
syntax = "proto3";
package shop;

// One purchase.
message Order {
  string id = 1;  // Printed on the receipt.
  string fax = 2;  // Where the receipt was sent. (-- Ask Finance. --)
  int32 count = 3;  // How many items.
  int32 total = 4;  // In pence.
  State state = 5;
  Buyer buyer = 6;
}

// Money off, printed on paper.
message Coupon {
  string code = 1;
}

// Who pays.
message Buyer {
  string name = 1;
}

enum State {
  OPEN = 0;
  LOST = 1;  // Nobody knows where it is.
  SENT = 2;
}

service Till {
  rpc Pay(Order) returns (Order);
  rpc Void(Buyer) returns (Order);  // Forgets an order.
}
"""
NEW = """\
syntax = "proto3";
package shop;

// One purchase.
message Order {
  string id = 1;  // Printed on the receipt.
  int32 quantity = 3;  // How many items.
  int64 total = 4;  // In pence.
  State state = 5;
  Customer buyer = 6;
  bool gift = 7;  // Whether to wrap it.
}

// Who pays.
message Customer {
  string name = 1;
}

// Money given back.
message Refund {
  string reason = 1;
}

enum State {
  OPEN = 0;
  SHIPPED = 2;
}

service Till {
  rpc Settle(Order) returns (Order);
}
"""
HEADER = 'syntax = "proto3";\npackage shop;\n'
FILES = {
    "v1/shop.proto": OLD,
    "v1/stock.proto": f"{HEADER}message Shelf {{ int32 row = 1; }}",
    "v1/telex.proto": f"{HEADER}enum Telex {{ OFF = 0; }}",
    "v2/shop.proto": NEW,
    "v2/warehouse.proto": f"{HEADER}message Shelf {{ int32 row = 1; }}",
}
