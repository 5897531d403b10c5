// The browser side of query_params.py: writes the page's settings into the URL, opens other pages,
// and numbers each navigation in the history so that Python can tell it from an ordinary rerun.

const VISIT_PARAMETER = "_visit"; // as in query_params.py
const SHARED_PARAMETERS = ["stage", "embed", "embed_options"]; // these carry over to other pages

let visitId;

function formatQuery(query, preservedNames) {
  const entries = new URLSearchParams(query);
  const preservedEntries = [...new URLSearchParams(location.search)].filter(([name]) => preservedNames.includes(name) && !entries.has(name));
  const text = new URLSearchParams([...entries, ...preservedEntries]).toString();
  return text && `?${text.replace(/%2C|%3A/g, decodeURIComponent)}`;
}

// Streamlit sends this message only for its own writes, each of which adds a history entry.
function notifyHost() {
  if (parent !== window) parent.postMessage({ stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams: location.search }, "*");
}

// On a popstate event Streamlit reads the URL, reruns, and then sends that query with every rerun
// until the page changes. The visit's id is in the URL only during this event, so no link has it.
function sendUrl() {
  const originalUrl = location.href;
  const url = new URL(location);
  url.searchParams.set(VISIT_PARAMETER, visitId);
  history.replaceState(history.state, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
  history.replaceState(history.state, "", originalUrl);
  notifyHost();
}

function startVisit() {
  visitId = Math.random().toString(36).slice(2);
  dispatchEvent(new Event("bs-navigate")); // for player/js/page_url.js
  sendUrl();
}

// Streamlit's own listener has already requested a rerun, which this one supersedes.
addEventListener("popstate", event => {
  if (event.isTrusted) startVisit();
});
addEventListener("bs-url-change", notifyHost); // from player/js/page_url.js

// Streamlit would send a restarted server the query of the last navigation, not the current one.
const app = document.querySelector("[data-testid=stApp]");
new MutationObserver(() => {
  if (app.dataset.testConnectionState !== "CONNECTED") sendUrl();
}).observe(app, { attributeFilter: ["data-test-connection-state"] });

// `data.preserved` names the parameters that the player writes, which keep their current values.
export default function updateUrl({ data }) {
  const { visit_id: pageVisitId, query, preserved, link } = JSON.parse(data.json);
  visitId ??= pageVisitId;
  if (pageVisitId !== visitId) return; // the viewer has left the history entry that this describes
  if (link) {
    const url = new URL(`./${link.url_path}${formatQuery(link.query, SHARED_PARAMETERS)}`, location);
    history[link.is_redirect ? "replaceState" : "pushState"]({}, "", url);
    startVisit();
    return;
  }
  history.replaceState(history.state, "", location.pathname + formatQuery(query, [...preserved, ...SHARED_PARAMETERS]));
  notifyHost();
}
