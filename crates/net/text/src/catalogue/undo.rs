//! The numbers and old values of edits, and why one is not undone.

use crate::entry::entries;

entries! {
    numbered_edit(edit: Text, number): "{edit} (edit {number})", "{edit} [変更 {number}]";
    edit_with_old_values(edit: Text, number, old: Text):
        "{edit} (edit {number}; before: {old})",
        "{edit} [変更 {number}、変更前: {old}]";
    irreversible_edit(edit: Text, number):
        "{edit} (edit {number}, which cannot be undone)",
        "{edit} [変更 {number}、取り消し不可]";
    old_value(field: Text, value): "{field} `{value}`", "{field} `{value}`";
    old_value_empty(field: Text): "no {field}", "{field} なし";
    a_window(): "maintenance", "メンテナンス";
    a_rule(): "rule", "ルール";
    import_command(): "the import command", "import コマンド";
    undid_edit(number, edit: Text): "undid edit {number} ({edit})", "変更 {number} ({edit}) を取り消し";
    redid_edit(number, edit: Text): "redid edit {number} ({edit})", "変更 {number} ({edit}) をやり直し";
    edit_in_brief(number, edit: Text, caller: Text):
        "edit {number} ({edit}, by {caller})",
        "変更 {number} ({edit}、操作元: {caller})";
    edit_on_node(node, edit: Text): "{node}: {edit}", "{node}: {edit}";
    no_such_edit(number, latest):
        "there is no edit {number}; the latest is {latest}",
        "変更 {number} はありません。最新の変更は {latest} です";
    no_edits(): "nothing was edited in the last 30 days", "過去 30 日間に変更はありません";
    edit_expired(number):
        "edit {number} is more than 30 days old, and can no longer be undone",
        "変更 {number} は 30 日より前のものなので、もう取り消せません";
    no_own_edit(caller: Text):
        "{caller} has no edit of the last 30 days left to undo",
        "{caller} による過去 30 日間の変更で、取り消せるものはありません";
    latest_edit_is(edit: Text):
        "the latest of anyone is {edit}",
        "最新の変更は{edit} です",
        for_tools "the latest of anyone is {edit}; to undo another's edit, give its number as `edit`";
    edit_is_irreversible(edit: Text): "{edit} cannot be undone", "{edit} は取り消せません";
    earlier_edit_is(edit: Text):
        "nothing was changed; the one before it is {edit}",
        "何も変更していません。その前の変更は{edit} です",
        for_tools "nothing was changed. Your last that can be is {edit}; to undo that one, give its number as `edit`";
    edit_already_undone(number, by):
        "edit {number} is already undone, by edit {by}",
        "変更 {number} は、変更 {by} ですでに取り消されています";
    edit_overtaken(number, later: Text):
        "undoing edit {number} would overwrite the later {later}; undo that one first",
        "変更 {number} を取り消すと、その後の{later} を上書きしてしまいます。先にそちらを取り消してください";
    edit_of_lost_copy(number):
        "edit {number} is of a polling that its node no longer gets from a tag; it can be undone once the node has that polling again",
        "変更 {number} の対象は、タグから付与されなくなったポーリングです。ノードにそのポーリングが戻れば取り消せます";
    edit_name_taken(number, name):
        "undoing edit {number} needs the name `{name}`, which another device has now; rename that one first",
        "変更 {number} の取り消しには名前 `{name}` が必要ですが、今は別の機器が使っています。先にその名前を変えてください";
    name_taken_by_edit(later: Text):
        "it took the name in {later}",
        "その名前は{later} で付けられました";
    edit_of_another(number):
        "edit {number} is another's, and only an admin may undo it",
        "変更 {number} は他の人によるものなので、admin だけが取り消せます";
    edit_of_devices(number):
        "edit {number} changed devices, so only an admin may undo it",
        "変更 {number} は機器を変更したものなので、admin だけが取り消せます";
    undo_changed_nothing(number):
        "edit {number} had changed nothing",
        "変更 {number} では何も変わっていませんでした";
    links_wait_for_edit(count, number):
        "{count} {count|link|links} will come back with the device that edit {number} removed",
        "リンク {count} 本は、変更 {number} で削除された機器とともに戻ります";
    removed_hosts_left_out(hosts: Text):
        "left out, since they were removed in the last 30 days: {hosts}; to watch one again, undo its removal or add it by hand",
        "過去 30 日間に削除されたため追加しませんでした: {hosts}。再び監視するには、削除を取り消すか手動で追加してください";
    removed_host(name, host, number): "{name} ({host}, edit {number})", "{name} ({host}、変更 {number})";
    devices_removed(count, names: Text):
        "removed {count} {count|device|devices}: {names}",
        "機器 {count} 台を削除: {names}";
    component_returned(component: Text): "{component} is watched again", "{component} の監視を再開";
    called_from(caller: Text, monitor): "{caller} at {monitor}", "{monitor} の {caller}";
    record_unreadable(): "the record of an edit cannot be read", "変更の記録を読み取れません";
}
