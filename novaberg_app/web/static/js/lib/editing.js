// Saving an edit without overwriting what another device has changed meanwhile.

import { ApiError, get, patch } from "./api.js";
import { t } from "./language.js";

/** Return `save(values)`, which sends only the fields that differ from the copy that the form was filled from. */
export function saving(path, shown) {
  let seen = shown;
  return async (values) => {
    const names = Object.keys(values).filter((name) => values[name] !== shown[name]);
    const pick = (source) =>
      Object.fromEntries(names.filter((name) => source[name] !== undefined).map((name) => [name, source[name]]));
    try {
      return await patch(path, { ...pick(values), expected: pick(seen) });
    } catch (error) {
      if (error.code !== "stale") throw error;
      const before = seen;
      seen = await get(path);
      const text = names
        .filter((name) => seen[name] !== before[name])
        .map((name) => seen[name])
        .join(", ");
      const message = t("Another device has changed this to “{text}”. Save again to replace it.", { text });
      throw new ApiError(409, { code: "stale", message });
    }
  };
}
