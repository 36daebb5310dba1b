// Saving an edit without overwriting what another device has changed meanwhile.

import { ApiError, get, patch } from "./api.js";
import { t } from "./language.js";
import { clockTime, shortDate } from "./time.js";

/** Return `save(values)`, which sends only the fields that differ from the copy that the form was filled from. */
export function saving(path, shown) {
  const save = savingChanges(path, shown);
  return (values) => save(Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== shown[name])));
}

/** Return `save(changes)`. On a stale copy it fails once, naming the other version, and the form keeps its own. */
export function savingChanges(path, shown, fetchAgain = () => get(path)) {
  let seen = shown;
  return async (changes) => {
    const names = Object.keys(changes).filter((name) => seen[name] !== undefined);
    try {
      return await patch(path, { ...changes, expected: Object.fromEntries(names.map((name) => [name, seen[name]])) });
    } catch (error) {
      if (error.code !== "stale") throw error;
      const before = seen;
      seen = await fetchAgain();
      const text = names
        .filter((name) => seen[name] !== before[name])
        .map((name) => inWords(seen[name]))
        .join(", ");
      const message = t("Another device has changed this to “{text}”. Save again to replace it.", { text });
      throw new ApiError(409, { code: "stale", message });
    }
  };
}

function inWords(value) {
  return /^\d{4}-\d\d-\d\dT/.test(value) ? `${shortDate(value)} ${clockTime(value)}` : (value ?? "");
}
