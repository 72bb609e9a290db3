//! Why a host cannot be reached: names, the target policy, sockets, ICMP and this machine's links.

use crate::entry::entries;

entries! {
    malformed_ipv4(text):
        "{text} is not a valid IPv4 address",
        "{text} は正しい IPv4 アドレスではありません";
    not_a_host():
        "expected an IP address or a host name, with no scheme, port, prefix length or zone",
        "スキーム、ポート、プレフィックス長、ゾーンを付けずに、IP アドレスかホスト名を指定してください";
    no_such_host(name):
        "cannot resolve {name}: it has no address; check the spelling, or give an IP address",
        "{name} の名前を解決できません。アドレスが登録されていません。スペルを確認するか、IP アドレスを指定してください";
    resolver_failed(name, cause: Text) like no_such_host:
        "cannot resolve {name}: {cause}; check the spelling and this machine's name servers, or give an IP address",
        "{name} の名前を解決できません: {cause}。スペルとこのマシンのネームサーバーを確認するか、IP アドレスを指定してください";
    resolver_busy(name) like no_such_host:
        "cannot resolve {name} now: too many look-ups wait for this machine's name servers",
        "{name} の名前を今は解決できません。ネームサーバーの応答待ちが多すぎます";
    resolver_without_descriptor(name, remedy: Text) like no_such_host:
        "cannot resolve {name} now: the monitor has no free descriptor; {remedy}",
        "{name} の名前を今は解決できません。ファイルディスクリプタに空きがありません。{remedy}";
    no_name_server_answered(seconds):
        "no name server answered in {seconds} s",
        "{seconds} 秒以内にどのネームサーバーも応答しませんでした";
    no_address_to_try(): "there is no address to try", "試せるアドレスがありません";
    target_denied(address, rule):
        "{address} is refused by the rule --deny-target {rule}",
        "{address} はルール --deny-target {rule} により拒否されました";
    target_not_allowed(address) like target_denied:
        "{address} is refused because it is outside every --allow-target rule",
        "{address} はどの --allow-target ルールにも含まれないため拒否されました";
    target_special(address, kind: Text, range) like target_denied:
        "{address} is refused because {kind} addresses are not probed unless an --allow-target rule lies within {range}",
        "{address} は{kind}アドレスのため拒否されました。監視するには {range} の範囲内の --allow-target ルールが必要です";
    unspecified(): "unspecified", "未指定";
    link_local(): "link-local", "リンクローカル";
    multicast(): "multicast", "マルチキャスト";
    broadcast(): "broadcast", "ブロードキャスト";
    no_answer(protocol, peer, seconds):
        "no {protocol} answer from {peer} in {seconds} s; check the host, the service and any firewall on the way, or raise the timeout",
        "{peer} から {seconds} 秒以内に {protocol} の応答がありません。ホスト、サービス、経路上のファイアウォールを確認するか、タイムアウトを延ばしてください";
    connection_refused(peer):
        "{peer} refused the connection; check that the service runs on that port",
        "{peer} が接続を拒否しました。そのポートでサービスが動いているか確認してください";
    cannot_connect(peer, cause):
        "cannot connect to {peer}: {cause}",
        "{peer} に接続できません: {cause}";
    peer_unreachable(peer, cause):
        "{peer} is unreachable: {cause}; check the host and the path to it",
        "{peer} に到達できません: {cause}。ホストと経路を確認してください";
    no_route_because(address, cause) like no_route:
        "this machine has no route to {address}: {cause}; check its interfaces and routing table",
        "このマシンには {address} への経路がありません: {cause}。インターフェースとルーティングテーブルを確認してください";
    to_open_socket(peer): "open a socket for {peer}", "{peer} 用のソケットの作成";
    to_connect(peer): "connect to {peer}", "{peer} への接続";
    to_open_icmp_socket(target):
        "open an ICMP socket to ping {target}",
        "{target} に ping を送る ICMP ソケットの作成";
    to_read(file): "read {file}", "{file} の読み込み";
    local_failure(action: Text, cause):
        "this machine could not {action}: {cause}",
        "このマシンで {action}に失敗しました: {cause}";
    raise_descriptor_limit():
        "raise its limit on open files (`ulimit -n`, or LimitNOFILE for a service)",
        "開けるファイル数の上限 (`ulimit -n`、サービスの場合は LimitNOFILE) を引き上げてください";
    no_free_socket(seconds, remedy: Text):
        "the monitor had no socket free for {seconds} s; poll less often, or {remedy}",
        "{seconds} 秒待ってもソケットに空きができませんでした。ポーリング間隔を延ばすか、{remedy}";
    icmp_forbidden():
        "this process may not send ICMP; allow it with `sudo sysctl -w net.ipv4.ping_group_range=\"0 2147483647\"` (which covers IPv6 too), or give the executable a capability with `sudo setcap cap_net_raw+ep FILE` and restart it",
        "このプロセスには ICMP を送信する権限がありません。`sudo sysctl -w net.ipv4.ping_group_range=\"0 2147483647\"` (IPv6 にも有効) で許可するか、`sudo setcap cap_net_raw+ep FILE` で実行ファイルにケーパビリティを与えて再起動してください";
    no_icmp_socket(target, cause):
        "cannot open an ICMP socket to ping {target}: {cause}",
        "{target} に ping を送る ICMP ソケットを開けません: {cause}";
    no_route(target):
        "this machine has no route to {target}; check its interfaces and routing table",
        "このマシンには {target} への経路がありません。インターフェースとルーティングテーブルを確認してください";
    echo_not_sent(target, cause):
        "this machine could not send an echo to {target}: {cause}",
        "このマシンから {target} にエコー要求を送信できませんでした: {cause}";
    too_many_echoes(target):
        "too many echoes are waiting on this machine to ping {target} now; try again",
        "応答待ちのエコー要求が多すぎるため、今は {target} に ping を送れません。もう一度試してください";
    echo_forbidden():
        "its firewall or a route forbids it, or that is a subnet's broadcast address",
        "ファイアウォールか経路で禁止されているか、サブネットのブロードキャストアドレスです";
    check_blackhole(): "check for a blackhole route", "ブラックホール経路がないか確認してください";
    no_source_address(): "it has no address to send from", "送信元にできるアドレスがありません";
    raise_neighbour_limit():
        "if its neighbour table is full, raise gc_thresh3 in net.ipv4.neigh.default or net.ipv6.neigh.default",
        "ネイバー (ARP) テーブルが満杯の場合は、net.ipv4.neigh.default または net.ipv6.neigh.default の gc_thresh3 を引き上げてください";
    own_link_down(name):
        "this machine's interface {name} is down; bring it up",
        "このマシンのインターフェース {name} が無効になっています。有効にしてください";
    own_link_without_carrier(name) like own_link_down:
        "this machine's interface {name} has no carrier; check its cable and its switch port",
        "このマシンのインターフェース {name} がリンクダウンしています。ケーブルとスイッチのポートを確認してください";
    own_link_just_up(name) like own_link_down:
        "this machine's interface {name} has only just come back up",
        "このマシンのインターフェース {name} はリンクアップした直後です";
    own_link_without_address(name) like own_link_down:
        "this machine's interface {name} has lost its address; check its DHCP lease",
        "このマシンのインターフェース {name} のアドレスがなくなりました。DHCP のリースを確認してください";
    own_link_gone(name) like own_link_down:
        "this machine's interface {name} is gone; check its adapter or its tunnel",
        "このマシンのインターフェース {name} がなくなりました。アダプターやトンネルを確認してください";
    rdap_silent(seconds): "no answer in {seconds} s", "{seconds} 秒以内に応答がありません";
    rdap_status(status): "the server answered {status}", "サーバーの応答は {status} でした";
    not_rdap():
        "the answer is not RDAP; check the server's URL",
        "応答が RDAP ではありません。サーバーの URL を確認してください";
    rdap_redirect_not_http(): "a redirect is not HTTP", "リダイレクト先が HTTP ではありません";
    rdap_redirect_malformed():
        "a redirect is malformed",
        "リダイレクト先が正しい URL ではありません";
    rdap_redirect_insecure():
        "a redirect leads away from https",
        "リダイレクト先が https ではありません";
    rdap_redirect_loop(): "a redirect goes round in circles", "リダイレクトがループしています";
}
