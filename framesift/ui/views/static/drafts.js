// What the visitor has typed into a form but not yet sent, which the server knows nothing of.

const FIELDS = "form[data-on-submit] :is(select, input:not([type=file], [type=radio], [type=checkbox]))";

const keyOf = (field) => `${field.form.id} ${field.name}`;

export function readDrafts(root) {
  const fields = [...root.querySelectorAll(FIELDS)];
  return Object.fromEntries(fields.map((field) => [keyOf(field), field.value]));
}

/** Put back the server's values in forms that are sent as they change, and may have been refused. */
export function resetRefused(root) {
  for (const form of root.querySelectorAll("form[data-on-change]:not([data-on-submit])")) {
    if (!form.querySelector(":is(input, select):focus")) form.reset();
  }
}

export function restoreDrafts(root, drafts) {
  for (const field of root.querySelectorAll(FIELDS)) field.value = drafts[keyOf(field)] ?? field.value;
}
