// What this tab keeps across a reload. No other tab, and so no other visitor, can read it.

const keyOf = (name) => `framesift ${location.pathname} ${name}`;

export function remember(name, value) {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // A browser may deny storage to a page in a frame. The page then works until it is reloaded.
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}
