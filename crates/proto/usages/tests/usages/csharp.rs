//! C#, by the naming of Grpc.Tools.

use crate::check;

#[test]
fn an_rpc_is_told_from_a_repositorys_method() {
    let source = r#"
using Memo.V1;

namespace Acme.App;

#region The user's memos
public class Memos(IMemoRepository repository, MemoService.MemoServiceClient peer)
    : MemoService.MemoServiceBase
{
    public override async Task<Memo> GetMemo(GetMemoRequest request, ServerCallContext context) // <- handler
    {
        await repository.GetMemoAsync(request.Name);
        Log(@"C:\", "peer.GetMemo(request)");
        using var call = peer.GetMemoAsync(request); // <- caller
        return new MemoService.MemoServiceClient(channel).GetMemo(request); // <- caller
    }
}
#endregion

public interface IMemoRepository
{
    Task<Row> GetMemoAsync(string name);
}
"#;
    check("MemoService.GetMemo", &[("App/Memos.cs", source)]);
}

#[test]
fn a_field_is_found_in_initializers_and_through_a_global_using() {
    let source = r#"
namespace Shop.Web;

class Titles
{
    Memo Show(IEnumerable<Memo> memos, Window? window)
    {
        var made = new Memo { DisplayTitle = "a" }; // <- use
        Memo other = new() { DisplayTitle = "b" }; // <- use
        var row = new Row { DisplayTitle = window?.DisplayTitle };
        memos.Select(it => $"{it.DisplayTitle}"); // <- use
    }
}
"#;
    let usings = "global using Memo.V1;";
    let files = [("Web/Pages/Titles.cs", source), ("Web/Usings.cs", usings)];
    check("Memo.display_title", &files);
}

#[test]
fn a_value_loses_its_enums_name() {
    let source = r#"
using Memo.V1;

class States
{
    object generated = State.Active; // <- use
    object own = RowState.Active;
}
"#;
    check("STATE_ACTIVE", &[("States.cs", source)]);
}

#[test]
fn a_nested_type_is_reached_through_types() {
    let source = r#"
using Memo.V1;

class Tags
{
    object tag = new Memo.Types.Tag { Name = "a" }; // <- use Memo.Tag <- use Memo.Tag.name
    object memo = new Memo { Name = "a", Link = { Name = "b" } }; // <- use Memo.Tag.name
    object other = new Memo { Name = "a" };
    bool IsText(Memo memo) => memo.BodyCase == Memo.BodyOneofCase.Text; // <- use Memo.text
}
"#;
    for name in ["Memo.Tag", "Memo.Tag.name", "Memo.text"] {
        check(name, &[("Tags.cs", source)]);
    }
}

#[test]
fn the_own_namespace_hides_a_using() {
    let model = "namespace Shop.Model;\nclass ArchiveRequest { }\n";
    let source = r#"
using Shop.Model;
namespace Memo.V1;

class Requests
{
    object request = new ArchiveRequest(); // <- use
}
"#;
    let files = [
        ("Model/ArchiveRequest.cs", model),
        ("Rpc/Requests.cs", source),
    ];
    check("ArchiveRequest", &files);
}

#[test]
fn a_property_may_have_the_name_of_its_type() {
    let source = r#"
using Memo.V1;

class Job
{
    public ArchiveRequest ArchiveRequest { get; set; }
    string Title() => ArchiveRequest.Name; // <- use
}
"#;
    check("ArchiveRequest.name", &[("Job.cs", source)]);
}

#[test]
fn a_client_is_registered_and_injected() {
    let source = r#"
using Memo.V1;
using static Memo.V1.MemoService;

services.AddGrpcClient<MemoServiceClient>(); // <- caller MemoService
var made = factory.CreateClient<MemoService.MemoServiceClient>("memos"); // <- caller MemoService

class Relay(MemoServiceClient next) : MemoServiceBase // <- handler MemoService
{
    public override Task<Memo> GetMemo(GetMemoRequest request, ServerCallContext context) // <- handler MemoService.GetMemo
        => next.GetMemoAsync(request).ResponseAsync; // <- caller MemoService.GetMemo

    void Warm() { GetMemo(new(), null); } // <- caller MemoService.GetMemo
}
"#;
    for name in ["MemoService", "MemoService.GetMemo"] {
        check(name, &[("Program.cs", source)]);
    }
}
