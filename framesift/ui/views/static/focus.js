// When the focused control goes, browsers send the keyboard back to the top of the page.

/** Redraw, and if that loses the focus, put it on the nearest thing that is left. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const nearest = [];
  for (let part = focused; part?.closest("#framesift"); part = part.parentElement) {
    nearest.push(part);
    if (part.matches(".row")) nearest.push(part.nextElementSibling, part.previousElementSibling);
  }
  redraw();
  const isLost = document.activeElement === document.body || document.activeElement.disabled;
  if (!isLost) return;
  const heir = nearest.find((part) => part?.getClientRects().length && !part.disabled);
  if (!heir) return;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}
