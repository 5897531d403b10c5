// The browser side of notebook_widget.py. It relays messages between the kernel and a player.
// The player is in an iframe, which keeps its keys, styles and globals apart from the notebook's.

function render({ model, el }) {
  const viewId = Math.random().toString(36).slice(2); // one widget may be displayed several times
  const iframe = Object.assign(document.createElement("iframe"), { title: "banditscope", srcdoc: model.get("_document") });
  iframe.style.cssText = `display: block; width: 100%; height: ${model.get("_height")}px; border: 0`;
  let port;

  function connectPlayer({ source, data, ports }) {
    if (source !== iframe.contentWindow || data !== "banditscope-port") return;
    [port] = ports;
    port.onmessage = ({ data: request }) => model.send({ view_id: viewId, request });
    model.send({ view_id: viewId, is_new: true });
  }

  function relayReply({ view_id: recipientId, is_unfinished: isUnfinished, ...update }, [buffer] = []) {
    if (recipientId !== viewId) return;
    port.postMessage({ ...update, reply: buffer && new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength) });
    if (isUnfinished) model.send({ view_id: viewId });
  }

  addEventListener("message", connectPlayer);
  model.on("msg:custom", relayReply);
  el.append(iframe);
  return () => {
    removeEventListener("message", connectPlayer);
    model.off("msg:custom", relayReply);
    iframe.remove();
  };
}

export default { render };
