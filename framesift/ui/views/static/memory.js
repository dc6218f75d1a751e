// What this tab keeps across a reload, where other tabs and other visitors cannot read it.

const PREFIX = `framesift-${encodeURIComponent(location.pathname)}-`;
const HANDOVER_SECONDS = 120;

const storage = openStorage();

export function remember(name, value) {
  storage.setItem(PREFIX + name, JSON.stringify(value));
}

export function recall(name) {
  return JSON.parse(storage.getItem(PREFIX + name) ?? null);
}

function openStorage() {
  try {
    return sessionStorage;
  } catch {
    return handoverStorage();
  }
}

/**
 * A browser that blocks third-party cookies, as Chrome's Incognito does, denies all storage to a
 * Space's frame but for partitioned cookies. Every tab can read those, so they exist only from one
 * page's end to the next one's start.
 */
function handoverStorage() {
  const setCookie = (key, value, seconds) => {
    document.cookie = `${key}=${value}; Max-Age=${seconds}; Secure; SameSite=None; Partitioned`;
  };
  const items = new Map();
  for (const cookie of document.cookie.split("; ").filter((each) => each.startsWith(PREFIX))) {
    const [key, value] = cookie.split("=");
    items.set(key, decodeURIComponent(value));
    setCookie(key, "", 0);
  }
  const handOver = () => {
    for (const [key, value] of items) setCookie(key, encodeURIComponent(value), HANDOVER_SECONDS);
  };
  let isLeaving = false;
  addEventListener("pagehide", () => {
    isLeaving = true;
    handOver();
  });
  return {
    getItem: (key) => items.get(key),
    setItem: (key, value) => {
      items.set(key, value);
      if (isLeaving) handOver(); // for what later listeners of pagehide remember
    },
  };
}
