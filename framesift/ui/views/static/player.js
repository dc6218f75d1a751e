// The player and the timelines. All of this happens in the browser.

const PICTURE_PATIENCE_MS = 3_000;
// Chromium never paints a frame that comes while the first is still on its way to the screen, so
// a seek right after loading can leave the first frame on show under another time.
const FIRST_FRAME_MS = 300;

export function connectPlayer(root, { onUnplayable }) {
  const player = () => root.querySelector("video");
  const duration = () => Number(root.querySelector("[data-duration]")?.dataset.duration);

  // A time that was asked for before the player could go there, as while its copy is being written.
  let wanted = null;
  const seconds = () => wanted ?? player()?.currentTime ?? 0;

  function seek(to) {
    const video = player();
    const isReady = video?.readyState > 0 && video.videoWidth > 0;
    wanted = isReady ? null : to;
    if (isReady) {
      // Until a video has been played, Firefox and WebKit cover its middle with a play button.
      if (!video.played.length) video.play().catch(() => {}); // which the pause cuts short
      video.pause();
      video.currentTime = to;
    }
    movePlayhead();
  }

  function movePlayhead() {
    const share = duration() ? Math.min(seconds() / duration(), 1) : 0;
    root.style.setProperty("--playhead", `${100 * share}%`);
    return player()?.paused === false;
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
    const clicked = secondsAt(event);
    if (clicked !== null) seek(clicked);
  });

  // Media events do not bubble, so they are caught on their way down.
  const onMedia = (type, listener) =>
    root.addEventListener(type, (event) => event.target === player() && listener(), true);
  onMedia("play", followPlayback);
  onMedia("seeking", movePlayhead);
  onMedia("loadstart", movePlayhead);
  onMedia("error", onUnplayable);
  // The picture's size comes with the metadata, or in WebKit at times just after it. It never comes
  // if the browser can play only the sound.
  const seekIfWanted = () => setTimeout(() => wanted !== null && seek(wanted), FIRST_FRAME_MS);
  onMedia("resize", seekIfWanted);
  onMedia("loadedmetadata", () => {
    const video = player();
    setTimeout(() => video === player() && !video.videoWidth && onUnplayable(), PICTURE_PATIENCE_MS);
    seekIfWanted();
  });

  return { seconds, seek, forgetSeek: () => (wanted = null) };
}
