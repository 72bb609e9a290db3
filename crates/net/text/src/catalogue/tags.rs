//! Tags, what follows them, and the notes on an edit of devices or pollings.

use crate::entry::entries;

entries! {
    give_tag(most):
        "give a tag of 1 to {most} characters, with no comma, semicolon or bar",
        "タグは 1〜{most} 文字で指定してください (読点、カンマ、セミコロン、縦線は使えません)";
    too_many_tags(most):
        "a device can have at most {most} tags",
        "1 台に付けられるタグは {most} 個までです";
    nobody_has_tag(tag): "no device has the tag `{tag}`", "タグ `{tag}` の付いた機器はありません";
    lacks_tag(node, tag): "{node} does not have the tag `{tag}`", "{node} にタグ `{tag}` は付いていません";
    role_is_learnt():
        "a role is learnt by SNMP, and can also be given as a tag",
        "役割は SNMP で判別します。タグとして付けることもできます";
    tags_are(tags: Text): "the tags are {tags}", "使えるタグ: {tags}";
    tag_is_empty(tag):
        "no device has the tag `{tag}` yet, so this reaches none until one has",
        "タグ `{tag}` の付いた機器はまだありません。付いた時点で適用されます";
    give_node_or_tag():
        "give either a node or a tag",
        "ノードかタグのどちらか一方を指定してください",
        for_tools "give either `node` or `tag`";
    give_nodes_or_tag():
        "choose the devices, or else a tag",
        "機器を選ぶか、タグを指定してください",
        for_tools "give either `nodes` or `tag`";
    give_a_change():
        "give something to change",
        "変更する内容を指定してください",
        for_tools "give something to change: `add_tags`, `remove_tags`, `location` or `credential`";
    tag_added_and_removed(tag):
        "`{tag}` is both added and removed",
        "`{tag}` が追加と削除の両方に指定されています";
    role_stays(nodes: Text):
        "the role that was learnt by SNMP stays a tag of {nodes}",
        "{nodes} では、SNMP で判別した役割がタグとして残ります";
    lost_with_tag(tag, nodes: Text, things: Text):
        "without the tag `{tag}`, this stops on {nodes}: {things}",
        "タグ `{tag}` が外れるため、{nodes} には次の設定が適用されなくなります: {things}";
    limits_of_tag(): "the tag's limits", "タグのしきい値";
    maintenance_of_tag(): "the tag's maintenance", "タグのメンテナンス";
    cannot_be_read(nodes: Text, cause: Text):
        "{nodes} cannot be read: {cause}",
        "{nodes} は取得できません: {cause}";
    devices_updated(count, nodes: Text, changes: Text):
        "updated {count} {count|device|devices} ({nodes}): {changes}",
        "機器 {count} 台 ({nodes}) を更新: {changes}";
    tags_added(tags): "tagged {tags}", "タグ {tags} を追加";
    tags_removed(tags): "untagged {tags}", "タグ {tags} を削除";
    credential_given(name): "credential {name}", "認証プロファイル {name}";
    tag_polling_added(name, tag):
        "added the polling {name} to the tag {tag}",
        "タグ {tag} にポーリング {name} を追加";
    tag_polling_updated(name, tag, fields: Text):
        "updated the polling {name} of the tag {tag}: {fields}",
        "タグ {tag} のポーリング {name} を更新: {fields}";
    tag_polling_removed(name, tag):
        "removed the polling {name} from the tag {tag}",
        "タグ {tag} からポーリング {name} を削除";
    tag_has_twin(tag, name, id):
        "the tag `{tag}` already has this check, as {name} (ID {id})",
        "タグ `{tag}` にはすでに同じ内容のポーリング {name} (ID {id}) があります";
    too_many_tag_pollings(of_one, of_all):
        "the limit of pollings is {of_one} for one tag, and {of_all} for all tags",
        "タグのポーリングは、タグごとに {of_one} 件、全体で {of_all} 件までです";
    give_url_of_members(host):
        "to check each node itself, give a path such as `/health`, or a URL such as `https://{host}:8443/health`",
        "各ノード自身を監視するには、`/health` のようなパスか、`https://{host}:8443/health` のような URL を指定してください";
    give_params_of_members():
        "a tag's polling must ask each node itself, so name no server; for DNS, give a name such as `example.com@`",
        "タグのポーリングは各ノード自身に問い合わせるため、サーバーは指定できません。DNS では `example.com@` のように指定してください";
    networks_take_no_pollings(nodes: Text):
        "it leaves out what is only a network: {nodes}",
        "ネットワークとしてのみ登録された {nodes} は対象外です";
    members_without_copy(nodes: Text):
        "it is not on {nodes}, where it was removed",
        "{nodes} では削除されているため、実行されません";
    members_with_own_copy(nodes: Text):
        "it was edited on {nodes}, and keeps its own settings there",
        "{nodes} では個別に編集されているため、その設定のままです";
    members_without_credentials(nodes: Text):
        "there are no SNMP credentials yet for {nodes}",
        "{nodes} にはまだ SNMP の認証情報がありません";
    members_with_twin(nodes: Text):
        "another polling already checks the same on {nodes}",
        "{nodes} では、別のポーリングがすでに同じ内容を監視しています";
    copy_is_own(tag, id):
        "only this node's copy has changed, and it no longer follows the polling of the tag `{tag}` (ID {id})",
        "このノードの分だけを変更しました。今後、タグ `{tag}` のポーリング (ID {id}) の変更は反映されません";
    copy_removed(tag, id):
        "only this node's copy is removed; the polling of the tag `{tag}` (ID {id}) goes on elsewhere",
        "このノードの分だけを削除しました。タグ `{tag}` のポーリング (ID {id}) は、ほかのノードで続きます";
    give_polling_of_tag(tag, known: Text):
        "give one polling of the tag `{tag}`; it has {known}",
        "タグ `{tag}` のポーリングを 1 つ指定してください。このタグのポーリング: {known}";
    the_tag(tag): "the tag {tag}", "タグ「{tag}」";
    the_polling_of_tag(name, tag):
        "the polling {name} of the tag {tag}",
        "タグ「{tag}」のポーリング「{name}」";
    window_is_of_tag(tag):
        "the maintenance of the tag `{tag}` stays: end it for that tag, or take the tag off this node",
        "タグ `{tag}` のメンテナンスは残ります。タグの側で終了するか、このノードからタグを外してください";
    series_stays(series: Text):
        "the maintenance that repeats will come again: {series}",
        "繰り返しのメンテナンスは次回以降も続きます: {series}",
        for_tools "the maintenance that repeats will come again: {series}; to end it for good, give its id as `window`";
    series_ended(series: Text):
        "the maintenance that repeated is ended for good: {series}",
        "繰り返しのメンテナンスを、次回以降も含めて終了しました: {series}";
    give_end_of_first_window(repeat: Text):
        "give the end of the first window, before the next one starts ({repeat})",
        "初回の終了日時を、次回の開始より前にしてください ({repeat})";
    repeats_daily(): "daily", "毎日";
    repeats_weekly(): "weekly", "毎週";
    repeating_window(scope: Text, pattern: Text): "{scope} {pattern}", "{scope}、{pattern}";
    every_day(from, until, zone):
        "every day from {from} until {until} ({zone})",
        "毎日 {from} 〜 {until} ({zone})";
    every_week(day: Text, from, until, zone):
        "every {day} from {from} until {until} ({zone})",
        "毎週{day} {from} 〜 {until} ({zone})";
    every_week_overnight(day: Text, from, last_day: Text, until, zone):
        "every {day} from {from} until {last_day} {until} ({zone})",
        "毎週{day} {from} 〜 {last_day} {until} ({zone})";
    on_monday(): "Monday", "月曜";
    on_tuesday(): "Tuesday", "火曜";
    on_wednesday(): "Wednesday", "水曜";
    on_thursday(): "Thursday", "木曜";
    on_friday(): "Friday", "金曜";
    on_saturday(): "Saturday", "土曜";
    on_sunday(): "Sunday", "日曜";
    other_listing_stays(name):
        "`{name}` has the same address and another name, so it stays; remove it too if it is the same switch",
        "`{name}` はアドレスが同じで名前が異なるため、残します。同じスイッチであれば、これも削除してください";
    same_address_as(name):
        "`{name}` has the same address; if it is the same switch, give both one name to merge them",
        "`{name}` とアドレスが同じです。同じスイッチであれば、名前をそろえると 1 台にまとまります";
    credentials_dropped():
        "the SNMP credentials were dropped, since the address, port or mode changed; give them again, or undo this edit",
        "アドレス、ポートまたはモードが変わったため、SNMP の認証情報を外しました。もう一度指定するか、この変更を取り消してください";
    credentials_are_back():
        "it has the SNMP credentials again that it had at this address",
        "このアドレスで使っていた SNMP の認証情報を戻しました";
    will_not_be_polled(cause: Text): "it will not be polled: {cause}", "ポーリングされません: {cause}";
    polls_only_site(site):
        "this monitor polls only the site {site}",
        "このモニターがポーリングするのはサイト {site} だけです";
    site_is_unstaffed(site):
        "no monitor is running at the site {site}, so nothing polls it yet",
        "サイト {site} では稼働中のモニターがないため、まだポーリングされません";
    polling_has_twin(name, id):
        "the polling `{name}` (ID {id}) already checks the same",
        "ポーリング `{name}` (ID {id}) がすでに同じ内容を監視しています";
}
