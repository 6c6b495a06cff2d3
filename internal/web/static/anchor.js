// Keeps what the reader looks at in its place on the screen, while an update changes the height of what is above it.

import { $ } from "./live.js";

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// candidates returns the elements that the reader may be looking at, the likeliest first.
function candidates() {
  const graph = $("columns");
  const usesGraph = $("side")?.dataset.thought || document.activeElement.closest("#timeline, #columns");
  if (usesGraph && isOnScreen(graph)) return [graph];
  if (scrollY === 0) return []; // At the top, the reader wants to see what arrives there.
  const middle = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  if (middle.includes(graph)) return [graph];
  return middle.filter((element) => element.matches("[id], [data-key]") && !element.matches("#trouble, #timeline"));
}

let anchors = [];
// A browser scrolls by whole pixels. The rest is kept for the next update, or it would add up.
let rest = 0;

document.addEventListener("updating", () => {
  anchors = candidates().map((element) => ({ element, top: element.getBoundingClientRect().top - rest }));
});

document.addEventListener("updated", () => {
  const anchor = anchors.find(({ element }) => element.isConnected);
  if (!anchor) return;
  const moved = () => anchor.element.getBoundingClientRect().top - anchor.top;
  scrollBy(0, moved());
  rest = Math.abs(moved()) < 1 ? moved() : 0;
});
