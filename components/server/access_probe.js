// Shows why the server refuses this page's origin. Streamlit would leave the page blank.
// This is inlined in the page, because the requests for scripts are refused too.

// Behind a proxy that rewrites Host, only Origin names the page, and a GET request omits it.
const response = await fetch("./api/access", { method: "POST" }).catch(() => null);
const message = response?.status === 403 ? await response.text() : "";
if (message.startsWith("banditscope")) {
  const alert = Object.assign(document.createElement("pre"), { role: "alert", textContent: message });
  alert.style.cssText = "margin: 2rem; white-space: pre-wrap";
  document.body.replaceChildren(alert);
}
