version: v2
plugins:
  - remote: buf.build/protocolbuffers/go
    out: gen
  - remote: buf.build/grpc/go
    out: gen
  - remote: buf.build/connectrpc/go
    out: gen
