// A picture that a dropped network cut off stays broken until it is asked for again.

const MOST_TRIES = 5;
const tries = new WeakMap();

const isBroken = (image) => image.complete && !image.naturalWidth;
const mayRetry = (image) => (tries.get(image) ?? 0) < MOST_TRIES;

export function onBrokenPicture(root, listener) {
  root.addEventListener("error", ({ target }) => target.matches("img") && mayRetry(target) && listener(), true);
}

/** Call this when the server is known to answer. */
export function retryBrokenPictures(root) {
  for (const image of [...root.querySelectorAll("img")].filter(isBroken).filter(mayRetry)) {
    tries.set(image, (tries.get(image) ?? 0) + 1);
    image.src = image.getAttribute("src");
  }
}
