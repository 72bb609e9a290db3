//! The page that asks for the token.

use axum::http::HeaderMap;
use maud::{DOCTYPE, PreEscaped, html};

use crate::frame::PRODUCT;
use crate::{assets, icons};

/// The page loads nothing, since nothing else is served before a sign-in. So its style is inline.
pub fn sign_in_page(headers: &HeaderMap, was_wrong: bool) -> String {
    let language = crate::language::of(headers);
    let title = language.t("Sign in", "サインイン");
    let document = html! {
        (DOCTYPE)
        html lang=(language.tag()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · " (PRODUCT) }
                style { (PreEscaped(assets::BASE_STYLE)) }
            }
            body {
                main {
                    form.card.message.sign-in method="post" action="/sign-in" {
                        span.brand { (icons::logo()) (PRODUCT) }
                        h1 { (title) }
                        @if was_wrong {
                            p.notice.bad role="alert" {
                                (language.t("That is not the token. Try again.", "トークンが違います。もう一度入力してください。"))
                            }
                        }
                        label.field {
                            span { (language.t("Token", "トークン")) }
                            input type="password" name="token" autocomplete="current-password" required autofocus;
                            small { (language.t("The same one that MCP clients send to this monitor.", "MCP クライアントがこのモニターに送るものと同じです。")) }
                        }
                        button.primary { (title) }
                    }
                }
            }
        }
    };
    document.into_string()
}
