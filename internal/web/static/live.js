// The server renders everything. This fetches the page again when an event arrives, and announces "updated".

import { morph } from "./morph.js";

export const $ = (id) => document.getElementById(id);
export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

const main = document.querySelector("main");
let loading = false;
let events;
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
    const live = await show().catch(() => false);
    $("offline").hidden = live && events?.readyState !== EventSource.CLOSED;
    for (const resolve of served) resolve();
    if (main.dataset.pause) await new Promise((resolve) => setTimeout(resolve, Number(main.dataset.pause)));
  }
  loading = false;
}

async function show() {
  const address = location.href;
  const response = await fetch(address);
  if (response.status === 401) document.dispatchEvent(new Event("signedout"));
  if (!response.ok) return false;
  const page = await parse(response);
  document.dispatchEvent(new Event("updating"));
  const added = [...page.querySelectorAll("[data-live]")].flatMap((fresh) => morph($(fresh.id), fresh));
  document.dispatchEvent(new CustomEvent("updated", { detail: { added, stale: address !== location.href } }));
  return true;
}

// go shows another moment or thought of this page. With replace, Back does not return to the present one.
export function go(search, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", location.pathname + search);
  return refresh();
}

// A hidden tab does not listen, since a browser allows a host only six connections.
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(main.dataset.events);
  events.onopen = events.onmessage = refresh; // On opening too, for what came while it was not open.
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
  // A process that dies sends no event, so the server marks a page that has to ask again.
  setInterval(() => document.querySelector("[data-poll]") && !document.hidden && refresh(), 3000);
}
