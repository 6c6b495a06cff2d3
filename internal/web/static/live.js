// The server renders everything. This fetches the page again when an event arrives, and announces "updated".

import { morph } from "./morph.js";

export const $ = (id) => document.getElementById(id);
export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

const main = document.querySelector("main");
let loading = false;
let stale = false;
let events;

// refresh makes one fetch at a time, however fast events come or the slider moves.
export async function refresh() {
  stale = true;
  if (loading) return;
  loading = true;
  try {
    while (stale) {
      stale = false;
      const response = await fetch(location.href);
      const page = await parse(response);
      $("offline").hidden = response.ok;
      if (!response.ok) continue;
      const added = [...page.querySelectorAll("[data-live]")].flatMap((fresh) => morph($(fresh.id), fresh));
      document.dispatchEvent(new CustomEvent("updated", { detail: { added, stale } }));
      if (main.dataset.pause) await new Promise((resolve) => setTimeout(resolve, Number(main.dataset.pause)));
    }
  } catch {
    $("offline").hidden = false;
  }
  loading = false;
}

// go shows another moment or thought of this page. With replace, Back does not return to the present one.
export function go(search, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", location.pathname + search);
  refresh();
}

// A hidden tab does not listen, since a browser allows a host only six connections.
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(main.dataset.events);
  events.onopen = events.onmessage = refresh; // On opening too, for what came while it was not open.
  events.onerror = ({ target }) => {
    $("offline").hidden = false;
    if (target.readyState === EventSource.CLOSED) setTimeout(listen, 3000);
  };
}

if (main.dataset.events) {
  listen();
  document.addEventListener("visibilitychange", listen);
  addEventListener("popstate", refresh);
  // A process that dies sends no event, so a running run is asked after.
  setInterval(() => main.dataset.state === "running" && !document.hidden && refresh(), 3000);
}
