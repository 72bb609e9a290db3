//! Kotlin, by the naming of protoc, grpc-kotlin and connect-kotlin.

use crate::check;

#[test]
fn an_rpc_has_coroutine_handlers_and_callers() {
    let source = r#"
package com.acme.app

import com.example.memo.v1.GetMemoRequest
import com.example.memo.v1.Memo
import com.example.memo.v1.MemoServiceClient
import com.example.memo.v1.MemoServiceGrpcKt
import com.example.memo.v1.MemoServiceGrpcKt.MemoServiceCoroutineStub as Stub

class Memos(private val dao: MemoDao, channel: Channel) :
    MemoServiceGrpcKt.MemoServiceCoroutineImplBase() {
    private val peer by lazy { Stub(channel) }

    override suspend fun getMemo(request: GetMemoRequest): Memo { // <- handler
        dao.getMemo(request.name)
        /* /* nested */ peer.getMemo(request) */
        return peer.getMemo(request) // <- caller
    }
}

val fake = object : MemoServiceGrpcKt.MemoServiceCoroutineImplBase() {
    override suspend fun getMemo(request: GetMemoRequest) = TODO() // <- handler
}

class Model @Inject constructor(private val api: MemoServiceClient) {
    suspend fun load() = api.getMemo(request) // <- caller
    fun loadNow() = "${api.getMemoBlocking(request).execute()}" // <- caller
}

interface MemoDao {
    suspend fun getMemo(name: String): Row
}
"#;
    check("MemoService.GetMemo", &[("app/Memos.kt", source)]);
}

#[test]
fn a_field_needs_no_receiver_in_a_builder_or_an_extension() {
    let source = r#"
import com.example.memo.v1.Memo
import com.example.memo.v1.copy
import com.example.memo.v1.memo

data class Row(val displayTitle: String)

fun Memo.toRow() = Row(
    displayTitle =
        displayTitle, // <- use
)

fun convert(row: Row, memos: List<Memo>): Memo {
    val made = memo {
        displayTitle = "a" // <- use
        name = row.displayTitle
    }
    made.copy { clearDisplayTitle() } // <- use
    row.copy(displayTitle = "b")
    with(row) { println(displayTitle) }
    memos.map { it.displayTitle } // <- use
    Memo.newBuilder().apply { displayTitle = "c" } // <- use
    window { displayTitle = "d" }
}
"#;
    check("Memo.display_title", &[("Convert.kt", source)]);
}

#[test]
fn a_message_is_followed_through_lists_flows_and_coroutines() {
    let source = r#"
package com.acme.app

import com.example.memo.v1.*

fun memo(title: String): Memo = memo {
    name = title // <- use
}

suspend fun show(client: MemoServiceClient, all: List<Memo>, users: List<User>) {
    val one = withContext(Dispatchers.IO) { client.getMemo(request) }
    println(one.name) // <- use
    val user = withContext(Dispatchers.IO) { users.first() }
    println(user.name)
    for (each in listOf(one)) println(each.name) // <- use
    all.asFlow().filter { it.name == "a" } // <- use
    for (each in client.watch().responseChannel()) println(each.name) // <- use
}
"#;
    check("Memo.name", &[("Show.kt", source)]);
}
