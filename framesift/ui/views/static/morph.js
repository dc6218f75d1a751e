// Redraws by changing only what differs, so that focus, typing and a playing video survive.

export function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(element, template.content);
}

const isSameKind = (old, next) => old.nodeName === next.nodeName && old.id === next.id;

function morphChildren(parent, target) {
  const wantedIds = new Set([...target.children].map((child) => child.id));
  for (const child of [...parent.children]) {
    if (child.id && !wantedIds.has(child.id)) child.remove();
  }
  let cursor = parent.firstChild;
  for (const next of [...target.childNodes]) {
    let match = cursor;
    while (next.id && match && !isSameKind(match, next)) match = match.nextSibling;
    if (match && isSameKind(match, next)) {
      cursor = removeUntil(cursor, match).nextSibling;
      morphNode(match, next);
    } else {
      parent.insertBefore(next, cursor);
    }
  }
  removeUntil(cursor, null);
}

function removeUntil(node, end) {
  while (node !== end) {
    const following = node.nextSibling;
    node.remove();
    node = following;
  }
  return end;
}

function morphNode(old, next) {
  if (old.isEqualNode(next)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = next.nodeValue;
    return;
  }
  // Once a visitor has touched a field, its attributes no longer set what it shows.
  const hasNewValue = old.defaultValue !== next.defaultValue;
  const hasNewCheck = old.defaultChecked !== next.defaultChecked;
  const hasNewSelection = old.defaultSelected !== next.defaultSelected;
  for (const { name } of [...old.attributes]) {
    const holdsFocus = name === "tabindex" && old === document.activeElement; // see focus.js
    if (!next.hasAttribute(name) && !holdsFocus) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (hasNewValue && old !== document.activeElement) old.value = next.defaultValue;
  if (hasNewCheck) old.checked = next.defaultChecked;
  if (hasNewSelection) old.selected = next.defaultSelected;
  morphChildren(old, next);
}
