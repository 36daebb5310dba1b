// The stretch of one character's turns that is loaded, in the order of their times.

import { all, get } from "../lib/api.js";

const PAGE = 40;

export class History {
  /** Oldest first. */
  turns = [];
  olderCursor = null;
  /** Set while the stretch does not reach the newest turn. */
  newerCursor = null;

  constructor(character) {
    this.character = character;
  }

  /** Start again from the newest turns. */
  async loadEnd() {
    const page = await this.#page("newest");
    this.#set(page.items.reverse(), page.next, null);
  }

  async loadAround(start) {
    const [older, newer] = await Promise.all([this.#page("newest", { start }), this.#page("oldest", { start })]);
    this.#set([...older.items.reverse(), ...newer.items], older.next, newer.next);
  }

  async firstOn(day) {
    return (await this.#page("oldest", { since: day, limit: 1 })).items[0];
  }

  async loadOlder() {
    if (!this.olderCursor) return;
    const page = await this.#page("newest", { cursor: this.olderCursor });
    this.#set([...page.items.reverse(), ...this.turns], page.next, this.newerCursor);
  }

  async loadNewer() {
    if (!this.newerCursor) return;
    const page = await this.#page("oldest", { cursor: this.newerCursor });
    this.#set([...this.turns, ...page.items], this.olderCursor, page.next);
  }

  /** Fetch the newest turns again, and keep the older ones that they join on to. */
  async refreshEnd() {
    if (this.newerCursor) return;
    const page = await this.#page("newest");
    const newest = page.items.reverse();
    const joint = page.next ? this.turns.findIndex(({ id }) => id === newest[0].id) : 0;
    if (joint > 0) this.#set([...this.turns.slice(0, joint), ...newest], this.olderCursor, null);
    else this.#set(newest, page.next, null);
  }

  /** Fetch the whole stretch again, since any of it may have been forgotten. */
  async refreshAll() {
    if (this.turns.length <= PAGE && !this.newerCursor) return this.loadEnd();
    const query = { character: this.character, order: "oldest", since: this.turns[0].at };
    if (!this.newerCursor) return this.#set(await all("/turns", query), this.olderCursor, null);
    const page = await get("/turns", { ...query, limit: Math.min(this.turns.length, 1000) });
    return this.#set(page.items, this.olderCursor, page.next);
  }

  #page(order, more = {}) {
    return get("/turns", { character: this.character, order, limit: PAGE, ...more });
  }

  #set(turns, olderCursor, newerCursor) {
    this.turns = [...new Map(turns.map((turn) => [turn.id, turn])).values()];
    Object.assign(this, { olderCursor, newerCursor });
  }
}
