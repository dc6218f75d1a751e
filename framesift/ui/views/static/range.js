// Dragging a range on the time axis. It fills in the range's form, as typing would.

const SHORTEST_DRAG_PIXELS = 6; // less is a click, which seeks

export function connectRange(root) {
  let drag = null;
  let hasJustDragged = false;

  /** Return the dragged range's ends, as shares of the axis. */
  function shares({ clientX }) {
    const { left, width } = drag.axis.getBoundingClientRect();
    const share = (x) => Math.min(Math.max((x - left) / width, 0), 1);
    return [share(Math.min(drag.x, clientX)), share(Math.max(drag.x, clientX))];
  }

  function endDrag() {
    drag = null;
    root.style.removeProperty("--drag-start");
    root.style.removeProperty("--drag-end");
  }

  function submit([start, end]) {
    const form = root.querySelector("#range-form");
    const duration = Number(root.querySelector("[data-duration]").dataset.duration);
    if (!form || start === end) return;
    const decimals = duration < 60 ? 2 : 1;
    form.elements.start.value = Number((start * duration).toFixed(decimals));
    form.elements.end.value = end < 1 ? Number((end * duration).toFixed(decimals)) : "";
    form.elements.start.dispatchEvent(new Event("change", { bubbles: true }));
  }

  root.addEventListener("pointerdown", ({ target, clientX, button }) => {
    const axis = target.closest("#axis");
    hasJustDragged = false;
    if (axis && button === 0) drag = { axis, x: clientX, hasMoved: false };
  });
  document.addEventListener("pointermove", (event) => {
    if (!drag) return;
    drag.hasMoved ||= Math.abs(event.clientX - drag.x) >= SHORTEST_DRAG_PIXELS;
    if (!drag.hasMoved) return;
    const [start, end] = shares(event);
    root.style.setProperty("--drag-start", `${100 * start}%`);
    root.style.setProperty("--drag-end", `${100 * end}%`);
  });
  document.addEventListener("pointerup", (event) => {
    if (!drag) return;
    hasJustDragged = drag.hasMoved;
    if (drag.hasMoved) submit(shares(event));
    endDrag();
  });
  document.addEventListener("pointercancel", endDrag);
  // In spite of user-select, WebKit would select the text that a drag strays over.
  document.addEventListener("selectstart", (event) => drag && event.preventDefault());

  // The click that ends a drag must not seek. One by the keyboard has a detail of 0.
  root.addEventListener("click", (event) => hasJustDragged && event.detail && event.stopPropagation(), true);
}
