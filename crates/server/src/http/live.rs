//! The WebSocket between a page and the session.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use refugium_lab::host::Message as SessionMessage;
use refugium_session::effect::ClientId;
use tokio::sync::mpsc;

use crate::host::NativeHandle;

const MAX_REQUEST_BYTES: usize = 1 << 20;

pub async fn upgrade_socket(State(host): State<NativeHandle>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(MAX_REQUEST_BYTES).on_upgrade(|socket| handle_socket(socket, host))
}

async fn handle_socket(mut socket: WebSocket, host: NativeHandle) {
    static LAST_CLIENT_ID: AtomicU64 = AtomicU64::new(0);
    let client = ClientId(LAST_CLIENT_ID.fetch_add(1, Ordering::Relaxed));
    let (sender, mut outgoing) = mpsc::unbounded_channel();
    // Sending fails only for a client that is about to be disconnected.
    host.send(move |host| host.connect_client(client, Box::new(move |message| drop(sender.send(message)))));
    loop {
        let message = tokio::select! {
            Some(message) = outgoing.recv() => match message {
                SessionMessage::Reply(text) => Message::text(text),
                SessionMessage::Frame(bytes) => Message::binary(bytes),
            },
            incoming = socket.recv() => match incoming {
                Some(Ok(Message::Text(text))) => {
                    host.send(move |host| host.handle_message(client, &text));
                    continue;
                }
                Some(Ok(_)) => continue,
                Some(Err(_)) | None => break,
            },
        };
        if socket.send(message).await.is_err() {
            break;
        }
    }
    host.send(move |host| host.disconnect_client(client));
}
