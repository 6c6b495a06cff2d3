// Makes the page equal to a fresh copy, and keeps every element that is in both. That is how focus, scrolling, typed
// text, open sections and a click in progress survive an update.

const keyOf = (node) => node.id || node.dataset?.key || "";

// The reader owns these attributes, so the server's copy does not change them.
function isReadersOwn(element, name) {
  if (element.matches("svg.thoughts")) return name === "width" || name === "height";
  return name === "open" || name === "inert";
}

function syncAttributes(element, fresh) {
  for (const { name } of [...element.attributes]) {
    if (!fresh.hasAttribute(name) && !isReadersOwn(element, name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value && !isReadersOwn(element, name)) element.setAttribute(name, value);
  }
}

// morph returns the elements that it had to add.
export function morph(element, fresh, added = []) {
  if (element.nodeType !== Node.ELEMENT_NODE) {
    if (element.nodeValue !== fresh.nodeValue) element.nodeValue = fresh.nodeValue;
    return added;
  }
  syncAttributes(element, fresh);
  const spare = Map.groupBy(element.childNodes, (node) => node.nodeName + keyOf(node));
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(child.nodeName + keyOf(child))?.shift();
    if (kept) morph(kept, child, added);
    else if (child.nodeType === Node.ELEMENT_NODE) added.push(child);
    return kept ?? child;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  wanted.forEach((node, i) => {
    // A text that is in the way is taken out, and put back when its turn comes. A moved element would lose its focus.
    while (element.childNodes[i] !== node && element.childNodes[i]?.nodeType === Node.TEXT_NODE) element.childNodes[i].remove();
    if (element.childNodes[i] !== node) element.insertBefore(node, element.childNodes[i] ?? null);
  });
  return added;
}
