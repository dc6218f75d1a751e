// The player and the timelines. All of this happens in the browser.

export function connectPlayer(root, { onUnplayable }) {
  const player = () => root.querySelector("video");
  const duration = () => Number(root.querySelector("[data-duration]")?.dataset.duration);

  function movePlayhead() {
    const video = player();
    const share = video && duration() ? Math.min(video.currentTime / duration(), 1) : 0;
    root.style.setProperty("--playhead", `${100 * share}%`);
    return video && !video.paused;
  }

  function followPlayback() {
    if (movePlayhead()) requestAnimationFrame(followPlayback);
  }

  function secondsAt({ target, clientX }) {
    const mark = target.closest("[data-seek]");
    if (mark) return Number(mark.dataset.seek);
    const box = target.closest("[data-timeline]")?.getBoundingClientRect();
    return box ? (duration() * (clientX - box.left)) / box.width : null;
  }

  root.addEventListener("click", (event) => {
    const [video, seconds] = [player(), secondsAt(event)];
    if (!video || seconds === null) return;
    video.pause();
    video.currentTime = seconds;
    movePlayhead();
  });

  // Media events do not bubble, so they are caught on their way down.
  const onMedia = (type, listener) =>
    root.addEventListener(type, (event) => event.target === player() && listener(), true);
  onMedia("play", followPlayback);
  onMedia("seeking", movePlayhead);
  onMedia("loadstart", movePlayhead);
  onMedia("error", onUnplayable);
  onMedia("loadedmetadata", () => player().videoWidth || onUnplayable());

  return { seconds: () => player()?.currentTime ?? 0 };
}
