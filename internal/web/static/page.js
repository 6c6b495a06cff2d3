// The page's entry point. The server renders everything; these modules only keep it current.

import { $ } from "./live.js";
import "./anchor.js";
import "./forms.js";

function showTimes() {
  for (const time of document.querySelectorAll("time")) {
    if (time.dataset.since) {
      const seconds = Math.max(0, Math.round((Date.now() - new Date(time.dataset.since)) / 1000));
      time.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    } else if (time.dateTime) {
      time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    }
  }
}

// A page that is not on HTTPS or loopback has no clipboard. The text is then left selected, to be copied by hand.
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  getSelection().selectAllChildren($(target.dataset.copy));
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText($(target.dataset.copy).textContent);
  target.textContent = target.dataset.done;
});

showTimes();
document.addEventListener("morphed", showTimes);

if ($("session")) {
  setInterval(showTimes, 1000);
  await import("./graph.js");
}
