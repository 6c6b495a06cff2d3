// The server renders everything. This fetches the page again when an event arrives, and announces "updated".

import { morph } from "./morph.js";

export const $ = (id) => document.getElementById(id);
export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

const main = document.querySelector("main");
let loading = false;
let events;
let fetchedAt = Date.now();
let failed = false; // This says whether the last fetch failed.
const callers = []; // Each of these is called when the next fetch has been shown, or has failed.

// refresh makes one fetch at a time, however fast events come or the slider moves.
// Its promise resolves once the page is at least as new as the call.
export function refresh() {
  const shown = new Promise((resolve) => callers.push(resolve));
  if (!loading) load();
  return shown;
}

async function load() {
  loading = true;
  while (callers.length) {
    const served = callers.splice(0);
    failed = !(await show().catch(() => false));
    fetchedAt = Date.now();
    $("offline").hidden = !failed && events?.readyState !== EventSource.CLOSED;
    for (const resolve of served) resolve();
    if (main.dataset.pause) await new Promise((resolve) => setTimeout(resolve, Number(main.dataset.pause)));
  }
  loading = false;
}

async function show() {
  const address = location.href;
  const response = await fetch(address);
  if (response.status === 401) document.dispatchEvent(new Event("signedout"));
  if (response.status === 404) location.reload(); // The session has been forgotten, so none of its text may stay.
  if (!response.ok) return false;
  const page = await parse(response);
  document.dispatchEvent(new Event("updating"));
  const added = [...page.querySelectorAll("[data-live]")].flatMap((fresh) => morph($(fresh.id), fresh));
  document.dispatchEvent(new Event("morphed")); // The page's text is final after this, so it can then be measured.
  document.dispatchEvent(new CustomEvent("updated", { detail: { added, stale: address !== location.href } }));
  return true;
}

// go shows another moment or thought of this page. With replace, Back does not return to the present one.
export function go(search, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", location.pathname + search);
  return refresh();
}

const newForks = new Set(); // Their first events may come before the page that lists them.

// matters reports whether an event may change this page.
function matters({ type, subject, data }) {
  const related = main.dataset.sessions?.split(" ");
  if (!related) return true;
  if (type.startsWith("ponder.session.forked.") && data.parent === related[0]) newForks.add(subject);
  return related.includes(subject) || newForks.has(subject);
}

// poll fetches the page again if a part of it is due, by the seconds that the server has marked it with.
// A fetch that has failed is repeated too, since the event that called for it does not come again.
function poll() {
  const waits = [...document.querySelectorAll("[data-poll]")].map((part) => Number(part.dataset.poll));
  if (failed) waits.push(3);
  if (!document.hidden && !loading && Date.now() - fetchedAt >= 1000 * Math.min(...waits)) refresh();
}

// A hidden tab does not listen, since a browser allows a host only six connections.
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(main.dataset.events);
  events.onopen = refresh; // Something may have come while it was not open.
  events.onmessage = ({ data }) => matters(JSON.parse(data)) && refresh();
  events.onerror = ({ target }) => {
    $("offline").hidden = false;
    if (target.readyState !== EventSource.CLOSED) return;
    refresh(); // The server has refused the stream, and the page's own answer says why.
    setTimeout(listen, 3000);
  };
}

if (main.dataset.events) {
  listen();
  document.addEventListener("visibilitychange", listen);
  addEventListener("popstate", refresh);
  setInterval(poll, 1000); // No event tells of a process that dies, a file that changes or an approval that expires.
}
