//! Java, by the naming of protoc and grpc-java.

use crate::check;

#[test]
fn an_rpc_is_told_from_a_repositorys_method() {
    let source = r#"
package com.acme.app;

import com.example.memo.v1.*;
import static com.example.memo.v1.MemoServiceGrpc.getGetMemoMethod;

class Memos extends MemoServiceGrpc.MemoServiceImplBase {
  private final MemoRepository repository;
  private final MemoServiceGrpc.MemoServiceFutureStub peer;

  @Override
  public void getMemo(GetMemoRequest request, StreamObserver<Memo> observer) { // <- handler
    repository.getMemo(request.getName());
    peer.withDeadlineAfter(1, SECONDS).getMemo(request); // <- caller
    var stub = MemoServiceGrpc.newBlockingStub(channel);
    requests.forEach(stub::getMemo); // <- caller
    log(getGetMemoMethod()); // <- use
    log("""
        stub.getMemo(request)""");
  }
}

class Modern implements MemoServiceGrpc.AsyncService {
  public void getMemo(GetMemoRequest request, StreamObserver<Memo> observer) {} // <- handler
}

class Other implements ArchiveServiceGrpc.AsyncService {
  public void getMemo(GetMemoRequest request, StreamObserver<Memo> observer) {}
}

interface MemoRepository {
  Row getMemo(String name);
}
"#;
    check("MemoService.GetMemo", &[("app/Memos.java", source)]);
}

#[test]
fn a_field_is_followed_through_builders_and_lambdas() {
    let source = r#"
import com.example.memo.v1.Memo;

class Titles {
  String show(List<Memo> memos, Window window) {
    window.setDisplayTitle(window.getDisplayTitle());
    memos.stream().map(memo -> memo.getDisplayTitle()); // <- use
    memos.stream().map(Memo::getDisplayTitle); // <- use
    for (Window memo : windows) memo.getDisplayTitle();
    Memo.newBuilder()
        .setName("a")
        .setDisplayTitle("b") // <- use
        .build();
  }
}
"#;
    check("Memo.display_title", &[("Titles.java", source)]);
}

#[test]
fn a_case_belongs_to_what_its_switch_tests() {
    let source = r#"
import com.example.memo.v1.Memo;

class States {
  void show(Memo memo, Row row) {
    switch (memo.getState()) {
      case STATE_ACTIVE -> hide(); // <- use
    }
    switch (row.getState()) {
      case STATE_ACTIVE: hide();
    }
  }
}
"#;
    check("STATE_ACTIVE", &[("States.java", source)]);
}
