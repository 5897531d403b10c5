// The player's entry point in a notebook. It runs in the iframe that notebook_widget.js creates.

import { decodeMessage } from "./message_decoder.js";
import { Player } from "./player.js";

export function startPlayer(parent) {
  const { port1: port, port2: widgetPort } = new MessageChannel();
  const player = new Player(parent, "notebook", request => port.postMessage(request), { hasUrl: false });
  port.onmessage = ({ data: { reply, identity, seek, message } }) => {
    if (reply) player.playback.receiveReply(decodeMessage(reply));
    if (identity) player.playback.setIdentity(identity);
    if (seek) player.applySeekCommand(seek);
    if (message) player.showMessage(message);
  };
  window.parent.postMessage("banditscope-port", "*", [widgetPort]);
}
