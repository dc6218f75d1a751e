// Turns clicks, forms and drops into calls of `send(action, element, entries)`.
//
//   data-action="name"      a click sends the action, with the data-* of the element and its parents
//   data-on-submit="name"   so does submitting a form, with its fields
//   data-on-change="name"   so does changing a field

export function connectControls(root, send) {
  // By the second half of a double click, another button may have moved under the pointer.
  root.addEventListener("click", ignoreRepeat, true);

  root.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) send(button.dataset.action, button);
    if (target.matches("[data-copy]")) {
      getSelection().selectAllChildren(target.nextElementSibling);
      await navigator.clipboard?.writeText(target.nextElementSibling.textContent);
    }
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const { target: form, submitter } = event;
    if (form.dataset.onSubmit) send(form.dataset.onSubmit, form, [...new FormData(form, submitter)]);
  });
  root.addEventListener("input", ({ target }) => {
    if (target.dataset.mirror) document.getElementById(target.dataset.mirror).value = target.value;
  });
  root.addEventListener("change", ({ target }) => {
    const action = target.closest("[data-on-change]")?.dataset.onChange;
    if (!action || !target.form.reportValidity()) return;
    send(action, target, [...new FormData(target.form)]);
    if (target.type === "file") target.value = ""; // so that the same file can be chosen again
  });
  connectDrops(root, (file) => send("open_upload", root, [["video", file]]));
}

export function inheritedData(element) {
  const isTop = element.id === "framesift";
  return isTop ? {} : { ...inheritedData(element.parentElement), ...element.dataset };
}

function ignoreRepeat(event) {
  if (event.detail < 2 || !event.target.closest("button, a")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function connectDrops(root, onFile) {
  // A frame that is dragged by a slip would be dropped as an upload.
  root.querySelector("#compare").addEventListener("dragstart", (event) => event.preventDefault());
  // Wherever a file lands, as the browser would leave the page to show it.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files;
    if (!file || event.target.matches("[type=file]")) return;
    event.preventDefault();
    if (root.querySelector("dialog").open) return;
    root.querySelector("[aria-controls=compare]").click();
    onFile(file);
  });
}
