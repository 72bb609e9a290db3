use crate::check;

const APPLICATION: &[(&str, &str)] = &[
    ("app/api/__init__.py", "from memo.v1.memo_pb2 import *\n"),
    (
        "app/base.py",
        r#"from memo.v1 import memo_pb2_grpc as rpc

class Base(rpc.MemoServiceServicer):  # <- handler MemoService
    def __init__(self, channel, store):
        self.store = store
        self.upstream = None
        self.upstream = rpc.MemoServiceStub(channel)  # <- caller MemoService
        self.archive = rpc.ArchiveServiceStub(channel)
"#,
    ),
    (
        "app/server.py",
        r#""""Serves /memo.v1.MemoService/GetMemo."""
from . import api
from .base import Base
from .models import Memo
from memo.v1.memo_connect import MemoService, MemoServiceClient
from memo.v1.memo_pb2 import (
    Memo as WireMemo,
    STATE_ACTIVE,
)

class Server(Base):
    async def GetMemo(self, request, context):  # <- handler MemoService.GetMemo
        row = self.store.GetMemo(request.name)  # <- use GetMemoRequest.name
        self.archive.GetMemo(request)
        memo = await self.upstream.GetMemo(  # <- caller MemoService.GetMemo
            api.GetMemoRequest(name=row.name)  # <- use GetMemoRequest.name
        )
        print(f"{memo.name!r:#>9}")  # <- use Memo.name
        print([tag.name for tag in memo.tags], Memo(name="x").name)  # <- use Tag.name
        memo.tags.add(name="x")  # <- use Tag.name
        if memo.HasField("link"):  # <- use Memo.link
            return WireMemo(  # <- use memo.v1.Memo
                name="x",  # <- use Memo.name
                state=STATE_ACTIVE,  # <- use STATE_ACTIVE
            )

class Connected(MemoService):  # <- handler MemoService
    async def get_memo(self, request, ctx):  # <- handler MemoService.GetMemo
        async with MemoServiceClient("http://localhost") as client:  # <- caller MemoService
            return await client.get_memo(request)  # <- caller MemoService.GetMemo

def title(memo: "api.Memo", row: Memo):  # <- use memo.v1.Memo
    print(row.name)
    other = memo
    other = load()
    print(other.name)
    return memo.name  # <- use Memo.name
"#,
    ),
    (
        "app/models.py",
        r#"class Memo:
    name: str

class Store:
    def get_memo(self, name):
        return Memo(name=name)
"#,
    ),
];

#[test]
fn a_servicer_and_a_stub_are_followed_through_a_base_class() {
    check("MemoService.GetMemo", APPLICATION);
    check("MemoService", APPLICATION);
}

#[test]
fn a_field_is_found_without_annotations() {
    for field in ["GetMemoRequest.name", "Memo.name", "Tag.name", "Memo.link"] {
        check(field, APPLICATION);
    }
}

#[test]
fn a_message_is_found_under_an_alias_and_not_as_a_model() {
    check("memo.v1.Memo", APPLICATION);
    check("STATE_ACTIVE", APPLICATION);
}

#[test]
fn a_wrapped_stub_is_followed_through_a_helper() {
    let text = r"from memo.v1 import memo_pb2
from wrappers import Wrapped

async def f(stub: Wrapped):
    async for it in retry(stub.Watch, memo_pb2.GetMemoRequest()):  # <- caller Watch
        print(it.name)  # <- use Memo.name
";
    check("Watch", &[("a.py", text)]);
    check("Memo.name", &[("a.py", text)]);
}

#[test]
fn a_module_that_is_loaded_at_run_time_is_known() {
    let text = r#"if TYPE_CHECKING:
    from memo.v1 import memo_pb2 as wire
else:
    wire, services = load()

def f(self):
    wire.Memo(name="x")  # <- use Memo.name <- use memo.v1.Memo
    self._pb.Memo()  # <- use memo.v1.Memo
    self.models.Memo()
    services.MemoServiceStub(channel)  # <- caller MemoService
    call(f"/memo.{version}.MemoService/Watch")  # <- use Watch
"#;
    for name in ["Memo.name", "memo.v1.Memo", "MemoService", "Watch"] {
        check(name, &[("a.py", text)]);
    }
}
