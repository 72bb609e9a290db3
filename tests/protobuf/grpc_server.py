"""A grpcio server for any schema, with reflection.

As a program it takes a descriptor set, prints its address, and answers every unary RPC with an
empty message until its input ends.
"""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_reflection.v1alpha import reflection, reflection_pb2

HANDLERS = {
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
    (True, True): grpc.stream_stream_rpc_method_handler,
}


class Schema:
    def __init__(self, descriptors: descriptor_pb2.FileDescriptorSet):
        self.pool = descriptor_pool.DescriptorPool()
        for file in descriptors.file:
            self.pool.Add(file)
        self.services = [
            f"{file.package}.{service.name}".lstrip(".")
            for file in descriptors.file
            for service in file.service
        ]

    def message(self, name: str):
        return message_factory.GetMessageClass(self.pool.FindMessageTypeByName(name))

    def handlers(self, service: str, implementation) -> dict:
        def handler(method):
            run = getattr(implementation, method.name, lambda request, context: b"")
            return HANDLERS[method.client_streaming, method.server_streaming](
                run,
                self.message(method.input_type.full_name).FromString,
                lambda reply: reply if isinstance(reply, bytes) else reply.SerializeToString(),
            )

        return {it.name: handler(it) for it in self.pool.FindServiceByName(service).methods}


@contextmanager
def grpc_server(
    schema: Schema,
    implementation=None,
    *,
    services: Sequence[str] | None = None,
    versions: Sequence[str] = ("v1alpha",),
    reflect=lambda honest: honest,
    credentials=None,
    compression=None,
) -> Iterator[str]:
    """Yields the address. `reflect` may wrap the handler of reflection."""
    server = grpc.server(ThreadPoolExecutor(8), compression=compression)
    services = schema.services if services is None else services
    table = {name: schema.handlers(name, implementation) for name in services}
    # The two versions have the same messages, so one servicer does for both.
    names = [f"grpc.reflection.{version}.ServerReflection" for version in versions]
    listed = [*services, *names, "grpc.health.v1.Health"]
    info = grpc.stream_stream_rpc_method_handler(
        reflect(reflection.ReflectionServicer(listed, schema.pool).ServerReflectionInfo),
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    table |= {name: {"ServerReflectionInfo": info} for name in names}
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(*entry) for entry in table.items()]
    )
    if credentials:
        port = server.add_secure_port("127.0.0.1:0", credentials)
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(None).wait()


if __name__ == "__main__":
    descriptors = descriptor_pb2.FileDescriptorSet.FromString(Path(sys.argv[1]).read_bytes())
    with grpc_server(Schema(descriptors)) as address:
        print(address, flush=True)
        sys.stdin.read()
