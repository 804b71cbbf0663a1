// What the pages that administer an installation share.

import { button, h } from "./dom.js";
import { Output } from "./results.js";
import { call } from "./server.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {(method: string, path: string, body?: number) => Promise<void>} Act
 *   Calls a route that answers as the page's own does, and shows that.
 */

/** @param {string[]} names */
export const headings = (...names) => names.map(name => ({ name }));

/**
 * A page that shows what one route answers.
 * @param {string} path
 * @param {string} purpose
 * @param {(reply: any, act: Act) => Child[]} show
 */
export function adminPage(path, purpose, show) {
	return async (/** @type {AbortSignal} */ leaving) => {
		const output = new Output(leaving);
		/** @type {Act} */
		const act = (method, target, body) =>
			output.load(async signal => show(await call(method, target, body, signal), act));
		act("GET", path);
		return [h("div", { class: "page" },
			h("div", { class: "summary" }, h("p", {}, purpose),
				button("Refresh", () => act("GET", path))),
			output.element)];
	};
}
