//! Why alerts are not delivered.

use crate::entry::entries;

entries! {
    channel_fails(channel, error: Text):
        "the alert channel {channel} fails: {error}",
        "通知チャネル {channel} に送信できません: {error}";
    alerts_dropped(count, channel, cause: Text):
        "{count} alerts for the channel {channel} were dropped: {cause}",
        "チャネル {channel} への通知 {count} 件を破棄しました: {cause}";
    queue_limit(most): "it keeps {most}", "保持できるのは {most} 件までです";
    queue_limits(most, hours):
        "it keeps {most}, for {hours} hours",
        "保持できるのは {most} 件、{hours} 時間までです";
    alert_unreadable(): "a stored alert cannot be read", "保存された通知を読み取れません";
    alerts_unstored(error: Text):
        "alerts are kept only in memory: {error}",
        "通知はメモリにのみ保持されています: {error}";
    channel_stuck(channel, waiting, error: Text):
        "the alert channel {channel} fails, with {waiting} waiting: {error}",
        "通知チャネル {channel} に送信できません (送信待ち {waiting} 件): {error}";
    alerts_undelivered(count, channel):
        "{count} alerts for the channel {channel} were dropped undelivered",
        "チャネル {channel} への通知 {count} 件を未送信のまま破棄しました";
    receiver_without_address(): "the name has no address", "その名前にはアドレスがありません";
    receiver_silent(host, seconds):
        "no answer from {host} in {seconds} s; check the port, whether it speaks TLS, and any firewall on the way",
        "{host} から {seconds} 秒以内に応答がありません。ポート、TLS の有無、経路上のファイアウォールを確認してください";
    webhook_redirects(host):
        "{host} answered with a redirect, which is not followed; set `url` to where it leads",
        "{host} がリダイレクトを返しました。リダイレクトはたどらないため、`url` にその転送先を設定してください";
    check_channel_type(answer: Text):
        "{answer}; check that the channel's `type` is the form that it takes",
        "{answer}。チャネルの `type` が受信側の形式に合っているか確認してください";
    check_channel_url(answer: Text):
        "{answer}; check the channel's `url` and `authorization`",
        "{answer}。チャネルの `url` と `authorization` を確認してください";
    mail_refused(peer, what: Text, code, cause):
        "{peer} refused {what}: {code} {cause}",
        "{peer} が拒否しました ({what}): {code} {cause}";
    the_sender(): "the sender", "差出人";
    the_mail(): "the mail", "メール本文";
    the_connection(): "the connection", "接続";
    mail_unsendable(peer, cause):
        "no mail can go to {peer}: {cause}; check `port` and `tls`, and that this machine's roots or SSL_CERT_FILE have the issuer of its certificate",
        "{peer} にメールを送れません: {cause}。`port` と `tls`、および証明書の発行者がこのマシンのルート証明書か SSL_CERT_FILE にあるかを確認してください";
    no_starttls(peer):
        "{peer} does not offer STARTTLS; use another port, or set tls = \"none\"",
        "{peer} は STARTTLS に対応していません。別のポートを使うか、tls = \"none\" を設定してください";
    login_refused(peer, code):
        "{peer} refused the login with {code}; check `user` and `password`",
        "{peer} がログインを拒否しました ({code})。`user` と `password` を確認してください";
    no_login_offered(peer):
        "{peer} offers no login by PLAIN or LOGIN; check `tls`, or leave out `user` and `password`",
        "{peer} は PLAIN や LOGIN でのログインに対応していません。`tls` を確認するか、`user` と `password` を削除してください";
    login_broke(peer):
        "the connection to {peer} broke during the login",
        "ログイン中に {peer} との接続が切れました";
}
